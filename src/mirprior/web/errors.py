"""The responses to errors and to pending tasks. An error page states the cause and links to alternative requests."""

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException

from mirprior.base.errors import InputError, UnresolvedNameError
from mirprior.base.notes import Note, Option, join_messages
from mirprior.names.mirna_syntax import parse_mirna
from mirprior.web.rendering import LABELS, build_url, render_page
from mirprior.web.service import NotReadyError
from mirprior.web.workspace import render_form

HANDLED_ERRORS = (InputError, NotReadyError, RequestValidationError, HTTPException)
_NAME_PARAMETERS = {"/disease": "name", "/mirna": "name", "/shortlist": "disease"}


async def handle_error(request: Request, error: Exception) -> Response:
    status, headers = 400, {}
    note = error.note if isinstance(error, InputError) else Note("not_ready", str(error))
    choices = error.choices if isinstance(error, UnresolvedNameError) else ()
    if isinstance(error, NotReadyError):
        status, headers = 202, {"Retry-After": "1"}
    elif isinstance(error, UnresolvedNameError):
        status = 404
    elif isinstance(error, RequestValidationError):
        causes = [(item["loc"][-1], item["msg"]) for item in error.errors()]
        messages = (t"{Option(name) if name in LABELS else name}: {cause}." for name, cause in causes)
        status, note = 422, Note("parameter", join_messages(" ", messages))
    elif isinstance(error, HTTPException):
        status, note, headers = error.status_code, Note("http", error.detail), dict(error.headers or {})

    response: Response
    if not _should_render_html(request):
        response = JSONResponse({"code": note.code, "detail": note, "choices": choices}, status)
    elif isinstance(error, NotReadyError):
        skip_url = build_url(request.url.path, request.query_params, no_update="true")
        response = render_page(request, "pending.html", status, pending=error, skip_url=skip_url)
    elif hasattr(request.state, "submission") or request.url.path.endswith("/result"):
        response = await run_in_threadpool(render_form, request, status, note, choices)
    else:
        search_text = request.query_params.get("name", "") if status == 404 else ""
        links = _build_recovery_links(request, choices)
        response = render_page(request, "error.html", status, error=note, recovery_links=links, search_text=search_text)
    response.headers.update(headers)
    return response


def _should_render_html(request: Request) -> bool:
    """Return whether `request` is for a page, or is a browser's download from an endpoint."""
    is_download = request.query_params.get("format", "json") != "json"
    accepts_html = "text/html" in request.headers.get("accept", "")
    return not request.url.path.startswith("/api/") or (is_download and accepts_html)


def _build_recovery_links(request: Request, choices: tuple[str, ...]) -> dict[str, str]:
    """Return URLs by label. Each repeats `request` with one change, and preserves its other parameters."""
    path = request.url.path.removeprefix("/api")
    parameters = {name: value for name, value in request.query_params.items() if name not in ("format", "plot")}
    if choices:
        return {name: build_url(path, parameters, {_get_name_parameter(path, name): name}) for name in choices}
    links = {}
    if path != request.url.path:
        links["Back to the result"] = build_url(path, parameters, top=None, skip=None)
    if parameters.get("page", "1") != "1":
        links["Go to the first page"] = build_url(path, parameters, page=None)
    if parameters.get("type"):
        links["Use any type of evidence"] = build_url(path, parameters, type=None)
    if parameters and (parameters.get("model") or request.app.state.service.default_model) != "default":
        links["Use the model “default”"] = build_url(path, parameters, model="default")
    return links


def _get_name_parameter(path: str, choice: str) -> str:
    return _NAME_PARAMETERS.get(path) or ("mirna" if parse_mirna(choice) else "disease")
