"""Parsing a table of associations, in any HMDD layout or a user's, into rows with standard columns."""

import re
from collections.abc import Callable, Iterable
from itertools import product
from typing import NamedTuple

import pandas as pd

from mirprior.base.errors import FormatError
from mirprior.base.notes import Note
from mirprior.names.diseases import resolve_disease
from mirprior.tables.association_checks import validate_rows
from mirprior.tables.codes import UNTYPED, parse_direction, parse_evidence_type
from mirprior.tables.columns.directions import find_direction_columns
from mirprior.tables.headers import normalise_header
from mirprior.tables.io.files import Sheet, Upload, read_sheets
from mirprior.tables.layout.detection import build_no_mirnas_error, build_table, locate_table, reset_index, to_grid
from mirprior.tables.layout.stacked_tables import split_stacked_tables
from mirprior.tables.parse_report import build_skipped_note, find_skipped_names
from mirprior.tables.table import Skipped, Table, compute_fraction

COLUMNS = ("mirna", "disease", "code", "pmid", "direction", "causal", "sentence", "broader", "reference")
_HEADER_PATTERNS = {
    "disease": (
        "diseases?(name|label)?",
        "(disease|mesh)(id|term|heading)?|doid|condition|phenotype|disorder|(cancer|tumou?r)(type|name)?",
    ),
    "code": ("(evidence|association)?(type|code|category)s?", "evidence"),
    "pmid": ("pmids?|pubmed(id)?s?",),
    "direction": ("direction|regulation|expression(pattern|change)?|updown",),
    "result": ("(result|finding|outcome|conclusion)s?|significance|status|association",),
    "causal": ("causal(ity)?",),
    "sentence": ("description|sentence", "title|notes?|comments?"),
    "broader": ("meshname",),
    "reference": ("doi|pmc(id)?", "references?|citation", "(publication)?year"),
    "species": ("speci[es]{1,2}(name)?|organism(name)?|tax(on|onomy)?(id)?",),
}
"""The patterns of each role's normalised header. An earlier pattern is preferred, and then an earlier column."""
_SPECIES = re.compile(r"homo sapiens|human|mus musculus|mouse|rattus norvegicus|rat", re.IGNORECASE)
_MODERN_PMID = re.compile(r"(pmid:?\s*)?\d{7,8}", re.IGNORECASE)
_MIN_MATCH_FRACTION = 0.3
"""The fraction of cells that must match for a column to be identified by its content. Real tables have many gaps."""
_MIN_SENTENCE_LENGTH = 40


class Associations(NamedTuple):
    rows: pd.DataFrame
    """As from `build_standard_rows`."""
    notes: tuple[Note, ...] = ()
    """The parse report: what was skipped, dropped or not recognised."""


def read_associations(source: Upload | pd.DataFrame) -> Associations:
    """Parse a table of miRNA-disease associations.

    Parameters
    ----------
    source : Upload or DataFrame
        Of a workbook, every visible sheet that has miRNAs and diseases is read.

    Returns
    -------
    Associations
        The rows, with the standard columns, and the parse report.
    """
    if isinstance(source, pd.DataFrame):
        name, sheets = "your table", [Sheet("", to_grid(reset_index(source)))]
        tables = [build_table(name, sheets[0].rows)]
    else:
        name, sheets = source.name, [sheet for sheet in read_sheets(source) if sheet.rows]
        tables = [locate_table(name, sheet.rows) for sheet in sheets]
    if not any(tables):
        raise build_no_mirnas_error(name, [sheet.rows for sheet in sheets])

    has_visible_table = any(table and not sheet.is_hidden for sheet, table in zip(sheets, tables, strict=True))
    frames = []
    skipped: list[Skipped] = []
    for sheet, table in zip(sheets, tables, strict=True):
        if table is None or (sheet.is_hidden and has_visible_table):
            skipped.append(Skipped(f"on the sheet {sheet.name}", sheet.rows))
            continue
        for part in split_stacked_tables(table, sheet.rows):
            skipped += part.skipped
            if "disease" in (roles := _assign_roles(part)):
                frames.append(build_standard_rows(name, **{role: part.get_column(roles[role]) for role in roles}))
            else:
                skipped.append(Skipped(f"on the sheet {sheet.name}" if sheet.name else "with no disease", part.rows))
    if not frames:
        header = next(table.header for table in tables if table)
        columns = t" Its columns are: {', '.join(header[:12])}." if header else t""
        raise FormatError(t"{name} has no column of diseases. Add one headed `disease`.{columns}")

    rows, notes = validate_rows(name, frames[0] if len(frames) == 1 else pd.concat(frames, ignore_index=True))
    if (table_count := len(frames)) > 1:
        notes.append(Note("table.concatenated", t"{table_count} tables of {name} were read together."))
    if skipped_note := build_skipped_note(skipped, find_skipped_names(skipped, rows["mirna"])):
        notes.append(Note(skipped_note.code, t"{name}: {skipped_note}"))
    return Associations(rows, tuple(filter(None, notes)))


def build_standard_rows(source: str, **columns: object) -> pd.DataFrame:
    """Return a table with the text columns of `COLUMNS`, empty unless they are in `columns`, and with `source`."""
    return pd.DataFrame({**dict.fromkeys(COLUMNS, ""), **columns, "source": source}, dtype=object)


def _assign_roles(table: Table) -> dict[str, int]:
    """Return the column index of each role that `table` has, identified by header or else by content."""
    roles = {"mirna": table.mirna_column}
    for role, patterns in _HEADER_PATTERNS.items():
        for pattern, (index, header) in product(patterns, enumerate(table.header or [])):
            if re.fullmatch(pattern, normalise_header(header)):
                roles.setdefault(role, index)
    if table.header is None and table.width == 2:
        roles["disease"] = table.other_columns[0]

    predicates: dict[str, Callable[[str], object]] = {"disease": lambda cell: resolve_disease(cell).id}
    if table.header is None:
        predicates |= {"pmid": _MODERN_PMID.fullmatch, "code": _is_code, "direction": _is_direction}
        predicates["sentence"] = lambda cell: len(cell) >= _MIN_SENTENCE_LENGTH
    predicates["species"] = _SPECIES.fullmatch
    for role, predicate in predicates.items():
        unused = [index for index in table.other_columns if index not in roles.values()]
        if role not in roles and (best := _find_best_column(table, predicate, unused)) is not None:
            roles[role] = best

    if table.header and "direction" not in roles:
        used = set(roles.values()) - {roles.get("result")}  # A `Result` or `Status` column may hold directions.
        if indexes := find_direction_columns(table, sorted(set(range(table.width)) - used)):
            roles["direction"] = indexes[0]
    references = [roles["reference"]] if "reference" in roles else []
    if "pmid" not in roles and _find_best_column(table, _MODERN_PMID.fullmatch, references) is not None:
        roles["pmid"] = roles.pop("reference")
    return roles


def _find_best_column(table: Table, predicate: Callable[[str], object], indexes: Iterable[int]) -> int | None:
    """Return the one of `indexes` with the most cells that satisfy `predicate`, if `_MIN_MATCH_FRACTION` of them do."""
    fractions = {index: compute_fraction(predicate, table.sample_column(index)) for index in indexes}
    best = max(fractions, key=fractions.__getitem__, default=None)
    return best if best is not None and fractions[best] >= _MIN_MATCH_FRACTION else None


def _is_code(cell: str) -> bool:
    return len(cell.split()) <= 5 and (parse_evidence_type(cell) not in (None, UNTYPED) or cell.lower() == UNTYPED)


def _is_direction(cell: str) -> bool:
    return len(cell.split()) <= 2 and not cell.isdigit() and bool(parse_direction(cell))
