"""Reading the sheets of an xlsx, xls or ods workbook as rows of text."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from functools import reduce

lazy from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from mirprior.base import limits
from mirprior.base.errors import FormatError

_ZIP_SIGNATURE = b"PK\x03\x04"
_OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"
_OTHER_DOCUMENTS = {"word/": "a Word document", "ppt/": "a PowerPoint file", "Index/": "a Numbers or Pages file"}
"""By the directory that the archive contains."""
_MAX_EXACT_INTEGER = 1e15
"""A spreadsheet keeps 15 digits."""


def is_workbook(content: bytes) -> bool:
    return content.startswith((_ZIP_SIGNATURE, _OLE_SIGNATURE))


def read_workbook_sheets(name: str, content: bytes) -> Iterator[tuple[str, Iterator[list[str]], bool]]:
    """Yield each sheet's name, its rows, and whether it is hidden."""
    try:
        if content.startswith(_ZIP_SIGNATURE):
            archive = zipfile.ZipFile(io.BytesIO(content))
            _check_size(name, archive)
            _check_document_type(name, archive)
        elif "WordDocument".encode("utf-16-le") in content and "Workbook".encode("utf-16-le") not in content:
            raise _build_document_error(name, "a Word document")
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        for sheet in workbook.sheets_metadata:
            if sheet.typ == SheetTypeEnum.WorkSheet:
                values = workbook.get_sheet_by_name(sheet.name, load_merged_cells=False).to_python()
                rows = (list(map(format_cell, row)) for row in values)
                yield sheet.name, rows, sheet.visible != SheetVisibleEnum.Visible
    except PasswordError as error:
        raise FormatError(t"{name} is protected by a password. Save a copy without one.") from error
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError, UnicodeError) as error:
        raise FormatError(t"{name} is a truncated or damaged workbook. Save or download it again.") from error


def format_cell(value: object) -> str:
    """Return a workbook or DataFrame cell as text. An integer that was stored as a float has no ".0"."""
    if isinstance(value, float) and value.is_integer() and abs(value) < _MAX_EXACT_INTEGER:
        return str(int(value))
    return str(value)


def _build_document_error(name: str, document: str) -> FormatError:
    remedy = "Copy its table into a spreadsheet, and save as xlsx or CSV."
    return FormatError(t"{name} is {document}, not a table. {remedy}")


def _check_document_type(name: str, archive: zipfile.ZipFile) -> None:
    members = archive.namelist()
    for directory, document in _OTHER_DOCUMENTS.items():
        if any(member.startswith(directory) for member in members):
            raise _build_document_error(name, document)
    if "mimetype" in members:
        if b"spreadsheet" not in archive.read("mimetype"):
            raise _build_document_error(name, "a document")
    elif not any(member.startswith("xl") for member in members):
        raise FormatError(t"{name} is a zip archive, not a table. Unpack it, and give the table inside.")


def _check_size(name: str, archive: zipfile.ZipFile) -> None:
    """A sheet is loaded as a dense rectangle, so a single distant cell can exhaust memory."""
    limits.check_size(
        sum(member.file_size for member in archive.infolist()), limits.MAX_UNPACKED_BYTES, "unpacked bytes", name
    )
    for member in archive.namelist():
        if "worksheets/" in member:
            limits.check_size(_count_cells(archive.read(member)), limits.MAX_CELLS, "cells", name)


def _count_cells(sheet_xml: bytes) -> int:
    """Return the area of the rectangle from A1 to the last filled column and row of `sheet_xml`."""
    filled_columns = set(re.findall(rb'<c r="([A-Z]{1,3})\d+"[^>]*[^/]>', sheet_xml))
    last_cell_offset = sheet_xml.rfind(b'<c r="', 0, max(sheet_xml.rfind(b"</c>"), 0))
    last_row = re.compile(rb'<c r="[A-Z]+(\d{1,10})').match(sheet_xml, max(last_cell_offset, 0))
    return max(map(_parse_column_number, filled_columns), default=0) * int(last_row[1]) if last_row else 0


def _parse_column_number(letters: bytes) -> int:
    return reduce(lambda number, letter: 26 * number + letter - ord("A") + 1, letters, 0)
