"""The metadata of a result that a user may have merged, filtered or annotated."""

from typing import Any

import pandas as pd

from mirprior.base.notes import Option
from mirprior.base.result import ResultMetadata, attach_metadata, get_metadata
from mirprior.queries.registry import infer_result_type

_PROVENANCE_COLUMNS = ("disease", "data", "model", "evidence_ends")
_USER_KEYS = ("title", "notes")


def to_result_table(result: Any) -> pd.DataFrame:
    """Return the table of an `Evaluation`, or a DataFrame, with complete metadata.

    A merge drops a result's `attrs`, so the metadata of a table without them is inferred from its columns.
    A title or notes that the user has since set are kept. Notes may be plain strings, as after reading Parquet.
    """
    table = result if isinstance(result, pd.DataFrame) else result.table
    if table.attrs.keys() >= ResultMetadata.__required_keys__:
        return table
    result_type = infer_result_type(table.columns)
    names = [name for name in _PROVENANCE_COLUMNS if result_type and name in table and table[name].nunique() == 1]
    provenance = {name: table[name].dropna().iloc[0] for name in names}
    title = ", ".join([f"mirprior {result_type}" if result_type else "mirprior", *map(str, provenance.values())])
    kept = {key: value for key, value in table.attrs.items() if key in _USER_KEYS or "result_type" in table.attrs}
    table = attach_metadata(table, result_type or "table", title, provenance=provenance)
    table.attrs |= kept
    return table


def render_flags(table: pd.DataFrame) -> pd.DataFrame:
    """Return a shallow copy of `table` whose notes name command-line flags in place of keywords."""
    metadata = get_metadata(table := table.copy(deep=False))
    metadata["notes"] = [note.render(Option.format_flag) for note in metadata["notes"]]
    return table


def drop_metadata(table: pd.DataFrame) -> pd.DataFrame:
    """Return a shallow copy of `table` with no `attrs`, which pandas would deep-copy for each column that is read."""
    table = table.copy(deep=False)
    table.attrs = {}
    return table


def select_added_columns(table: pd.DataFrame) -> pd.DataFrame:
    """Return the columns that mirprior added, by their standard names. A triage renames any that clash."""
    added = get_metadata(table).get("added_columns")
    if added is None:
        return table
    names = {column: name for name, column in added.items() if column in table}
    return table[list(names)].rename(columns=names)
