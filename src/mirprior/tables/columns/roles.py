"""Selecting the columns of a results table that hold the change, its direction, the p-value and the abundance."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from mirprior.base.errors import AmbiguityError
from mirprior.base.notes import Option
from mirprior.tables.codes import parse_heading_direction
from mirprior.tables.columns.directions import find_direction_columns
from mirprior.tables.columns.numbers import is_number, read_numbers
from mirprior.tables.headers import ABUNDANCES, CHANGES, P_VALUES, Measure, ParsedHeader, parse_header
from mirprior.tables.read_options import ReadOptions
from mirprior.tables.table import Table, compute_fraction, sample_evenly

CHANGE_OPTION = Option("change_column")
P_VALUE_OPTION = Option("p_column")
_MAX_LISTED_COLUMNS = 12


@dataclass(frozen=True)
class Column:
    index: int
    header: ParsedHeader
    display_name: str
    """As from `Table.format_column`."""


class Roles(NamedTuple):
    """A role has several columns only where stacked sheets or blocks give it different headers."""

    change: list[Column]
    p_value: list[Column]
    direction: list[Column]
    abundance: list[Column]

    @property
    def p_is_adjusted(self) -> bool:
        measures = {column.header.measure for column in self.p_value}
        return bool(measures) and measures <= {Measure.FDR, Measure.FAMILY_WISE_P}


def assign_roles(table: Table, options: ReadOptions) -> Roles:
    """Select the change column first, and then the p-value and direction columns of the same contrast."""
    columns = [Column(index, _infer_header(table, index), table.format_column(index)) for index in range(table.width)]
    indexes = [index for index in table.other_columns if index != table.origin_column]
    numeric = [columns[index] for index in indexes if _matches_measure(table, columns[index])]
    non_numeric = sorted(set(indexes) - {column.index for column in numeric})
    directions = [columns[index] for index in find_direction_columns(table, non_numeric)]
    changes = _find_changes(numeric, bool(directions) or any(map(parse_heading_direction, set(table.headings))))
    p_values = [column for column in numeric if column.header.measure in P_VALUES]

    # With no fold change, a column of directions represents its contrast.
    contrasts = changes or directions
    change = _resolve_option(table, columns, options.change_column, CHANGE_OPTION)
    p_value = _resolve_option(table, columns, options.p_column, P_VALUE_OPTION)
    if change is None:
        change = _select_columns(table, _match_contrast(contrasts, p_value or [], p_values), "changes", CHANGE_OPTION)
    if p_value is None:
        p_value = _select_columns(table, _match_contrast(p_values, change, contrasts), "p-values", P_VALUE_OPTION)

    if not change or change[0] in directions:
        return Roles([], p_value, change, _find_abundances(numeric))
    direction = _match_contrast(directions, change, changes)
    is_consistent = _are_identical(table, direction) or _are_disjoint(table, direction)
    return Roles(change, p_value, direction if is_consistent else [], _find_abundances(numeric))


def _infer_header(table: Table, index: int) -> ParsedHeader:
    """Cells such as "3-fold down" determine the measure under any header. So do those of `Fold change (95% CI)`."""
    header = parse_header(table.column_names[index])
    if header.measure is not None:
        return header
    cells = table.sample_column(index)
    if compute_fraction(lambda cell: "fold" in cell and is_number(cell), cells) > 0.5:
        return header._replace(measure=Measure.FOLD_CHANGE)
    prefix, parenthesis, _ = table.column_names[index].partition("(")
    return parse_header(prefix) if parenthesis and compute_fraction(_has_interval, cells) > 0.5 else header


def _has_interval(cell: str) -> bool:
    return cell.endswith(")") and not cell.startswith("(") and is_number(cell)


def _matches_measure(table: Table, column: Column) -> bool:
    """Return whether the cells of `column` are values of the measure in its header.

    They are not in `Fold change (description)`, `FDR < 0.05` with its yes and no, or the counts of a patient `P_1`.
    """
    header = column.header
    if header.measure is None:
        return False
    cells = list(filter(None, table.get_column(column.index)))
    values, invalid_rows = read_numbers(sample_evenly(cells), header.measure in P_VALUES)
    is_probability = header.measure in P_VALUES and not (header.is_logarithm or header.is_percent)
    invalid_count = len(invalid_rows) + (int((values > 1).sum()) if is_probability else 0)
    return bool(cells) and 2 * invalid_count <= len(values)


def _find_abundances(columns: Sequence[Column]) -> list[Column]:
    """Return the column of the mean of all samples if there is one, or else those of the groups."""
    abundances = [column for column in columns if column.header.measure in ABUNDANCES]
    return _filter_preferred([column for column in abundances if not column.header.contrast] or abundances)


def _find_changes(columns: Sequence[Column], has_directions: bool) -> list[Column]:
    """An absolute change is used only if there is no signed one, and the table `has_directions` to supply its sign."""
    changes = [column for column in columns if column.header.measure in CHANGES]
    signed = [column for column in changes if not column.header.is_absolute]
    return signed if signed or not has_directions else changes


def _resolve_option(table: Table, columns: list[Column], selector: str | None, option: Option) -> list[Column] | None:
    """Return the column that `selector`, the value of `option`, specifies: none for "none", and None if it is unset."""
    if selector is None:
        return None
    return [] if str(selector).strip().lower() == "none" else [columns[table.resolve_column(selector, option)]]


def _match_contrast(candidates: list[Column], selected: list[Column], alternatives: list[Column]) -> list[Column]:
    """Return the `candidates` of the same contrast as `selected`, one of `alternatives`: by header, else by order."""
    if len(selected) != 1:
        return candidates
    contrast = selected[0].header.contrast
    alternatives = [column for column in alternatives if column.header.measure == selected[0].header.measure]
    matches = [column for column in candidates if column.header.contrast == contrast]
    if len(alternatives) <= 1:
        # There is one contrast, so its `padj` need not repeat the name that its `log2FC_tumour` has.
        unnamed = [column for column in candidates if not column.header.contrast]
        return [*matches, *unnamed] if matches and contrast else candidates
    if matches:
        return matches
    preferred = _filter_preferred(candidates)
    if len(preferred) == len(alternatives) and selected[0] in alternatives:
        return [preferred[alternatives.index(selected[0])]]
    other_contrasts = {column.header.contrast for column in alternatives}
    return [column for column in candidates if column.header.contrast not in other_contrasts]


def _filter_preferred(candidates: Sequence[Column]) -> list[Column]:
    """Return the `candidates` whose measure is earliest in `Measure`. A p-value precedes its logarithm."""

    def get_priority(column: Column) -> tuple[int, bool]:
        measure = column.header.measure
        return (measure.value if measure else 0, measure in P_VALUES and column.header.is_logarithm)

    best = min(map(get_priority, candidates), default=None)
    return [column for column in candidates if get_priority(column) == best]


def _select_columns(table: Table, candidates: list[Column], role: str, option: Option) -> list[Column]:
    """Return the `candidates` to read for `role`. If they are ambiguous, raise an error that names `option`."""
    if table.headings and _are_disjoint(table, candidates):
        return candidates
    preferred = _filter_preferred(candidates)
    if named_contrasts := {column.header.contrast for column in preferred if column.header.contrast}:
        # A contrast that is given only on another scale is still another contrast.
        preferred += [column for column in candidates if column.header.contrast not in {(), *named_contrasts}]
    if _are_identical(table, preferred):
        return preferred[:1]
    names = ", ".join(column.display_name for column in preferred[:_MAX_LISTED_COLUMNS])
    raise AmbiguityError(
        t"{table.name} has {len(preferred)} columns of {role}: {names}. "
        t"Choose the contrast with {option}, by header or number, or give `none`."
    )


def _are_identical(table: Table, columns: Sequence[Column]) -> bool:
    return len({tuple(table.get_column(column.index)) for column in columns}) <= 1


def _are_disjoint(table: Table, columns: Sequence[Column]) -> bool:
    """Return whether each row fills at most one of `columns`."""
    return all(sum(bool(row[column.index].strip()) for column in columns) <= 1 for row in table.rows)
