"""Numeric columns that have no role: the samples of a matrix, unrecognised p-values, and other statistics."""

import re

import numpy as np

from mirprior.base.errors import AmbiguityError
from mirprior.base.notes import Option
from mirprior.tables.columns.numbers import read_numbers
from mirprior.tables.columns.roles import Roles
from mirprior.tables.headers import P_VALUES, Measure, parse_header, split_header
from mirprior.tables.table import Table, compute_fraction

type NumericColumns = dict[int, np.ndarray]
"""The sampled values of each column, by its index."""

# These patterns match the output of `split_header`.
_ROW_NUMBER = re.compile(r"|no|n|id|x|index|rank|number|row|unnamed 0|column 1|pmid|year")
_ANNOTATION = re.compile(
    r".*\b(rank|ranking|order|year|pmids?|pubmed|ids?|chr|chrom\w*|start|end|stop|pos|position|coord\w*|strand"
    r"|length|width|version|cluster|papers|citations|publications|targets)\b.*"
)
_COMPANION = re.compile(r"lfc se|lfcse|se|stat|statistic|t|b|lr|f|z|df|pct [12]|.*\b(std error|ci)\b.*")
_OTHER_STATISTIC = re.compile(
    r".*\b(s[ed]|sem|std\w*|err|error|var|variance|cv|disp\w*|auc|auroc|r|r2|rsq|squared|rho|tau|cor|correlation"
    r"|pearson|spearman|pct|percent\w*|frac\w*|prop|proportion|freq\w*|rate|gc|score|weight|importance|coef\w*|beta"
    r"|effect|sensitivity|specificity|accuracy|power|stability|efficiency|degree|betweenness|closeness|ratio|hr|mfe"
    r"|notes?|comments?|detection|randfold|ss|ms|(total|mature|loop|star|remaining) read\w*)\d*\b.*"
)
_P_WORD = re.compile(r"(?!.*(detection|randfold)).*\b([pq]|[pq]val\w*|sig|signif\w*)\b.*")
_EXPRESSION = re.compile(
    r".*\b((ls)?mean|median|avg|average|expr\w*|counts?|reads|[dδ]?c[tq]|[crt]pm"
    r"|(tumou?r|normal|control|ctrl|case|patient|sample|healthy|treated)s?)\b.*"
)
_NUMBERED = re.compile(r".*\d.*")
_ALPHA = 0.05
_MAX_SAMPLE_RATIO = 20
"""The largest ratio between the maxima of two samples."""


def find_numeric_columns(table: Table) -> NumericColumns:
    """Return the columns that hold mostly numbers, other than row numbers. `ns` and stars count as p-values."""
    columns = {}
    for index in table.other_columns:
        cells = table.sample_column(index)
        values, invalid_rows = read_numbers(cells, are_p_values=True, decimal_mark=table.decimal_mark)
        is_integer = all(map(str.isdigit, filter(None, cells)))
        is_row_number = is_integer and _ROW_NUMBER.fullmatch(split_header(table.column_names[index]))
        if (~np.isnan(values)).sum() > len(invalid_rows) and not is_row_number and index != table.origin_column:
            columns[index] = values
    return columns


def find_samples(table: Table, numeric: NumericColumns) -> list[int]:
    """Return the indexes of the `numeric` columns that are samples, as their headers or common scale indicate."""
    indexes = [index for index in numeric if not _match_header(table, index, _ANNOTATION, _OTHER_STATISTIC)]
    if len(indexes) < (2 if table.header else 3):
        return []
    if sum(_match_header(table, index, _NUMBERED, _EXPRESSION) for index in indexes) > max(1, len(indexes) / 2):
        return indexes
    low, high = np.quantile([np.nanmax(np.abs(numeric[index])) for index in indexes], [0.1, 0.9], method="nearest")
    return indexes if low > 1 and high <= _MAX_SAMPLE_RATIO * low else []


def check_unrecognised_p_values(table: Table, unused: NumericColumns, roles: Roles) -> None:
    """Raise AmbiguityError if an `unused` column may be the p-value, or the adjustment of the raw one in `roles`."""
    raw = roles.p_value[0] if roles.p_value else None
    raw_values = read_numbers(table.sample_column(raw.index), are_p_values=True)[0] if raw else None
    for index, values in unused.items():
        header = parse_header(table.column_names[index])
        # `p tumour korrigiert` extends `p tumour`. Any other recognised p-value belongs to another contrast.
        extends_raw = raw and header.measure is Measure.RAW_P and set(header.contrast) > set(raw.header.contrast)
        if (header.measure is None or extends_raw) and _looks_like_p_values(table, index, values, raw_values):
            selector, effect = (str(raw.index + 1), f"use {raw.display_name}") if raw else ("none", "ignore it")
            raise AmbiguityError(
                t"{table.name}: {table.format_column(index)} looks like {'adjusted ' * bool(raw)}p-values, but its "
                t"header is not recognised. Give {Option('p_column', str(index + 1))} to use it, "
                t"or {Option('p_column', selector)} to {effect}."
            )


def list_unused(table: Table, numeric: NumericColumns, used: set[int], has_p_value: bool) -> list[int]:
    """Return the indexes of the statistics not in `used`, except annotations, test statistics and further p-values."""
    indexes = []
    for index in sorted(set(table.other_columns) - used):
        measure = parse_header(table.column_names[index]).measure
        has_digits = measure and compute_fraction(re.compile(r"\W*\d").match, table.sample_column(index)) > 0.5
        is_companion = _match_header(table, index, _ANNOTATION, _COMPANION) or (has_p_value and measure in P_VALUES)
        if (index in numeric or has_digits) and not is_companion:
            indexes.append(index)
    return indexes


def _looks_like_p_values(table: Table, index: int, values: np.ndarray, raw_values: np.ndarray | None) -> bool:
    """Any fraction lies in [0, 1], so more is required: a header with `p`, a value under 0.05, or the raw order."""
    has_p_word = _match_header(table, index, _P_WORD)
    present = values[~np.isnan(values)]
    text = "".join(table.sample_column(index))
    if (present < 0).any() or (present > 1).any() or np.isin(present, (0, 1)).all() or "%" in text:
        return False
    if not has_p_word and _match_header(table, index, _ANNOTATION, _COMPANION, _OTHER_STATISTIC, _EXPRESSION):
        return False
    has_evidence = has_p_word or bool((present[present > 0] < _ALPHA).any())
    if raw_values is None:
        return has_evidence
    complete = ~np.isnan(values + raw_values)
    values, raw_values = values[complete], raw_values[complete]
    if not re.search(r"\d", text) or np.array_equal(values, raw_values):  # Stars, or a copy.
        return False
    is_larger = bool((values >= 0.9 * raw_values).all())  # Allows for rounding.
    is_monotonic = bool((np.diff(values[np.lexsort((values, raw_values))]) >= 0).all())
    return has_evidence + is_larger + is_monotonic >= 2


def _match_header(table: Table, index: int, *patterns: re.Pattern[str]) -> bool:
    return table.header is not None and any(regex.fullmatch(split_header(table.header[index])) for regex in patterns)
