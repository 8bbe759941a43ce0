"""Parsing the values of a results table's columns onto the scales that the analyses use."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from mirprior.base.errors import AmbiguityError, FormatError, ParameterError
from mirprior.base.notes import Option
from mirprior.base.text import format_examples
from mirprior.names.mirna_syntax import mentions_mirna
from mirprior.tables.codes import parse_heading_direction
from mirprior.tables.columns.directions import StatedDirections
from mirprior.tables.columns.numbers import find_ambiguous_comma, read_numbers
from mirprior.tables.columns.roles import CHANGE_OPTION, P_VALUE_OPTION, Column
from mirprior.tables.headers import Measure, parse_log_base
from mirprior.tables.parse_report import MAX_EXAMPLES
from mirprior.tables.table import Table

_TO_LOG2 = {
    Measure.LOG2_CHANGE: (1.0, "log2"),
    Measure.LOG10_CHANGE: (math.log2(10), "log10"),
    Measure.LN_CHANGE: (math.log2(math.e), "natural log"),
    Measure.MINUS_DELTA_DELTA_CT: (1.0, "log2"),
    Measure.DELTA_DELTA_CT: (-1.0, "cycles, so negative is up"),
}
"""The conversion factor, and the name of the scale in the parse report."""
_LOG2 = "log2"
_LINEAR = "linear"
_MIN_SMALL_VALUE_FRACTION = 0.1
"""A smaller fraction of values between -1 and 1 may be errors among signed fold changes."""
_MAX_LOG2 = 50
"""The largest plausible log2 change or abundance. DESeq2 reports about 30 for a group with no reads."""
_INFINITE_LOG2 = 1e300
"""Cuffdiff writes infinity as 1.79769e+308."""
_LOG_NAMES = {2: "log2", 10: "log10", math.e: "natural log"}


class ParsedColumn(NamedTuple):
    values: np.ndarray
    description: str
    """The column and its scale, for the parse report."""
    remarks: tuple[str, ...] = ()


def read_changes(table: Table, columns: Sequence[Column], stated: StatedDirections, scale: str | None) -> ParsedColumn:
    """Return the log2 fold change of each row. `scale`, the user's `change_scale`, overrides the header."""
    if scale not in (None, _LOG2, _LINEAR):
        raise ParameterError(t"There is no scale {scale!r}. Give {Option('change_scale')} log2 or linear.")
    return _merge_columns([_read_change_column(table, column, stated, scale) for column in columns])


def read_p_values(table: Table, columns: Sequence[Column]) -> ParsedColumn:
    return _merge_columns([_read_p_value_column(table, column) for column in columns])


def read_abundance(table: Table, columns: Sequence[Column]) -> ParsedColumn:
    """Return the linear abundance of each row: the mean of `columns`, if each group has its own."""
    parts = [_read_abundance_column(table, column) for column in columns]
    values = np.array([part.values for part in parts])
    with np.errstate(all="ignore"):
        means = np.nansum(values, axis=0) / (~np.isnan(values)).sum(axis=0)
    description = ", ".join(part.description for part in parts[:2]) + " and others" * (len(parts) > 2)
    return ParsedColumn(means, description, tuple(remark for part in parts for remark in part.remarks)[:2])


def _read_abundance_column(table: Table, column: Column) -> ParsedColumn:
    cells, description = table.get_column(column.index), column.display_name
    values, invalid_rows = read_numbers(cells, decimal_mark=table.decimal_mark)
    examples = format_examples([cells[index] for index in invalid_rows], MAX_EXAMPLES, repr)
    remarks = (f"{examples} in {description} could not be read and counts as missing",) if invalid_rows else ()
    is_expression = column.header.measure is Measure.LOG_EXPRESSION
    base = parse_log_base(table.column_names[column.index]) or (2 if is_expression else None)
    if base is None:
        _check_decimal_mark(table, column)
    elif (values[np.isfinite(values)] > _MAX_LOG2 / math.log2(base)).any():
        description += " (linear, since its values are too large for logarithms)"
    else:
        values = float(base) ** values
        description += f" ({_LOG_NAMES[base]}{'; an intensity, if from an array' * is_expression})"
    return ParsedColumn(values, description, remarks)


def _read_change_column(table: Table, column: Column, stated: StatedDirections, scale: str | None) -> ParsedColumn:
    cells = table.get_column(column.index)
    values, invalid_rows = read_numbers(cells, decimal_mark=table.decimal_mark)
    _reject_cells(table, column, invalid_rows, "a number", CHANGE_OPTION)
    has_negatives = bool((values < 0).any())
    if scale is None and column.header.measure in _TO_LOG2:
        factor, scale = _TO_LOG2[column.header.measure]
        changes = factor * values
    else:
        if scale == _LINEAR and _holds_logarithms(column, values):
            raise ParameterError(
                t"{table.name}: {column.display_name} has values between -1 and 0, which no fold change has. "
                t"Give {Option('change_scale', _LOG2)}."
            )
        scale = scale or _infer_scale(table, column, values)
        changes = _convert_to_log2(values) if scale == _LINEAR else values

    if scale == _LINEAR:
        _check_decrease_column(table, column, changes)
        if any(map(str.isdigit, cells)):  # If every cell has three digits after a comma, they are decimals.
            _check_decimal_mark(table, column)
    else:
        _check_log_range(table, column, changes)
    if scale == _LINEAR and has_negatives:
        scale += ", with -2 for a halving"
    if not (changes < 0).any():  # These may be magnitudes, whose signs only the stated directions give.
        changes = np.where(stated.is_ambiguous, np.nan, changes)
        if scale == _LINEAR and (changes[stated.directions == 0] > 0).any():
            scale += "; none is below 1, so each is an increase unless marked down"
    # If ratios of both 0.5 and 2 have the same stated direction, the ratios determine the sign.
    if not has_negatives and not any(_has_both_signs(changes[stated.directions == sign]) for sign in (1, -1)):
        changes = np.where(stated.directions != 0, np.copysign(changes, stated.directions), changes)
    return ParsedColumn(changes, f"{column.display_name} ({scale})")


def _read_p_value_column(table: Table, column: Column) -> ParsedColumn:
    cells, description = table.get_column(column.index), column.display_name
    values, invalid_rows = read_numbers(cells, are_p_values=True)
    _reject_cells(table, column, invalid_rows, "a number", P_VALUE_OPTION)
    if column.header.is_logarithm:
        return ParsedColumn(10 ** -np.abs(values), f"{description} (log10)")
    if column.header.is_percent and not any("%" in cell for cell in cells):
        values, description = values / 100, f"{description} (per cent)"
    is_out_of_range = (values < 0) | (values > 1 + 1e-9)  # A stored 1 may be a rounding error above it.
    _reject_cells(table, column, np.flatnonzero(is_out_of_range), "a p-value from 0 to 1", P_VALUE_OPTION)
    return ParsedColumn(np.where(is_out_of_range, np.nan, values), description)


def _merge_columns(parts: Sequence[ParsedColumn]) -> ParsedColumn:
    """Return the first value of each row that is not NaN. `parts` fill disjoint rows."""
    values = parts[0].values
    for part in parts[1:]:
        values = np.where(np.isnan(values), part.values, values)
    return ParsedColumn(values, " and ".join(part.description for part in parts))


def _infer_scale(table: Table, column: Column, values: np.ndarray) -> str:
    """A ratio is never negative, and a signed fold change is never between -1 and 1. Logarithms are often both."""
    if column.header.is_percent:
        raise AmbiguityError(
            t"{table.name}: {column.display_name} is in per cent, where 50 may be a halving or an increase by half. "
            t"Give fold changes, or give {CHANGE_OPTION} another column or `none`."
        )
    if column.header.is_logarithm:
        return _LOG2
    small_values = values[(np.abs(values) < 1) & (values != 0)]
    is_linear = column.header.is_linear or any("fold" in cell.lower() for cell in table.sample_column(column.index))
    if is_linear or not (values < 0).any() or not small_values.size:
        return _LINEAR
    if (small_values < 0).any() and small_values.size >= _MIN_SMALL_VALUE_FRACTION * np.isfinite(values).sum():
        return f"{_LOG2}, inferred from its values"
    raise AmbiguityError(
        t"{table.name}: {column.display_name} has both {np.nanmin(values):g} and {small_values[0]:g}, so it may hold "
        t"log2 changes, or fold changes with -2 for a halving. Give {Option('change_scale')} log2 or linear, "
        t"or put that word in its header."
    )


def _holds_logarithms(column: Column, values: np.ndarray) -> bool:
    """Return whether `values` has more between -1 and 0 than may be errors. Under a header for logs, one is enough."""
    count = int(((values > -1) & (values < 0)).sum())
    tolerance = max(1, _MIN_SMALL_VALUE_FRACTION * int(np.isfinite(values).sum()))
    return count > (0 if column.header.measure in _TO_LOG2 else tolerance)


def _convert_to_log2(fold_changes: np.ndarray) -> np.ndarray:
    with np.errstate(all="ignore"):
        logs = np.log2(np.abs(fold_changes))
    return np.where(fold_changes < 0, -np.abs(logs), logs)


def _has_both_signs(changes: np.ndarray) -> bool:
    return bool((changes < 0).any() and (changes > 0).any())


def _check_decrease_column(table: Table, column: Column, changes: np.ndarray) -> None:
    if parse_heading_direction(table.column_names[column.index]) < 0 and _has_both_signs(changes):
        raise AmbiguityError(
            t"{table.name}: {column.display_name} is above and below 1, so 4 may be a decrease or an increase. "
            t"Give ratios under the header `Fold change`, or give {CHANGE_OPTION} another column or `none`."
        )


def _check_decimal_mark(table: Table, column: Column) -> None:
    if table.decimal_mark is None and (cell := find_ambiguous_comma(table.get_column(column.index))):
        raise AmbiguityError(
            t"{table.name}: {cell!r} in {column.display_name} may be {cell.replace(',', '')} or "
            t"{cell.replace(',', '.')}, and the other numbers do not show the decimal mark. "
            t"Save the table with decimal points and no thousands separators, or as xlsx."
        )


def _check_log_range(table: Table, column: Column, changes: np.ndarray) -> None:
    is_out_of_range = (np.abs(changes) > _MAX_LOG2) & (np.abs(changes) < _INFINITE_LOG2)
    if row := _find_mirna_row(table, np.flatnonzero(is_out_of_range)):
        raise FormatError(
            t"{table.name}: {column.display_name} of {row[table.mirna_column][:40]} is {row[column.index][:40]}, "
            t"which is impossible for a log fold change. If limma was run on unlogged data, run it again on log2 "
            t"values. Give {Option('change_scale', _LINEAR)} if the column holds fold changes, "
            t"or {Option('change_column', 'none')} to ignore it."
        )


def _reject_cells(table: Table, column: Column, row_indexes: Iterable[int], expected: str, option: Option) -> None:
    """Raise FormatError if any of `row_indexes`, whose cells in `column` are not the `expected`, is a miRNA's row."""
    if row := _find_mirna_row(table, row_indexes):
        raise FormatError(
            t"{table.name}: {column.display_name} of {row[table.mirna_column][:40]} is {row[column.index][:40]!r}. "
            t"Give {expected} or NA, or give {option} another column or `none`."
        )


def _find_mirna_row(table: Table, indexes: Iterable[int]) -> list[str] | None:
    """Return the first miRNA's row among `indexes`. A row of units or of a control is never looked up."""
    return next((table.rows[index] for index in indexes if mentions_mirna(table.rows[index][table.mirna_column])), None)
