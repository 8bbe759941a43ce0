"""Read access to the store of PubMed records."""

import json
import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import date
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from mirprior.base.environment import get_data_directory
from mirprior.base.errors import FileAccessError, FormatError
from mirprior.base.notes import Note
from mirprior.literature.extraction.pair import to_standard_rows
from mirprior.literature.pubmed.date_ranges import DateRange, merge_ranges
from mirprior.literature.store.schema import emulate_schema, read_format_version
from mirprior.names.diseases import Disease

ALL_DISEASES = ""
"""In place of a disease's id, for a failure that applies to every disease."""
SOURCE_NAME = "PubMed"
BUSY_TIMEOUT_SECONDS = 60
"""The wait for another connection's transaction. Those of an update take well under a second."""


class State(NamedTuple):
    """The coverage of the store.

    Attributes
    ----------
    token : str
        A random value that changes whenever the content does.
    first_day, last_day : date or None
        The longest contiguous range of PubMed entry dates whose papers have all been read, on any disease.
    is_complete : bool
        Whether that range starts at the first paper on miRNAs.
    papers : int
        The number of stored papers.
    """

    token: str
    first_day: date | None
    last_day: date | None
    is_complete: bool
    papers: int


class TrainingSnapshot(NamedTuple):
    """The state of a complete store that models are trained on. Later papers only make pairs known."""

    token: str
    last_day: date


class Counts(NamedTuple):
    paper_count: int = 0
    finding_count: int = 0
    retracted_count: int = 0
    """Among the stored papers only."""


def get_store_path() -> Path:
    return get_data_directory() / "literature" / "pubmed.sqlite"


def open_store() -> Store | None:
    """Return the store, or `None` until it has a paper or a covered day."""
    path = get_store_path()
    if not path.is_file():
        return None
    with translate_errors(path), closing(open_database(path)) as database:
        has_state = read_format_version(database, path) and database.execute("SELECT 1 FROM state").fetchone()
    return Store(path) if has_state else None


def open_database(path: Path, mode: str = "rw") -> sqlite3.Connection:
    """Readers also use `mode` "rw", to roll back a killed update's transaction. SQLite falls back to read-only."""
    return sqlite3.connect(f"{path.absolute().as_uri()}?mode={mode}", uri=True, timeout=BUSY_TIMEOUT_SECONDS)


def read_failure(disease: Disease) -> Note | None:
    """Return the cause of a failed search that applies to `disease`, until the search may be retried."""
    if not get_store_path().is_file():
        return None
    return Store(get_store_path()).read_failure(disease)


def select_covered_ranges(database: sqlite3.Connection, disease: Disease | None) -> list[DateRange]:
    """Return the days that were read for all diseases, for `disease`, or for an ancestor of it."""
    # A search has the names of the descendants in MeSH only.
    disease_ids = [] if disease is None else list(disease.lineage) if disease.mesh_id else [disease.key]
    rows = database.execute(
        "SELECT first_day, last_day FROM spans UNION ALL "
        "SELECT first_day, last_day FROM disease_spans WHERE disease_id IN (SELECT value FROM json_each(?))",
        [json.dumps(disease_ids)],
    )
    return merge_ranges(DateRange(*map(date.fromisoformat, row)) for row in rows)


@contextmanager
def translate_errors(path: Path) -> Iterator[None]:
    """Raise a SQLite error on `path` as an `InputError` with a hint."""
    try:
        yield
    except sqlite3.DatabaseError as error:
        code = getattr(error, "sqlite_errorname", "")
        if code.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
            hint = "Free some disk space and try again; what was stored before is kept."
        elif code.startswith(("SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_PERM")):
            hint = "Check the directory's permissions, or set MIRPRIOR_DATA to a writable directory."
        elif code.startswith("SQLITE_BUSY"):
            hint = "Close the program that has locked it, and try again."
        else:
            hint = "It is damaged: move it away, and run `mirprior data update`."
            raise FormatError(t"Cannot use {path}: {error}. {hint}") from error
        raise FileAccessError(t"Cannot use {path}: {error}. {hint}") from error


class Store:
    """Each query opens a new connection, so threads can share a `Store` and an update is never blocked for long."""

    def __init__(self, path: Path) -> None:
        self.path = path

    @property
    def state(self) -> State:
        query = "SELECT token, first_day, last_day, is_complete, papers FROM state"
        [(token, first, last, is_complete, paper_count)] = self._select_rows(query)
        first, last = (day and date.fromisoformat(day) for day in (first, last))
        return State(token, first, last, bool(is_complete), paper_count)

    @property
    def training_snapshot(self) -> TrainingSnapshot | None:
        rows = self._select_rows("SELECT token, last_day FROM training")
        return next((TrainingSnapshot(token, date.fromisoformat(last_day)) for token, last_day in rows), None)

    @property
    def counts(self) -> Counts:
        [counts] = self._select_rows(
            "SELECT (SELECT count(*) FROM papers), (SELECT count(*) FROM pairs WHERE level = 'finding'), "
            "(SELECT count(DISTINCT pmid) FROM retractions JOIN papers USING (pmid))"
        )
        return Counts(*counts)

    def read_covered_ranges(self, disease: Disease) -> list[DateRange]:
        with self._connect() as database:
            return select_covered_ranges(database, disease)

    def read_failure(self, disease: Disease) -> Note | None:
        with self._connect() as database:
            if not read_format_version(database, self.path):
                return None
            query = "SELECT note FROM failures WHERE disease_id IN (?, ?) AND retry_time > ?"
            row = database.execute(query, [disease.key, ALL_DISEASES, time.time()]).fetchone()
        return row and Note.from_json(json.loads(row[0]))

    def read_findings(self, in_snapshot: bool | None = None) -> pd.DataFrame:
        """Return the findings as standard rows, retracted or not: all, or those in or outside the training snapshot."""
        columns = ["pmid", "mirna", "arm", "disease_id", "type", "direction", "sentence"]
        source = "pairs JOIN sentences USING (pmid, sentence_number) WHERE level = 'finding'"
        if in_snapshot is not None:
            source += f" AND +pmid {'IN' if in_snapshot else 'NOT IN'} training_papers"  # The + keeps the row order.
        return to_standard_rows(SOURCE_NAME, self._select_table(columns, source))

    def read_retracted_pmids(self, in_snapshot: bool = False) -> np.ndarray:
        table = "training_retractions" if in_snapshot else "retractions"
        return np.array(self._select_rows(f"SELECT DISTINCT pmid FROM {table} ORDER BY pmid"), np.int64).reshape(-1)

    def read_papers(self, pmids: Iterable[int]) -> pd.DataFrame:
        """Return the `pmid`, `title` and `year` of each of `pmids` that is stored."""
        source = "papers WHERE pmid IN (SELECT value FROM json_each(?))"
        return self._select_table(["pmid", "title", "year"], source, json.dumps([int(pmid) for pmid in pmids]))

    def read_mentions(self, disease_ids: Iterable[str], mirna: str | None = None) -> pd.DataFrame:
        """Return the findings and mentions of exactly `disease_ids`, and of `mirna` if given, newest first."""
        source = "pairs JOIN sentences USING (pmid, sentence_number) JOIN papers USING (pmid)"
        source += " WHERE disease_id IN (SELECT value FROM json_each(?))"
        parameters = [json.dumps(list(disease_ids))]
        if mirna is not None:
            source += " AND mirna = ?"
            parameters.append(mirna)
        columns = ["pmid", "mirna", "disease", "disease_id", "level", "sentence", "title", "year"]
        table = self._select_table(columns, source, *parameters)
        table = table.sort_values(["pmid", "mirna", "disease"], ascending=[False, True, True], ignore_index=True)
        return table.assign(retracted=table["pmid"].isin(self.read_retracted_pmids()))

    def read_evidence_types(self) -> pd.DataFrame:
        """Return the evidence `type` of each `pmid` and `mirna` of the training snapshot that has one."""
        source = "pairs WHERE type != '' AND +pmid IN training_papers GROUP BY pmid, mirna"
        return self._select_table(["pmid", "mirna", "type"], source)

    def _select_table(self, columns: Sequence[str], source: str, *parameters: str) -> pd.DataFrame:
        table = pd.DataFrame(
            self._select_rows(f"SELECT {', '.join(columns)} FROM {source}", *parameters), columns=columns
        )
        return table.astype({"pmid": "int64", "year": "Int64"} if "year" in columns else {"pmid": "int64"})

    def _select_rows(self, query: str, *parameters: str) -> list[tuple]:
        with self._connect() as database:
            return database.execute(query, parameters).fetchall()

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        with translate_errors(self.path), closing(open_database(self.path)) as database:
            emulate_schema(database, self.path)
            yield database
