"""The filters and the sort order of a triage."""

import pandas as pd

from mirprior.base.errors import ParameterError
from mirprior.base.notes import Note, Option
from mirprior.base.result import get_metadata
from mirprior.data.entity_index import EntityIndex
from mirprior.queries.definitions import TriageQuery
from mirprior.queries.inputs.name_filter import build_name_filter

_UNREPORTED = ("related", "predicted", "unscored")
_SORTS = {
    "p_value": ("p_value_used", True),
    "up": ("log2_fold_change", False),
    "down": ("log2_fold_change", True),
    "rank": ("rank", True),
    "papers": ("papers", False),
}
"""The column of each, and whether it ascends."""


def filter_rows(unfiltered: pd.DataFrame, query: TriageQuery, index: EntityIndex) -> pd.DataFrame:
    """Return the requested rows with their original index. The title names the filters, and a note counts the rows."""
    table, filters = unfiltered.copy(deep=False), []
    names = get_metadata(table)["added_columns"]
    if query.significant:
        if table[names["significant"]].isna().all():
            raise ParameterError(
                t"No p-values were read, so no row is significant. Name their column with {Option('p_column')}."
            )
        table = table[table[names["significant"]].to_numpy(bool)]
        filters.append(f"p under {query.alpha:g}")
    if query.unreported:
        table = table[table[names["status"]].isin(_UNREPORTED)]
        filters.append("not yet reported")
    if text := (query.contains or "").strip():
        matches = build_name_filter(text, index)
        table = table.loc[[any(map(matches, cell.split("; "))) for cell in table[names["resolved_mirna"]]]]
        filters.append(f"named like {text!r}")
    if query.sort != "input":
        column, ascending = _SORTS[query.sort]
        table = table.sort_values(names[column], ascending=ascending, kind="stable")
        filters.append(f"sorted by {query.sort}")

    metadata = get_metadata(table)
    if filters:
        metadata["title"] += f" ({', '.join(filters)})"
    if (kept := len(table)) < (total := len(unfiltered)):
        metadata["notes"].append(Note("filter.row_count", t"The filters keep {kept:,} of the {total:,} rows."))
    return table
