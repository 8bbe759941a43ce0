"""The validation fit: a model is fitted without the latest 20% of its training data, and tested on that 20%.

It provides the curve from scores to probabilities, and the precision at 10 that is reported with each ranking.
"""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mirprior.base.threads import limit_blas_threads
from mirprior.calibration.bands import STUDY_BANDS, TOP_K, get_band_index
from mirprior.calibration.sample import compute_known_types, count_diseases_by_type, sample_diseases, select_fold
from mirprior.data.dataset import MIN_DATED_PAPERS, Dataset
from mirprior.data.dates import estimate_year
from mirprior.data.evidence import NO_TYPE
from mirprior.data.training import select_training_subset
from mirprior.models.interface import Explainable, Fit, Model, fit_model

_TRAINING_FRACTION = 0.8
_FOLD_COUNT = 5
_END_QUANTILE = 0.995
"""The quantile of the PMIDs at which the horizon ends: a few outliers lie years beyond the rest."""
_MAX_GAP_YEARS = 0.25
"""A longer period with no paper was not retrieved, as after a partial update."""
_MIN_TYPED_FRACTION = 0.2
"""With a smaller fraction of typed rows in the latest 20%, the types are validated on an earlier period."""


@dataclass(frozen=True, eq=False)
class Validation:
    """A fit on `training_data`, to be tested on `full_data`. It and each mask have a column for each of `columns`."""

    training_data: Dataset
    full_data: Dataset
    columns: np.ndarray
    fit: Fit
    horizon_years: float
    """The time between the two data sets. NaN for undated data, of which a random 20% of the pairs is held out."""

    @cached_property
    def known(self) -> np.ndarray:
        return self.training_data.known[:, self.columns]

    @cached_property
    def labels(self) -> np.ndarray:
        """The pairs that are known in `full_data`."""
        return self.full_data.known[:, self.columns]

    @cached_property
    def known_types(self) -> np.ndarray:
        return compute_known_types(self.training_data, self.columns)

    @cached_property
    def type_labels(self) -> np.ndarray:
        return compute_known_types(self.full_data, self.columns)

    @cached_property
    def is_rankable(self) -> np.ndarray:
        """The pairs that a ranking could include, also those of a disease with no training evidence."""
        return np.outer(self.training_data.matrix.any(1) & self.training_data.is_recommendable, self.labels.any(0))

    @cached_property
    def degrees_by_type(self) -> np.ndarray:
        """(miRNAs, types): the count of known diseases in `training_data`, sampled or not."""
        return count_diseases_by_type(self.training_data)


def run_validation(model: Model, data: Dataset, seed: int, labels: Collection[str] = ("types",)) -> Validation:
    """Fit `model` on 80% of `data`, the training subset of a data set. The fit has at least the scores of `labels`."""
    if data.is_dated:
        training = data.select_before(data.compute_pmid_quantile(_TRAINING_FRACTION))
    else:
        training = data.drop_pairs(select_fold(data.matrix, 0, _FOLD_COUNT, seed))
    columns = sample_diseases(data)
    if isinstance(model, Explainable):
        with limit_blas_threads():
            state = model.train(select_training_subset(training), labels)
            fit = model.build_scorer(training, state).score_block(np.arange(data.shape[0]), columns, labels)
    else:
        fit = fit_model(model, training).select_diseases(columns)
    return Validation(training, data, columns, fit, compute_horizon_years(data))


def get_type_scores(fit: Fit) -> np.ndarray:
    """Return `fit.type_scores`, which the fit of any model has unless it was computed without the label `types`."""
    assert fit.type_scores is not None
    return fit.type_scores


def compute_horizon_years(data: Dataset) -> float:
    """Return the years in which the latest 20% of the evidence was published, or NaN if `data` is undated."""
    if not data.is_dated:
        return np.nan
    pmids, (start, end) = data.records.papers, _find_test_period(data)
    latest = pmids[(pmids >= start) & (pmids < end)]
    return float(np.minimum(np.diff(estimate_year(latest)), _MAX_GAP_YEARS).sum())


def get_test_years(data: Dataset) -> list[int]:
    """Return the approximate first and last year of the held-out papers, or an empty list if `data` is undated."""
    if not data.is_dated:
        return []
    return sorted({int(estimate_year(pmid)) for pmid in _find_test_period(select_training_subset(data))})


def _find_test_period(data: Dataset) -> tuple[int, int]:
    return data.compute_pmid_quantile(_TRAINING_FRACTION), data.compute_pmid_quantile(_END_QUANTILE)


def find_typed_period(data: Dataset) -> Dataset | None:
    """Return `data` up to its last typed papers, if too few of its latest rows have a type to validate the types."""
    pmids, is_typed = data.records.pmid, data.records.type != NO_TYPE
    if not data.is_dated or len(np.unique(pmids[is_typed])) < MIN_DATED_PAPERS:
        return None
    if is_typed[pmids >= data.compute_pmid_quantile(_TRAINING_FRACTION)].mean() >= _MIN_TYPED_FRACTION:
        return None
    return data.select_before(int(np.quantile(pmids[is_typed], _END_QUANTILE)) + 1)


def compute_ranks(values: np.ndarray, is_candidate: np.ndarray) -> np.ndarray:
    """Return the rank of each of `values`: 1 for the highest candidate, with ties in index order.

    A non-candidate gets the rank that it would have among the candidates.
    """
    order = np.flatnonzero(is_candidate)[np.argsort(-values[is_candidate], kind="stable")]
    ranks = 1.0 + np.searchsorted(-values[order], -values)
    ranks[order] = 1 + np.arange(len(order))
    return np.where(np.isnan(values), np.nan, ranks)


def compute_specificity(scores: np.ndarray, degrees: np.ndarray, is_candidate: np.ndarray) -> np.ndarray:
    """Return the log ratio of the ranks by `degrees` and by `scores`: the `specific` of a model that provides none."""
    return np.log(compute_ranks(degrees.astype(float), is_candidate) / compute_ranks(scores, is_candidate))


def compute_precision_table(validation: Validation, type_index: int | None) -> np.ndarray:
    """Return (study bands, 4) for the rankings of one type, or of the pairs if `type_index` is None.

    The columns are the disease count, and the precision at 10 by score, by `specific` and by popularity.
    """
    fit, degrees = validation.fit, validation.training_data.known.sum(1)
    if type_index is None:
        scores, known, labels, popularity = fit.scores, validation.known, validation.labels, degrees
    else:
        arrays = get_type_scores(fit), validation.known_types, validation.type_labels, validation.degrees_by_type
        scores, known, labels, popularity = (array[..., type_index] for array in arrays)
    is_candidate = validation.is_rankable & ~known
    columns = np.flatnonzero(is_candidate.any(0))
    if not len(columns):
        return np.zeros((len(STUDY_BANDS), 4))
    scores, is_candidate, labels = scores[:, columns], is_candidate[:, columns], labels[:, columns]

    if fit.specific is None:
        by_disease = zip(scores.T, is_candidate.T, strict=True)
        specific = np.column_stack([compute_specificity(values, degrees, mask) for values, mask in by_disease])
    else:
        specific = fit.specific[:, columns]

    bands = get_band_index(validation.known.sum(0)[columns])
    counts = np.bincount(bands, minlength=len(STUDY_BANDS))
    precisions = [_compute_precision(key, is_candidate, labels) for key in (scores, specific, popularity[:, None])]
    means = [np.bincount(bands, precision, len(counts)) / np.maximum(counts, 1) for precision in precisions]
    return np.column_stack([counts, *means])


def _compute_precision(scores: np.ndarray, is_candidate: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Return the precision at 10 of each column. Candidates that are tied at the cutoff count fractionally."""
    scores = np.ascontiguousarray(np.where(is_candidate, scores, -np.inf).T)
    labels, is_candidate = labels.T, is_candidate.T
    cutoff_index = max(scores.shape[1] - TOP_K, 0)
    cutoff = np.partition(scores, cutoff_index, axis=1)[:, cutoff_index, None]
    is_above, is_tied = scores > cutoff, (scores == cutoff) & is_candidate
    list_length = np.minimum(is_candidate.sum(1), TOP_K)
    tied_fraction = (list_length - is_above.sum(1)) / np.maximum(is_tied.sum(1), 1)
    return ((is_above & labels).sum(1) + tied_fraction * (is_tied & labels).sum(1)) / list_length
