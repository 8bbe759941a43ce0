"""A ranking as a result table."""

import numpy as np
import pandas as pd

from mirprior.base.errors import ParameterError
from mirprior.base.notes import Note, Option
from mirprior.base.result import attach_metadata
from mirprior.biology import expression
from mirprior.biology.availability import describe_missing_sources, ensure_available
from mirprior.names.mirbase import Mirna
from mirprior.queries.context import QueryContext
from mirprior.queries.definitions import RankQuery
from mirprior.queries.evidence.disease_view import DiseaseView
from mirprior.queries.inputs.reagents import ARM_COLUMNS, REAGENT_COLUMNS, expand_to_arms, get_reagent_cells
from mirprior.queries.rank.ranking import Ranking
from mirprior.sources.reference import mirbase

_MAX_REASONS = 3
_OTHER_PAPERS = {
    "mentions": "naming both",
    "indirect_papers": "on a parent",
    "family_papers": "on its family",
    "retracted_papers": "retracted",
}
"""The phrase for each count of papers that do not make a pair known."""


def run_rank(context: QueryContext, query: RankQuery) -> pd.DataFrame:
    if query.reagents:
        ensure_available(mirbase.SOURCE)  # The labels of `among` are resolved with it.
    ranking = Ranking(context, query)
    view, among, notes = ranking.view, ranking.among, ranking.notes
    table = pd.DataFrame(ranking.columns | _get_detail_columns(ranking))
    if query.reagents:
        table = expand_to_arms(table, ranking.mirnas, among and among.require_species())
        notes.append(describe_missing_sources(expression.SOURCES))
    if query.reasons:
        notes.append(context.model.weights.note)
    if table.empty:
        text = t"No miRNA is left in this list. {Option('include_known', True)} shows what is known."
        notes.append(Note("filter.empty", text))
    elif not table["known"].all():
        mirna, url = table.loc[~table["known"], ["mirna", "pubmed_search"]].iloc[0]
        notes.append(Note("link.pubmed_search", t"Search PubMed for {mirna}: {url} (a file has a link for each)."))
    return attach_metadata(
        table,
        "rank",
        context.format_title(_describe_subject(query, view)),
        notes,
        _list_summary_columns(query),
        view.provenance,
        detail_columns=["pubmed_search"] if query.reagents else ["mature", "sequence", "family", "pubmed_search"],
    )


def _get_detail_columns(ranking: Ranking) -> dict[str, object]:
    view, mirnas = ranking.view, ranking.mirnas
    columns: dict[str, object] = {"other_papers": _describe_other_papers(ranking.columns)}
    if ranking.query.reasons:
        columns["reasons"] = [_format_main_reasons(view, mirna) for mirna in mirnas]
    for index, name in enumerate(REAGENT_COLUMNS):
        columns[name] = [get_reagent_cells(mirna)[index] for mirna in mirnas]
    return columns | {
        "borrowed": not view.support_count,
        "borrowed_from": "; ".join(view.forecast.source_diseases),
        "disease": view.disease.name,
        "disease_id": view.disease.mesh_id,
        **view.provenance_columns,
        "pubmed_search": ranking.search_urls,
    }


def _describe_other_papers(columns: dict[str, np.ndarray]) -> list[str]:
    counts = {phrase: columns[name].tolist() for name, phrase in _OTHER_PAPERS.items() if name in columns}
    rows = zip(*counts.values(), strict=True)
    return [", ".join(f"{count} {phrase}" for count, phrase in zip(row, counts, strict=True) if count) for row in rows]


def _format_main_reasons(view: DiseaseView, mirna: Mirna) -> str:
    if not view.context.model.state:
        raise ParameterError(t"{view.context.model.model_name} gives no reasons. Use the model `default`.")
    reasons = view.context.scoring.get_reasons(mirna, view.resolved)
    names = [reason.name for reason in reasons if reason.kind in ("disease", "mirna")]
    return "; ".join(names[:_MAX_REASONS]) or "popularity"


def _describe_subject(query: RankQuery, view: DiseaseView) -> str:
    subject = {"predicted": "Candidates", "known": "Known miRNAs", "all": "Candidates and known miRNAs"}[query.show]
    filters = {
        f"by {view.evidence_type}": view.evidence_type,
        "most specific first": query.order == "specific",
        f"named like {query.contains!r}": query.contains,
        f"sorted by {query.sort}": query.sort != "rank",
    }
    return ", ".join([f"{subject} for {view.heading}", *(phrase for phrase, applies in filters.items() if applies)])


def _list_summary_columns(query: RankQuery) -> list[str]:
    if query.reagents:
        return ["rank", "mirna", "probability", "type", *ARM_COLUMNS, *REAGENT_COLUMNS]
    papers = ["papers", "mined_papers", "known_types"] if query.type or query.show != "predicted" else []
    return ["rank", "mirna", "score", "probability", "type", "known", "specific", *papers, "other_papers", "reasons"]
