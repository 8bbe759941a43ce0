"""The abundance of miRNAs in TCGA tumours, in reads per million (RPM), and their change against normal tissue."""

import logging
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
lazy from scipy.stats import ttest_ind_from_stats

from mirprior.base.cache import get_or_compute
from mirprior.base.files import Bundle
from mirprior.base.statistics import adjust_p_values
from mirprior.biology.availability import ensure_available
from mirprior.biology.cohorts import Cohort
from mirprior.biology.genes import resolve_hairpin
from mirprior.sources.reference import mirbase
from mirprior.sources.studies import tcga

log = logging.getLogger(__name__)

MIN_NORMAL_COUNT = 9
SIGNIFICANCE_LEVEL = 0.05
MIN_LOG2_CHANGE = float(np.log2(1.5))
"""With hundreds of patients, changes far too small to reproduce experimentally are significant."""
MIN_MEDIAN_RPM = 1.0
"""In tumours or in normal tissue. Below it, most samples have at most one read."""
QUANTILES = (0.05, 0.25, 0.5, 0.75, 0.95)

type ChangeStatus = Literal["up", "down", "mixed", "unchanged", "too low", "not measured"]


class Measurement(NamedTuple):
    """One miRNA in one cohort. TCGA counted hairpins, so it includes both arms."""

    cohort: Cohort
    tumour_count: int
    normal_count: int
    log2_fold_change: float
    """NaN if there are too few normal samples."""
    adjusted_p: float
    tumour_rpm: Sequence[float]
    """At each of `QUANTILES`, like `normal_rpm`."""
    normal_rpm: Sequence[float]

    @property
    def tumour_median_rpm(self) -> float:
        return self.tumour_rpm[QUANTILES.index(0.5)]

    @property
    def max_median_rpm(self) -> float:
        """The greater of the medians in tumours and in normal tissue, so that a silenced miRNA stays a candidate."""
        return float(np.fmax(self.tumour_median_rpm, self.normal_rpm[QUANTILES.index(0.5)]))

    @property
    def status(self) -> ChangeStatus:
        if np.isnan(self.log2_fold_change):
            return "not measured"
        if self.max_median_rpm < MIN_MEDIAN_RPM:
            return "too low"
        if self.adjusted_p < SIGNIFICANCE_LEVEL and abs(self.log2_fold_change) >= MIN_LOG2_CHANGE:
            return "up" if self.log2_fold_change > 0 else "down"
        return "unchanged"


def get_overall_status(measurements: Sequence[Measurement]) -> ChangeStatus:
    """Return `mixed` if `measurements` change in both directions, or else the status of the primary measurement."""
    if {"up", "down"} <= {measurement.status for measurement in measurements}:
        return "mixed"
    primary = select_primary_measurement(measurements)
    return primary.status if primary else "not measured"


def get_agreeing_fraction(measurements: Sequence[Measurement]) -> float:
    """Return the fraction of the compared tumours that are in cohorts with the overall change, or 0 for no change."""
    status = get_overall_status(measurements)
    if status not in ("up", "down"):
        return 0
    compared = [measurement for measurement in measurements if measurement.status != "not measured"]
    agreeing_count = sum(measurement.tumour_count for measurement in compared if measurement.status == status)
    return agreeing_count / sum(measurement.tumour_count for measurement in compared)


def select_primary_measurement(measurements: Sequence[Measurement]) -> Measurement | None:
    """Return the measurement of the largest cohort with a change, or else with a comparison, or else of the largest."""

    def get_priority(measurement: Measurement) -> tuple[bool, bool, bool, int]:
        status = measurement.status
        return status in ("up", "down"), status == "unchanged", status == "too low", measurement.tumour_count

    return max(measurements, key=get_priority, default=None)


def load_measurements(cohort: Cohort) -> Mapping[str, Measurement]:
    """Return the measurements by pooled miRNA name. Empty if `cohort` is unavailable or has no tumours."""
    is_available = ensure_available(mirbase.SOURCE) and ensure_available(tcga.build_cohort_source(cohort.code))
    return _load_measurements(cohort, tcga.SOURCE.directory) if is_available else {}


@lru_cache(maxsize=64)
def _load_measurements(cohort: Cohort, directory: Path) -> dict[str, Measurement]:
    bundle = get_or_compute("cohort", cohort.code, lambda: _summarise_cohort(cohort))
    if not bundle.arrays:
        return {}
    columns = [bundle.arrays[name].tolist() for name in ("change", "adjusted_p", "tumour_rpm", "normal_rpm")]
    rows = zip(bundle.meta["mirnas"], *columns, strict=True)
    return {mirna: Measurement(cohort, *bundle.meta["counts"], *values) for mirna, *values in rows}


def _summarise_cohort(cohort: Cohort) -> Bundle:
    log.warning("Reading TCGA-%s (%s). This is needed once.", cohort.code, cohort.name)
    tumours, normals = read_cohort(cohort)
    if tumours.empty:
        return Bundle(None)
    change, adjusted_p = compare_groups(tumours, normals)
    tumour_rpm, normal_rpm = _compute_quantiles(tumours), _compute_quantiles(normals)
    arrays = {"change": change, "adjusted_p": adjusted_p, "tumour_rpm": tumour_rpm, "normal_rpm": normal_rpm}
    return Bundle({"mirnas": list(tumours.columns), "counts": [len(tumours), len(normals)]}, arrays)


def read_cohort(cohort: Cohort) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return log2(RPM + 1) of the tumours and of the normal tissue of `cohort`, each of shape (patients, miRNAs).

    The two sequencers differ more than many tumours do, so only the one with the most normal samples is used.
    The genomic copies of a miRNA are summed.
    """
    rpm = tcga.build_cohort_source(cohort.code).read()
    samples = rpm.index.to_frame(index=False)
    is_normal = samples["tissue"] == "normal"
    if is_normal.sum() < MIN_NORMAL_COUNT:
        is_normal[:] = False
    sequencer = samples["sequencer"][is_normal if is_normal.any() else slice(None)].mode()[0]
    is_on_sequencer = samples["sequencer"] == sequencer

    names = mirbase.load_local_mirbase()
    assert names
    log_rpm = np.log2(rpm.T.groupby(lambda hairpin: resolve_hairpin(hairpin, names) or hairpin).sum().T + 1)
    tumours = log_rpm[(is_on_sequencer & (samples["tissue"] == "tumour")).to_numpy()]
    normals = log_rpm[(is_on_sequencer & is_normal).to_numpy()]
    return tumours.groupby("patient").mean(), normals.groupby("patient").mean()


def compare_groups(tumours: pd.DataFrame, normals: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Return each column's difference of means, and its p-value of Welch's test with Benjamini-Hochberg adjustment."""
    if normals.empty:
        return np.full(tumours.shape[1], np.nan), np.full(tumours.shape[1], np.nan)
    has_variance = ((tumours.std() > 0) | (normals.std() > 0)).to_numpy()
    statistics = []
    for group in (tumours.loc[:, has_variance], normals.loc[:, has_variance]):
        statistics += [group.mean().to_numpy(), group.std().to_numpy(), len(group)]
    adjusted_p = np.ones(len(has_variance))
    adjusted_p[has_variance] = adjust_p_values(ttest_ind_from_stats(*statistics, equal_var=False).pvalue)
    return (tumours.mean() - normals.mean()).to_numpy(), adjusted_p


def _compute_quantiles(log_rpm: pd.DataFrame) -> np.ndarray:
    """Return the RPM at `QUANTILES`, with shape (miRNAs, quantiles). All are NaN if `log_rpm` has no rows."""
    if log_rpm.empty:
        return np.full((log_rpm.shape[1], len(QUANTILES)), np.nan)
    return 2 ** np.quantile(log_rpm, QUANTILES, axis=0).T - 1
