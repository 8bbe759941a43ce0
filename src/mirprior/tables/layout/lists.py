"""Parsing a free-text list of miRNAs: in lines, in a sentence, numbered, or under headings."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from mirprior.base import limits
from mirprior.base.text import format_examples
from mirprior.names.mirna_syntax import (
    expand_shorthand,
    looks_like_mirna,
    mentions_mirna,
    parse_mirna,
    parse_mirna_label,
)
from mirprior.tables.codes import parse_heading_direction
from mirprior.tables.headers import is_mirna_header, is_name_header
from mirprior.tables.io.files import Grid
from mirprior.tables.layout.detection import NEUTRAL_HEADING, is_comment, is_control_name
from mirprior.tables.layout.wrapping import LIST_MARKER, is_prose, unwrap_lines
from mirprior.tables.parse_report import MAX_EXAMPLES
from mirprior.tables.table import SAMPLE_ROWS, Skipped, Table

_LABEL = re.compile(r"([^:]{1,80}):(.*)", re.DOTALL)
_ITEM_SEPARATOR = re.compile(r"[,;\t\n\u3001\uff0c\uff1b]|(?<!\S)(?:and|or|&)(?!\S)|\.\s")
"""Includes the commas of Chinese and Japanese keyboards."""
_PARENTHETICAL = re.compile(r"(?<=\s)\([^()]{0,200}\)|\((?:up|down)[^()]{0,200}\)", re.IGNORECASE)
_SPACE_IN_NAME = re.compile(r"\b(micro-?rnas?|mi-?rnas?|mirs?|let)-? (?=\d)", re.IGNORECASE)
_SPACE_BEFORE_ARM = re.compile(r"(?<=\w) (?=\(-?[35]p\))")
"""In `miR-17 (3p)` the parentheses are part of the name, and not a parenthetical."""
_QUALIFIED_WORD = re.compile(r"(?:(?:\bnovel|\bputative|\banti|^predicted|^new) (?=mi|hsa|let))?\S+", re.IGNORECASE)
"""A word, with any qualifier that makes it another molecule: `novel miR-1` is not miR-1."""
_ENCLOSING_CHARACTERS = "\"'[]{}. \N{NO-BREAK SPACE}\u2018\u2019\u201c\u201d"
_TITLE_WORD = re.compile(
    r"mi(cro)?[ -]?rna|\b(x|v1|input|table|list|hits|(mir|name|id|gene|symbol|feature|assay|candidate|target)s?)\b",
    re.IGNORECASE,
)
_PLURAL = re.compile(r"(mi(cro)?-?rna|mir)s", re.IGNORECASE)
_SEQUENCE = re.compile(r"[ACGTUN]{15,}", re.IGNORECASE)
_MAX_ITEM_WORDS = 3
"""The word count of an unknown name, or of a name with its direction. Anything longer is prose."""


@dataclass
class _Entry:
    name: str
    heading: str
    direction: str
    """The direction that was written beside the name."""
    expects_shorthand: bool
    """Whether shorthand is expected next, as after "miRNAs 21" or "miR-21, 155"."""


@dataclass
class _ListReader:
    name: str
    entries: list[_Entry] = field(default_factory=list)
    heading: str = ""
    """The latest heading, which applies to the names after it."""
    has_direction_headings: bool = False
    prose_rows: Grid = field(default_factory=list)
    last_expansion: str = ""
    possible_shorthand: list[str] = field(default_factory=list)
    has_ambiguous_directions: bool = False

    def read_line(self, line: str) -> None:
        line = _SPACE_BEFORE_ARM.sub("", LIST_MARKER.sub("", line)).strip()
        if parse_mirna(line):
            self._add_entry(line.rstrip("."))
            return
        start = len(self.entries)
        items = _split_items(line)
        is_sentence = is_prose(line)
        for item in items:
            self._read_item(item, follows_name=len(self.entries) > start, is_sentence=is_sentence)
        new_entries = self.entries[start:]
        if not new_entries:
            self.prose_rows.append([line])
        elif any(map(_has_unbound_direction, items)) and not all(entry.direction for entry in new_entries):
            # In "unlike miR-16, miR-21 and miR-155 were raised", only grammar tells which names are meant.
            self.has_ambiguous_directions = True
            for entry in new_entries:
                entry.heading = entry.direction = ""

    def start_heading(self, heading: str) -> None:
        self.heading = heading
        self.has_direction_headings |= bool(parse_heading_direction(heading))

    def generate_remarks(self) -> Iterator[str]:
        if self.last_expansion:
            yield f"shorthand was expanded, such as {self.last_expansion}"
        if examples := format_examples(self.possible_shorthand, MAX_EXAMPLES, repr):
            yield f"no name was read in {examples} (write each in full)"
        if self.has_ambiguous_directions:
            yield "directions within sentences were left unknown (write `Up: miR-21, miR-155`)"

    def _read_item(self, item: str, follows_name: bool, is_sentence: bool) -> None:
        label, item = _split_label(item)
        if label:
            self.start_heading(label)
        text = _strip_parentheticals(item)
        is_short = len(text.split()) <= _MAX_ITEM_WORDS
        # In prose, "reduced" may refer to anything.
        direction = item if parse_heading_direction(item) and (is_short or not mentions_mirna(item)) else ""
        if not text or _SEQUENCE.fullmatch(text):
            return
        if parse_mirna_label(text):
            self._add_entry(text, direction)
        elif follows_name and self._read_shorthand(text, direction if is_short else ""):
            self._read_words(text.partition(" ")[2], "")
        elif mentions_mirna(text):
            self._read_words(text, direction)
        elif direction and follows_name and is_short:
            self.entries[-1].direction = direction
        elif direction and not follows_name:
            self.start_heading(direction)
        elif text.isdecimal() or (follows_name and expand_shorthand(text.split()[0], self.entries[-1].name)):
            self.possible_shorthand.append(text)
        elif is_control_name(text):
            self._add_entry(text)
        elif self.has_direction_headings and not follows_name and (NEUTRAL_HEADING.fullmatch(text) or not is_short):
            if self._has_heading_entries():  # Otherwise it is the heading's subtitle.
                self.start_heading(text)
        elif is_short and not is_sentence and not self._is_subtitle(text) and re.search(r"[^\W\d]", text):
            self._add_entry(text)

    def _has_heading_entries(self) -> bool:
        return bool(self.entries) and self.entries[-1].heading == self.heading

    def _is_subtitle(self, text: str) -> bool:
        """Return whether `text` is a capitalised word between a direction heading and its first name."""
        return self.has_direction_headings and not self._has_heading_entries() and text[0].isupper()

    def _read_shorthand(self, phrase: str, direction: str) -> bool:
        """Add the name that `phrase` abbreviates, and return whether there is one.

        Words may follow the shorthand only where it is expected: "miR-21 and 20 patients" names one miRNA.
        """
        previous = self.entries[-1]
        shorthand = phrase
        if not expand_shorthand(phrase, previous.name) and (previous.expects_shorthand or phrase.startswith("-")):
            shorthand = phrase.split()[0]
        if name := expand_shorthand(shorthand, previous.name):
            self.last_expansion = f"{shorthand} as {name}"
            self._add_entry(name, direction, is_shorthand=True)
        return bool(name)

    def _read_words(self, phrase: str, direction: str) -> None:
        phrase = _SPACE_IN_NAME.sub(r"\1-", phrase)
        words = [_strip_enclosure(word).rstrip(":") for word in _QUALIFIED_WORD.findall(phrase)]
        has_only_names = all(mentions_mirna(word) or is_control_name(word) for word in words)
        for word in words:
            if has_only_names or mentions_mirna(word):
                self._add_entry(word, direction)

    def _add_entry(self, name: str, direction: str = "", is_shorthand: bool = False) -> None:
        self.entries.append(_Entry(name, self.heading, direction, is_shorthand or bool(_PLURAL.match(name))))
        limits.check_size(len(self.entries), limits.MAX_LIST_ROWS, "rows", self.name)


def read_list(name: str, grid: Grid) -> Table | None:
    """Return a table with a row for each name in `grid`, recognised or not. Lines with no name are skipped."""
    limits.check_size(len(grid), limits.MAX_LIST_ROWS, "rows", name)
    is_padded = len(set(map(len, grid))) == 1
    lines = unwrap_lines([_join_cells(row, is_padded) for row in grid])
    grid = [[line] for line in lines]
    start = _find_list_start(lines)
    reader = _ListReader(name)
    if start:
        reader.start_heading(lines[start - 1])
    for line in lines[start:]:
        reader.read_line(line)
    if not reader.entries:
        return None
    has_header = start > 0 and not is_comment(grid[start - 1])
    preamble = grid[: start - 1] if has_header else grid[:start]
    headings = [entry.direction or entry.heading for entry in reader.entries]
    return Table(
        name,
        header=[lines[start - 1]] if has_header else None,
        rows=[[entry.name] for entry in reader.entries],
        mirna_column=0,
        headings=headings if any(headings) else (),
        skipped=(Skipped("above the list", preamble), Skipped("of headings or notes", reader.prose_rows)),
        remarks=tuple(reader.generate_remarks()),
    )


def _join_cells(row: list[str], is_padded: bool) -> str:
    """Return the line that `row` was split from. If `is_padded`, a single cell had no trailing comma."""
    cells = [cell.strip() for cell in row if cell.strip()]
    if cells[0].startswith(">"):  # A FASTA header that was split at its spaces is one name.
        return " ".join(cells)
    line = ", ".join(cell for cell in cells[:-1] if not LIST_MARKER.fullmatch(cell))
    return f"{line}, " * bool(line) + cells[-1] + "," * (not row[-1].strip() and (len(cells) > 1 or not is_padded))


def _find_list_start(lines: list[str]) -> int:
    """Return the index after the last title or comment above the first name. An unknown name such as U6 is no title."""
    start = 0
    follows_sentence = False
    for index, line in enumerate(lines[:SAMPLE_ROWS]):
        if is_mirna_header(line) or (follows_sentence and line.strip().isalpha() and is_name_header(line)):
            return index + 1
        if not is_comment([line]) and any(looks_like_mirna(item.strip()) for item in _split_items(line)):
            break
        if not follows_sentence and is_comment([line]):
            start = index + 1
        elif mentions_mirna(line):
            follows_sentence = True  # A sentence may be a title, as in "Levels relative to miR-16", or the list itself.
        elif not follows_sentence and _TITLE_WORD.search(line.replace("_", " ")):
            start = index + 1
    return start


def _split_items(line: str) -> list[str]:
    """Split `line` at commas and at "and", but not inside a parenthetical such as "(up, P < 0.01)"."""
    return _ITEM_SEPARATOR.split(_replace_parentheticals(line, lambda text: _ITEM_SEPARATOR.sub(" ", text)))


def _split_label(item: str) -> tuple[str, str]:
    """Return the label of an `item` such as "Serum: miR-21", or "" if it has none, and the remainder."""
    match = _LABEL.fullmatch(item)
    return (match[1], match[2]) if match and not mentions_mirna(match[1]) else ("", item)


def _has_unbound_direction(item: str) -> bool:
    """Return whether `item` has a direction that no colon or parentheses bind to its names."""
    return bool(parse_heading_direction(_strip_parentheticals(_split_label(item)[1])))


def _strip_parentheticals(item: str) -> str:
    return _strip_enclosure(_replace_parentheticals(item, lambda _: " "))


def _replace_parentheticals(text: str, transform: Callable[[str], str]) -> str:
    """Return `text` with `transform` applied to each parenthetical that mentions no miRNA."""
    return _PARENTHETICAL.sub(lambda match: match[0] if mentions_mirna(match[0]) else transform(match[0]), text)


def _strip_enclosure(text: str) -> str:
    """Return `text` without its enclosing quotes and brackets. Those within a name, as in `miR-16(2)`, are kept."""
    text = text.strip(_ENCLOSING_CHARACTERS).removeprefix("c(")
    if text.startswith("(") or "(" not in text:
        text = text.strip("()")
    return text.strip(_ENCLOSING_CHARACTERS)
