"""Training windows. Each splits the training data into observed evidence and the positives to predict from it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse

from mirprior.data.dataset import Dataset
from mirprior.models.default.arrays import build_indicator, split_into_blocks
from mirprior.models.default.block import Block
from mirprior.models.default.context import FeatureContext
from mirprior.models.default.features.groups import FeatureSet
from mirprior.models.default.relations import build_subtree_matrix
from mirprior.models.default.trainer import Examples

_HORIZON = 1.25
"""A window ends when the paper count has grown by this factor: after about two years."""
_LATEST_CUT, _EARLIEST_CUT = 1 / _HORIZON, 0.3
"""Quantiles of the papers. A later cut would truncate the horizon, and earlier papers are unrepresentative."""
_FOLD_COUNT = 8
_MAX_TIME_WINDOWS, _MAX_FOLD_WINDOWS, _MIN_WINDOWS = 12, 3 * _FOLD_COUNT, 3
_TARGET_LINK_COUNT = 200_000
"""Summed over all windows. Larger data needs fewer windows for the same number of examples."""
_MAX_TOTAL_PAIRS = 100_000_000
"""Summed over all windows, each of which scans every pair once. Data of HMDD's size is far below this limit."""
_MAX_INACTIVE_PAIRS = 3_000_000
"""Per window, and more than all pairs of `current`. Above it, inactive diseases (with no positive) are subsampled."""
_MAX_POSITIVES = 25_000
"""Per window, and well above the count in `current`. Above it, all diseases are subsampled."""
_BASE_NEGATIVES, _NEGATIVES_PER_POSITIVE = 10_000, 5
"""The sample size of negatives per window, which is allocated among the diseases. More do not improve accuracy."""
_HARD_NEGATIVE_PROBABILITY = 0.3
"""A pair with this null probability is always sampled: such pairs determine the top ranks of a well-studied disease."""
_POSITIVE_PSEUDO_COUNT = 0.15
"""Added to each disease's positives in the allocation, so that inactive diseases are also represented."""


class TrainingWindow(NamedTuple):
    """The masks have shape (miRNAs, diseases). They are in Fortran order, since they are read by disease."""

    observed: Dataset
    positives: np.ndarray
    candidates: np.ndarray
    """The positives and the negatives."""


def generate_windows(data: Dataset, is_dated: bool, rng: np.random.Generator) -> Iterator[TrainingWindow]:
    link_count = max(int(np.count_nonzero(data.matrix)), 1)
    window_count = max(min(_TARGET_LINK_COUNT // link_count, _MAX_TOTAL_PAIRS // data.matrix.size), _MIN_WINDOWS)
    if is_dated:
        return _split_by_time(data, min(window_count, _MAX_TIME_WINDOWS))
    return _split_by_fold(data, min(window_count, _MAX_FOLD_WINDOWS), rng)


def _find_studied_pairs(data: Dataset) -> np.ndarray:
    mirna_counts = np.bincount(data.records.mirna, minlength=data.shape[0])
    disease_counts = np.bincount(data.records.disease, minlength=data.shape[1])
    return np.outer(disease_counts > 0, mirna_counts > 0).T


def _find_known_pairs(data: Dataset, subtree: sparse.csr_array, selection: np.ndarray | slice) -> np.ndarray:
    """Return the mask of the pairs that the records in `selection` support, directly or by propagation."""
    direct = build_indicator(data.records.disease[selection], data.records.mirna[selection], data.shape[::-1])
    return (subtree @ direct).astype(bool).toarray().T


def _split_by_time(data: Dataset, window_count: int) -> Iterator[TrainingWindow]:
    pmids, subtree = data.records.pmid, build_subtree_matrix(data)
    papers = np.unique(pmids[pmids > 0])
    for quantile in np.linspace(_LATEST_CUT, _EARLIEST_CUT, window_count):
        cut, horizon = np.quantile(papers, [quantile, min(quantile * _HORIZON, 1)])
        observed = data.select_records(pmids <= cut)
        # A name with no record yet is on the axis only because it is reported later, so including it would leak.
        candidates = _find_studied_pairs(observed) & ~_find_known_pairs(data, subtree, pmids <= cut)
        yield TrainingWindow(observed, _find_known_pairs(data, subtree, pmids <= horizon) & candidates, candidates)


def _split_by_fold(data: Dataset, window_count: int, rng: np.random.Generator) -> Iterator[TrainingWindow]:
    records, subtree = data.records, build_subtree_matrix(data)
    negatives = _find_studied_pairs(data) & ~_find_known_pairs(data, subtree, slice(None))
    pairs, pair_indices = np.unique(records.mirna * data.shape[1] + records.disease, return_inverse=True)
    for index in range(window_count):
        if index % _FOLD_COUNT == 0:
            folds = (rng.permutation(len(pairs)) % _FOLD_COUNT)[pair_indices]
        in_fold = folds == index % _FOLD_COUNT
        # A second fold is withheld but not predicted. Otherwise a low observed degree would leak the positives' count.
        is_observed = ~in_fold & (folds != (index + 1) % _FOLD_COUNT)
        positives = _find_known_pairs(data, subtree, in_fold) & ~_find_known_pairs(data, subtree, is_observed)
        yield TrainingWindow(data.select_records(is_observed), positives, negatives | positives)


def sample_examples(
    window: TrainingWindow, context: FeatureContext, features: FeatureSet, rng: np.random.Generator
) -> Iterator[Examples]:
    """Yield the positives and an importance sample of the negatives that favours probable pairs, grouped by disease."""
    mirna_count, disease_count = window.positives.shape
    positive_counts = window.positives.sum(0)
    is_sampled = window.candidates.any(0)
    if positive_counts.sum() > _MAX_POSITIVES:
        is_sampled &= rng.random(disease_count) < _MAX_POSITIVES / positive_counts.sum()
    disease_weights = np.ones(disease_count)
    is_inactive = is_sampled & (positive_counts == 0)
    if (inactive_pair_count := is_inactive.sum() * mirna_count) > _MAX_INACTIVE_PAIRS:
        disease_weights[is_inactive] = inactive_pair_count / _MAX_INACTIVE_PAIRS
        is_sampled &= rng.random(disease_count) < 1 / disease_weights
    quota = np.sqrt(positive_counts + _POSITIVE_PSEUDO_COUNT) * is_sampled
    quota *= (_BASE_NEGATIVES + _NEGATIVES_PER_POSITIVE * positive_counts[is_sampled].sum()) / (quota.sum() or 1)
    degree_order = np.argsort(context.mirna_degrees, kind="stable")
    for columns in split_into_blocks(np.flatnonzero(quota), mirna_count):
        positives = window.positives[:, columns].T
        expected = context.propagated.get_probabilities(columns) * window.candidates[:, columns].T
        importance = np.sqrt(expected)
        probabilities = importance * (quota[columns] / importance.sum(1))[:, None]
        probabilities = np.maximum(probabilities, expected / _HARD_NEGATIVE_PROBABILITY).clip(max=1)
        probabilities[positives] = 1
        cells = np.nonzero(positives | _sample_systematically(probabilities, degree_order, rng))
        sizes = np.bincount(cells[0])
        weights = disease_weights[columns][cells[0]] / probabilities[cells]
        yield Examples(features.compute(Block(context, columns, cells)).T, positives[cells], weights, sizes[sizes > 0])


def _sample_systematically(probabilities: np.ndarray, order: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Draw each cell with its probability, evenly spaced along each row in `order`, which reduces the variance."""
    cumulative_counts = np.floor(np.cumsum(probabilities[:, order], axis=1) + rng.random((len(probabilities), 1)))
    is_drawn = np.empty(probabilities.shape, bool)
    is_drawn[:, order] = np.diff(cumulative_counts, prepend=0) > 0
    return is_drawn
