"""Parsing numbers in the formats of programs, spreadsheets and journals."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from mirprior.tables.layout.detection import MISSING_VALUES

_NO_VALUE = re.compile(r"#[a-z/0!?]+|n\.? ?[dat]\.?|-+|<na>|undetermined|undetected|not (detected|available|tested)")
_NOT_SIGNIFICANT = re.compile(r"n\.? ?s\.?|no[tn][ -]?sig\w*\.?")
_STARS = {"*": "<0.05", "**": "<0.01", "***": "<0.001", "****": "<0.0001"}
_DASHES = re.compile("[\N{MINUS SIGN}\N{HYPHEN}-\N{HORIZONTAL BAR}]")
_INCREASE = re.compile(r"\b(up([ -]?regulat\w+)?|increased?|higher)\b")
_DECREASE = re.compile(r"\b(down([ -]?regulat\w+)?|decreased?|lower|reduc(ed|tion))\b")
"""In "3-fold down", the word is equivalent to an arrow."""
_NUMBER = re.compile(
    r"""(?:[pq]\ ?)? (?P<bound>[<>≤≥]=?|=)?\ ? (?P<sign>[-+↑↓])?\ ?
        (?P<digits>\d[\d.,]*|[.,]\d+|inf(?:inity)?|∞)
        (?:\ ?(?:e|[x*·\N{MULTIPLICATION SIGN}]\ ?10\^?)\ ?(?P<exponent>[-+]?\d{1,4}))?
        \ ?(?P<percent>%)?
        (?:-?\ ?fold|x)? \ ?(?P<arrow>[↑↓])?
        (?:\ ?±.*|\ ?[(\[].*[)\]])?  # its error or interval
        \ ?(?:[*†‡§#]+|[a-d])?       # a footnote's mark
    """,
    re.VERBOSE,
)
_SIMPLE_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?(e[-+]?[0-9]{1,3})?")
_LEADING_NUMBER = re.compile(r"^[^\w\n]*?(\d+(?:[.,]\d+)+[eE]?)", re.MULTILINE)
_AMBIGUOUS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_WITH_DECIMAL_MARK = {
    ".": re.compile(r"([1-9]\d{0,2}(,\d{3})+|\d*)(\.\d*)?[eE]?"),
    ",": re.compile(r"([1-9]\d{0,2}(\.\d{3})+|\d*)(,\d*)?[eE]?"),
}
_MIN_DECIMAL_MARK_FRACTION = 0.8
_SPACE_IN_THOUSANDS = re.compile(r"(?<=\d)[ '\N{RIGHT SINGLE QUOTATION MARK}](?=\d{3}(?!\d))")
_MAX_CELL_LENGTH = 80


def _is_missing(cell: str) -> bool:
    text = _normalise_cell(cell)
    return text in MISSING_VALUES or bool(_NO_VALUE.fullmatch(text))


def is_number(cell: str) -> bool:
    return bool(_SIMPLE_NUMBER.fullmatch(cell) or _NUMBER.fullmatch(_normalise_cell(cell)))


def infer_decimal_mark(cells: Iterable[str]) -> str | None:
    """Return the decimal mark that most unambiguous numbers in `cells` imply, as `0.05` and `1,250,300` do, or None."""
    counts: Counter[str] = Counter()
    for digits in set(_LEADING_NUMBER.findall("\n".join(cells))):
        if not _AMBIGUOUS.fullmatch(digits):
            counts.update(mark for mark, pattern in _WITH_DECIMAL_MARK.items() if pattern.fullmatch(digits))
    return next((mark for mark in counts if counts[mark] >= _MIN_DECIMAL_MARK_FRACTION * counts.total()), None)


def find_ambiguous_comma(cells: Sequence[str]) -> str | None:
    """Return the first cell such as `4,210`, unless other `cells` show whether its comma groups thousands."""
    ambiguous = (cell for cell in cells if "," in cell and _AMBIGUOUS.fullmatch(cell.lstrip("+-")))
    return None if infer_decimal_mark(cells) else next(ambiguous, None)


def read_numbers(
    cells: Sequence[str], are_p_values: bool = False, decimal_mark: str | None = None
) -> tuple[np.ndarray, list[int]]:
    """Return the values of `cells`, NaN where missing, and the indexes of the unreadable ones.

    `decimal_mark` is that of the whole table. It applies if `cells` do not determine one.
    """
    decimal_mark = infer_decimal_mark(cells) or decimal_mark
    values = np.full(len(cells), np.nan)
    invalid_indexes = []
    for index, cell in enumerate(cells):
        if decimal_mark != "," and _SIMPLE_NUMBER.fullmatch(cell):
            values[index] = float(cell)
        elif _NOT_SIGNIFICANT.fullmatch(text := _normalise_cell(cell)):
            values[index] = 1 if are_p_values else np.nan
        elif not _is_missing(text):
            value = _parse_number(_STARS.get(text, text) if are_p_values else text, decimal_mark)
            if value is None:
                invalid_indexes.append(index)
            else:
                values[index] = value
    return values, invalid_indexes


def _normalise_cell(cell: str) -> str:
    text = _DASHES.sub("-", unicodedata.normalize("NFKC", cell[:_MAX_CELL_LENGTH])).strip().lstrip("'").lower()
    if "fold" in text:
        text = _DECREASE.sub("↓", _INCREASE.sub("↑", text))
    return _SPACE_IN_THOUSANDS.sub("", text)


def _parse_number(text: str, decimal_mark: str | None) -> float | None:
    if parenthesised := re.fullmatch(r"\(([\d.,]+)\)", text):  # A spreadsheet's accounting format.
        text = f"-{parenthesised[1]}"
    if not (match := _NUMBER.fullmatch(text)):
        return None
    digits = _normalise_digits(match["digits"], None if match["exponent"] else decimal_mark).replace("∞", "inf")
    try:
        value = float(f"{digits}e{match['exponent']}" if match["exponent"] else digits)
    except ValueError:
        return None
    if match["percent"]:
        value /= 100
    if match["sign"] in ("-", "↓") or match["arrow"] == "↓":
        value = -value
    # So that `<0.05` and `≤0.05` pass a threshold of 0.05, and `>0.05` does not.
    if match["bound"] in ("<", "<=", "≤") and value:
        return math.nextafter(value, -math.inf)
    return math.nextafter(value, math.inf) if match["bound"] == ">" else value


def _normalise_digits(digits: str, decimal_mark: str | None) -> str:
    """Return `digits` in Python's syntax. If `decimal_mark` is None, a single point or comma is the decimal mark."""
    for mark in (decimal_mark or ("," if "," in digits else "."), ".", ","):
        if _WITH_DECIMAL_MARK[mark].fullmatch(digits):
            return digits.replace("," if mark == "." else ".", "").replace(",", ".")
    return digits
