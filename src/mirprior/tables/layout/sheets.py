"""Selecting and combining the sheets of a file into the one table that holds its results."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

from mirprior.base import limits
from mirprior.base.errors import AmbiguityError, ParameterError
from mirprior.base.notes import Option
from mirprior.names.mirna_syntax import looks_like_mirna, mentions_mirna
from mirprior.tables.headers import is_result_header
from mirprior.tables.io.files import Grid, Sheet
from mirprior.tables.layout.blocks import extract_sub_headings, read_transposed, split_blocks, stack_tables
from mirprior.tables.layout.classification import is_list
from mirprior.tables.layout.detection import build_no_mirnas_error, locate_table
from mirprior.tables.layout.lists import read_list
from mirprior.tables.layout.stacked_tables import split_stacked_tables
from mirprior.tables.layout.wrapping import join_split_words
from mirprior.tables.read_options import ReadOptions
from mirprior.tables.table import Skipped, Table, resolve_index

ALL_SHEETS = "all"
"""The value of `sheet` that stacks the visible sheets, whatever they contain."""
_NOTES = re.compile(r"\b(read ?me|notes?|legends?|about|info\w*|contents|index|description|methods?|cover)\b", re.I)
_MIN_NAME_FRACTION = 0.25
"""The fraction of a list's lines that must be names. With fewer, the sheet is prose that mentions a miRNA."""


def find_table(name: str, sheets: Sequence[Sheet], options: ReadOptions) -> Table:
    """Return the table of results in the `sheets` of the file `name`. The other sheets are recorded as skipped."""
    grids = {sheet.name: sheet.rows for sheet in sheets}
    tables = {sheet.name: table for sheet in sheets if sheet.rows and (table := _read_sheet(name, sheet.rows))}
    if not tables:
        raise build_no_mirnas_error(name, [sheet.rows for sheet in sheets])
    hidden = {sheet.name for sheet in sheets if sheet.is_hidden}
    visible = {sheet: table for sheet, table in tables.items() if sheet not in hidden} or tables
    if options.sheet is None:
        selected = _select_result_sheets(name, visible)
    else:
        selected = _resolve_sheets(name, options.sheet, [sheet.name for sheet in sheets], list(tables), list(visible))

    parts = {sheet: _normalise_layout(tables[sheet], grids[sheet], options.mirna_column) for sheet in selected}
    table = stack_tables(parts, "sheet")
    if len(selected) == 1 and selected[0]:
        table = replace(table, sheet=selected[0], headings=table.headings or selected * len(table.rows))
    unread = [sheet for sheet in sheets if sheet.name not in selected]
    skipped = (Skipped(f"on the {'hidden ' * sheet.is_hidden}sheet {sheet.name}", sheet.rows) for sheet in unread)
    return replace(table, skipped=(*table.skipped, *skipped), sheets=tuple(filter(None, tables)))


def _read_sheet(name: str, grid: Grid) -> Table | None:
    if transposed := read_transposed(name, grid):
        return transposed
    joined = join_split_words(grid)
    return read_list(name, joined) if is_list(joined) else locate_table(name, grid)


def _normalise_layout(table: Table, grid: Grid, mirna_column: str | None) -> Table:
    """Return `table`, which was read from `grid`, with one record in each row."""
    limits.check_size(len(table.rows), limits.MAX_LIST_ROWS, "rows", table.name)
    parts = enumerate(split_stacked_tables(table, grid), start=1)
    return stack_tables({f"table {number}": _stack_blocks(part, mirna_column) for number, part in parts}, "table")


def _stack_blocks(table: Table, mirna_column: str | None) -> Table:
    if mirna_column is not None:
        table = replace(table, mirna_column=table.resolve_column(mirna_column, Option("mirna_column")))
    if table.width == 1:
        return table
    blocks = split_blocks(table) if mirna_column is None else {"": table}
    return stack_tables({label: extract_sub_headings(block) for label, block in blocks.items()}, "block")


def _resolve_sheets(name: str, selector: str, sheets: list[str], readable: list[str], visible: list[str]) -> list[str]:
    """Return the `sheets` that `selector` specifies. `readable` are those with miRNAs, and `visible` those to stack."""
    if sheets == [""]:
        raise ParameterError(t"{name} is not a workbook, so it has no sheet {selector!r}. Omit {Option('sheet')}.")
    index = resolve_index(selector, sheets)
    if index is None and str(selector).lower() == ALL_SHEETS:
        return visible
    if index is None or sheets[index] not in readable:
        names = ", ".join(readable)
        raise ParameterError(t"{name} has no sheet {selector!r} with miRNAs. Give {Option('sheet')} one of: {names}.")
    return [sheets[index]]


def _select_result_sheets(name: str, tables: dict[str, Table]) -> list[str]:
    """Return the sheets that form one result, as `Up` and `Down` do. Sheets with the same miRNAs are ambiguous."""
    if len(tables) == 1:
        return list(tables)
    sheets = [sheet for sheet, table in tables.items() if not _is_notes_sheet(sheet, table)] or list(tables)
    # Controls, such as U6, are excluded because every sheet may have them.
    mirnas = {sheet: set(filter(mentions_mirna, tables[sheet].labels)) for sheet in sheets}
    result_mirnas = {sheet: mirnas[sheet] for sheet in sheets if _has_results(tables[sheet])}
    # Counts, or a list of the hits, add nothing to the results for the same miRNAs.
    redundant = {sheet for sheet in sheets for other in result_mirnas.values() if _has_overlap(mirnas[sheet], other)}
    sheets = [sheet for sheet in sheets if sheet in result_mirnas or sheet not in redundant]
    if any(_has_overlap(mirnas[first], mirnas[second]) for first, second in combinations(sheets, 2)):
        raise AmbiguityError(
            t"{name} has the same miRNAs on several sheets: {', '.join(sheets)}. "
            t"Choose one with {Option('sheet')}, or stack them with {Option('sheet', ALL_SHEETS)}."
        )
    return sheets


def _is_notes_sheet(sheet: str, table: Table) -> bool:
    if _has_results(table):
        return False
    line_count = len(table.rows) + sum(len(part.rows) for part in table.skipped)
    is_prose = table.width == 1 and sum(map(looks_like_mirna, table.labels)) < _MIN_NAME_FRACTION * line_count
    return is_prose or bool(_NOTES.search(sheet.replace("_", " ")))


def _has_results(table: Table) -> bool:
    return any(map(is_result_header, table.column_names))


def _has_overlap(first: set[str], second: set[str]) -> bool:
    return 2 * len(first & second) > min(len(first), len(second))
