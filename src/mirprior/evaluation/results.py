"""The result of an evaluation: its tables, its curves, and the record of the run."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from mirprior.base.errors import ParameterError
from mirprior.base.notes import Note
from mirprior.base.result import attach_metadata
from mirprior.calibration.bands import STUDY_BANDS
from mirprior.evaluation.curves import compute_mean_curves
from mirprior.evaluation.metrics import BAND, DISEASE, VALUE, ItemMetrics
from mirprior.evaluation.protocols import PROTOCOLS
from mirprior.models.registry import BASELINE

MIN_INTERVAL_DISEASES = 6
"""With fewer, no result reaches the 5% level: five diseases all favour one of two equal models in 2 of 32 cases."""
_RESAMPLE_COUNT = 1000
_INTERVAL_QUANTILES = (0.025, 0.975)
_ALL_BANDS = "all"
_NO_INTERVAL_NOTE = Note(
    "evaluation.no_interval",
    t"A row with fewer than {MIN_INTERVAL_DISEASES} test diseases has no interval, because so few cannot give 95% "
    t"confidence. Its `difference` is no evidence that either model is better.",
)


class _Estimate(NamedTuple):
    """One metric of one model."""

    by_fold: np.ndarray
    """NaN for a fold that has no item."""
    value_by_disease: np.ndarray
    """Each disease's contribution to the mean of the folds' means."""
    weight_by_disease: np.ndarray

    @classmethod
    def from_folds(cls, folds: Sequence[np.ndarray], disease_count: int) -> _Estimate:
        nonempty_folds = [items for items in folds if len(items)]
        values, weights = np.zeros((2, disease_count))
        for items in nonempty_folds:
            columns = items[:, DISEASE].astype(int)
            values += np.bincount(columns, items[:, VALUE], disease_count) / len(items) / len(nonempty_folds)
            weights += np.bincount(columns, minlength=disease_count) / len(items) / len(nonempty_folds)
        return cls(np.array([items[:, VALUE].mean() if len(items) else np.nan for items in folds]), values, weights)

    @property
    def value(self) -> float:
        return float(self.value_by_disease.sum())

    def resample_value(self, draws: np.ndarray) -> np.ndarray:
        """Return the value on each row of `draws`, a mask of diseases. It is 0 if no included disease has an item."""
        weights = draws @ self.weight_by_disease
        return draws @ self.value_by_disease / np.where(weights > 0, weights, 1)

    def compute_repeat_sd(self, repeat_count: int) -> float:
        """Return the sample standard deviation of the repeats' means, skipping NaN. It is NaN for fewer than two."""
        if len(self.by_fold) < repeat_count:  # Exact leave-one-out is a single fold, with any `repeat_count`.
            return np.nan
        return pd.Series([pd.Series(folds).mean() for folds in np.split(self.by_fold, repeat_count)]).std()


def _draw_half_samples(generator: np.random.Generator, disease_count: int) -> np.ndarray:
    """Return a (resamples, diseases) mask that includes each disease with probability 1/2."""
    return generator.integers(2, size=(_RESAMPLE_COUNT, disease_count)).astype(float)


def _compute_interval(estimate: _Estimate, baseline: _Estimate, draws: np.ndarray) -> np.ndarray:
    """Return the 95% interval of `estimate` minus `baseline`, from their differences on the half-samples in `draws`.

    These quantiles invert the paired sign-flip test, so the interval holds its level with few diseases too.
    """
    return np.quantile(estimate.resample_value(draws) - baseline.resample_value(draws), _INTERVAL_QUANTILES, axis=0)


@dataclass(frozen=True, eq=False)
class Evaluation:
    """The result of `evaluate`.

    Attributes
    ----------
    table : pandas.DataFrame
        Each metric of each model, and its difference from the baseline.
    by_fold : pandas.DataFrame
        Each metric of each model in each fold.
    baseline : str
        The name of the model that the others are compared with.
    record : dict
        The settings, seeds and hashes of the run.
    notes : tuple of Note
        Notes on the data and the protocol.
    item_metrics : mapping of str to sequence of dict
        For each model, and each fold of each repeat, the values of each metric for each held-out pair or disease.
    """

    item_metrics: Mapping[str, Sequence[ItemMetrics]]
    record: dict[str, Any]
    notes: tuple[Note, ...] = ()

    @property
    def baseline(self) -> str:
        return self.record["baseline"]

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each model, metric and band of the disease's count of known miRNAs in training.

        `value` is the mean of the folds' means. `low` and `high` bound its difference from the baseline: a 95%
        interval from random half-samples of the diseases, the same for both models. They are NaN for a row with fewer
        than `MIN_INTERVAL_DISEASES` diseases.
        """
        draws = _draw_half_samples(np.random.default_rng(0), self.record["shape"][1])  # For every metric and band.
        strata = product((_ALL_BANDS, *STUDY_BANDS), self.item_metrics[BASELINE][0])
        table = pd.DataFrame([row for band, metric in strata for row in self._compare_models(metric, band, draws)])

        columns = ["model", "known_mirnas", "metric", "value"]
        interval_message = t"`low` to `high` is the 95% interval of the difference from {self.baseline}."
        notes = [*self.notes, Note("evaluation.interval", interval_message)]
        if table["low"].isna().any():
            notes.append(_NO_INTERVAL_NOTE)
        if table["sd"].notna().any():
            columns.append("sd")
            notes.append(Note("evaluation.sd", "`sd` is the standard deviation over all folds and repeats."))
        columns += ["popularity"] if self.baseline == BASELINE else ["popularity", "baseline_value"]
        columns += ["difference", "low", "high", "diseases"]
        curves = self.compute_curves().to_dict("list")
        return attach_metadata(table, "evaluation", self._title, notes, columns, self.record, curves=curves)

    @cached_property
    def by_fold(self) -> pd.DataFrame:
        """A row for each model, metric and fold. A temporal fold also has its `cut`."""
        seeds, cuts = self.record["seeds"], self.record["cuts"]
        rows = []
        for metric, model in product(self.item_metrics[BASELINE][0], self.item_metrics):
            for index, value in enumerate(self._estimate_metric(model, metric).by_fold):
                repeat, fold = divmod(index, self.record["folds"])
                fold_key = {"seed": seeds[repeat], "fold": fold} | ({"cut": cuts[fold]} if cuts else {})
                rows.append({"model": model, **fold_key, "metric": metric, "value": value})
        table = pd.DataFrame(rows).sort_values(["seed", "fold"], kind="stable")
        return attach_metadata(table, "folds", self._title, self.notes, provenance=self.record)

    def get_value(self, model: str, metric: str) -> float:
        """Return one metric of one model, over all diseases.

        Parameters
        ----------
        model : str
            A name in the column `model` of `table`.
        metric : str
            A name in its column `metric`, such as `auroc` or `map`.

        Returns
        -------
        float
            The mean over all folds and repeats.
        """
        if model not in self.item_metrics:
            raise ParameterError(t"No model here is named {model!r}. Choose from: {', '.join(self.item_metrics)}.")
        if metric not in (metrics := self.item_metrics[model][0]):
            raise ParameterError(t"This protocol has no metric {metric!r}. It has: {', '.join(metrics)}.")
        return self._estimate_metric(model, metric).value

    def compute_curves(self) -> pd.DataFrame:
        """Compute the ROC and precision-recall curves of each model, averaged over its folds.

        Returns
        -------
        pandas.DataFrame
            A row for each `model` and `recall`, with `fpr`, `precision`, and the areas `auroc` and `ap`.
        """
        return compute_mean_curves(self.item_metrics)

    @property
    def _title(self) -> str:
        return f"{self.record['data_name']}: {PROTOCOLS[self.record['protocol']]} held out"

    def _estimate_metric(self, model: str, metric: str, band: str = _ALL_BANDS) -> _Estimate:
        folds = [fold[metric] for fold in self.item_metrics[model]]
        if band != _ALL_BANDS:
            folds = [items[items[:, BAND] == list(STUDY_BANDS).index(band)] for items in folds]
        return _Estimate.from_folds(folds, self.record["shape"][1])

    def _compare_models(self, metric: str, band: str, draws: np.ndarray) -> Iterator[dict[str, object]]:
        """Yield a row of `table` for each model that has a disease in `band`."""
        estimates = {model: self._estimate_metric(model, metric, band) for model in self.item_metrics}
        estimates = {model: estimate for model, estimate in estimates.items() if estimate.weight_by_disease.any()}
        if BASELINE not in estimates or self.baseline not in estimates:
            return
        baseline = estimates[self.baseline]
        disease_count = np.count_nonzero(baseline.weight_by_disease)
        for model, estimate in estimates.items():
            min_count = min(disease_count, np.count_nonzero(estimate.weight_by_disease))
            # The baseline's difference from itself is exactly 0, with any number of diseases.
            has_interval = estimate is baseline or min_count >= MIN_INTERVAL_DISEASES
            low, high = _compute_interval(estimate, baseline, draws) if has_interval else (np.nan, np.nan)
            yield {
                "model": model,
                "known_mirnas": band,
                "metric": metric,
                "value": estimate.value,
                "popularity": estimates[BASELINE].value,
                "difference": estimate.value - baseline.value,
                "low": low,
                "high": high,
                "diseases": disease_count,
                "data": self.record["data_name"],
                "protocol": self.record["protocol"],
                "baseline": self.baseline,
                "baseline_value": baseline.value,
                "sd": pd.Series(estimate.by_fold).std(),
                "repeat_sd": estimate.compute_repeat_sd(len(self.record["seeds"])),
            }
