"""Parsing PMIDs in the formats of citations, URLs and spreadsheets."""

import re
import unicodedata

_PMID = re.compile(
    r"(?:(?P<label>pmid:?\s*|pubmed:\s*|\S*(?:pubmed[\w.]*|/med)/))?(?P<number>[0-9]{1,8})(?:[.,]0+)?/?", re.IGNORECASE
)
"""PubMed has issued about 40 million, so nine digits are an error."""
_PLAIN_PMID = re.compile(r"[1-9][0-9]{6,7}")
_GROUPED_NUMBER = re.compile(r"[0-9]{1,2}([,. '][0-9]{3}){2}")
_SCIENTIFIC = re.compile(r"([0-9])[.,]([0-9]{1,7})[eE]\+?0?([0-9])")
_PMID_SEPARATOR = re.compile(r"[;,|]|(?<=\d)\s+(?=\d|pmid)|\s(?=pmid)", re.IGNORECASE)
_YEARS = range(1900, 2100)
"""The papers with these PMIDs are from 1975, long before miRNAs were known."""
_MIN_DIGITS_IN_TEXT = 7
"""Within a citation, a shorter number is a volume or a page."""
_MAX_PART_LENGTH = 200


def parse_pmids(cell: str) -> list[int]:
    """Return the PMIDs in `cell`. A year, a DOI or a PMC id gives none."""
    return split_references(cell)[0]


def split_references(cell: str) -> tuple[list[int], bool]:
    """Return the PMIDs in `cell`, and whether it has any other text."""
    if _PLAIN_PMID.fullmatch(cell):
        return [int(cell)], False
    cell = unicodedata.normalize("NFKC", cell).strip()
    if _GROUPED_NUMBER.fullmatch(cell):
        return [int(re.sub(r"\D", "", cell))], False
    if scientific := _SCIENTIFIC.fullmatch(cell):
        is_exact = len(scientific[2]) == int(scientific[3])  # With fewer digits, a spreadsheet has rounded it.
        return ([int(scientific[1] + scientific[2])], False) if is_exact else ([], True)
    if match := _match_pmid(cell):
        return [int(match["number"])], False
    parts = [part.strip(" []()'\"") for part in _PMID_SEPARATOR.split(cell) if part.strip()]
    matches = [match for part in parts if (match := _match_pmid(part))]
    has_other_text = len(matches) < len(parts)
    if has_other_text:
        matches = [match for match in matches if match["label"] or len(match["number"]) >= _MIN_DIGITS_IN_TEXT]
    return list(dict.fromkeys(int(match["number"]) for match in matches)), has_other_text


def _match_pmid(part: str) -> re.Match[str] | None:
    match = _PMID.fullmatch(part) if len(part) <= _MAX_PART_LENGTH else None
    is_year = match and not match["label"] and int(match["number"]) in _YEARS
    return match if match and int(match["number"]) and not is_year else None
