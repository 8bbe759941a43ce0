"""The plots of a result, as Matplotlib figures and as images."""

import io
import textwrap
import warnings
from threading import Lock
from typing import Any

import matplotlib
import pandas as pd
from matplotlib.figure import Figure

from mirprior.base.errors import InputError, ParameterError
from mirprior.base.result import get_metadata
from mirprior.biology.lookup import BiologyRecord
from mirprior.report import evaluation_plots
from mirprior.report.biology_plots import ABUNDANCE, CHANGES, build_card_figure
from mirprior.report.drawing import Plot, format_label
from mirprior.report.metadata import to_result_table
from mirprior.report.result_plots import CANDIDATES, ENRICHMENT, GRID, REASONS
from mirprior.report.volcano import VOLCANO
lazy from mirprior.evaluation.results import Evaluation


def _build_evaluation_plot(name: str) -> Plot:
    return Plot(evaluation_plots.PLOTS[name], lambda table: name in evaluation_plots.list_available_plots(table))


PLOTS = {
    "changes": CHANGES,
    "abundance": ABUNDANCE,
    "volcano": VOLCANO,
    "candidates": CANDIDATES,
    "grid": GRID,
    "enrichment": ENRICHMENT,
    "reasons": REASONS,
    **{name: _build_evaluation_plot(name) for name in evaluation_plots.PLOTS},
}
_RC_PARAMS: dict[Any, Any] = {"pdf.fonttype": 42}  # TrueType: some publishers reject Type 3 fonts.
_render_lock = Lock()  # Matplotlib's font cache is not thread-safe.


def list_plots(table: pd.DataFrame) -> list[str]:
    """Return the names of the plots that can be drawn from `table`. The first is its main plot."""
    return [name for name, spec in PLOTS.items() if spec.can_draw(table)]


def plot(table: pd.DataFrame | Evaluation, name: str | None = None) -> Figure:
    """Draw a plot of a result from its current rows and columns.

    Parameters
    ----------
    table : pandas.DataFrame or Evaluation
        The result. It may have been filtered, sorted or merged. Its `attrs["title"]` is the figure's title.
    name : str, optional
        The default is the first that the result's columns allow. A shortlist has "changes" and "abundance"; a triage
        "volcano" and "candidates"; a ranking or profile "candidates" and "grid"; an enrichment "enrichment"; an
        explanation "reasons"; and an evaluation "roc", "precision-recall" and "intervals".

    Returns
    -------
    matplotlib.figure.Figure
        A new figure, which pyplot does not manage.

    Raises
    ------
    InputError
        If the result has no plot, or none named `name`.
    """
    table = to_result_table(table)
    names = list_plots(table)
    if not names:
        raise InputError("This result has no plot, or lacks the rows or columns for one. Write it as a table.")
    if name and name not in names:
        raise ParameterError(t"This result has no plot named {name!r}. Choose from: {', '.join(names)}.")
    figure = Figure((7.2, 4.8), layout="constrained")
    axes = figure.add_subplot()
    axes.spines[["top", "right"]].set_visible(False)
    PLOTS[name or names[0]].draw(axes, table)
    title = get_metadata(table)["title"]
    if end_date := get_metadata(table)["provenance"].get("evidence_ends"):
        title += f"; evidence to {end_date}"
    figure.suptitle(textwrap.fill(format_label(title, 240), 85), fontsize=10)
    return figure


def render_plot(table: pd.DataFrame, name: str | None, image_format: str) -> bytes:
    """Return the plot `name` of `table` in `image_format`, which is `svg`, `png` or `pdf`."""
    stream = io.BytesIO()
    with _render_lock, warnings.catch_warnings(), matplotlib.rc_context(_RC_PARAMS):
        warnings.filterwarnings("ignore", "Glyph .* missing")
        plot(table, name).savefig(stream, format=image_format, dpi=150)
    return stream.getvalue()


def render_card_plot(record: BiologyRecord) -> bytes:
    """Return the figure of a shortlist's card as SVG, or no bytes if `record` has no measurement."""
    stream = io.BytesIO()
    with _render_lock:
        if figure := build_card_figure(record):
            figure.savefig(stream, format="svg")
    return stream.getvalue()
