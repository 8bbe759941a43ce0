"""The queries. One entry gives a query its `Prediction` method, its command, its endpoint and its result type."""

from collections.abc import Callable, Container
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

lazy import pandas as pd

from mirprior.queries.definitions import EnrichQuery, ExplainQuery, ProfileQuery, RankQuery, ShortlistQuery, TriageQuery
from mirprior.queries.parameters import Query
lazy from mirprior.base.result import get_metadata
lazy from mirprior.queries.context import QueryContext
lazy from mirprior.queries.enrich.result import run_enrich
lazy from mirprior.queries.explain import run_explain
lazy from mirprior.queries.profile import run_profile
lazy from mirprior.queries.rank.result import run_rank
lazy from mirprior.queries.shortlist.result import run_shortlist
lazy from mirprior.queries.triage.result import run_triage

type Handler = Callable[[QueryContext, Any], pd.DataFrame]
"""An alias is evaluated lazily. In a field of a NamedTuple, these names would import NumPy."""


class QuerySpec(NamedTuple):
    name: str
    """Of the method, the command and the result type."""
    query_type: type[Query]
    get_handler: Callable[[], Handler]
    """A function, so that the handler's module is imported only when the query runs."""
    positional: str
    """The parameters that the method also takes by position, separated by spaces."""
    key_columns: str
    """The columns that identify this result type after a merge has dropped `attrs`, separated by spaces."""
    endpoint: str = ""
    """The path under /api/, if it is not `name`."""
    needs_model: bool = True


QUERIES = [
    QuerySpec("shortlist", ShortlistQuery, lambda: run_shortlist, "source disease top", "mirna mature why"),
    QuerySpec("rank", RankQuery, lambda: run_rank, "disease top", "mirna probability", "disease"),
    QuerySpec("profile", ProfileQuery, lambda: run_profile, "mirna top", "disease filed_papers probability", "mirna"),
    QuerySpec("explain", ExplainQuery, lambda: run_explain, "mirna disease", "section kind contribution", "pair"),
    QuerySpec("triage", TriageQuery, lambda: run_triage, "source disease", "resolved_mirna status"),
    QuerySpec("enrich", EnrichQuery, lambda: run_enrich, "source", "disease overlap weighted_fdr", needs_model=False),
]
"""In the order of `--help`."""


def get_spec(query: Query) -> QuerySpec:
    return next(spec for spec in QUERIES if spec.query_type is type(query))


def run_handler(context: QueryContext, query: Query) -> pd.DataFrame:
    """Return the result of `query`, with the paths of its input files, which `export` refuses to overwrite."""
    table = get_spec(query).get_handler()(context, query)
    files = (getattr(query, parameter.name) for parameter in query.get_parameters() if parameter.is_file)
    paths = [str(Path(file).expanduser().resolve()) for file in files if isinstance(file, str | PathLike)]
    get_metadata(table)["input_paths"] = paths
    return table


def infer_result_type(columns: Container[str]) -> str | None:
    """Return the query with the most key columns that are all in `columns`. The later one wins a tie."""
    matches = [spec for spec in reversed(QUERIES) if all(name in columns for name in spec.key_columns.split())]
    return max(matches, key=lambda spec: len(spec.key_columns.split())).name if matches else None
