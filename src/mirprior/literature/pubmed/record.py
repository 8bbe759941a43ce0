"""The fields of a PubMed record that extraction uses, and their validation."""

import re
from typing import NamedTuple

from mirprior.base.errors import FormatError

RETRACTED = "Retracted Publication"
BOOK = "Book"
_RETRACTED_TITLE = re.compile(r"\W*retracted(?: article)? ?[:\]]", re.IGNORECASE)
"""Publishers mark the title before PubMed adds the publication type."""
_YEAR = re.compile(r"(?:1[89]|20)\d\d")
_PMID = re.compile(r"[1-9][0-9]{0,8}")


class Record(NamedTuple):
    pmid: int
    year: int | None
    title: str
    abstract: str
    publication_types: tuple[str, ...] = ()
    """For example, Review."""
    headings: tuple[str, ...] = ()
    """MeSH headings, which a new record does not have yet."""

    @property
    def text_length(self) -> int:
        """The character count of the title or the abstract, whichever is longer."""
        return max(len(self.title), len(self.abstract))

    @property
    def is_retracted(self) -> bool:
        return RETRACTED in self.publication_types or bool(_RETRACTED_TITLE.match(self.title))


class Deletion(NamedTuple):
    """A `DeleteCitation` entry of an update file."""

    pmid: int


def parse_pmid(text: str, file_name: str) -> int:
    if not _PMID.fullmatch(text.strip()):
        raise FormatError(t"{file_name} has a record whose PMID is {text[:20]!r}. Save it from PubMed again.")
    return int(text)


def clean_text(text: str) -> str:
    """Return `text` on one line, with single spaces."""
    return text.strip() if text.isprintable() and "  " not in text else " ".join(text.split())


def parse_year(date: str) -> int | None:
    """Return the first year in a `date` such as "2018 Dec-2019 Jan" or "Spring 2009"."""
    return int(match[0]) if (match := _YEAR.search(date)) else None
