"""Findings and mentions in a file of PubMed records."""

import io
from collections.abc import Iterator
from itertools import batched, chain
from os import PathLike
from pathlib import Path
from typing import IO

import pandas as pd

from mirprior.base import limits
from mirprior.base.errors import FileAccessError, FormatError, InputError
from mirprior.base.notes import Note
from mirprior.base.result import attach_metadata
from mirprior.literature.extraction.extractor import Extractor
from mirprior.literature.extraction.pair import FINDING, Pair, to_standard_rows
from mirprior.literature.pubmed.formats import GZIP_ERRORS, HEAD_BYTES, decompress, detect_encoding, detect_format
from mirprior.literature.pubmed.medline import read_medline
from mirprior.literature.pubmed.pubmed_xml import read_xml
from mirprior.literature.pubmed.record import Deletion, Record
from mirprior.sources.associations.retractions import load_retracted_pmids
from mirprior.tables.associations import Associations
from mirprior.tables.io.files import Upload

COLUMNS = (
    "pmid", "mirna", "disease", "disease_id", "level", "type", "direction", "sentence", "retracted",
    "year", "arm", "species", "title",
)  # fmt: skip
_SUMMARY_COLUMNS = ("pmid", "year", "mirna", "disease", "level", "type", "direction", "retracted")
_MAX_PAIRS = 3 * limits.MAX_ROWS
"""PubMed's 200,000 papers on miRNAs yield under a million pairs."""
_PARSE_BATCH_SIZE = 500
"""Alternating between parsing and extraction is faster per batch of records than per record."""


def extract(path: str | PathLike[str]) -> pd.DataFrame:
    """Extract the miRNA-disease findings and mentions from a file of PubMed records.

    Parameters
    ----------
    path : str or path-like
        PubMed XML or MEDLINE text, optionally gzipped.

    Returns
    -------
    DataFrame
        One row per paper, miRNA and disease, with the columns `pmid`, `mirna`, `disease`, `disease_id`, `level`,
        `type`, `direction`, `sentence`, `retracted`, `year`, `arm`, `species` and `title`.
    """
    path = Path(path).expanduser()
    try:
        with path.open("rb") as stream:
            table, notes = _extract_table(stream, path.name)
    except OSError as error:
        raise FileAccessError(t"Cannot read {path}: {error.strerror}. Check the path.") from error
    return attach_metadata(table, "extract", f"Findings and mentions in {path.name}", notes, _SUMMARY_COLUMNS)


def read_findings(upload: Upload) -> Associations:
    """Return the findings of the non-retracted papers in `upload`."""
    table, (summary, *notes) = _extract_table(io.BytesIO(upload.content), upload.name)
    findings = table[(table["level"] == FINDING) & ~table["retracted"]]
    if findings.empty:
        raise InputError(t"There is no finding to add. {summary} `mirprior extract` shows what was read.")
    summary = Note("literature.added_findings", t"{summary} Mentions and retracted papers were not added.")
    return Associations(to_standard_rows(upload.name, findings), (summary, *notes))


def read_records(stream: IO[bytes], file_name: str) -> Iterator[Record | Deletion]:
    """Yield the entries of `stream`, in any supported format. `file_name` is used in error messages."""
    try:
        with decompress(stream) as content:
            head = content.peek(HEAD_BYTES)
            match detect_format(head):
                case "xml":
                    entries = read_xml(content, file_name)
                case "medline":
                    entries = read_medline(content, file_name, detect_encoding(head))
                case None:
                    hint = "On PubMed's site, choose Save and the format PubMed."
                    raise FormatError(t"{file_name} is neither PubMed XML nor MEDLINE text. {hint}")
            for entry in entries:
                if isinstance(entry, Record):
                    unit = "characters in one title or abstract"
                    limits.check_size(entry.text_length, limits.MAX_ABSTRACT_LENGTH, unit, file_name)
                yield entry
    except GZIP_ERRORS as error:
        raise FormatError(t"{file_name} is a truncated or damaged gzip file. Copy it again.") from error


def _extract_table(stream: IO[bytes], file_name: str) -> tuple[pd.DataFrame, list[Note]]:
    """Return the pairs in `stream` as a table with `COLUMNS`, and its notes, of which the first is the summary."""
    extractor = Extractor.from_local_data()
    rows_by_pmid: dict[int, list[tuple]] = {}
    superseded_count = pair_count = 0
    entries = chain.from_iterable(batched(read_records(stream, file_name), _PARSE_BATCH_SIZE, strict=False))
    for entry_count, entry in enumerate(entries, 1):
        superseded_count += rows_by_pmid.pop(entry.pmid, None) is not None
        if isinstance(entry, Record):
            paper_values = (entry.is_retracted, entry.year, entry.title)
            rows_by_pmid[entry.pmid] = [pair + paper_values for pair in extractor.extract_pairs(entry)]
            pair_count += len(rows_by_pmid[entry.pmid])
        limits.check_size(entry_count, limits.MAX_RECORDS, "records", file_name)
        limits.check_size(pair_count, _MAX_PAIRS, "pairs", file_name)

    table = pd.DataFrame(chain(*rows_by_pmid.values()), columns=[*Pair._fields, "retracted", "year", "title"])
    table = table[list(COLUMNS)].astype({"retracted": bool, "year": "Int64"})
    table["retracted"] |= table["pmid"].isin(load_retracted_pmids())
    notes = [_summarise_table(table, file_name, len(rows_by_pmid))]
    if superseded_count:
        message = t"{superseded_count:,} records were replaced or deleted by a later entry in the file."
        notes.append(Note("literature.superseded_records", message))
    return table, notes + extractor.notes


def _summarise_table(table: pd.DataFrame, file_name: str, record_count: int) -> Note:
    finding_count = int((table["level"] == FINDING).sum())
    mention_count = len(table) - finding_count
    paper_count, retracted_count = table["pmid"].nunique(), table["pmid"][table["retracted"]].nunique()
    return Note(
        "literature.summary",
        t"{file_name} has {record_count:,} records. {paper_count:,} name a human miRNA and a disease, and give "
        t"{finding_count:,} findings and {mention_count:,} mentions; {retracted_count:,} of those papers are "
        t"retracted.",
    )
