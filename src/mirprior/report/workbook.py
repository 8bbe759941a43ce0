"""A result as an xlsx workbook, with links and a provenance sheet."""

import math
import re
import sys
from typing import Any, BinaryIO

import numpy as np
import pandas as pd
import xlsxwriter

from mirprior.base.errors import LimitError
from mirprior.base.result import PUBMED, PUBMED_SEARCH, get_metadata
from mirprior.queries.shortlist.cards import build_order_sheet
from mirprior.report.cells import format_methods
from mirprior.report.metadata import drop_metadata

# Excel's limits.
_MAX_ROWS = 1_048_575
_MAX_COLUMNS = 16_384
_MAX_LINKS = 65_000
_MAX_TEXT_LENGTH = 32_767
_MAX_URL_LENGTH = 2_000

_NUMBER = re.compile(r"[-+]?(?P<whole>0|[1-9]\d{0,14})?(?:\.(?P<decimals>\d+))?(?P<exponent>[eE][-+]?\d{1,3})?")
_DECIMAL_COMMA = re.compile(r"[-+]?(0,\d+|\d+,(\d{1,2}|\d{4,})|\d,\d+[eE][-+]?\d+)")
"""It excludes `1,234`, whose comma may be a thousands separator."""
_MIN_ID_DIGITS = 7
_LINK_RULES = {
    "pmid": (re.compile(r"\d+$"), PUBMED),
    "link": (re.compile(re.escape(PUBMED).replace(r"\{\}", r"\d+")), "{}"),
    "pubmed_search": (re.compile(re.escape(PUBMED_SEARCH) + r"\S+"), "{}"),
    "accession": (re.compile(r"MI\d{7}"), "https://mirbase.org/hairpin/{}"),
    "disease_id": (re.compile(r"D\d+$"), "https://meshb.nlm.nih.gov/record/ui?ui={}"),
}
"""By column, the pattern of a linked cell and the template of its URL."""


def write_workbook(table: pd.DataFrame, stream: BinaryIO) -> None:
    if len(table) > _MAX_ROWS or table.shape[1] > _MAX_COLUMNS:
        raise LimitError(t"A sheet cannot hold {len(table):,} rows of {table.shape[1]:,} cells. Write a .tsv file.")
    try:
        with xlsxwriter.Workbook(stream, {"constant_memory": True}) as book:
            header_format = book.add_format({"bold": True, "bottom": 1})
            _SheetWriter(book, "Results", header_format).write(table)
            if (order_sheet := build_order_sheet(table)) is not None:
                _SheetWriter(book, "Order", header_format).write(order_sheet)
            _write_provenance(book, table, header_format)
    except xlsxwriter.exceptions.FileCreateError as error:
        raise error.args[0] from None


def _parse_number(text: str) -> float | None:
    """Return the number in `text`, or None. `007`, the well `1E5` and the version `12345678.10` are identifiers."""
    parts = _NUMBER.fullmatch(text)
    if not parts or not (parts["whole"] or parts["decimals"]):
        return None
    whole, decimals, exponent = parts["whole"] or "", parts["decimals"] or "", parts["exponent"] or ""
    if exponent[1:].isdigit() and not decimals:
        return None
    if len(whole) >= _MIN_ID_DIGITS and len(decimals) > 1 and decimals.endswith("0"):
        return None
    value = float(text)
    underflows = abs(value) < sys.float_info.min and bool((whole + decimals).strip("0"))
    return None if underflows or math.isinf(value) else value


class _SheetWriter:
    """It avoids xlsxwriter's `write`, which would interpret text as a formula or a URL."""

    def __init__(self, book: Any, name: str, header_format: Any) -> None:
        self._book = book
        self._sheet = book.add_worksheet(name)
        self._header_format = header_format
        self._formats_by_decimals: dict[int, Any] = {}
        self._link_count = 0

    def write(self, table: pd.DataFrame) -> None:
        sheet, table = self._sheet, drop_metadata(table)
        for column, (name, values) in enumerate(table[:200].items()):
            sheet.write_string(0, column, str(name), self._header_format)
            width = max([len(str(name)) + 4, 8, *(len(str(value)) + 1 for value in values)])
            sheet.set_column(column, column, min(width, 45))
        sheet.freeze_panes(1, 1)
        sheet.autofilter(0, 0, len(table), table.shape[1] - 1)
        link_rules = [_LINK_RULES.get(name) for name in table.columns]
        has_commas = [_has_decimal_commas(values) for _, values in table.items()]
        for row, values in enumerate(table.itertuples(index=False, name=None), 1):
            for column, value in enumerate(values):
                if pd.isna(value) is True or (isinstance(value, str) and not value):
                    continue
                rule = link_rules[column]
                cell_format = self._write_link(row, column, str(value), *rule) if rule else None
                self._write_cell(row, column, value, cell_format, has_commas[column])

    def _write_link(self, row: int, column: int, text: str, pattern: re.Pattern[str], url: str) -> Any:
        """Return the link format if `text` was linked. Beyond Excel's limits, a cell keeps its value with no link."""
        match = pattern.match(text)
        if not match or self._link_count >= _MAX_LINKS or len(text) > _MAX_URL_LENGTH:
            return None
        self._link_count += 1
        self._sheet.write_url(row, column, url.format(match[0]))
        return self._book.get_default_url_format()

    def _write_cell(self, row: int, column: int, value: object, cell_format: Any, has_commas: bool) -> None:
        if isinstance(value, bool | np.bool_):
            self._sheet.write_boolean(row, column, bool(value))
            return
        text = str(value)
        digits = text.strip().replace("\N{MINUS SIGN}", "-")
        if has_commas:
            digits = digits.replace(",", ".")
        if isinstance(value, float | np.floating) and math.isfinite(value):
            self._sheet.write_number(row, column, float(value), cell_format)
        elif (number := _parse_number(digits)) is not None:
            self._sheet.write_number(row, column, number, cell_format or self._get_decimal_format(digits))
        elif len(text) > _MAX_TEXT_LENGTH:
            raise LimitError(t"Row {row} has a cell that is too long for a workbook. Write a .tsv file.")
        else:
            self._sheet.write_string(row, column, text, cell_format)

    def _get_decimal_format(self, digits: str) -> Any:
        """Return a number format that keeps the trailing zeros of `digits`, as in 2.50, or None if it has none."""
        decimals = digits.partition(".")[2]
        if not decimals.isdigit() or not decimals.endswith("0"):
            return None
        if len(decimals) not in self._formats_by_decimals:
            self._formats_by_decimals[len(decimals)] = self._book.add_format({"num_format": "0." + "0" * len(decimals)})
        return self._formats_by_decimals[len(decimals)]


def _has_decimal_commas(values: pd.Series) -> bool:
    if pd.api.types.is_numeric_dtype(values):
        return False
    texts = [value.strip().lstrip("\N{MINUS SIGN}") for value in values if isinstance(value, str) and "," in value]
    are_numbers = all(_parse_number(value.replace(",", ".")) is not None for value in texts)
    return are_numbers and any(map(_DECIMAL_COMMA.fullmatch, texts))


def _write_provenance(book: Any, table: pd.DataFrame, header_format: Any) -> None:
    metadata = get_metadata(table)
    entries = [
        ("result", metadata["title"]),
        *metadata["provenance"].items(),
        *(("note", note) for note in metadata["notes"]),
        ("methods", format_methods(table)),
    ]
    sheet = book.add_worksheet("Provenance")
    sheet.set_column(0, 0, 18)
    sheet.set_column(1, 1, 110, book.add_format({"text_wrap": True}))
    for row, (name, value) in enumerate(entry for entry in entries if entry[1] not in (None, "")):
        sheet.write_string(row, 0, name, header_format)
        sheet.write_string(row, 1, str(value))
