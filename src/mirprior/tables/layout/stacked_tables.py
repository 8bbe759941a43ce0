"""Splitting a sheet into vertically stacked tables, each with its own header."""

from dataclasses import replace
from itertools import pairwise

from mirprior.names.mirna_syntax import mentions_mirna
from mirprior.tables.columns.numbers import is_number
from mirprior.tables.headers import is_mirna_header, is_name_header, is_result_header, normalise_header
from mirprior.tables.io.files import Grid
from mirprior.tables.layout.detection import MISSING_VALUES, is_comment, is_mirna_cell, locate_table
from mirprior.tables.table import Skipped, Table, count_filled


def split_stacked_tables(table: Table, grid: Grid) -> list[Table]:
    """Return the tables in `grid`, which was read as the single `table`. A repeated header starts no new table."""
    candidates = [index for index, row in enumerate(grid) if not mentions_mirna("\t".join(row)) and _is_header(row)]
    # A footnote that explains "FC" looks like a header too, but no miRNAs follow it.
    headers = [start for start, end in pairwise([*candidates, len(grid)]) if any(map(_has_mirna, grid[start:end]))]
    first_record = next((index for index, row in enumerate(grid) if _has_mirna(row)), 0)
    later_headers = [index for index in headers if index > first_record]
    are_repeats = later_headers != headers and all(grid[index] == grid[headers[0]] for index in later_headers)
    if not later_headers or are_repeats or table.width == 1:
        return [table]
    parts, skipped = [], []
    for start, end in pairwise([0, *(_find_caption_start(grid, index) for index in later_headers), len(grid)]):
        part = locate_table(table.name, grid[start:end])
        if part and not MISSING_VALUES.issuperset(part.labels):
            parts.append(part)
        else:  # Such as miRDeep2's novel candidates.
            skipped.append(Skipped("of a table with no miRNA column", grid[start:end]))
    return [replace(parts[0], skipped=(*skipped, *parts[0].skipped)), *parts[1:]] if parts else [table]


def _is_header(row: list[str]) -> bool:
    if _is_record(row) or count_filled(row) < 2:
        return False
    cells = filter(normalise_header, row)
    return any(is_mirna_header(cell) or is_name_header(cell) or is_result_header(cell) for cell in cells)


def _find_caption_start(grid: Grid, header_index: int) -> int:
    """Return the index after the last record above `header_index`. The text in between belongs to that header."""
    return next(index for index in range(header_index, 0, -1) if _is_record(grid[index - 1]))


def _is_record(row: list[str]) -> bool:
    return _has_mirna(row) or any(map(is_number, row))


def _has_mirna(row: list[str]) -> bool:
    return not is_comment(row) and any(map(is_mirna_cell, row))
