"""Locating the header, the first data row and the miRNA column of the table in a sheet."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from statistics import multimode

import pandas as pd

from mirprior.base import limits
from mirprior.base.errors import FormatError
from mirprior.names.mirna_syntax import looks_like_mirna, mentions_mirna, parse_mirna_label
from mirprior.tables.codes import parse_heading_direction
from mirprior.tables.headers import is_mirna_header, is_name_header, normalise_header, parse_header
from mirprior.tables.io.files import Grid
from mirprior.tables.io.workbook import format_cell
from mirprior.tables.table import SAMPLE_ROWS, Skipped, Table, compute_fraction, count_filled

MISSING_VALUES = frozenset({"", "na", "n/a", "nan", "null", "none", "#n/a", "-", "."})
_CONTROL_NAME = re.compile(r"(?=.*(\d|.[A-Z]|[-_]))\w[\w-]*|(?i:spike[ -]?in.*)")
NEUTRAL_HEADING = re.compile(
    r"(un(changed|altered|affected)|non?[ -]|not |stabl|housekeep|reference|normali[sz]|other).*"
    r"|(.* )?controls|control",
    re.IGNORECASE,
)
"""A heading that ends an `Up` or `Down` section without stating a direction."""
_NAME_WORD = re.compile(r"mi(cro)?r|name|(\b|_)id\b", re.IGNORECASE)
_VALUE = re.compile(r"[-+\N{MINUS SIGN}]?\d[\d.,]*(e[-+]?\d+)?|na", re.IGNORECASE)
_PROBE_ID = re.compile(r"\d{5,}(_st)?|A_\d+_P\d+|ILMN_\d+")
_GENE_ID = re.compile(r"ENS[A-Z]*[GT]\d+(\.\d+)?|N[RM]_\d+(\.\d+)?")


def is_mirna_cell(cell: str) -> bool:
    return mentions_mirna(cell) and looks_like_mirna(cell)


def is_control_name(text: str) -> bool:
    """Return whether `text` is an identifier such as `U6`, `GAPDH` or `spike-in`, and not a word or a heading."""
    is_identifier = _CONTROL_NAME.fullmatch(text) and re.search(r"[^\W\d_]", text)
    return bool(is_identifier) and not NEUTRAL_HEADING.fullmatch(text) and not parse_heading_direction(text)


def is_comment(row: Sequence[str]) -> bool:
    """Return whether `row` is a comment. A first cell such as `#N/A`, `#1` or `#miRNA` is data."""
    return row[0].startswith(("# ", "##", "!")) or (row[0].startswith("#") and count_filled(row) == 1)


def locate_table(name: str, grid: Grid) -> Table | None:
    """Return the table in the sheet `grid` of the file `name`, or None if it has no miRNA column."""
    mirna_rows = _sample_mirna_rows(grid)
    modal_fill = _find_mode([count_filled(row) for row in mirna_rows or grid[:SAMPLE_ROWS]])
    scores = _score_columns(mirna_rows)
    column = max(sorted(scores), key=scores.__getitem__, default=0)
    first_record = next((index for index, row in enumerate(grid) if _is_record(row, column, modal_fill)), len(grid))

    header_index = _find_header_index(grid[:first_record], column, modal_fill)
    if header_index is None:
        start = next((index for index, row in enumerate(grid) if _is_data_row(row, column, modal_fill)), 0)
        header, preamble, rows = None, grid[:start], grid[start:]
    else:
        header, preamble, rows = grid[header_index], grid[:header_index], grid[header_index + 1 :]
    if not rows:
        return None
    if header and _is_row_name_header_missing(header, rows):
        header = ["", *header]

    width = max(map(_get_used_width, [*rows, header or []]))
    limits.check_size(width, limits.MAX_COLUMNS, "columns", name)
    rows = [row if len(row) == width else resize_row(row, width) for row in rows]
    header = resize_row(header, width) if header else None
    if (mirna_column := _find_mirna_column(header or [], rows)) is None:
        return None
    caption, skipped = preamble[-1] if preamble else (), Skipped("above the table", preamble)
    return _merge_second_header_row(Table(name, header, rows, mirna_column, caption, skipped=(skipped,)))


def reset_index(frame: pd.DataFrame) -> pd.DataFrame:
    """Return `frame` with an index of names, as PyDESeq2 and R produce, as a column. Any other index is dropped."""
    is_redundant = pd.api.types.is_integer_dtype(frame.index) or frame.index.name in frame.columns
    return frame.reset_index(drop=is_redundant, allow_duplicates=True)


def to_grid(frame: pd.DataFrame) -> Grid:
    """Return the column names and then the rows of `frame`, as text."""
    limits.check_size(len(frame), limits.MAX_ROWS, "rows", "your table")
    values = frame.astype(object).where(frame.notna(), "").to_numpy()
    return [list(map(str, frame.columns)), *(list(map(format_cell, row)) for row in values)]


def build_table(name: str, grid: Grid) -> Table | None:
    """Return the table whose header is the first row of `grid`, or None if it has no miRNA column."""
    header, *rows = grid
    column = _find_mirna_column(header, rows)
    return Table(name, header, rows, column) if rows and column is not None else None


def build_no_mirnas_error(name: str, grids: Sequence[Grid]) -> FormatError:
    requirement = "It needs a column of names such as hsa-miR-21-5p"
    for grid in grids:
        first_cells = [row[0].strip() for row in grid[1:SAMPLE_ROWS] if row]
        for id_type, pattern in (("probe ids", _PROBE_ID), ("gene ids", _GENE_ID)):
            if compute_fraction(pattern.fullmatch, first_cells) > 0.5:
                example = next(filter(pattern.fullmatch, first_cells))[:40]
                return FormatError(
                    t"{name} has no miRNA names: {example} and the rest look like {id_type}. "
                    t"{requirement}. Add them from the platform's annotation."
                )
    return FormatError(t"{name} has no miRNAs. {requirement}, headed `miRNA`.")


def resize_row(row: Sequence[str], width: int) -> list[str]:
    """Return `row` truncated or padded with empty cells to `width`."""
    return [*row[:width], *[""] * (width - len(row))]


def _sample_mirna_rows(grid: Grid) -> Grid:
    return list(islice((row for row in grid if mentions_mirna("\t".join(row))), SAMPLE_ROWS))


def _score_columns(rows: Grid) -> Counter[int]:
    """Return the sum of each column's miRNA cell scores: 10 for a name, 9 for an accession, 5 if it does not parse.

    A name scores slightly higher because an accession is not human-readable and requires miRBase.
    """
    scores: Counter[int] = Counter()
    for row in rows:
        for index, cell in enumerate(row):
            if is_mirna_cell(cell):
                spellings = parse_mirna_label(cell)
                scores[index] += (9 if spellings[0].accession else 10) if spellings else 5
    return scores


def _find_mirna_column(header: Sequence[str], rows: Grid) -> int | None:
    """Return the index of the column with a miRNA header, unless another has twice as many names."""
    scores = _score_columns(_sample_mirna_rows(rows))
    for index, column_name in enumerate(header):
        if "same seed" in column_name.lower():  # miRDeep2's example of a related miRNA.
            del scores[index]
    max_score = max(scores.values(), default=0)
    for index, column_name in enumerate(header):
        if is_mirna_header(column_name) and 2 * scores[index] >= max_score:
            cells = [row[index].strip() for row in rows[:SAMPLE_ROWS]]
            may_hold_names = max_score or (any(cells) and compute_fraction(_PROBE_ID.fullmatch, cells) <= 0.5)
            return index if may_hold_names else None
    return max(sorted(scores), key=scores.__getitem__, default=None)


def _get_cell(row: Sequence[str], index: int) -> str:
    return row[index].strip() if index < len(row) else ""


def _is_record(row: Sequence[str], column: int, modal_fill: int) -> bool:
    """`modal_fill` is the most frequent number of filled cells in a row, and `column` the miRNA column."""
    is_full = 2 * count_filled(row) > modal_fill
    return is_full and not is_comment(row) and bool(parse_mirna_label(_get_cell(row, column)))


def _is_data_row(row: Sequence[str], column: int, modal_fill: int) -> bool:
    return not is_comment(row) and (2 * count_filled(row) > modal_fill or looks_like_mirna(_get_cell(row, column)))


def _find_header_index(rows: Grid, column: int, modal_fill: int) -> int | None:
    """Return the index of the most header-like of the `rows` above the first record. A title or comment is sparser."""
    scores = {}
    for index in sorted({*range(len(rows))[:SAMPLE_ROWS], *range(len(rows))[-SAMPLE_ROWS:]}):
        row = rows[index]
        label, fill = _get_cell(row, column), count_filled(row)
        has_mirna_header = any(map(is_mirna_header, row))
        has_name_header = is_name_header(label) and bool(normalise_header(label) or not label)
        values = [cell.strip() for cell in row if _VALUE.fullmatch(cell.strip())]
        is_full = fill + 1 >= modal_fill or 2 * fill > modal_fill or (has_mirna_header and fill > 1)
        is_text = not values or (has_name_header and (label or index == 0)) or _has_numbered_samples(label, values)
        if is_full and is_text and not looks_like_mirna(label) and not (is_comment(row) and fill == 1):
            scores[index] = (fill > 1, has_mirna_header, not is_comment(row), has_name_header, not values, fill)
    return max(reversed(scores), key=scores.__getitem__, default=None)


def _has_numbered_samples(label: str, values: Sequence[str]) -> bool:
    """Return whether a row with `label` in the miRNA column and the numeric cells `values` is a header."""
    numbers = [int(value) for value in values if value.isdecimal() and len(value) < 10]
    is_increasing = len(numbers) == len(values) > 1 and numbers == sorted(set(numbers))
    is_word = label.replace(" ", "").isalpha() and not is_control_name(label)
    is_name_word = is_mirna_header(label) or bool(_NAME_WORD.search(label) and not re.search(r"\d", label))
    return is_name_word or (is_increasing and (is_word or numbers[:3] == [1, 2, 3]))


def _is_row_name_header_missing(header: Sequence[str], rows: Grid) -> bool:
    """R's write.table writes no header for the row names, so `header` is one cell shorter than `rows`."""
    sample = rows[:SAMPLE_ROWS]
    if max(map(_get_used_width, sample)) <= _get_used_width(header):
        return False
    if len(header) + 1 == len(rows[0]) == _find_mode([len(row) for row in sample]):
        return not is_mirna_header(header[0]) or any(looks_like_mirna(_get_cell(row, 1)) for row in sample)
    # A spreadsheet pads the short header, which leaves `baseMean` above the names.
    return parse_header(header[0]).measure is not None and any(looks_like_mirna(row[0]) for row in sample)


def _merge_second_header_row(table: Table) -> Table:
    """Merge a two-row header into one. Journals put the name of a contrast above its `FC` and `P`."""
    lower, *rows = table.rows
    is_header = table.header and rows and not lower[table.mirna_column].strip() and count_filled(lower) > 1
    if not is_header or any(_VALUE.fullmatch(cell) or mentions_mirna(cell) for cell in lower):
        return table
    header, spanning_cell = [], ""
    for upper_cell, lower_cell in zip(table.header or [], lower, strict=True):
        spanning_cell = upper_cell.strip() or spanning_cell
        header.append(f"{spanning_cell} {lower_cell}".strip() if lower_cell.strip() else upper_cell)
    return replace(table, header=header, rows=rows)


def _find_mode(cell_counts: Sequence[int]) -> int:
    """Return the mode of `cell_counts`. The larger wins a tie, since titles and notes are shorter than records."""
    return max(multimode(cell_counts), default=0)


def _get_used_width(row: Sequence[str]) -> int:
    width = len(row)
    while width and not row[width - 1].strip():
        width -= 1
    return width
