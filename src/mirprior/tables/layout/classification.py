"""Classifying a sheet as a table or a list. Text with no consistent columns is a list."""

import re
from collections.abc import Callable
from itertools import zip_longest
from statistics import mode

from mirprior.names.mirna_syntax import looks_like_mirna, mentions_mirna
from mirprior.tables.columns.numbers import is_number
from mirprior.tables.headers import is_mirna_header, is_name_header
from mirprior.tables.io.files import Grid
from mirprior.tables.layout.detection import is_comment, is_mirna_cell
from mirprior.tables.layout.wrapping import LIST_MARKER
from mirprior.tables.table import SAMPLE_ROWS, compute_fraction, count_filled

_SHORTHAND = re.compile(r"-?\d+\w*\.?")
"""After a name, an integer may be shorthand for the next name."""
_FOOTNOTE = re.compile(r"[^a-z]\S*( \S+){3}")


def is_list(grid: Grid) -> bool:
    """Return False if `grid` has a header for its names, a column of measurements, or records of one width."""
    rows = [row for row in grid[:SAMPLE_ROWS] if not is_comment(row)]
    mention_rows = [row for row in rows if mentions_mirna(" ".join(row))]
    if all(count_filled(row) == 1 for row in rows):
        return bool(mention_rows) or any(is_mirna_header("".join(row)) for row in rows)
    name_rows = [row for row in mention_rows if any(map(is_mirna_cell, row))]
    if not name_rows:  # The names, if any, are within sentences.
        return bool(mention_rows) and not any(map(is_mirna_header, rows[0]))
    if name_rows[0][0].startswith(">"):  # FASTA.
        return True
    first_index = rows.index(name_rows[0])
    headers = [row for row in rows[:first_index] if _is_header(row)]
    if any(_is_label_header(cell) for row in headers for cell in row) or _has_column(name_rows, _is_measurement):
        return False
    width = mode(map(len, name_rows))
    is_one_per_row = name_rows == mention_rows and all(sum(map(mentions_mirna, row)) == 1 for row in name_rows)
    records = [row for row in name_rows if is_one_per_row or (len(row) == width and not _is_series(row))]
    has_header = any(len(row) in (width, width - 1) for row in headers)
    has_later_record = any(len(row) == width and count_filled(row) > 1 for row in rows[first_index + 1 :])
    is_tabular = has_header or len(records) > 1 or has_later_record
    if is_tabular and 3 * len(records) > 2 * len(mention_rows) and _has_text_column(records):
        return False
    return not (headers and _is_name_grid(headers[-1], mention_rows))


def _is_series(row: list[str]) -> bool:
    """Return whether `row` has three names or more, one of them within a phrase, as a line of prose does."""
    mentions = list(filter(mentions_mirna, row))
    return len(mentions) > 2 and not all(map(looks_like_mirna, mentions))


def _is_header(row: list[str]) -> bool:
    if mentions_mirna(" ".join(row)) and not any(map(is_mirna_header, row)):
        return False
    return count_filled(row) > 1 or (len(row) > 1 and not row[0].strip())


def _is_label_header(cell: str) -> bool:
    """A plural such as "miRNAs" is excluded, since prose has it too."""
    return (is_mirna_header(cell) or is_name_header(cell)) and cell.strip()[-1:].isalpha() and cell.strip()[-1] != "s"


def _is_measurement(cell: str) -> bool:
    return is_number(cell) and not _SHORTHAND.fullmatch(cell.strip()) and not LIST_MARKER.fullmatch(cell)


def _has_column(rows: Grid, predicate: Callable[[str], bool], min_fraction: float = 0.5) -> bool:
    """Return whether, in some column, more than `min_fraction` of `rows` satisfy `predicate`."""
    return any(compute_fraction(predicate, cells) > min_fraction for cells in zip_longest(*rows, fillvalue=""))


def _has_text_column(records: Grid) -> bool:
    """Return whether `records` have a column of names, and another of notes, integers or accessions."""
    has_accessions = _has_column(records, _is_accession)
    if has_accessions and _has_column(records, lambda cell: is_mirna_cell(cell) and not _is_accession(cell)):
        return True
    has_text = _has_column(records, lambda cell: bool(LIST_MARKER.sub("", cell).strip()) and not mentions_mirna(cell))
    has_names = _has_column(records, is_mirna_cell, min_fraction=0.8)
    return has_text and has_names and (len(records) > 1 or sum(map(mentions_mirna, records[0])) == 1)


def _is_name_grid(header: list[str], rows: Grid) -> bool:
    """Return whether `rows` hold only names, in the columns of `header`, as under `Up` and `Down`."""
    rows = [row for row in rows if count_filled(row) > 1 or not _FOOTNOTE.match(row[0])]
    if any(cell.endswith(".") or (mentions_mirna(cell) and not is_mirna_cell(cell)) for row in rows for cell in row):
        return False
    is_rectangular = all(len(row) == len(header) for row in rows) and any(row[-1].strip() for row in rows)
    return is_rectangular or all(len(row) <= len(header) and row[-1].strip() for row in rows)


def _is_accession(cell: str) -> bool:
    return cell.strip().upper().startswith(("MI0", "MIMAT"))
