"""Write access to the store. Each write is one transaction, so an interruption loses at most that write."""

import json
import secrets
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path

from mirprior.base.errors import FileAccessError, UnavailableError
from mirprior.base.notes import Note
from mirprior.literature.pubmed.date_ranges import FIRST_DAY, DateRange, merge_ranges
from mirprior.literature.pubmed.record import Record
from mirprior.literature.store.reader import ALL_DISEASES, open_database, select_covered_ranges, translate_errors
from mirprior.literature.store.schema import TRAINING_TABLES, migrate_schema
from mirprior.names.diseases import Disease
lazy from mirprior.literature.extraction.extractor import Extractor

_MIN_SNAPSHOT_GROWTH = 0.05
"""With a smaller fraction of new papers, the training snapshot is kept, so that an update needs no new fit."""


@contextmanager
def open_writer(path: Path) -> Iterator[StoreWriter]:
    """Yield the exclusive writer of the store at `path`, which is created if it does not exist."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        hint = "Set MIRPRIOR_DATA to another directory."
        raise FileAccessError(t"Cannot write in {path.parent.parent}: {error.strerror}. {hint}") from error
    with translate_errors(path), _hold_lock(path), closing(open_database(path, "rwc")) as database:
        migrate_schema(database, path)
        # SQLite opens an unwritable file without an error, and the caller must fail before it sends a request.
        database.executescript("BEGIN; DELETE FROM failures WHERE retry_time < strftime('%s') + 0; COMMIT;")
        yield StoreWriter(database)


@contextmanager
def _hold_lock(path: Path) -> Iterator[None]:
    """Hold a SQLite lock on an empty file beside `path`. It is portable, and is released when the process exits."""
    with closing(sqlite3.connect(path.with_suffix(".lock"), timeout=1)) as lock:
        try:
            lock.execute("BEGIN IMMEDIATE")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
            raise UnavailableError(
                "Another update or search is running in this data directory. Try again later."
            ) from error
        yield


class StoreWriter:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    @cached_property
    def extractor(self) -> Extractor:
        return Extractor.from_local_data()

    @cached_property
    def _extractor_version(self) -> str:
        return self.extractor.version

    @property
    def has_disease_searches(self) -> bool:
        return self._database.execute("SELECT 1 FROM disease_spans").fetchone() is not None

    def read_covered_ranges(self, disease: Disease | None = None) -> list[DateRange]:
        return select_covered_ranges(self._database, disease)

    def read_stored_pmids(self) -> set[int]:
        return set(self._select_pmids("papers"))

    def read_missing_pmids(self) -> list[int]:
        """Return the PMIDs that a search listed and whose records PubMed did not send."""
        return self._select_pmids("missing")

    def read_outdated_pmids(self, includes_snapshot: bool) -> list[int]:
        """Return the PMIDs of the papers that another extractor version processed."""
        condition = "rules != ?" if includes_snapshot else "rules != ? AND pmid NOT IN training_papers"
        return self._select_pmids(f"papers WHERE {condition} ORDER BY pmid DESC", self._extractor_version)

    def read_records(self, pmids: Sequence[int]) -> list[Record]:
        rows = self._database.execute(
            "SELECT pmid, year, title, abstract, kinds, headings FROM papers JOIN texts USING (pmid) "
            "WHERE pmid IN (SELECT value FROM json_each(?))",
            [json.dumps(pmids)],
        )
        return [
            Record(pmid, year, title, abstract, tuple(json.loads(publication_types)), tuple(json.loads(headings)))
            for pmid, year, title, abstract, publication_types, headings in rows
        ]

    def add_records(self, records: Sequence[Record], missing_pmids: Iterable[int] = ()) -> None:
        """Store `records` with their extracted pairs, and queue `missing_pmids` for the next update."""
        with self._database:
            self._database.executemany("INSERT OR IGNORE INTO missing VALUES (?)", [[pmid] for pmid in missing_pmids])
            for record in sorted(records):  # Inserts in descending PMID order leave SQLite's pages half empty.
                self._write_record(record)
                self._write_pairs(record)
            if records:
                self._write_state()

    def mark_covered(self, date_range: DateRange, disease: Disease | None = None) -> None:
        """Record that every paper that entered PubMed in `date_range` has been read, on `disease` or on any."""
        old_ranges = self.read_covered_ranges(disease)
        if (new_ranges := merge_ranges([*old_ranges, date_range])) == old_ranges:
            return
        rows = [(first.isoformat(), last.isoformat()) for first, last in new_ranges]
        with self._database:
            if disease:
                self._database.execute("DELETE FROM disease_spans WHERE disease_id = ?", [disease.key])
                self._database.execute("DELETE FROM failures WHERE disease_id IN (?, ?)", [disease.key, ALL_DISEASES])
                rows_with_id = [(disease.key, *row) for row in rows]
                self._database.executemany("INSERT INTO disease_spans VALUES (?, ?, ?)", rows_with_id)
            else:
                self._database.execute("DELETE FROM failures")
                self._database.execute("DELETE FROM spans")
                self._database.executemany("INSERT INTO spans VALUES (?, ?)", rows)
            self._write_state()

    def set_retracted(self, pmids: set[int]) -> None:
        """Replace the result of the retraction search with `pmids`, unless these are implausibly few."""
        stored = set(self._select_pmids("retractions WHERE told_by = 'search'"))
        if pmids != stored and 2 * len(pmids) >= len(stored):
            with self._database:
                self._database.execute("DELETE FROM retractions WHERE told_by = 'search'")
                self._database.executemany("INSERT INTO retractions VALUES (?, 'search')", [[pmid] for pmid in pmids])
                self._database.execute("UPDATE state SET token = ?", [_generate_token()])

    def set_failure(self, disease_id: str, note: Note, retry_time: float) -> None:
        """Record that no search for `disease_id` is to be tried before the Unix time `retry_time`."""
        with self._database:
            row = [disease_id, json.dumps(note.to_json()), retry_time]
            self._database.execute("INSERT INTO failures VALUES (?, ?, ?)", row)

    def invalidate_snapshot(self) -> None:
        """Give the training snapshot a new token, after its papers were extracted again."""
        with self._database:
            self._database.execute("UPDATE training SET token = ?", [_generate_token()])

    def advance_snapshot(self) -> None:
        """Make a complete store the training snapshot, if there is none or it has grown enough."""
        counts = "SELECT papers, (SELECT count(*) FROM training_papers) FROM state WHERE is_complete"
        for paper_count, snapshot_count in self._database.execute(counts).fetchall():
            if paper_count > (1 + _MIN_SNAPSHOT_GROWTH) * snapshot_count:
                with self._database:
                    for name, query in TRAINING_TABLES.items():
                        self._database.execute(f"DELETE FROM {name}")
                        self._database.execute(f"INSERT INTO {name} {query}")

    def _write_record(self, record: Record) -> None:
        execute, pmid = self._database.execute, record.pmid
        execute("REPLACE INTO papers VALUES (?, ?, ?, ?)", [pmid, record.year, record.title, self._extractor_version])
        json_lists = [json.dumps(record.publication_types), json.dumps(record.headings)]
        execute("INSERT OR IGNORE INTO texts VALUES (?, ?, ?, ?)", [pmid, record.abstract, *json_lists])
        execute("DELETE FROM missing WHERE pmid = ?", [pmid])
        if record.is_retracted:
            execute("INSERT OR IGNORE INTO retractions VALUES (?, 'record')", [pmid])

    def _write_pairs(self, record: Record) -> None:
        self._database.execute("DELETE FROM pairs WHERE pmid = ?", [record.pmid])
        self._database.execute("DELETE FROM sentences WHERE pmid = ?", [record.pmid])
        sentence_numbers: dict[str, int] = {}
        for pair in self.extractor.extract_pairs(record):
            number = sentence_numbers.setdefault(pair.sentence, len(sentence_numbers))
            # The columns are the fields of `Pair`, in order, with the sentence replaced by its number.
            row = pair._asdict() | {"sentence": number}
            self._database.execute("INSERT INTO pairs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", list(row.values()))
        rows = [(record.pmid, number, sentence) for sentence, number in sentence_numbers.items()]
        self._database.executemany("INSERT INTO sentences VALUES (?, ?, ?)", rows)

    def _write_state(self) -> None:
        values: list[object] = [None, None, False]
        if ranges := self.read_covered_ranges():
            first, last = max(ranges, key=lambda date_range: date_range.last - date_range.first)
            values = [first.isoformat(), last.isoformat(), first <= FIRST_DAY]
        self._database.execute("DELETE FROM state")
        self._database.execute(
            "INSERT INTO state SELECT ?, ?, ?, ?, count(*) FROM papers", [_generate_token(), *values]
        )

    def _select_pmids(self, source: str, *parameters: str) -> list[int]:
        return [pmid for (pmid,) in self._database.execute(f"SELECT pmid FROM {source}", parameters)]


def _generate_token() -> str:
    return secrets.token_hex(8)
