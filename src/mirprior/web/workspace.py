"""The triage and shortlist pages, which take a user's list or table.

The server is stateless. Each page is one form, which the browser resubmits for every filter and download.
"""

import base64
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any

import pandas as pd
from fastapi import APIRouter, Form, Request, Response

from mirprior.base.errors import InputError, ParameterError
from mirprior.base.notes import Note
from mirprior.queries.definitions import ShortlistQuery, TriageQuery
from mirprior.queries.inputs.identity import SPECIES_NAMES
from mirprior.queries.inputs.mirna_list import MirnaList
from mirprior.queries.prediction import Prediction
from mirprior.queries.registry import run_handler
from mirprior.queries.shortlist.result import build_shortlist, read_candidates
from mirprior.queries.triage.filters import filter_rows
from mirprior.queries.triage.result import triage_list
from mirprior.report.metadata import select_added_columns
from mirprior.report.volcano import Volcano, select_points
from mirprior.tables.layout.sheets import ALL_SHEETS
from mirprior.tables.read_options import ReadOptions
from mirprior.tables.results import ListSource, Results, read_results
from mirprior.web import sharing
from mirprior.web.api import MEDIA_TYPES, format_file_name, to_bytes
from mirprior.web.binding import bind_query, to_url_parameters
from mirprior.web.dependencies import PredictionDep
from mirprior.web.rendering import build_result_context, build_url, render_page, to_rows
from mirprior.web.submission import MAX_UPLOAD_BYTES, FormSubmissionDep, Submission, UrlSubmissionDep

_MAX_ROWS = 5000
"""Twice the number of human miRNAs. The downloads of a longer table have all its rows."""
_LIST_FILE = "list.txt"
"""The file name of a pasted list in the page's command."""
router = APIRouter(include_in_schema=False)


def render_form(
    request: Request, status: int = 200, error: Note | None = None, choices: Sequence[str] = ()
) -> Response:
    """Render the form with its submitted values, any `error`, and the table's columns if they can be parsed."""
    context = _build_form_context(request)
    results = _read_names(context["submission"], context["fields"].get("sheet") or None)
    stacked = _read_names(context["submission"], ALL_SHEETS) if error and "sheet" in error.parameters else None
    context |= {"results": results, "error": error, "choices": choices, "sheets": stacked.sheets if stacked else ()}
    return render_page(request, "triage_form.html", status, **context)


def _read_names(submission: Submission, sheet: str | None) -> Results | None:
    """Return `sheet` of `submission` parsed without fold changes and p-values, or None if even that fails."""
    try:
        return read_results(submission.source, ReadOptions(sheet, change_column="none", p_column="none"))
    except InputError:
        return None


def _build_form_context(request: Request) -> dict[str, Any]:
    return {
        "submission": getattr(request.state, "submission", Submission()),
        "fields": getattr(request.state, "fields", request.query_params),
        "max_upload_bytes": MAX_UPLOAD_BYTES,
        "is_result_url": request.method == "GET" and request.url.path.endswith("/result"),
        "is_shortlist": "/shortlist" in request.url.path,
    }


@router.get("/triage")
@router.get("/shortlist/result")
def show_empty_form(request: Request) -> Response:
    return render_form(request)


@router.get("/triage/result")
def show_linked_triage(
    request: Request,
    submission: UrlSubmissionDep,
    prediction: PredictionDep,
    query: Annotated[TriageQuery, bind_query(TriageQuery)],
) -> Response:
    """Without `names`, the URL is that of a posted triage, whose list is only in the submitting tab's history."""
    has_names = "names" in request.query_params
    return show_triage(request, submission, prediction, query) if has_names else render_form(request)


@router.post("/triage/result")
def show_triage(
    request: Request,
    submission: FormSubmissionDep,
    prediction: PredictionDep,
    query: Annotated[TriageQuery, bind_query(TriageQuery, Form)],
) -> Response:
    query_context = prediction.context
    mirna_list = MirnaList(_get_source(submission), query_context.index, query)
    unfiltered = triage_list(query_context, query, mirna_list)
    table = filter_rows(unfiltered, query, query_context.index)
    rows = to_rows(select_added_columns(unfiltered).assign(label=mirna_list.labels, index=unfiltered.index))
    visible_indices = table.index[:_MAX_ROWS].tolist()
    plotted = unfiltered.loc[sorted({*visible_indices, *unfiltered.index[:_MAX_ROWS]})]
    shareable_names = list(map(sharing.get_shareable_name, mirna_list.labels, rows, strict=True))
    return render_page(
        request,
        "triage.html",
        **_build_workspace_context(request, submission, prediction, query, mirna_list.results, table),
        all_rows=rows,
        rows=[rows[index] for index in visible_indices],
        visible_indices=set(visible_indices),
        get_member_labels=sharing.get_member_labels,
        volcano=None if select_points(plotted).empty else Volcano(plotted),
        share=_build_share_links(request, shareable_names, query, SPECIES_NAMES[mirna_list.species]),
    )


@router.get("/shortlist")
def show_shortlist_of_all(
    request: Request, prediction: PredictionDep, query: Annotated[ShortlistQuery, bind_query(ShortlistQuery)]
) -> Response:
    table = run_handler(prediction.context, query)
    context = build_result_context(request, prediction, query, table)
    return render_page(request, "shortlist_of_all.html", **context, rows=to_rows(table))


@router.post("/shortlist/result")
def show_shortlist_of_table(
    request: Request,
    submission: FormSubmissionDep,
    prediction: PredictionDep,
    query: Annotated[ShortlistQuery, bind_query(ShortlistQuery, Form)],
) -> Response:
    query = replace(query, source=_get_source(submission))
    query_context = prediction.context
    mirna_list = read_candidates(query_context, query)
    assert mirna_list is not None
    table = build_shortlist(query_context, query, mirna_list)
    context = _build_workspace_context(request, submission, prediction, query, mirna_list.results, table)
    return render_page(request, "shortlist_of_table.html", **context, rows=to_rows(table))


def _get_source(submission: Submission) -> ListSource:
    if submission.file and submission.text.strip():
        raise ParameterError("Both a file and a pasted list were sent. Send only one of them.")
    return submission.source


def _build_workspace_context(
    request: Request,
    submission: Submission,
    prediction: Prediction,
    query: TriageQuery | ShortlistQuery,
    results: Results,
    table: pd.DataFrame,
) -> dict[str, Any]:
    query = replace(query, source=submission.file.name if submission.file else _LIST_FILE)
    context = _build_form_context(request) | build_result_context(request, prediction, query, table)
    workbook = None
    if submission.file and "x-requested-with" not in request.headers:  # Only JavaScript can resubmit a file.
        workbook = _build_download_link(format_file_name(table, "xlsx"), MEDIA_TYPES["xlsx"], to_bytes(table, "xlsx"))
    return context | {"results": results, "row_count": len(table), "workbook": workbook}


def _build_share_links(request: Request, names: list[str], query: TriageQuery, species: Any) -> dict[str, Any]:
    """Return the links that share `names`. `species` is that of the parsed table, which `names` may not imply."""
    stated_species = query.species if species == "human" else species
    parameters = to_url_parameters(TriageQuery(source=(), disease=query.disease, species=stated_species))
    path = build_url("triage/result", parameters, model=request.query_params.get("model"), names=",".join(names))
    url = f"{request.base_url}{path}"
    return {
        "url": url if len(url) <= sharing.MAX_URL_LENGTH else None,
        "file": _build_download_link("mirprior-names.txt", "text/plain", sharing.format_names_file(names, species)),
        "withheld_count": names.count(sharing.WITHHELD),
    }


def _build_download_link(file_name: str, media_type: str, content: bytes) -> dict[str, str]:
    """Return the attributes of an `<a>` element that embeds `content` as a data URL."""
    return {"download": file_name, "href": f"data:{media_type};base64,{base64.b64encode(content).decode()}"}
