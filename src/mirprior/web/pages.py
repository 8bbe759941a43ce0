"""The look-up pages: search, a disease, a miRNA and a pair."""

import math
from contextlib import suppress
from dataclasses import replace
from typing import Annotated

import numpy as np
from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import RedirectResponse
from starlette.concurrency import run_in_threadpool

from mirprior.base.errors import ParameterError, UnresolvedNameError
from mirprior.base.result import get_metadata
from mirprior.queries.context import QueryContext
from mirprior.queries.definitions import ExplainQuery, ProfileQuery, RankQuery
from mirprior.queries.explain import explain_pair
from mirprior.queries.profile import profile_mirna
from mirprior.queries.rank.ranking import Ranking
from mirprior.queries.search import describe_name, list_relatives, search_names
from mirprior.web.binding import bind_query, to_url_parameters
from mirprior.web.commands import format_query_command
from mirprior.web.dependencies import Name, PredictionDep, ServiceDep
from mirprior.web.pair_page import PairPage
from mirprior.web.rendering import build_result_context, build_url, render_page, to_rows

ROWS_PER_PAGE = 25
_EXAMPLE_DISEASES = 6
_EXAMPLE_MIRNAS = 3
router = APIRouter(include_in_schema=False)


@router.get("/")
def show_home(request: Request, service: ServiceDep) -> Response:
    data = service.data
    diseases = [data.diseases[column] for column in np.argsort(-data.matrix.sum(0), kind="stable")[:_EXAMPLE_DISEASES]]
    mirnas = [data.mirnas[row] for row in np.argsort(-data.matrix.sum(1), kind="stable")[:_EXAMPLE_MIRNAS]]
    return render_page(request, "home.html", diseases=diseases, mirnas=mirnas)


@router.get("/search")
def show_search(request: Request, service: ServiceDep, q: Name) -> Response:
    """Redirect to the page that `q` resolves to, or list the candidates.

    A miRNA's name is forwarded as typed, since its page depends on the arm and reports how the name was resolved.
    """
    with suppress(UnresolvedNameError):
        service.index.resolve_mirna(q)
        return RedirectResponse(build_url("/mirna", name=q.strip()), 303)
    with suppress(UnresolvedNameError):
        return RedirectResponse(build_url("/disease", name=service.index.resolve_disease(q).disease.name), 303)
    table = search_names(service.index, q)
    status = 404 if table.empty else 200
    return render_page(request, "search.html", status, search_text=q, rows=to_rows(table), metadata=get_metadata(table))


@router.get("/disease")
async def show_disease(
    request: Request,
    prediction: PredictionDep,
    query: Annotated[RankQuery, bind_query(RankQuery)],
    page_number: Annotated[int, Query(alias="page", ge=1)] = 1,
) -> Response:
    """Render a fitted disease on the event loop: it takes a few milliseconds, which GIL contention would double.

    Any other disease may have to be scored first, which must not block the event loop.
    """
    context = prediction.context
    if context.scoring.is_in_fit(context.index.resolve_disease(query.disease)):
        return _render_ranking(request, context, query, page_number)
    return await run_in_threadpool(_render_ranking, request, context, query, page_number)


def _render_ranking(request: Request, context: QueryContext, query: RankQuery, page_number: int) -> Response:
    query = replace(query, top=None, skip=0, reagents=False)
    page_query = replace(query, top=ROWS_PER_PAGE, skip=(page_number - 1) * ROWS_PER_PAGE)
    ranking = Ranking(context, page_query)
    page_count = max(math.ceil(ranking.total_count / ROWS_PER_PAGE), 1)
    if page_number > page_count:
        raise ParameterError(t"This list has no page {page_number}. It ends with page {page_count}.")
    view = ranking.view
    columns = {name: values.tolist() for name, values in ranking.columns.items()}
    columns["pubmed_search"] = ranking.search_urls
    columns["novelty"] = list(map(view.get_novelty, ranking.mirnas))
    return render_page(
        request,
        "disease.html",
        disease=view.disease,
        coverage_note=view.coverage.note,
        evidence_type=view.evidence_type,
        is_cold_start=not view.support_count,
        has_warning=bool(view.better_studied_names),
        notes=[note for note in ranking.notes if note],
        total_count=ranking.total_count,
        rows=[dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)],
        query=page_query,
        command=format_query_command(request, page_query, context.model.model_name),
        url_parameters=to_url_parameters(query),
        page_number=page_number,
        page_count=page_count,
        alternative_diseases=view.better_studied_names,
        relatives=list_relatives(context.index, view.disease),
    )


@router.get("/mirna")
def show_mirna(
    request: Request, prediction: PredictionDep, query: Annotated[ProfileQuery, bind_query(ProfileQuery)]
) -> Response:
    table, molecule = profile_mirna(prediction.context, query)
    context = build_result_context(request, prediction, query, table)
    context["name_note"] = describe_name(prediction.index, query.mirna, maps_rodents=True)
    context["search_text"] = query.mirna
    return render_page(request, "mirna.html", **context, rows=to_rows(table), molecule=molecule)


@router.get("/pair")
def show_pair(
    request: Request, prediction: PredictionDep, query: Annotated[ExplainQuery, bind_query(ExplainQuery)]
) -> Response:
    explanation = explain_pair(prediction.context, query)
    context = build_result_context(request, prediction, query, explanation.table)
    context["name_note"] = describe_name(prediction.index, query.mirna, maps_rodents=True)
    return render_page(request, "pair.html", **context, page=PairPage(explanation))
