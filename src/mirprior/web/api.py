"""The endpoints. Each returns a JSON list of row objects or, with `format`, a file to download."""

import io
import re
from collections.abc import Callable
from dataclasses import MISSING, replace
from typing import Annotated, Any

import pandas as pd
from fastapi import APIRouter, Depends, Form, Query, Request, Response
from starlette.concurrency import run_in_threadpool

from mirprior.base.result import get_metadata
from mirprior.data.overview import tabulate_sources
from mirprior.queries.registry import QUERIES, QuerySpec, run_handler
from mirprior.queries.search import search_names, tabulate_relatives
from mirprior.report.export import write_result
from mirprior.report.metadata import render_flags
from mirprior.web.binding import bind_query
from mirprior.web.dependencies import FileFormat, Name, PredictionDep, ServiceDep, get_timeout
from mirprior.web.submission import Submission, read_form, read_url

MEDIA_TYPES = {
    "json": "application/json",
    "tsv": "text/tab-separated-values",
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "html": "text/html",
    "svg": "image/svg+xml",
    "png": "image/png",
}
_RESPONSES: dict[int | str, dict[str, Any]] = {
    200: {"content": {"application/json": {"schema": {"type": "array", "items": {"type": "object"}}}}},
    202: {"description": "A fit or a PubMed search is still running. Repeat the request."},
    400: {"description": "An error in the request; `code` is its category, and `detail` names the cause."},
    404: {"description": "An unknown or ambiguous name; `choices` has the names that it may mean."},
}

router = APIRouter(prefix="/api", responses=_RESPONSES)


def to_bytes(table: pd.DataFrame, output_format: str, plot: str | None = None) -> bytes:
    """Return `table` in `output_format`, exactly as the command line writes it."""
    stream = io.BytesIO()
    write_result(render_flags(table), stream, output_format, plot)
    return stream.getvalue()


def format_file_name(table: pd.DataFrame, suffix: str) -> str:
    """Return a name such as mirprior-rank-lung-neoplasms.xlsx."""
    result_type, provenance = get_metadata(table)["result_type"], get_metadata(table)["provenance"]
    subject = f"mirprior {result_type} {provenance.get('mirna', '')} {provenance.get('disease', '')}"
    return f"{'-'.join(re.findall('[a-z0-9]+', subject.lower()))}.{suffix}"


def _build_response(table: pd.DataFrame, output_format: str = "json", plot: str | None = None) -> Response:
    attachment = {"Content-Disposition": f'attachment; filename="{format_file_name(table, output_format)}"'}
    headers = None if output_format == "json" else attachment
    return Response(to_bytes(table, output_format, plot), media_type=MEDIA_TYPES[output_format], headers=headers)


def _add_endpoint(spec: QuerySpec, method: str, read_submission: Callable[..., Any]) -> None:
    def run_query(
        submission: Annotated[Submission | None, Depends(read_submission)],
        prediction: PredictionDep,
        query: Annotated[Any, bind_query(spec.query_type, Form if method == "POST" else Query)],
        format: FileFormat = "json",
        plot: str | None = None,
    ) -> Response:
        table = run_handler(prediction.context, replace(query, source=submission.source) if submission else query)
        return _build_response(table, format, plot)

    path, description = f"/{spec.endpoint or spec.name}", f"{spec.query_type.__doc__} As `mirprior {spec.name}` does."
    router.add_api_route(path, run_query, methods=[method], name=spec.name, description=description)


for _spec in QUERIES:
    _source = next((parameter for parameter in _spec.query_type.get_parameters() if parameter.name == "source"), None)
    _add_endpoint(_spec, "GET", read_url if _source and _source.default is MISSING else lambda: None)
    if _source:
        _add_endpoint(_spec, "POST", read_form)


@router.get("/search")
def suggest_names(service: ServiceDep, q: Name) -> Response:
    """Diseases and miRNAs that the text resolves to, or is a prefix of."""
    return _build_response(search_names(service.index, q))


@router.get("/relatives")
def list_relatives(service: ServiceDep, name: Name) -> Response:
    """The parents and children of a disease."""
    return _build_response(tabulate_relatives(service.index, name))


@router.get("/accuracy")
async def get_accuracy(
    request: Request, service: ServiceDep, format: FileFormat = "json", plot: str | None = None
) -> Response:
    """A leak-free evaluation on the served data, as from `mirprior evaluate`."""
    return await run_in_threadpool(_build_response, await service.get_evaluation(get_timeout(request)), format, plot)


@router.get("/data")
def list_sources() -> Response:
    """The data sources, with their credits and terms."""
    return _build_response(tabulate_sources())
