"""The only conversion of a model's scores to probabilities, and the precision at 10 of its rankings."""

from collections.abc import Callable, Collection
from typing import NamedTuple

import numpy as np

from mirprior.base.files import Bundle
from mirprior.base.stored_keys import StoredKeys
from mirprior.calibration.bands import STUDY_BANDS, get_band_index
from mirprior.calibration.curve import apply_curve, compute_thresholds, fit_curve, rank_within_disease
from mirprior.calibration.sample import compute_known_types, sample_diseases, stack_types, subsample_for_types
from mirprior.calibration.validation import Validation, compute_precision_table, get_type_scores
from mirprior.data.dataset import Dataset
from mirprior.models.interface import Fit
from mirprior.tables.codes import EVIDENCE_TYPES

PAIRS, TRIPLES = 0, 1
"""The indices of the two curves. All types use one curve, so the best-scored type is also the most probable."""
_DISEASES_PER_BLOCK = 200
_STORED_KEYS = StoredKeys(
    {key: key for key in ("weights", "thresholds", "horizon_years", "as_filed")} | {"precision_tables": "records"}
)


class PrecisionAt10(NamedTuple):
    """The precision at 10 of the validation fit, and of popularity, over the diseases of one study band."""

    band: str
    disease_count: int
    precision: float
    popularity_precision: float
    horizon_years: float


class CalibrationFit(NamedTuple):
    """The curve and the precision of one validation fit, on the pairs or on the triples."""

    weights: np.ndarray
    precision_tables: np.ndarray
    """One result of `compute_precision_table` for the pairs, or one for each of `TYPES`."""
    horizon_years: np.ndarray


class Calibration(NamedTuple):
    weights: np.ndarray
    """(2, weights), for `PAIRS` and `TRIPLES`."""
    thresholds: np.ndarray
    """(2, fractions): the fitted scores at fixed top fractions of all candidates."""
    precision_tables: np.ndarray
    """The result of `compute_precision_table` for the pairs, and then for each of `TYPES`."""
    horizon_years: np.ndarray
    """(2,). NaN for undated data."""
    as_filed: np.ndarray
    """Whether a score is ranked among the pairs with no direct annotation, rather than among the unknown pairs."""

    def compute_probabilities(
        self, curve: int, values: np.ndarray, scores: np.ndarray, is_known: np.ndarray, known_counts: np.ndarray
    ) -> np.ndarray:
        """Return the probability of each of `values` as a candidate. Every array has a column for each disease.

        `scores` and `is_known` describe the pairs or triples of the data set, among which `values` are ranked.
        """
        result, weights, thresholds = np.empty(values.shape), self.weights[curve], self.thresholds[curve]
        for start in range(0, values.shape[1], _DISEASES_PER_BLOCK):
            block = np.s_[..., start : start + _DISEASES_PER_BLOCK]
            ranks = rank_within_disease(values[block], scores[block], ~is_known[block])
            result[block] = apply_curve(weights, thresholds, values[block], ranks, known_counts[block])
        return result

    def get_precision(
        self, known_count: int, evidence_type: str | None = None, by_specific: bool = False
    ) -> PrecisionAt10:
        """Return the precision at 10 for a disease with `known_count` miRNAs, ranked by score or by `specific`."""
        band = int(get_band_index(known_count))
        table = self.precision_tables[0 if evidence_type is None else 1 + EVIDENCE_TYPES.index(evidence_type)]
        disease_count, by_score, by_specificity, by_popularity = table[band].tolist()
        horizon = float(self.horizon_years[PAIRS if evidence_type is None else TRIPLES])
        precision = by_specificity if by_specific else by_score
        return PrecisionAt10(list(STUDY_BANDS)[band], int(disease_count), precision, by_popularity, horizon)

    def to_bundle(self) -> Bundle:
        return Bundle(None, _STORED_KEYS.get_arrays(self, "calibration."))

    @classmethod
    def from_bundle(cls, bundle: Bundle) -> Calibration:
        return cls(**_STORED_KEYS.get_fields(bundle.arrays, "calibration."))


def fit_pair_calibration(validation: Validation, seed: int) -> CalibrationFit:
    is_candidate = validation.is_rankable & ~validation.known
    weights = fit_curve(validation.fit.scores, is_candidate, validation.labels, validation.known.sum(0), seed)
    return CalibrationFit(weights, compute_precision_table(validation, None)[None], np.array(validation.horizon_years))


def fit_triple_calibration(validation: Validation, seed: int) -> CalibrationFit:
    sample = subsample_for_types(validation.full_data, validation.columns)
    scores = stack_types(get_type_scores(validation.fit)[:, sample])
    is_candidate = stack_types(validation.is_rankable[:, sample, None] & ~validation.known_types[:, sample])
    labels = stack_types(validation.type_labels[:, sample])
    weights = fit_curve(scores, is_candidate, labels, validation.known.sum(0)[sample], seed)
    tables = np.zeros((len(EVIDENCE_TYPES), len(STUDY_BANDS), 4))
    for type_index, evidence_type in enumerate(validation.full_data.types):
        tables[EVIDENCE_TYPES.index(evidence_type)] = compute_precision_table(validation, type_index)
    return CalibrationFit(weights, tables, np.array(validation.horizon_years))


def compute_score_thresholds(data: Dataset, get_fit: Callable[[np.ndarray, Collection[str]], Fit]) -> np.ndarray:
    """Return the score thresholds of the fit on all of `data`, for `PAIRS` and `TRIPLES`.

    `get_fit(columns, labels)` returns that fit for the diseases in `columns`, with at least the scores of `labels`.
    """
    columns = sample_diseases(data)
    known = data.known[:, columns]
    is_rankable = np.outer(data.matrix.any(1) & data.is_recommendable, known.any(0))
    pair_thresholds = compute_thresholds(get_fit(columns, ()).scores[is_rankable & ~known])

    sample = subsample_for_types(data, columns)
    is_candidate = is_rankable[:, sample, None] & ~compute_known_types(data, columns[sample])
    triple_thresholds = compute_thresholds(get_type_scores(get_fit(columns[sample], ("types",)))[is_candidate])
    return np.array([pair_thresholds, triple_thresholds])


def build_calibration(pair_fit: CalibrationFit, triple_fit: CalibrationFit, thresholds: np.ndarray) -> Calibration:
    """Combine the curves of the validation fits with the `thresholds` of the fit on all the data."""
    weights, tables, horizons = zip(pair_fit, triple_fit, strict=True)
    return Calibration(np.array(weights), thresholds, np.concatenate(tables), np.array(horizons), np.array(False))
