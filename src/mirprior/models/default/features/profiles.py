"""Collaborative filtering. Names with similar link profiles tend to gain the same links."""

from collections.abc import Iterator

import numpy as np
from scipy import linalg, sparse

from mirprior.models.default.arrays import clear_diagonal
from mirprior.models.default.context import FeatureContext
from mirprior.models.default.features import base

_SIMILAR = base.NewtonStep(smoothing=0.5)
"""Reliable from about two close neighbours with uncertain links."""
_OVERLAP = base.LogRatio(smoothing=0.3)
"""Approximately the weight of one miRNA that shares half of its diseases."""
_REGRESSION = base.NewtonStep(smoothing=0.2)
"""The standardised moments have zero variance, so this only scales the prediction to match the other features."""
_RIDGE_PENALTY = 3
"""Relative to correlations, which are at most 1 and noisy."""
_RELATION_CORRELATION = 0.15
"""Added per relation between two miRNAs. It is the regression's only signal for a miRNA with no link."""
_MIN_OVERLAP = 0.05
"""Keeps the logarithm finite for a miRNA that overlaps with no other."""


def build_features(context: FeatureContext) -> Iterator[base.Feature]:
    # The count and the degrees of the neighbours indicate the reliability of the neighbourhood features.
    yield base.build_degree_feature("links_of_similar_diseases", lambda block: block.similar)
    yield base.DiseaseNeighbourhood("similar_diseases", lambda block: block.similar, context.direct.raw, _SIMILAR)
    # Similar miRNAs predict held-out pairs. For later papers they add only noise, and they cost the most to compute.
    if context.is_dated:
        return
    overlaps, propagated = _compute_overlaps(context), context.propagated
    yield base.MirnaFeature("links_of_similar_mirnas", np.log1p(context.mirna_degrees @ context.similar_mirnas))
    yield base.MirnaFeature("overlap_with_other_mirnas", np.log(overlaps.sum(0) + _MIN_OVERLAP))
    yield base.MirnaNeighbourhood("similar_mirnas", context.similar_mirnas, propagated.raw, _SIMILAR)
    yield base.MirnaNeighbourhood("overlapping_mirnas", overlaps, propagated.raw, _OVERLAP)
    yield base.MirnaNeighbourhood("regression_on_mirnas", _fit_ridge(context), propagated.standardised, _REGRESSION)


def _compute_overlaps(context: FeatureContext) -> np.ndarray:
    """Return weights from the cosine between miRNAs' disease sets. Unlike a correlation, it favours high degrees.

    Each degree is increased by 2, so that one shared link is not a perfect match. The fourth power suppresses distant
    neighbours, and the factor 5 maps a cosine of 2/3 to 1.
    """
    scaled = sparse.csr_array(context.direct.links * (context.mirna_degrees + 2) ** -0.5)
    return 5 * np.square(np.square(clear_diagonal((scaled.T @ scaled).toarray())))


def _fit_ridge(context: FeatureContext) -> np.ndarray:
    """Return each miRNA's ridge coefficients on all other studied miRNAs (Steck 2019)."""
    studied = np.flatnonzero(context.studied_mirnas)
    gram = context.compute_mirna_correlations()[studied]
    if "kin" not in context.omitted:
        gram += _RELATION_CORRELATION * context.relation_counts[studied].toarray()
    inverse = linalg.inv(gram[:, studied] + _RIDGE_PENALTY * np.eye(len(studied), dtype=np.float32))

    weights = np.zeros_like(context.similar_mirnas)
    weights[np.ix_(studied, ~context.studied_mirnas)] = inverse @ gram[:, ~context.studied_mirnas]
    weights[np.ix_(studied, studied)] = clear_diagonal(inverse / -inverse.diagonal())
    return weights
