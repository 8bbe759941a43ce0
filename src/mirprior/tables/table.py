"""A table of miRNAs, with a record of the rows that were skipped."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from mirprior.base.errors import ParameterError
from mirprior.base.notes import Option
from mirprior.tables.io.files import Grid

SAMPLE_ROWS = 300
"""The number of rows from which a column's content is inferred."""
_MAX_LISTED_COLUMNS = 20


class Skipped(NamedTuple):
    """Rows that are not in the table. The parse report ignores an instance with no rows."""

    reason: str
    """Completes "Skipped 2 rows ...", as "above the header" does."""
    rows: Grid


@dataclass(frozen=True)
class Table:
    name: str
    """The name of the file."""
    header: list[str] | None
    rows: Grid
    """All of equal length."""
    mirna_column: int
    caption: Sequence[str] = ()
    """The row above the header."""
    headings: Sequence[str] = ()
    """The sheet name, block label or sub-heading of each row. Empty if there are none."""
    origin_column: int | None = None
    """The index of the added column that holds the sheet or block of each row."""
    skipped: tuple[Skipped, ...] = ()
    remarks: tuple[str, ...] = ()
    """Clauses for the parse report, such as "the table is transposed"."""
    decimal_mark: str | None = None
    """A point or a comma, if the table's numbers determine it."""
    sheet: str | None = None
    """The name of the sheet, if the table was read from a single sheet of a workbook."""
    sheets: tuple[str, ...] = ()
    """The names of all the workbook's sheets that contain miRNAs."""

    @property
    def width(self) -> int:
        return len(self.rows[0])

    @cached_property
    def other_columns(self) -> list[int]:
        return [index for index in range(self.width) if index != self.mirna_column]

    @cached_property
    def column_names(self) -> list[str]:
        """A unique name for each column."""
        if self.header is None:
            return ["input" if index == self.mirna_column else f"column_{index + 1}" for index in range(self.width)]
        return make_unique(self.header)

    @property
    def labels(self) -> list[str]:
        return self.get_column(self.mirna_column)

    def get_column(self, index: int) -> list[str]:
        return [row[index].strip() for row in self.rows]

    def sample_column(self, index: int) -> list[str]:
        return [row[index].strip() for row in sample_evenly(self.rows)]

    def format_column(self, index: int) -> str:
        """Return the text by which a message refers to column `index`."""
        if self.header is None or not self.header[index].strip():
            return f"column {index + 1}"
        return f"`{' '.join(self.column_names[index].split())[:60]}`"

    def resolve_column(self, selector: str, option: Option) -> int:
        """Return the index of the column whose name or number is `selector`, the value of `option`."""
        if (index := resolve_index(selector, self.column_names)) is not None:
            return index
        columns = ", ".join(map(self.format_column, range(min(self.width, _MAX_LISTED_COLUMNS))))
        raise ParameterError(
            t"{self.name} has no column {selector!r}. Give {option} a number from 1 to {self.width}, "
            t"or one of: {columns}."
        )


def resolve_index(selector: str, names: Sequence[str]) -> int | None:
    """Return the index of `selector` in `names`: by exact match, then ignoring case, then as a 1-based number."""
    selector = str(selector)
    if selector in names:
        return names.index(selector)
    folded_names = [name.casefold().split() for name in names]
    if selector.casefold().split() in folded_names:
        return folded_names.index(selector.casefold().split())
    number = re.fullmatch(r"(?:column[ _])?([0-9]{1,6})", selector.strip())
    return int(number[1]) - 1 if number and 1 <= int(number[1]) <= len(names) else None


def make_unique(names: Iterable[str]) -> list[str]:
    """Return `names` with a numeric suffix on each duplicate, as in R."""
    duplicate_counts: Counter[str] = Counter()
    unique_names: dict[str, None] = {}
    for name in names:
        candidate = name
        while candidate in unique_names:
            duplicate_counts[name] += 1
            candidate = f"{name}.{duplicate_counts[name]}"
        unique_names[candidate] = None
    return list(unique_names)


def sample_evenly[T](items: list[T]) -> list[T]:
    """Return at most `SAMPLE_ROWS` of `items`, at a constant stride because a table is often sorted."""
    return items[:: len(items) // SAMPLE_ROWS + 1]


def count_filled(row: Iterable[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def compute_fraction(predicate: Callable[[str], object], cells: Sequence[str]) -> float:
    """Return the fraction of `cells` that satisfy `predicate`, or 0 if there are no cells."""
    return sum(count for cell, count in Counter(cells).items() if predicate(cell)) / max(len(cells), 1)
