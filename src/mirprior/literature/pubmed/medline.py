"""MEDLINE text, which PubMed's site saves as "PubMed format"."""

import io
import re
from collections.abc import Iterator
from typing import IO

from mirprior.base import limits
from mirprior.base.errors import FormatError
from mirprior.literature.pubmed.record import BOOK, RETRACTED, Record, clean_text, parse_pmid, parse_year

_CHUNK_LENGTH = 65_536
_RECORD_START = re.compile("\n\N{ZERO WIDTH NO-BREAK SPACE}?(?=PMID- )")
"""Concatenated files may each begin with a byte order mark."""
_FIELD = re.compile(r"\n(PMID|TI  |BTI |AB  |DP  |PT  |MH  |RIN )- (.*(?:\n[ \t].*)*)")


def read_medline(stream: IO[bytes], file_name: str, encoding: str) -> Iterator[Record]:
    text = io.TextIOWrapper(stream, encoding, errors="replace")
    remainder = "\n"
    while chunk := text.read(_CHUNK_LENGTH):
        *entries, remainder = _RECORD_START.split(remainder + chunk)
        limits.check_size(len(remainder), limits.MAX_RECORD_BYTES, "bytes in one record", file_name)
        yield from (_parse_record(entry, file_name) for entry in entries if entry.strip())
    yield _parse_record(remainder, file_name)


def _parse_record(entry: str, file_name: str) -> Record:
    fields: dict[str, list[str]] = {}
    for tag, value in _FIELD.findall("\n" + entry):
        fields.setdefault(tag.strip(), []).append(clean_text(value))
    pmid = parse_pmid(fields.get("PMID", [""])[0], file_name)
    if len(fields) == 1:
        raise FormatError(t"{file_name} is truncated or damaged at PMID {pmid}. Save it from PubMed again.")
    publication_types = fields.get("PT", [])
    if "BTI" in fields:
        publication_types.append(BOOK)
    if "RIN" in fields and RETRACTED not in publication_types:
        publication_types.append(RETRACTED)
    return Record(
        pmid=pmid,
        year=parse_year(" ".join(fields.get("DP", []))),
        title=(fields.get("TI") or fields.get("BTI") or [""])[0],
        abstract=clean_text(" ".join(fields.get("AB", []))),
        publication_types=tuple(publication_types),
        headings=tuple(heading.partition("/")[0].lstrip("*") for heading in fields.get("MH", [])),
    )
