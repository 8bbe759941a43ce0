"""Results as an aligned table, TSV, CSV or JSON."""

import re
import shutil
import textwrap
from typing import TextIO

import pandas as pd

from mirprior.base.result import get_metadata
from mirprior.report.cells import format_cell, is_number_column, split_sections
from mirprior.report.metadata import drop_metadata

_FORMULA = re.compile(r"\s*[=+\-@].|[\t\r]", re.DOTALL)
_NUMBER = re.compile(r"\s*[-+](\d*[.,]?\d+([eE][-+]?\d+)?|inf|Inf)\s*")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_CHUNK_ROWS = 100_000
_MAX_COLUMN_WIDTH = 60
"""A longer cell is not truncated, and shifts the rest of its row."""


def replace_control_characters(text: str) -> str:
    """Return `text` with a space for each control character, so that it holds no terminal escape sequence."""
    return _CONTROL.sub(" ", text)


def write_aligned(table: pd.DataFrame, stream: TextIO) -> None:
    for heading, rows in split_sections(table):
        if heading:
            stream.write(f"\n{heading.upper()}\n")
        stream.write(_format_aligned(rows, _list_prose_columns(rows, get_metadata(table)["result_type"])))


def write_json(table: pd.DataFrame, stream: TextIO) -> None:
    stream.write("[")
    for start in range(0, len(table), _CHUNK_ROWS):
        if start:
            stream.write(",")
        rows = table[start : start + _CHUNK_ROWS].to_json(orient="records", double_precision=15, date_format="iso")
        stream.write(rows[1:-1])
    stream.write("]\n")


def write_delimited(table: pd.DataFrame, stream: TextIO, separator: str) -> None:
    table = drop_metadata(table)
    if len(table):
        table = table.apply(_escape_formulas)
    table.rename(columns=_escape_formula).to_csv(stream, sep=separator, index=False, lineterminator="\n")


def _escape_formula(value: object) -> object:
    """Prefix an apostrophe to a `value` such as `=1+1`, which a spreadsheet would evaluate."""
    if isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value):
        return f"'{value}"
    return value


def _escape_formulas(column: pd.Series) -> pd.Series:
    return column if pd.api.types.is_numeric_dtype(column) else column.map(_escape_formula, na_action="ignore")


def _list_prose_columns(table: pd.DataFrame, result_type: str) -> list[str]:
    if result_type == "shortlist":
        return [name for name in ("why",) if name in table]
    if "sentence" in table and ("link" in table or "source" in table):
        return [name for name in ("title", "sentence") if name in table]
    return []


def _format_aligned(table: pd.DataFrame, prose: list[str]) -> str:
    """Right-align numbers and left-align text. Each of the `prose` columns is wrapped below its row."""
    table = drop_metadata(table)
    columns = []
    for name, values in table.drop(columns=prose).items():
        texts = [str(name), *(format_cell(value, name) for value in values.tolist())]
        cells = list(map(replace_control_characters, texts))
        width = min(max(map(len, cells)), _MAX_COLUMN_WIDTH)
        pad = str.rjust if is_number_column(values) else str.ljust
        columns.append([pad(cell, width) for cell in cells])
    lines = ["  ".join(row).rstrip() for row in zip(*columns, strict=True)] or [""] * (1 + len(table))
    wrapper = textwrap.TextWrapper(shutil.get_terminal_size().columns, "    ", "    ")
    for line_index, texts in enumerate(table[prose].to_numpy(), 1):
        for text in dict.fromkeys(replace_control_characters(format_cell(text)) for text in texts):
            lines[line_index] = "\n".join([lines[line_index], *wrapper.wrap(text)])
    return "\n".join(lines) + "\n"
