"""The notes of a shortlist: what the filters removed, how the rest was ordered, and how the table was read."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from mirprior.base.notes import Note, Option, join_messages
from mirprior.base.text import format_count, format_examples
from mirprior.queries.definitions import ShortlistQuery
from mirprior.queries.evidence.direction import count_directions, get_majority_direction
from mirprior.queries.evidence.disease_view import DiseaseView
from mirprior.queries.evidence.types import CIRCULATION
from mirprior.queries.inputs.contrast import warn_if_reversed
from mirprior.queries.inputs.mirna_list import MirnaList
from mirprior.queries.shortlist import rule
from mirprior.queries.shortlist.candidates import has_only_hits

_PATIENT_GROUPS = {
    "changed": ("up", "down", "mixed"),
    "not clearly changed": ("unchanged",),
    "too scarce to compare": ("too low",),
    "never measured": ("not measured",),
}


def describe_selection(
    candidates: pd.DataFrame,
    passed: pd.DataFrame,
    steps: Sequence[rule.FilterStep],
    view: DiseaseView,
    query: ShortlistQuery,
) -> Iterator[Note]:
    passed_count = len(passed)
    if removed := "; ".join(f"{step.removed:,} {step.reason}" for step in steps):
        total = format_count(len(candidates), "miRNA" if query.source is None else "row")
        yield Note("shortlist.filters", t"Of {total}, {passed_count:,} passed. Removed in turn: {removed}.")
    if passed_count and (candidates["patients"] != "not measured").any():
        # A miRNA that TCGA did not count passes, so the number that passed is not the number that changed.
        counts = {group: int(passed["patients"].isin(statuses).sum()) for group, statuses in _PATIENT_GROUPS.items()}
        groups = ", ".join(f"{count:,} {group}" for group, count in counts.items() if count or group == "changed")
        yield Note("shortlist.patients", t"In TCGA's patients, of the {passed_count:,} that passed: {groups}.")
    if view.evidence_type and (count := int(passed["has_other_evidence"].sum())):
        yield Note(
            "shortlist.other_evidence",
            t"With {Option('type', view.evidence_type)}, only evidence of that type makes a miRNA known. Of those that "
            t"passed, {count:,} have other evidence for this disease. Most recent papers have no type, so read theirs "
            t"before you call one new.",
        )
    if passed_count > 1:
        yield _describe_order(passed)
    if passed_count < (query.top or 1):
        names = ["min_abundance"] if query.source is None else ["alpha", "min_fold_change", "min_abundance"]
        options = join_messages(", ", map(Option, names if query.include_known else [*names, "include_known"]))
        text = t"The list is not filled with rows that failed. To let more through, use: {options}."
        yield Note("shortlist.too_few", text)


def describe_mined_exclusions(candidates: pd.DataFrame, view: DiseaseView, query: ShortlistQuery) -> Note | None:
    """Return the miRNAs that would have passed, had one mined paper not made them known. No curator has read it."""
    counts = view.paper_counts
    if query.include_known or "mined_papers" not in counts:
        return None
    has_one_mined_paper = (counts["papers"] == 1) & (counts["mined_papers"] == 1)
    is_uncertain = candidates["is_known"].astype(bool) & has_one_mined_paper[candidates["row"].to_numpy(int)]
    if not is_uncertain.any():
        return None
    passed, _ = rule.apply_rule(candidates.assign(is_known=candidates["is_known"] & ~is_uncertain), query)
    rows = passed[: query.top].loc[lambda top: is_uncertain[top.index], "row"]
    pmids = {view.names[row]: int(view.direct.pmid[view.direct.mirna == row].max()) for row in rows}
    listing = ", ".join(f"{name} (PMID {pmid})" for name, pmid in pmids.items())
    text = t"Left out as known from one mined abstract alone, which you may want to check: {listing}."
    return Note("shortlist.mined_exclusions", text, pmids=pmids) if pmids else None


def _describe_order(passed: pd.DataFrame) -> Note:
    patients_key = "agreement with patients" if passed["direction"].any() else "a change in patients"
    has_partial_agreement = passed["agreeing_fraction"].between(0, 1, inclusive="neither").any()
    is_used = {
        "papers on these patients' blood": passed["marker_paper_count"].any(),
        patients_key: (passed["patients"] != "not measured").any(),
        "the fraction of patients whose cohort has that change": has_partial_agreement,
        "being either detected in patients or in MirGeneDB": rule.is_likely_artefact(passed).any(),
        "being expressed": passed["max_rpm"].notna().any(),
        "being in MirGeneDB": passed["in_mirgenedb"].any(),
        f"an {rule.describe_p(passed)} p under {rule.STRONG_P:g}": "tested_p" in passed,
        f"a {rule.STRONG_FOLD_CHANGE}-fold change": "log2_fold_change" in passed,
    }
    keys = ", then ".join(filter(is_used.get, is_used))
    text = t"Ordered by {keys}, and last by the forecast." if keys else "Ordered by the forecast."
    return Note("shortlist.order", text)


def describe_table(
    mirna_list: MirnaList, candidates: pd.DataFrame, view: DiseaseView, query: ShortlistQuery
) -> Iterator[Note | None]:
    results = mirna_list.results
    yield _check_contrast(candidates, view, query)
    yield from mirna_list.notes
    yield mirna_list.describe_unresolved()
    yield from mirna_list.describe_rodent_labels()
    statuses = {label: {mirna.status for mirna in members} for label, members in mirna_list.members.items()}
    if labels := [label for label in statuses if statuses[label] == {"withdrawn"}]:
        amount = format_count(len(labels), "name")
        text = t"Left out, since withdrawn from miRBase: {amount} ({format_examples(labels)})."
        yield Note("names.withdrawn", text, labels=labels)
    if results.p_value is None:
        hint = t" Name the column with {Option('p_column')}." if results.has_numbers_without_p else ""
        yield Note("shortlist.no_p_values", t"No p-values were read, so no row was removed as not significant.{hint}")
    elif has_only_hits(results):
        text = (
            t"The p-values are unadjusted, and {mirna_list.name} seems to hold only its hits, so they cannot be "
            t"corrected for multiple testing. Some picks may be chance findings: give all the rows that were tested."
        )
        yield Note("shortlist.unadjusted_p", text, "warning")
    elif not results.p_is_adjusted:
        text = t"The p-values were adjusted here, over the table's rows, by Benjamini and Hochberg's method."
        yield Note("shortlist.adjusted_p", text)
    if results.log2_fold_change is None:
        yield Note("shortlist.no_fold_changes", "No fold changes were read, so no row was removed for a small change.")


def _check_contrast(candidates: pd.DataFrame, view: DiseaseView, query: ShortlistQuery) -> Note | None:
    rows = candidates[rule.find_changed_rows(candidates, query) & (candidates["mirna"] != "")]
    in_patients = rows["patients"].map({"up": 1, "down": -1}).fillna(0).to_numpy()
    counts = count_directions(view.direct, view.direct.mirna, len(view.mirnas), view.data.types)
    sample = "blood" if view.evidence_type == CIRCULATION else "tissue"
    reported = get_majority_direction(counts, sample)[rows["row"].to_numpy(int)]
    expected = np.where(in_patients != 0, in_patients, (reported == "up").astype(int) - (reported == "down"))
    reference = "TCGA's patients or the papers on this disease" if in_patients.any() else "the papers on this disease"
    return warn_if_reversed(rows["mirna"], rows["direction"].to_numpy(), expected, reference, query.reverse)
