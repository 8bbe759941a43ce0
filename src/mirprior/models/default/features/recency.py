"""Recency. Recent publication activity predicts the next papers. Only dated data has these features."""

from collections.abc import Iterator

import numpy as np

from mirprior.models.default.block import Block
from mirprior.models.default.context import FeatureContext
from mirprior.models.default.features.base import DiseaseFeature, DiseaseNeighbourhood, Feature, LogRatio, MirnaFeature
from mirprior.models.default.null_model import Factors, Moments
from mirprior.models.default.papers import PaperTriples

_SHORT_HALF_LIFE, _MEDIUM_HALF_LIFE, _LONG_HALF_LIFE = 0.08, 0.15, 0.3
"""As fractions of all papers: about 0.5, 1 and 2 years in HMDD. Together they capture a trend."""
_PSEUDO_COUNT = 0.1
"""Added to a weighted count, so that its logarithm is finite at 0. It is about the weight of one old paper."""
_PRIOR_LOG_DEGREE = 3.5
"""The mean over a disease's new miRNAs includes one pseudo-observation of this value, so that it is always defined."""
_MIN_REMAINING_FRACTION = 0.001
"""Keeps the logarithm finite for a disease that is linked to every studied miRNA."""
_CLOSE, _RELATED, _SAME_DEGREE = LogRatio(smoothing=0.05), LogRatio(smoothing=0.2), LogRatio(smoothing=0.5)
"""Approximately the weight of one recent paper at a medium distance, in each neighbourhood."""


def build_features(context: FeatureContext) -> Iterator[Feature]:
    if not context.is_dated:
        return
    yield from _build_paper_features(context.papers)
    yield from _build_link_features(context)

    # Recent papers per pair. The square root keeps a much-studied pair from dominating.
    observed = context.papers.sum_by_pair(context.papers.compute_weights(_LONG_HALF_LIFE)).sqrt()
    expected = Factors(observed.sum(1)[:, None] / (observed.sum() or 1), observed.sum(0)[:, None])
    moments = Moments(observed, expected, variance=expected)
    yield DiseaseNeighbourhood("close_diseases_lately", lambda block: block.close, moments, _CLOSE)
    yield DiseaseNeighbourhood("related_diseases_lately", lambda block: block.related, moments, _RELATED)
    yield DiseaseNeighbourhood("similar_diseases_lately", lambda block: block.similar, moments, _RELATED)
    yield DiseaseNeighbourhood("diseases_of_its_size_lately", _compute_degree_similarity, moments, _SAME_DEGREE)


def _build_paper_features(papers: PaperTriples) -> Iterator[Feature]:
    """Yield weighted paper counts. Those of a disease include the papers on narrower diseases."""
    weightings = {
        "findings": np.ones(len(papers.fraction)),
        "papers": papers.fraction,
        "latest_papers": papers.compute_weights(_SHORT_HALF_LIFE),
        "recent_papers": papers.compute_weights(_LONG_HALF_LIFE),
        # A paper on a single miRNA is followed up more often than one that lists many.
        "recent_focused_papers": papers.fraction**2 * 0.5 ** (papers.age / _LONG_HALF_LIFE),
    }
    for name, weights in weightings.items():
        yield MirnaFeature(f"mirna_{name}", np.log(papers.sum_by_mirna(weights) + _PSEUDO_COUNT))
        yield DiseaseFeature(f"disease_{name}", np.log(papers.sum_by_disease(weights) + _PSEUDO_COUNT))


def _build_link_features(context: FeatureContext) -> Iterator[Feature]:
    """Yield the features that depend on the age of each link's first paper."""
    papers, (mirna_count, disease_count) = context.papers, context.data.shape
    _, mirnas, ages = papers.find_first_reports(propagate=False)
    yield MirnaFeature("mirna_recent_links", _compute_log_recent_count(mirnas, ages, mirna_count))
    yield MirnaFeature("mirna_age", _compute_max_age(mirnas, ages, mirna_count))

    diseases, mirnas, ages = papers.find_first_reports(propagate=True)
    weights = 0.5 ** (ages / _MEDIUM_HALF_LIFE)
    new_counts = np.bincount(diseases, weights, disease_count)
    yield DiseaseFeature("disease_new_links", np.log(new_counts + _PSEUDO_COUNT))
    yield DiseaseFeature("disease_recent_links", _compute_log_recent_count(diseases, ages, disease_count))
    yield DiseaseFeature("disease_age", _compute_max_age(diseases, ages, disease_count))
    # Many papers on few miRNAs indicate sustained research; few papers on many miRNAs, a single list.
    papers_per_link = (papers.sum_by_disease(papers.fraction) + 1) / (context.propagated.degrees + 1)
    yield DiseaseFeature("disease_papers_per_link", np.log(papers_per_link))

    # Once the most published miRNAs are known for a disease, its new links are with low-degree miRNAs.
    log_degree_sums = np.bincount(diseases, weights * context.log_mirna_degrees[mirnas], disease_count)
    yield DiseaseFeature("disease_size_of_its_new_mirnas", (log_degree_sums + _PRIOR_LOG_DEGREE) / (new_counts + 1))
    paper_counts = papers.sum_by_mirna(papers.compute_weights(_LONG_HALF_LIFE))
    linked_fraction = context.propagated.links @ paper_counts / (paper_counts.sum() or 1)
    yield DiseaseFeature("disease_fashion_left", np.log(1 - linked_fraction + _MIN_REMAINING_FRACTION))


def _compute_log_recent_count(groups: np.ndarray, ages: np.ndarray, group_count: int) -> np.ndarray:
    return np.log(np.bincount(groups, 0.5 ** (ages / _LONG_HALF_LIFE), group_count) + _PSEUDO_COUNT)


def _compute_max_age(groups: np.ndarray, ages: np.ndarray, group_count: int) -> np.ndarray:
    max_ages = np.zeros(group_count)
    np.maximum.at(max_ages, groups, ages)
    return max_ages


def _compute_degree_similarity(block: Block) -> np.ndarray:
    """Weight the diseases by similarity of degree, which affects the miRNAs studied. A ratio of 3 has weight 1/3."""
    log_degrees = np.log1p(block.context.propagated.degrees[block.columns])
    differences = np.subtract.outer(log_degrees, np.log1p(block.context.direct.degrees))
    return block.mask_neighbours(np.exp(-differences * differences))
