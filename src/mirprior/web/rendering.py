"""Template rendering, and the filters and globals of the templates."""

import html
import math
from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any
from urllib.parse import urlencode

import pandas as pd
from fastapi import Request
from fastapi.responses import HTMLResponse
from jinja2 import Environment
from markupsafe import Markup

from mirprior.base.notes import Note, Option
from mirprior.base.result import PUBMED, get_metadata
from mirprior.base.version import __version__
from mirprior.queries.parameters import Query
from mirprior.queries.prediction import Prediction
from mirprior.queries.registry import QUERIES
from mirprior.report.page import format_inline_code, get_template_environment
from mirprior.web.binding import to_url_parameters
from mirprior.web.commands import format_query_command

LABELS = {item.name: item.label for spec in QUERIES for item in spec.query_type.get_parameters() if item.label}
_SHADE_THRESHOLDS = (0.01, 0.03, 0.08, 0.16)
"""The probabilities above which a cell gets a darker shade."""


def build_url(path: str, *bases: Mapping[str, Any], **parameters: Any) -> str:
    """Return `path` with `bases` and `parameters` as its query string. Later values win, and empty ones are omitted."""
    merged = {name: value for mapping in (*bases, parameters) for name, value in mapping.items()}
    query = urlencode({name: value for name, value in merged.items() if value not in (None, "")})
    return f"{path}?{query}" if query else path


def to_rows(table: pd.DataFrame) -> list[dict[str, Any]]:
    """Return the rows of `table`, with None for a missing value."""
    columns = table.columns.tolist()
    return [dict(zip(columns, row, strict=True)) for row in table.to_numpy(object, na_value=None).tolist()]


def format_percent(probability: float | None) -> str:
    """Return a whole percentage, since further digits vary with the seed and the processor."""
    if probability is None or math.isnan(probability):
        return ""
    return "<1%" if probability < 0.005 else f"{probability:.0%}"


def format_signed(number: float | None) -> str:
    return "" if number is None or math.isnan(number) else f"{number:+.2f}"


def render_type_cells(row: Mapping[str, Any], types: Sequence[str]) -> Markup:
    """Return a cell of `row` for each of `types`. They are most of a disease page, and a Jinja macro is slower."""
    known_types = row["known_types"].split("; ")
    max_probability = max((row[f"p_{name}"] for name in types if name not in known_types), default=None)
    cells = []
    for name in types:
        if name in known_types:
            cells.append('<td class="cell wide-only reported">known</td>')
            continue
        probability = row[f"p_{name}"]
        shade = bisect_left(_SHADE_THRESHOLDS, probability)
        classes = f"shade{shade}{' likeliest' if probability == max_probability else ''}"
        cells.append(f'<td class="cell wide-only {classes}">{html.escape(format_percent(probability))}</td>')
    return Markup("".join(cells))


def format_label(option: Option) -> str:
    """Return the label of the control for `option`, or its flag if no page has one."""
    if option.name not in LABELS:
        return f"`{option.format_flag()}`"
    return f"“{LABELS[option.name]}”" + ("" if option.value is None or option.value is True else f" {option.value}")


def render_message(text: str, pmids: Iterable[int] = ()) -> Markup:
    """Return `text` as HTML, with the controls' labels for a note's parameters, and with `pmids` linked."""
    markup = format_inline_code(text.render(format_label) if isinstance(text, Note) else text)
    for pmid in pmids:
        markup = markup.replace(f"PMID {pmid}", Markup('PMID <a href="{}">{}</a>').format(PUBMED.format(pmid), pmid))
    return markup


@cache
def get_environment() -> Environment:
    environment = get_template_environment("mirprior.web")
    environment.auto_reload = False
    environment.filters.update(format_percent=format_percent, format_signed=format_signed)
    environment.filters.update(format_thousands="{:,}".format, render_message=render_message)
    environment.globals.update(build_url=build_url, render_type_cells=render_type_cells, labels=LABELS)
    environment.globals.update(glossary=Markup(environment.get_template("glossary.html").render()), version=__version__)
    return environment


def build_result_context(request: Request, prediction: Prediction, query: Query, table: pd.DataFrame) -> dict[str, Any]:
    """Return the template variables of a page that shows `table`, the result of `query`."""
    return {
        "query": query,
        "metadata": get_metadata(table),
        "url_parameters": to_url_parameters(query),
        "command": format_query_command(request, query, prediction.model_name),
        "coverage_note": next((note for note in get_metadata(table)["notes"] if note.code == "data.coverage"), None),
    }


def render_page(request: Request, template: str, status: int = 200, **context: Any) -> HTMLResponse:
    """Render `template` with `context` and the shared variables.

    `model` is for links, and is None for the server's default. `coverage_note` states what was read on the
    page's disease.
    """
    service = request.app.state.service
    model = request.query_params.get("model")
    if model == service.default_model or model not in service.models:
        model = None
    shared = {"service": service, "model": model, "search_text": "", "coverage_note": None}
    return HTMLResponse(get_environment().get_template(template).render(shared | context), status)
