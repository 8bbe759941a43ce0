"""Reading a user's text file or workbook into sheets of text cells."""

import gzip
import io
import zlib
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from mirprior.base import limits
from mirprior.base.errors import FileAccessError, FormatError
from mirprior.tables.io.delimited import read_delimited_rows
from mirprior.tables.io.workbook import is_workbook, read_workbook_sheets

Grid = list[list[str]]


class Upload(NamedTuple):
    """A file's name and its bytes."""

    name: str
    content: bytes


class Sheet(NamedTuple):
    name: str
    """Empty for a text file."""
    rows: Grid
    """Empty rows are dropped. Rows may differ in length."""
    is_hidden: bool = False


def read_file(path: str | PathLike[str]) -> Upload:
    """Read a file into memory.

    Parameters
    ----------
    path : str or path-like
        The file, of at most `limits.MAX_FILE_BYTES`. A leading `~` is expanded.

    Returns
    -------
    Upload
        The file's name and its bytes.
    """
    path = Path(path).expanduser()
    try:
        with path.open("rb") as stream:
            limits.check_size(path.stat().st_size, limits.MAX_FILE_BYTES, "bytes", path.name)
            content = stream.read(limits.MAX_FILE_BYTES + 1)
    except OSError as error:
        raise FileAccessError(t"Cannot read {path}: {error.strerror}. Check the path.") from error
    limits.check_size(len(content), limits.MAX_FILE_BYTES, "bytes", path.name)
    return Upload(path.name, content)


def read_sheets(upload: Upload) -> list[Sheet]:
    """Return every sheet of `upload`, empty or not. A text file is one sheet."""
    name, content = upload
    if content.startswith(b"\x1f\x8b"):
        content = _decompress(name, content)
    if is_workbook(content):
        sheets = []
        cell_count = 0
        for sheet_name, rows, is_hidden in read_workbook_sheets(name, content):
            sheets.append(Sheet(sheet_name, _drop_empty_rows(name, rows), is_hidden))
            cell_count += sum(map(len, sheets[-1].rows))
            limits.check_size(cell_count, limits.MAX_CELLS, "cells", name)
    else:
        sheets = [Sheet("", _drop_empty_rows(name, read_delimited_rows(name, content)))]
    if not any(sheet.rows for sheet in sheets):
        raise FormatError(t"{name} is empty. Give a file that has at least one miRNA.")
    return sheets


def _decompress(name: str, content: bytes) -> bytes:
    try:
        content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(limits.MAX_UNPACKED_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise FormatError(t"{name} is a truncated or damaged gzip file. Copy it again.") from error
    limits.check_size(len(content), limits.MAX_UNPACKED_BYTES, "unpacked bytes", name)
    return content


def _drop_empty_rows(name: str, rows: Iterable[list[str]]) -> Grid:
    grid = []
    width = 0
    for row in rows:
        if any(map(str.strip, row)):
            grid.append(row)
            width = max(width, len(row))
            limits.check_size(len(grid), limits.MAX_ROWS, "rows", name)
            limits.check_size(len(grid) * width, limits.MAX_CELLS, "cells", name)
    return grid
