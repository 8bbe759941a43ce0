"""Results as HTML. A report is one file that opens offline; the web app shares its templates."""

import base64
import re
from collections.abc import Iterable
from functools import cache

import pandas as pd
from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from mirprior.base.result import PUBMED, PUBMED_SEARCH, get_metadata
from mirprior.queries.shortlist import cards
from mirprior.report.cells import format_cell, format_methods, is_number_column, split_sections
from mirprior.report.metadata import drop_metadata
from mirprior.report.plots import list_plots, render_card_plot, render_plot

_MAX_REPORT_ROWS = 10_000


def _render_plots(table: pd.DataFrame) -> dict[str, bytes]:
    return {name: render_plot(table, name, "svg") for name in list_plots(table)}


def _encode_data_url(svg: bytes) -> str:
    """Return `svg` as the source of an `<img>`, in which it can run no script and its ids cannot collide."""
    return "data:image/svg+xml;base64," + base64.b64encode(svg).decode()


def format_inline_code(text: str) -> Markup:
    """Return `text` as HTML, with each span between backticks as `<code>`."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))


def _drop_card_text(rows: pd.DataFrame, table: pd.DataFrame) -> pd.DataFrame:
    """Return `rows` without `why` if every row of `table` has a card, which displays it."""
    has_all_cards = cards.is_shortlist(table) and len(table) <= cards.MAX_CARDS
    return rows.drop(columns="why", errors="ignore") if has_all_cards else rows


def _get_link_text(cell: str) -> str:
    """Return the link text for `cell` if it is a PubMed URL, and otherwise an empty string."""
    if cell.startswith(PUBMED_SEARCH):
        return "PubMed"
    pmid = cell.rstrip("/").rpartition("/")[2]
    return pmid if cell == PUBMED.format(pmid) else ""


@cache
def get_template_environment(*packages: str) -> Environment:
    """Return the Jinja environment that loads the templates of `packages`, and then those of the report."""
    loader = ChoiceLoader([PackageLoader(package) for package in (*packages, "mirprior.report")])
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters.update(shown=format_cell, with_code=format_inline_code, link_text=_get_link_text)
    environment.filters.update(drop_card_text=_drop_card_text, encode_data_url=_encode_data_url)
    environment.globals.update(
        zip=zip,
        PUBMED=PUBMED,
        get_metadata=get_metadata,
        drop_metadata=drop_metadata,
        is_number_column=is_number_column,
        split_sections=split_sections,
        format_methods=format_methods,
        render_plots=_render_plots,
        render_card_plot=render_card_plot,
        build_cards=cards.build_cards,
        build_order_sheet=cards.build_order_sheet,
        list_credits=cards.list_credits,
        list_cited_papers=cards.list_cited_papers,
    )
    return environment


def render_report(title: str, tables: Iterable[pd.DataFrame], introduction: Iterable[str] = ()) -> str:
    """Return an HTML report of the results `tables`, after the paragraphs of `introduction`."""
    template = get_template_environment().get_template("report.html")
    return template.render(title=title, tables=list(tables), introduction=introduction, max_rows=_MAX_REPORT_ROWS)
