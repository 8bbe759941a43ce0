"""Popularity: the degrees of the miRNA and the disease, and of the names that they are linked to."""

from collections.abc import Iterator

import numpy as np

from mirprior.models.default.block import Block
from mirprior.models.default.context import FeatureContext
from mirprior.models.default.features.base import BlockFeature, DiseaseFeature, Feature, MirnaFeature
from mirprior.models.training import to_log_odds

EXPECTED_LOG_ODDS = "expected_log_odds"
_PSEUDO_COUNT = 0.5
"""Added to a count, so that its logarithm is finite at 0."""
_MIN_FRACTION = 0.003
"""The fraction that one miRNA has of a disease of degree 300."""
_PRIOR_LOG_DISEASE_DEGREE, _PRIOR_LOG_MIRNA_DEGREE = 2, 3.5
"""Each mean over linked names includes one pseudo-observation of this value, so that it is defined at degree 0."""


def build_features(context: FeatureContext, in_training: np.ndarray) -> Iterator[Feature]:
    """`in_training` marks the miRNAs on the training axis. In a fold, such a miRNA with no link has a held-out link."""
    direct, propagated = context.direct, context.propagated
    log_direct_degrees = np.log(direct.degrees + _PSEUDO_COUNT)
    yield BlockFeature(EXPECTED_LOG_ODDS, _compute_null_log_odds)

    yield MirnaFeature("mirna_links", context.log_mirna_degrees)
    # A link with a low-degree disease indicates that the miRNA is among the first to be studied.
    fractions = direct.links.T @ (1 / (direct.degrees + 2))
    yield MirnaFeature("mirna_share_of_its_diseases", np.log(fractions + _MIN_FRACTION))
    log_degree_sums = direct.links.T @ log_direct_degrees + _PRIOR_LOG_DISEASE_DEGREE
    yield MirnaFeature("mirna_size_of_its_diseases", log_degree_sums / (context.mirna_degrees + 1))

    yield DiseaseFeature("disease_known_links", np.log(propagated.degrees + _PSEUDO_COUNT))
    log_degree_sums = propagated.links @ context.log_mirna_degrees + _PRIOR_LOG_MIRNA_DEGREE
    yield DiseaseFeature("disease_size_of_its_mirnas", log_degree_sums / (propagated.degrees + 1))
    if context.data.includes_narrower:
        yield DiseaseFeature("disease_filed_links", log_direct_degrees)
        subtype_counts = context.relations.subtree @ context.studied_diseases
        yield DiseaseFeature("disease_studied_subtypes", np.log(subtype_counts + _PSEUDO_COUNT))

    if not context.is_dated:
        yield MirnaFeature("mirna_lost_its_links", in_training & ~context.studied_mirnas)
        yield DiseaseFeature("disease_has_no_links", propagated.degrees == 0)


def _compute_null_log_odds(block: Block) -> np.ndarray:
    return to_log_odds(block.gather(block.context.propagated.get_probabilities(block.columns)))
