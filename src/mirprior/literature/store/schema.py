"""The tables of the store, in the order that its formats added them. docs/pubmed.md describes them."""

import sqlite3
from pathlib import Path

from mirprior.base.errors import FormatError

FORMAT_VERSION = 2
# The journal mode is SQLite's default: a store with a write-ahead log cannot be read in a read-only directory.
_FORMAT_1_SCHEMA = """
CREATE TABLE state (token TEXT, first_day TEXT, last_day TEXT, is_complete INTEGER, papers INTEGER);
CREATE TABLE spans (first_day TEXT, last_day TEXT);
CREATE TABLE papers (pmid INTEGER PRIMARY KEY, year INTEGER, title TEXT, rules TEXT);
CREATE TABLE texts (pmid INTEGER PRIMARY KEY, abstract TEXT, kinds TEXT, headings TEXT);
CREATE TABLE sentences (
    pmid INTEGER, sentence_number INTEGER, sentence TEXT, PRIMARY KEY (pmid, sentence_number)
) WITHOUT ROWID;
CREATE TABLE pairs (
    pmid INTEGER, mirna TEXT, disease TEXT, disease_id TEXT, level TEXT, type TEXT, direction TEXT,
    sentence_number INTEGER, arm TEXT, species TEXT, PRIMARY KEY (pmid, mirna, disease_id)
) WITHOUT ROWID;
CREATE INDEX pairs_by_disease ON pairs (disease_id, mirna);
CREATE TABLE retractions (pmid INTEGER, told_by TEXT, PRIMARY KEY (pmid, told_by)) WITHOUT ROWID;
CREATE TABLE missing (pmid INTEGER PRIMARY KEY);
"""
TRAINING_TABLES = {
    "training": "SELECT token, last_day FROM state WHERE is_complete",
    "training_papers": "SELECT pmid FROM papers WHERE (SELECT is_complete FROM state)",
    "training_retractions": "SELECT DISTINCT pmid FROM retractions WHERE (SELECT is_complete FROM state)",
}
"""The snapshot that models are trained on, with the query that takes it. It is empty unless the store is complete."""
_FORMAT_2_TABLES = TRAINING_TABLES | {
    "disease_spans": "SELECT '' AS disease_id, first_day, last_day FROM spans WHERE FALSE",
    "failures": "SELECT '' AS disease_id, '' AS note, 0.0 AS retry_time WHERE FALSE",
}


def read_format_version(database: sqlite3.Connection, path: Path) -> int:
    """Return the format version of `database`, which is 0 for an empty file."""
    version = database.execute("PRAGMA user_version").fetchone()[0]
    if version > FORMAT_VERSION:
        raise FormatError(t"{path} was written by a later mirprior (format {version}). Upgrade mirprior.")
    return version


def migrate_schema(database: sqlite3.Connection, path: Path) -> None:
    """Create the tables that the format of `database` lacks, in one transaction."""
    if (version := read_format_version(database, path)) < FORMAT_VERSION:
        tables = "" if version else _FORMAT_1_SCHEMA
        tables += "".join(f"CREATE TABLE {name} AS {query};" for name, query in _FORMAT_2_TABLES.items())
        database.executescript(f"BEGIN; {tables} PRAGMA user_version = {FORMAT_VERSION}; COMMIT;")


def emulate_schema(database: sqlite3.Connection, path: Path) -> None:
    """Give a store of format 1 the later tables as views of this connection, since a reader may not write."""
    if read_format_version(database, path) == 1:
        database.execute("PRAGMA temp_store = MEMORY")
        for name, query in _FORMAT_2_TABLES.items():
            database.execute(f"CREATE TEMP VIEW {name} AS {query}")
