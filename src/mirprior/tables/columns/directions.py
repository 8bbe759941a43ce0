"""Parsing directions that are stated in words: in a column, in a heading, or in the header of the change."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from mirprior.tables.codes import parse_direction, parse_heading_direction
from mirprior.tables.columns.numbers import is_number
from mirprior.tables.headers import normalise_header
from mirprior.tables.layout.detection import MISSING_VALUES
from mirprior.tables.table import Table, compute_fraction

_HEADER = re.compile(r".*(direction|regulat|updown|upordown|trend).*|expression(pattern|change)?|profile|change|sign")
_NO_CHANGE = re.compile(r"n\.?[sc]\.?|no|not?[ ._-]?(sig|diff|chang|de).*|non[\w -]*|normal|stable|unchanged|0", re.I)
_MAX_CELL_WORDS = 4
"""As in "up-regulated in tumour tissue". A longer cell is a note."""
_MIN_DIRECTION_FRACTION = 0.6
_GROUP = re.compile(r"(?<![a-z])in[ _](?:the )?(.+)", re.IGNORECASE)
_CONTROL_GROUP = re.compile(r"normal|control|ctrl|healthy|adjacent|non[ -]?(tumo|cancer)", re.IGNORECASE)


class StatedDirections(NamedTuple):
    directions: np.ndarray
    """1, -1 or 0 for each row."""
    is_ambiguous: np.ndarray
    """For each row, whether its text may mean either direction."""
    ambiguous_texts: list[str]
    origin: str
    """The location of the texts, for the parse report."""


def find_direction_columns(table: Table, indexes: Iterable[int]) -> list[int]:
    """Return those of `indexes` whose columns hold directions."""
    return [index for index in indexes if _is_direction_column(table.column_names[index], table.sample_column(index))]


def _is_direction_column(header: str, cells: list[str]) -> bool:
    """Signs, "high" and "low" count only under a `header` such as `Regulation`: they may be a strand or a grade."""
    has_direction_header = _HEADER.fullmatch(normalise_header(header))
    if not has_direction_header and not re.search(r"[^\d.,e+-]", "".join(cells)):
        return False
    texts = [cell for cell in cells if cell.lower() not in MISSING_VALUES and not _NO_CHANGE.fullmatch(cell)]
    if has_direction_header:
        dashes = [cell for cell in cells if cell == "-"]  # A minus sign, unless the column has nothing else.
        return bool(texts) and compute_fraction(parse_direction, texts + dashes) >= _MIN_DIRECTION_FRACTION
    return compute_fraction(_is_direction_word, texts) >= _MIN_DIRECTION_FRACTION


def _is_direction_word(cell: str) -> bool:
    is_numeric = is_number(cell) or cell[-1:].isdigit()
    return not is_numeric and len(cell.split()) <= _MAX_CELL_WORDS and bool(parse_heading_direction(cell))


def read_stated_directions(table: Table, direction_columns: list[int], change_columns: list[int]) -> StatedDirections:
    """Return each row's direction: from its cell, or else a header such as `Fold decrease`, or else its heading."""
    sources = [(table.format_column(index), _read_cells(table, index), parse_direction) for index in direction_columns]
    for index in change_columns:
        # "Fold increase" also describes a plain ratio, where 0.5 is a decrease.
        if parse_heading_direction(table.column_names[index]) < 0:
            headers = [table.column_names[index] if cell else "" for cell in table.get_column(index)]
            sources.append((f"the header {table.format_column(index)}", headers, parse_heading_direction))
    sources.append(("the headings", list(table.headings), parse_heading_direction))

    directions = np.zeros(len(table.rows), dtype=int)
    row_texts = [""] * len(table.rows)
    origins = []
    for origin, texts, parse in sources:
        parsed = {text: parse(text) for text in set(texts)}
        for row, text in enumerate(texts):
            if parsed[text] and not directions[row]:
                directions[row], row_texts[row] = parsed[text], text
                origins.append(origin)
    ambiguous_texts = _find_ambiguous(list(dict.fromkeys(row_texts)), has_both_directions={1, -1} <= set(directions))
    is_ambiguous = np.isin(row_texts, ambiguous_texts)
    origin = " and ".join(dict.fromkeys(origins))
    return StatedDirections(np.where(is_ambiguous, 0, directions), is_ambiguous, ambiguous_texts, origin)


def _find_ambiguous(texts: Sequence[str], has_both_directions: bool) -> list[str]:
    """Return the `texts` that may be reversed in the disease: "up in normal", or "up in B" beside "up in A"."""
    groups = {text: match[1].lower() for text in texts if (match := _GROUP.search(text))}
    if control_texts := [text for text, group in groups.items() if _CONTROL_GROUP.match(group)]:
        return control_texts
    return list(groups) if len(set(groups.values())) > 1 and not has_both_directions else []


def _read_cells(table: Table, index: int) -> list[str]:
    """Return the cells of the direction column `index`, with merged cells forward-filled."""
    cells = table.get_column(index)
    # Journals write "Up-regulated" once, in a merged cell to the left of its miRNAs.
    texts = list(filter(None, cells))
    if index < table.mirna_column and cells[0] and len(texts) == len(set(texts)) > 1:
        for row in range(1, len(cells)):
            cells[row] = cells[row] or cells[row - 1]
    # In a column with no plus, a dash is an empty cell.
    return cells if "+" in cells else ["" if cell == "-" else cell for cell in cells]
