"""Readers for files that are pinned by hash. The caller declares the format, and any other is a `FormatError`."""

import csv
import io
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
lazy from python_calamine import CalamineError, CalamineWorkbook

from mirprior.base.errors import FormatError


def read_table(
    path: Path | zipfile.Path,
    columns: Sequence[str],
    separator: str = ",",
    encoding: str = "utf-8",
    *,
    has_header: bool = True,
    has_extra_columns: bool = False,
) -> pd.DataFrame:
    """Return `columns` of a delimited file, or of a workbook's first sheet, as text. No row is dropped.

    The header must equal `columns`, or contain them if `has_extra_columns`. Every row must have the header's width.
    The whitespace around each cell is removed.
    """
    with _convert_errors(path):
        if path.suffix in (".xls", ".xlsx"):
            workbook = CalamineWorkbook.from_filelike(io.BytesIO(path.read_bytes()))
            cells = workbook.get_sheet_by_index(0, load_merged_cells=False).to_python()
            # A workbook stores an integer, such as a PMID, as a float.
            rows = [[f"{cell:.15g}" if isinstance(cell, float) else str(cell) for cell in row] for row in cells]
        else:
            lines = io.StringIO(path.read_bytes().decode(encoding), newline="")
            rows = list(csv.reader(lines, delimiter=separator, strict=True))
        header = rows.pop(0) if has_header and rows else list(columns)
        if not (set(columns) <= set(header) if has_extra_columns else list(columns) == header):
            raise ValueError(f"its columns are {header}, and {list(columns)} are expected")
        if {len(row) for row in rows} != {len(header)}:
            raise ValueError(f"one or more rows of {len(header)} cells each are expected")
    table = pd.DataFrame(rows, columns=header)[list(columns)]
    return table.apply(lambda column: column.str.strip())


def read_matrix(path: Path, index_column_count: int = 1) -> pd.DataFrame:
    """Return a UTF-8 CSV file with a header, whose cells are numbers after the first `index_column_count` columns."""
    with _convert_errors(path):
        return pd.read_csv(path, encoding="utf-8-sig", index_col=list(range(index_column_count))).astype(float)


@contextmanager
def _convert_errors(path: Path | zipfile.Path) -> Iterator[None]:
    try:
        yield
    except (ValueError, csv.Error, CalamineError) as error:
        raise FormatError(t"{path.name} is not in the format of its source: {error}.") from error
