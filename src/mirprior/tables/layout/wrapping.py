"""Undoing the line wrapping of pasted text."""

import re
from itertools import pairwise

from mirprior.names.mirna_syntax import mentions_mirna, parse_mirna_label
from mirprior.tables.codes import parse_heading_direction
from mirprior.tables.headers import is_mirna_header
from mirprior.tables.io.files import Grid

_BULLETS = "•◦▪●·‣\uf0b7"
"""The last is Microsoft Word's private-use bullet."""
_NUMBERING = r"\(?\d{1,4}[.)](?!\d)|\[\d+\]|[a-z]\)"
_DASH = r"[-*+\u2013](?=\s|$|mi|hsa|let)"
LIST_MARKER = re.compile(rf"^\s*(?:{_NUMBERING}|[{_BULLETS}]|{_DASH})\s*")
"""The prefix of an item in a numbered or bulleted list."""
_WORD = r"(?<![\w.-])(?!(?:and|or)\b)[^\W\d_]{2,}(?![\w-])"
_TWO_WORDS = re.compile(rf"{_WORD}\s{_WORD}")
_PUNCTUATION = re.compile(r"[,;.](?:\s|$)|\s(?:and|or)\s")
_PARENTHESES = re.compile(r"\([^()]{0,200}\)")
_CONNECTIVE_END = re.compile(r"([,;:]|\b(and|or))$")
_CONNECTIVE_START = re.compile(r"(and|or)\b|\(")
_SHORTHAND_START = re.compile(r"(-?\d+[a-z]{0,2}|[a-z])(-\d\w?)*([, ]|\.?$)")
_HYPHEN_END = re.compile(r"\w[-\u2010\u2011\u00ad]$")


def join_split_words(grid: Grid) -> Grid:
    """Return `grid` with each row that ends inside a hyphenated word, such as `miR-` or `hsa-`, joined to the next."""
    rows: Grid = []
    for row in grid:
        left = rows[-1][-1].rstrip() if rows else ""
        right = row[0].split()[0].rstrip(".,;)") if row[0].strip() else ""
        is_split = right and _HYPHEN_END.search(left[-2:])
        if is_split and (not mentions_mirna(right) or parse_mirna_label(left[-99:].split()[-1].lstrip("(") + right)):
            rows[-1][-1:] = [left + row[0].lstrip(), *row[1:]]
        else:
            rows.append(list(row))
    return rows


def is_prose(text: str) -> bool:
    """Return whether `text` has consecutive ordinary words, and ends in a period or has a clause among its items."""
    text = _PARENTHESES.sub("", text)
    if text.endswith("."):
        return bool(_TWO_WORDS.search(text))
    items = _PUNCTUATION.split(text.rpartition(":")[2] if not mentions_mirna(text.rpartition(":")[0]) else text)
    return len(items) > 1 and any(len(item.split()) > 3 and _TWO_WORDS.search(item) for item in items)


def unwrap_lines(lines: list[str]) -> list[str]:
    """Join the `lines` of each paragraph of prose, and those of a list that was broken before shorthand or "and"."""
    starts = [0, *(index for index in range(1, len(lines)) if not _can_continue(lines[index - 1], lines[index]))]
    if is_mirna_header(lines[0]) and 1 not in starts and len(lines) > 1:
        starts.insert(1, 1)
    unwrapped: list[list[str]] = []
    for start, end in pairwise([*starts, len(lines)]):
        is_paragraph = is_prose(" ".join(lines[start:end]))
        unwrapped.append([lines[start]])
        for previous, line in pairwise(lines[start:end]):
            continues_series = _CONNECTIVE_END.search(previous[-9:]) and _SHORTHAND_START.match(line)
            if is_paragraph or continues_series or _CONNECTIVE_START.match(line):
                unwrapped[-1].append(line)
            else:
                unwrapped.append([line])
    return [" ".join(parts) for parts in unwrapped]


def _can_continue(previous: str, line: str) -> bool:
    """Return whether `line` can be the continuation of `previous`, and not a new list item or heading."""
    if previous.endswith(("=", "<", "(", " and")):
        return True
    if LIST_MARKER.match(line) or line.startswith(("#", ">")) or previous.startswith(("#", ">")):
        return False
    if not line[0].isupper() and not mentions_mirna(line.split()[0]):
        return True
    ends_in_word = re.search(rf"{_WORD}$", previous[-40:]) and not (_is_heading(previous) or _is_item(previous))
    return bool(ends_in_word or (_CONNECTIVE_END.search(previous[-9:]) and not _is_heading(line)))


def _is_heading(line: str) -> bool:
    return line[0].isupper() and "," not in line and not mentions_mirna(line) and bool(parse_heading_direction(line))


def _is_item(line: str) -> bool:
    """Return whether `line` is one name with its direction, as in "miR-21 up"."""
    return len(line.split()) == 2 and mentions_mirna(line.split()[0]) and bool(parse_heading_direction(line))
