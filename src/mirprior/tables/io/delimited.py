"""Parsing delimited text into rows. The detected separator is the one that isolates miRNA names in their cells."""

import csv
import io
import re
from _csv import Reader
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

lazy import chardet

from mirprior.base import limits
from mirprior.base.errors import FormatError
from mirprior.names.mirna_syntax import mentions_mirna, parse_mirna
from mirprior.tables.headers import parse_header

_SEPARATORS = "\t;,| "
"""The earlier wins a tie: a file with semicolons may have as many decimal commas."""
_SAMPLE_LINES = 200
"""Enough to skip the preamble of an instrument's export."""
_SAMPLE_CHARACTERS = 2000
_SUPPORTED_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252")
_REJECTED_ENCODINGS = ("gb18030", "cp932", "cp1251")
"""Detected only to be rejected: in a short file the detector misidentifies EUC-KR and Big5 as these."""
_WEB_PAGE = re.compile(r"\s*<(!doctype|html|head>|\?xml)", re.IGNORECASE)
_HEADER_SPACE = re.compile(
    r"(?<=\bfold) (?=change|regulation)|(?<=\b[pq]) (?=val)|(?:(?<=\badj)|(?<=\badj\.)|(?<=\badjusted)) (?=p)"
    r"|(?<=\blog2) (?=fold|fc|ratio)|(?<=\bmirna) (?=name|id\b)",
    re.IGNORECASE,
)
"""The space inside a header of several words, where spaces also separate the cells."""
_R_PRINT_LINE = re.compile(
    r"\s*(<\w+>\s+)+$|(log2 fold change \(\w+\)|Wald test p-value|LRT p-value):|DataFrame with \d"
)
"""What R prints around the header: the types of the columns, and DESeq2's description."""
_SPACE_DELIMITED_NUMBER = re.compile(r"(?<!\S)(?:-?\d+(?:[.,]\d+)?(?:[eE][-+]?\d+)?|NA)(?!\S)")


def read_delimited_rows(name: str, content: bytes) -> Iterator[list[str]]:
    # Empty lines are not rows, and some programs write two after each row.
    limits.check_size(max(content.count(b"\n"), content.count(b"\r")), 3 * limits.MAX_ROWS, "lines", name)
    limits.check_size(max(map(len, content.splitlines()), default=0), limits.MAX_LINE_BYTES, "bytes in one line", name)
    text = _decode_text(name, content)
    separator = _detect_separator(text)
    # Tab-separated files and pasted lines are often written with no quoting, yet hold quotes.
    may_be_unquoted = separator == "\t" or "\n" not in text.strip()
    reader = _create_reader(text, separator, has_quoting=not may_be_unquoted or _has_balanced_quotes(text, separator))
    try:
        first_rows = list(islice(reader, _SAMPLE_LINES))
        if separator == " ":
            _check_alignment(name, first_rows)
        yield from first_rows
        yield from reader
    except csv.Error as error:
        raise FormatError(
            t"{name}, line {reader.line_num}: a cell has a stray quote or is too long. Fix it, or save as xlsx."
        ) from error


def _check_alignment(name: str, rows: list[list[str]]) -> None:
    """Reject space-separated `rows` whose header names a statistic, but has another cell count than the rows."""
    rows = list(filter(None, rows))
    start = next((index for index, row in enumerate(rows) if any(map(parse_mirna, row))), 0)
    if not start or not any(parse_header(cell).measure for cell in rows[start - 1]):
        return
    header_width = len(rows[start - 1])
    widths = {len(row) for row in rows[start:] if any(map(parse_mirna, row))}
    if widths not in ({header_width}, {header_width + 1}):  # R writes no header for the names.
        raise FormatError(
            t"{name} is separated by spaces, and its rows do not line up with the {header_width} cells of its header. "
            t"Separate the columns with tabs or commas."
        )


def _decode_text(name: str, content: bytes) -> str:
    candidates = (*_SUPPORTED_ENCODINGS, *_REJECTED_ENCODINGS)
    encoding = chardet.detect(
        content, max_bytes=len(content) + 1, include_encodings=candidates, compat_names=False, no_match_encoding=None
    )["encoding"]
    if encoding is None or "\0" in (text := content.decode(encoding, "replace")) or text.startswith(("%PDF", "{\\rtf")):
        raise FormatError(t"{name} is neither text nor a workbook. Export the table, and save it as UTF-8 CSV or xlsx.")
    if encoding in _REJECTED_ENCODINGS:
        raise FormatError(t"{name} does not look like UTF-8, UTF-16 or Windows-1252: save it as UTF-8, or as xlsx.")
    if _WEB_PAGE.match(text):
        raise FormatError(t"{name} is a web page, not a table: perhaps a download failed. Fetch it again.")
    return text.lstrip("\N{ZERO WIDTH NO-BREAK SPACE}")


def _create_reader(text: str, separator: str, has_quoting: bool) -> Reader:
    lines: Iterable[str] = io.StringIO(text, newline=None)
    if separator == " ":
        lines = (line for line in lines if not _R_PRINT_LINE.match(line))
        lines = (_HEADER_SPACE.sub("\N{NO-BREAK SPACE}", line.strip(" \n")) + "\n" for line in lines)
    quote = '"' if has_quoting else None
    return csv.reader(lines, delimiter=separator, quotechar=quote, skipinitialspace=separator != "\t", strict=True)


def _detect_separator(text: str) -> str:
    lines = (line.rstrip("\n")[:_SAMPLE_CHARACTERS] for line in io.StringIO(text, newline=None) if line.strip())
    sample = list(islice(lines, _SAMPLE_LINES))
    return max(_SEPARATORS, key=lambda separator: _score_separator(sample, separator))


def _score_separator(lines: list[str], separator: str) -> int:
    """Return 1 for each of `lines` with the modal cell count, plus 2 for each with a cell that is a miRNA name."""
    mention_count = sum(map(mentions_mirna, lines))
    if separator == " ":
        lines = [line.strip() for line in lines if _is_space_separated(line)]
    rows = [next(csv.reader([line], delimiter=separator, skipinitialspace=True)) for line in lines]
    rows = [row for row in rows if len(row) > 1]
    name_row_count = sum(any(mentions_mirna(cell) and parse_mirna(cell) for cell in row) for row in rows)
    if separator == " " and (2 * name_row_count <= mention_count or any(line.endswith(",") for line in lines)):
        return 0
    return max(Counter(map(len, rows)).values(), default=0) + 2 * name_row_count


def _is_space_separated(line: str) -> bool:
    """Spaces also separate words. They separate cells between quotes, or where a third of the words are numbers."""
    return '" "' in line or 3 * len(_SPACE_DELIMITED_NUMBER.findall(line)) >= len(line.split())


def _has_balanced_quotes(text: str, separator: str) -> bool:
    try:
        for _ in _create_reader(text, separator, has_quoting=True):
            pass
    except csv.Error:
        return False
    return True
