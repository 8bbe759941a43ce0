"""Cold start: a disease with no known link ranks miRNAs by their links with related diseases."""

import numpy as np

from mirprior.models.default.block import Block
from mirprior.models.training import apply_sigmoid

_BASE_DISEASE_WEIGHT = 0.012
"""The weight of an unrelated disease. A very close disease has weight 1."""
_MIRNA_PSEUDO_COUNT = 0.05
"""The evidence of a miRNA with no link: equal to one link with a disease of degree 400."""
_EPSILON = 1e-6
"""Keeps the log odds finite."""


def compute_cold_start_scores(block: Block, mlp_scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the log odds with and without the related diseases. All arrays are (diseases, miRNAs).

    `mlp_scores` determines only the expected count of positives, which is distributed over the miRNAs in proportion to
    their weighted links.
    """
    studied, links = block.context.studied_mirnas, block.context.normalised.observed
    expected_count = apply_sigmoid(mlp_scores[:, studied]).sum(1, keepdims=True) + _EPSILON
    base_weights = _BASE_DISEASE_WEIGHT * (links.sum(0)[None] + _MIRNA_PSEUDO_COUNT)

    def to_scores(weights: np.ndarray) -> np.ndarray:
        return np.log(expected_count * weights / (weights[:, studied].sum(1, keepdims=True) + _EPSILON))

    return to_scores(block.related @ links + base_weights), to_scores(base_weights)
