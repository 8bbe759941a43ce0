"""The shortlist's rule: a few filters, and then a sort. There is no blended score.

It reads a table of candidates with these columns. A number that was not measured is NaN.

    mirna               the human miRNA, or empty if the row names none that can be recommended
    is_known            whether its molecule is reported for the disease, by the requested type of evidence
    is_hairpin_known    the same for the row's hairpin alone
    molecule            its sequence, or its hairpin and arm if it has none
    score               the forecast
    patients            its status in TCGA: up, down, mixed, unchanged, too low or not measured
    agreeing_fraction   the fraction of the compared tumours that are in cohorts with that change
    max_rpm             reads per million: in patients, or in the atlases' tissue with the highest level
    patient_rpm         reads per million in patients
    atlas_blood_rpm     reads per million in plasma or serum
    blood_paper_count   the papers that report it in blood
    marker_paper_count  those of them on this disease, if the requested type is circulation
    in_mirgenedb        whether MirGeneDB lists it
    direction           the sign of the user's change: 1, -1 or 0
    is_superseded       whether its arm is only assumed, and another row names that arm

With a table there are also `input`, the row's label, `is_unverified`, for a name that needs miRBase, and
`is_cross_species`, for a human probe in a rodent's table. If the table has them, there are `log2_fold_change`,
`abundance` and `tested_p`, which is `adjusted_p` or the raw `p_value`.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from mirprior.base.text import format_examples
from mirprior.biology.expression import MIN_BLOOD_RPM, MIN_EXPRESSED_RPM
from mirprior.biology.patients import MIN_MEDIAN_RPM
from mirprior.queries.definitions import ShortlistQuery
from mirprior.queries.evidence.types import CIRCULATION
from mirprior.queries.inputs.mirna_list import meets_fold_change
from mirprior.queries.shortlist.arms import MIN_SUPPORT, measure_support

AGREEMENTS = ("agrees", "changed", "mixed", "not measured", "too low", "unchanged", "disagrees")
"""Between the user's change and the patients', best first. "changed" is for a row with no direction."""
STRONG_P = 0.01
STRONG_FOLD_CHANGE = 4
"""Rows near the thresholds of the filters are those that fail to replicate in other patients."""


class FilterStep(NamedTuple):
    reason: str
    """The criterion that the removed rows meet."""
    removed: int
    remaining: int


def apply_rule(candidates: pd.DataFrame, query: ShortlistQuery) -> tuple[pd.DataFrame, list[FilterStep]]:
    """Return the `candidates` that pass, best first and with the column `agreement`, and the filter steps."""
    is_passing = pd.Series(True, candidates.index)
    steps = []
    for reason, passes in _evaluate_filters(candidates, query):
        steps.append(FilterStep(reason, int((is_passing & ~passes).sum()), int((is_passing & passes).sum())))
        is_passing &= passes
    passed = candidates.join(measure_support(candidates, find_changed_rows(candidates, query)))[is_passing]

    def filter_rows(rows: pd.DataFrame, is_kept: pd.Series, reason: str) -> pd.DataFrame:
        """Return the `rows` that are `is_kept`. If any is removed, record a step with the removed labels."""
        if not is_kept.all():
            labels = rows.loc[~is_kept, "input" if "input" in rows else "mirna"].unique().tolist()
            steps.append(FilterStep(f"{reason} ({format_examples(labels)})", int((~is_kept).sum()), int(is_kept.sum())))
        return rows[is_kept]

    passed = filter_rows(passed, ~passed["is_superseded"], "whose assumed arm has a row of its own")
    passed = filter_rows(passed, passed["support"] >= MIN_SUPPORT, "that other rows of the same sequence contradict")
    passed = _sort_by_strength(passed)
    passed = filter_rows(passed, ~passed["mirna"].duplicated(), "of a hairpin that passed with another row")
    passed = _sort_candidates(passed.assign(agreement=_compute_agreement(passed)))
    known_first = passed.sort_values("is_hairpin_known", ascending=False, kind="stable")
    is_first = ~known_first["molecule"].duplicated().reindex(passed.index)
    return filter_rows(passed, is_first, "with the same sequence as a miRNA that passed"), steps


def find_changed_rows(rows: pd.DataFrame, query: ShortlistQuery) -> pd.Series:
    """Return whether each row passes the thresholds on the user's p-value and fold change."""
    is_changed = pd.Series(True, rows.index)
    for _, passes in _filter_changes(rows, query):
        is_changed &= passes
    return is_changed


def _filter_changes(rows: pd.DataFrame, query: ShortlistQuery) -> Iterator[tuple[str, pd.Series]]:
    if "tested_p" in rows:
        reason = f"not significant ({describe_p(rows)} p of {query.alpha:g} or more, or none)"
        yield reason, rows["tested_p"] < query.alpha
    if "log2_fold_change" in rows:
        is_changed = meets_fold_change(rows["log2_fold_change"], query.min_fold_change)
        yield f"changed less than {query.min_fold_change:g}-fold", is_changed


def describe_p(rows: pd.DataFrame) -> str:
    return "unadjusted" if "p_value" in rows else "adjusted"


def _evaluate_filters(rows: pd.DataFrame, query: ShortlistQuery) -> Iterator[tuple[str, pd.Series]]:
    has_table = query.source is not None
    if has_table:
        if rows["is_unverified"].any():
            yield "that the data lacks, and that cannot be checked without miRBase", ~rows["is_unverified"]
        yield "with no present human miRNA or orthologue", rows["mirna"] != ""
        if rows["is_cross_species"].any():
            yield "of a human probe in a rodent's table", ~rows["is_cross_species"]
    yield from _filter_changes(rows, query)
    if "abundance" in rows:
        yield f"too scarce (abundance under {query.min_abundance:g})", ~(rows["abundance"] < query.min_abundance)
    elif rows["max_rpm"].notna().any():
        is_expressed = _get_effective_rpm(rows) >= query.min_abundance
        yield f"not seen expressed (under {query.min_abundance:g} reads per million)", is_expressed
    if (query.type or "").strip().lower() == CIRCULATION and rows["atlas_blood_rpm"].notna().any():
        is_in_blood = (rows["atlas_blood_rpm"] >= MIN_BLOOD_RPM) | (rows["blood_paper_count"] > 0)
        yield "not found in blood by the atlas or by a paper", is_in_blood
    if not has_table and (rows["patients"] != "not measured").any():
        is_known_marker = rows["marker_paper_count"] > 0  # A report on patients' blood overrides the tumours.
        yield "not clearly changed in patients", ~rows["patients"].isin(["unchanged", "too low"]) | is_known_marker
    if not query.include_known:
        reason = f"already known by {query.type} evidence" if query.type else "already known"
        yield reason, ~rows["is_known"].astype(bool)


def _get_effective_rpm(rows: pd.DataFrame) -> pd.Series:
    """Return `max_rpm`, raised to `MIN_EXPRESSED_RPM` by a paper on blood: the atlases' donors are mostly healthy."""
    return rows["max_rpm"].fillna(0).clip(lower=np.where(rows["blood_paper_count"] > 0, MIN_EXPRESSED_RPM, 0))


def _sort_by_strength(rows: pd.DataFrame) -> pd.DataFrame:
    """Sort `rows` by abundance, or else by p-value. The abundant arm is easier to measure, and more often active."""
    if "abundance" in rows:
        return rows.sort_values("abundance", ascending=False, kind="stable")
    return rows.sort_values("tested_p", kind="stable") if "tested_p" in rows else rows


def _compute_agreement(rows: pd.DataFrame) -> np.ndarray:
    in_patients = rows["patients"].map({"up": 1, "down": -1}).fillna(0)
    product = in_patients * rows["direction"]
    conditions = [product > 0, product < 0, in_patients != 0]
    return np.select(conditions, ["agrees", "disagrees", "changed"], rows["patients"].to_numpy(object))


def is_likely_artefact(rows: pd.DataFrame) -> pd.Series:
    """Return whether each row is neither in MirGeneDB nor detected in patients. Unmeasured is not undetected."""
    return ~rows["in_mirgenedb"].astype(bool) & (rows["patient_rpm"] < MIN_MEDIAN_RPM)


def _sort_candidates(rows: pd.DataFrame) -> pd.DataFrame:
    """Return `rows` best first. Each key ascends, with False before True."""
    measured = rows.reindex(columns=["tested_p", "log2_fold_change"])
    keys = pd.DataFrame(
        {
            "marker_paper_count": -rows["marker_paper_count"],
            "agreement": rows["agreement"].map(AGREEMENTS.index),
            "agreeing_fraction": -rows["agreeing_fraction"].where(rows["agreement"] != "disagrees", 0),
            "likely_artefact": is_likely_artefact(rows),
            "not_in_patients": ~(rows["patient_rpm"] >= MIN_EXPRESSED_RPM),
            "not_expressed": _get_effective_rpm(rows) < MIN_EXPRESSED_RPM,
            "not_in_mirgenedb": ~rows["in_mirgenedb"].astype(bool),
            "weak_p": ~(measured["tested_p"] < STRONG_P),
            "small_change": ~meets_fold_change(measured["log2_fold_change"], STRONG_FOLD_CHANGE),
            "forecast": -rows["score"],
            "mirna": rows["mirna"],
        }
    )
    return rows.loc[keys.sort_values(list(keys.columns)).index]
