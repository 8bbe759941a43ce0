"""The typed metadata of a result. Every result is a DataFrame, and its metadata is JSON-serialisable `attrs`."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypedDict, Unpack, cast, get_args

import pandas as pd

from mirprior.base.notes import Note, Severity
from mirprior.base.text import replace_surrogates
from mirprior.base.version import __version__

PUBMED = "https://pubmed.ncbi.nlm.nih.gov/{}/"
PUBMED_SEARCH = "https://pubmed.ncbi.nlm.nih.gov/?term="


_SEVERITIES = get_args(Severity.__value__)


class ResultDetails(TypedDict, total=False):
    """The metadata that only some results have."""

    detail_columns: Sequence[str]
    """Shown in a report, and not in a terminal."""
    input_paths: Sequence[str]
    """The files that an export must not overwrite."""
    curves: Mapping[str, list[Any]]
    """Of an evaluation: the points of each model's ROC and precision-recall curves, by column."""
    filter_steps: Sequence[Mapping[str, Any]]
    """Of a shortlist: each filter's `reason`, and the counts of rows `removed` and `remaining`."""
    added_columns: Mapping[str, str]
    """Of a triage: the name of each column that mirprior added, by its standard name."""
    alpha: float
    p_is_adjusted: bool


class ResultMetadata(ResultDetails):
    result_type: str
    title: str
    notes: list[Note]
    """Warnings and notices come first."""
    provenance: dict[str, Any]
    original_columns: list[str]
    summary_columns: list[str]
    """Shown in a terminal."""


def attach_metadata(
    table: pd.DataFrame,
    result_type: str,
    title: str,
    notes: Iterable[Note | None] = (),
    summary_columns: Iterable[str] | None = None,
    provenance: Mapping[str, object] | None = None,
    **details: Unpack[ResultDetails],
) -> pd.DataFrame:
    """Return `table` with a new index, and with `ResultMetadata` as its `attrs`. Duplicate notes are dropped."""
    table = table.reset_index(drop=True)
    table.attrs = ResultMetadata(
        result_type=result_type,
        title=replace_surrogates(title),
        notes=sorted(dict.fromkeys(filter(None, notes)), key=lambda note: _SEVERITIES.index(note.severity)),
        provenance={"software": f"mirprior {__version__}", **(provenance or {})},
        original_columns=list(table.columns),
        summary_columns=[name for name in (table if summary_columns is None else summary_columns) if name in table],
        **details,
    )
    return table


def get_metadata(table: pd.DataFrame) -> ResultMetadata:
    return cast(ResultMetadata, table.attrs)
