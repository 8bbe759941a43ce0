"""Validation of association rows. Each check drops, repairs or reports rows, and returns its note."""

import re

import pandas as pd

from mirprior.base import limits
from mirprior.base.errors import InputError
from mirprior.base.notes import Note
from mirprior.base.text import format_count, format_examples
from mirprior.names.diseases import resolve_disease, suggest_diseases
from mirprior.tables.columns.pmids import split_references
from mirprior.tables.layout.detection import MISSING_VALUES
from mirprior.tables.parse_report import MAX_EXAMPLES

_HUMAN = re.compile(r"sapiens|human|patient|\b(hsa|hs|man|9606)\b", re.IGNORECASE)
_NEGATIVE_RESULT = re.compile(
    r"""(?: n\.?s\.?$ | unchanged | unaltered | insignificant
          | no[tn]?[ _-]? (?:sig|chang|diff|alter|associat|effect|confirmed|replicated|detected)
    )""",
    re.IGNORECASE | re.VERBOSE,
)
"""Matches the start of a cell. "normal" is excluded, because miR2Disease lists such pairs as associations."""
_MAX_SUGGESTED_LABELS = 3
"""A suggestion is far slower than a lookup, so only the most frequent labels get one."""


def validate_rows(name: str, rows: pd.DataFrame) -> tuple[pd.DataFrame, list[Note | None]]:
    """Return the valid `rows` of the file `name`, and the note of each check."""
    rows, species_note = _drop_other_species(name, rows)
    rows, result_note = _drop_negative_results(name, rows)
    rows, pmid_note = _move_invalid_pmids(rows)
    return rows, [species_note, result_note, pmid_note, _report_unresolved_diseases(name, rows)]


def _drop_other_species(name: str, rows: pd.DataFrame) -> tuple[pd.DataFrame, Note | None]:
    """A mouse's `miR-126` has no species prefix, so only the `species` column distinguishes it from the human one."""
    if "species" not in rows:
        return rows, None
    species = rows["species"].fillna("")
    others = [cell for cell in species.unique() if cell.lower() not in MISSING_VALUES and not _HUMAN.search(cell)]
    is_other, examples = species.isin(others), format_examples(others, MAX_EXAMPLES, repr)
    if is_other.all():
        raise InputError(t"{name} has no human row: its species are {examples}. Give human associations.")
    row_count = format_count(is_other.sum(), "row")
    note = Note("table.other_species", t"Left out {row_count} of {name} as not human: {examples}.")
    return rows[~is_other].drop(columns="species").reset_index(drop=True), note if others else None


def _drop_negative_results(name: str, rows: pd.DataFrame) -> tuple[pd.DataFrame, Note | None]:
    """A miRNA that was measured and did not change is not associated with the disease."""
    outcomes = rows.filter(["direction", "result"]).fillna("")
    negatives = [cell for cell in pd.unique(outcomes.to_numpy().ravel()) if _NEGATIVE_RESULT.match(cell)]
    is_negative, examples = outcomes.isin(negatives).any(axis="columns"), format_examples(negatives, MAX_EXAMPLES, repr)
    if is_negative.all():
        raise InputError(t"{name} has only negative results: {examples}. Give associations that were found.")
    row_count = format_count(is_negative.sum(), "row")
    note = Note("table.negative_results", t"Left out {row_count} of {name} with a negative result: {examples}.")
    rows = rows[~is_negative].drop(columns="result", errors="ignore").reset_index(drop=True)
    return rows, note if negatives else None


def _move_invalid_pmids(rows: pd.DataFrame) -> tuple[pd.DataFrame, Note | None]:
    """Move each `pmid` cell that has text other than PMIDs to `reference`, and keep only its PMIDs in `pmid`."""
    replacements = {}
    for cell in rows["pmid"].unique():
        is_single_pmid = len(cell) in (7, 8) and cell.isdecimal()  # The fast path for nearly every cell.
        if not is_single_pmid and cell.lower() not in MISSING_VALUES:
            pmids, has_other_text = split_references(cell)
            if has_other_text:
                replacements[cell] = ";".join(map(str, pmids))
    if not replacements:
        return rows, None
    is_invalid = rows["pmid"].isin(replacements)
    rows.loc[is_invalid, "reference"] = (rows["pmid"] + "; " + rows["reference"])[is_invalid].str.removesuffix("; ")
    rows.loc[is_invalid, "pmid"] = rows["pmid"][is_invalid].map(replacements)
    row_count, examples = format_count(is_invalid.sum(), "row"), format_examples(replacements, MAX_EXAMPLES, repr)
    cause = t"In {row_count} the PMID is not one, such as {examples}"
    return rows, Note("table.invalid_pmids", t"{cause}. It is kept as a reference, with no link or date.")


def _report_unresolved_diseases(name: str, rows: pd.DataFrame) -> Note | None:
    # The limit bounds the work on a table that will be rejected for its number of diseases.
    counts = rows["disease"].value_counts().head(limits.MAX_DISEASES)
    labels = [label for label in counts.index if label.lower() not in MISSING_VALUES and not resolve_disease(label).id]
    if not labels:
        return None
    examples = ", ".join(map(_format_with_suggestion, labels[:_MAX_SUGGESTED_LABELS]))
    if len(labels) > _MAX_SUGGESTED_LABELS:
        examples += f" and {format_count(len(labels) - _MAX_SUGGESTED_LABELS, 'other label')}"
    row_count = format_count(counts[labels].sum(), "row")
    message = t"In {row_count} of {name} the disease is not recognised, and keeps its label: {examples}."
    return Note("table.unresolved_diseases", message)


def _format_with_suggestion(label: str) -> str:
    suggestions = " or ".join(resolve_disease(label).choices[:2] or suggest_diseases(label, limit=1))
    return f"{label[:40]!r} (did you mean {suggestions}?)" if suggestions else repr(label[:40])
