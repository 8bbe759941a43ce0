"""The selection and order of a ranking's rows."""

from functools import cached_property

import numpy as np

from mirprior.base.notes import Note
from mirprior.base.text import format_examples
from mirprior.queries.context import QueryContext
from mirprior.queries.definitions import RankQuery
from mirprior.queries.evidence.disease_view import DiseaseView
from mirprior.queries.evidence.pubmed_links import build_search_urls
from mirprior.queries.inputs.mirna_list import MirnaList
from mirprior.queries.inputs.name_filter import build_name_filter


class Ranking:
    """The rows that a query requests. They are selected on plain arrays, since pandas is too slow for a web page."""

    def __init__(self, context: QueryContext, query: RankQuery) -> None:
        self.query = query
        self.among = None if query.among is None else MirnaList(query.among, context.index, query).require_mapping()
        self.view = view = DiseaseView(context, query.disease, self.among.mirnas if self.among else (), query.type)
        self._is_shown = ~np.isnan(view.sort_keys["rank"])
        if query.show != "predicted":
            self._is_shown |= view.sort_keys["known"]
        self._is_listed = np.full(len(view.mirnas), self.among is None)
        if self.among:
            self._is_listed[[view.row_by_name[mirna.name] for mirna in self.among.mirnas]] = True

        listed = np.flatnonzero(self._is_shown & self._is_listed)
        ordered = _sort_descending(listed, view.sort_keys[query.order][listed])
        self._ranks = np.zeros(len(view.mirnas), int)
        self._ranks[ordered] = np.arange(1, len(ordered) + 1)
        filtered = self._filter_rows(ordered)
        self.total_count = len(filtered)
        self._rows = filtered[query.skip :][: query.top]
        self.mirnas = [view.mirnas[row] for row in self._rows.tolist()]

    def _filter_rows(self, rows: np.ndarray) -> np.ndarray:
        """Return `rows` filtered and sorted. Each keeps the rank that it has in the whole list."""
        query, keys = self.query, self.view.sort_keys
        if query.show == "known":
            rows = rows[keys["known"][rows]]
        if text := (query.contains or "").strip():
            rows = rows[np.fromiter(map(build_name_filter(text, self.view.index), keys["mirna"][rows]), bool)]
        if query.sort == "mirna":
            return np.array(sorted(rows.tolist(), key=self.view.names.__getitem__), int)
        if query.sort == "probability":
            return _sort_descending(rows, self.view.get_columns(rows)["probability"])
        return rows if query.sort == "rank" else _sort_descending(rows, keys[query.sort][rows])

    @cached_property
    def columns(self) -> dict[str, np.ndarray]:
        """Those of the view, for the selected rows."""
        return self.view.get_columns(self._rows) | {"rank": self._ranks[self._rows]}

    @property
    def search_urls(self) -> list[str]:
        return build_search_urls(self.columns["mirna"], self.view.disease.name, self.view.index)

    @property
    def notes(self) -> list[Note | None]:
        view, among = self.view, self.among
        if among:
            known = self._describe_hidden(True, "already known")
            unscored = self._describe_hidden(False, "withdrawn or without a score")
            return view.list_notes(*among.notes, among.describe_unresolved(), known, unscored)
        precision = None if self.query.show == "known" else view.describe_precision(self.query.order == "specific")
        return view.list_notes(precision)

    def _describe_hidden(self, is_known: bool, cause: str) -> Note | None:
        keys = self.view.sort_keys
        names = keys["mirna"][self._is_listed & ~self._is_shown & (keys["known"] == is_known)].tolist()
        text = t"Not shown, since {cause}: {len(names):,} of the list ({format_examples(names)})."
        return Note("filter.hidden_mirnas", text, names=names) if names else None


def _sort_descending(rows: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Return `rows` in descending order of `values`. The sort is stable, and NaN comes last."""
    return rows[np.argsort(-values, kind="stable")]
