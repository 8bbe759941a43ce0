"""Attributes the contributions of the neighbourhood features to the individual links that support a pair."""

from collections.abc import Sequence

import numpy as np

from mirprior.models.default.block import Block
from mirprior.models.default.features.base import MirnaNeighbourhood, Neighbourhood
from mirprior.models.interface import Reason

_MIN_CONTRIBUTION = 0.005
"""In log odds. A lower value would be printed as 0.00."""
_MIN_RESIDUAL = 1e-7
"""A lower sum of residuals is rounding error, and cannot be attributed."""


def attribute_to_links(block: Block, row: int, features: Sequence[Neighbourhood], totals: np.ndarray) -> list[Reason]:
    """Return the neighbours that have the link, in descending order of contribution.

    The pair is the miRNA `row` and the single disease of `block`. `totals` holds the contribution of each feature.
    """
    context, data = block.context, block.context.data
    by_mirna, by_disease = np.zeros(data.shape[0]), np.zeros(data.shape[1])
    for feature, total in zip(features, totals, strict=True):
        residuals = feature.compute_residuals(block, row)
        if abs(residuals.sum()) > _MIN_RESIDUAL:
            contributions = by_mirna if isinstance(feature, MirnaNeighbourhood) else by_disease
            contributions += total * residuals / residuals.sum()

    linked_diseases, _ = context.direct.links[:, [row]].nonzero()
    _, linked_mirnas = context.propagated.links[block.columns].nonzero()
    reasons = [Reason("disease", data.diseases[index], float(by_disease[index])) for index in linked_diseases]
    reasons += [Reason("mirna", data.mirnas[index], float(by_mirna[index])) for index in linked_mirnas]
    reasons = [reason for reason in reasons if reason.contribution > _MIN_CONTRIBUTION]
    return sorted(reasons, key=lambda reason: (-reason.contribution, reason.name))
