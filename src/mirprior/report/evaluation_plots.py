"""The plots of an evaluation. Lines differ in style as well as colour, so that grey scale works."""

import textwrap
from collections.abc import Callable
from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from mirprior.base.result import get_metadata
from mirprior.evaluation.metrics import METRIC_LABELS
from mirprior.report.drawing import BLACK, BLUE, MAX_LABEL_LENGTH, ORANGE, escape_mathtext, has_columns, label_rows
lazy from mirprior.evaluation.results import MIN_INTERVAL_DISEASES

_COLOURS = (BLUE, ORANGE, "#2a8a57", "#8e4fa8", "#b8323f", "#7a6a2f", "#17919b")
_LINE_STYLES = ("-", "--", "-.")
"""Three line styles and seven colours repeat together only after 21 models."""
_MAX_INTERVALS = 80


def _wrap_label(text: object) -> str:
    """Return `text` wrapped and escaped. A legend would hide a label that starts with an underscore."""
    line = escape_mathtext(textwrap.fill(str(text), MAX_LABEL_LENGTH))
    return f" {line}" if line.startswith("_") else line


def _select_curves(table: pd.DataFrame) -> pd.DataFrame:
    """Return the curves of the models that remain in `table`. They are metadata, since no column can hold them."""
    curves = pd.DataFrame(get_metadata(table).get("curves", {}))
    if "model" in curves and "model" in table:
        return curves[curves["model"].isin(table["model"])]
    return curves


def _assign_styles(table: pd.DataFrame) -> dict[str, tuple[str, str]]:
    """Return each model's colour and line style, which are the same in every plot of one evaluation."""
    models = dict.fromkeys([*get_metadata(table).get("curves", {}).get("model", []), *table.get("model", [])])
    palette = zip(cycle(_COLOURS), cycle(_LINE_STYLES), strict=False)
    return {model: (BLACK, ":") if str(model).startswith("popularity") else next(palette) for model in models}


def _draw_curves(axes: Axes, table: pd.DataFrame, x_column: str, y_column: str, metric: str) -> None:
    styles = _assign_styles(table)
    for model, points in _select_curves(table).dropna(subset=metric).groupby("model", sort=False):
        colour, line_style = styles[model]
        label = f"{_wrap_label(model)} ({METRIC_LABELS[metric]} {points[metric].iloc[0]:.3f})"
        line = points[[x_column, y_column]].to_numpy()
        if metric == "auroc":  # Every ROC curve runs from (0, 0) to (1, 1).
            line = np.vstack([(0, 0), line, (1, 1)])
        axes.plot(*line.T, line_style, color=colour, label=label)
    axes.set(xlim=(-0.01, 1.01), ylim=(0, 1.02))
    shows_bands_only = "known_mirnas" in table and not (table["known_mirnas"] == "all").any()
    axes.legend(title="Over all diseases" if shows_bands_only else None, frameon=False, fontsize=9)


def _draw_roc(axes: Axes, table: pd.DataFrame) -> None:
    _draw_curves(axes, table, "fpr", "recall", "auroc")
    axes.set(xlabel="False-positive rate", ylabel="True-positive rate")


def _draw_precision_recall(axes: Axes, table: pd.DataFrame) -> None:
    _draw_curves(axes, table, "recall", "precision", "ap")
    axes.set(xlabel="Recall", ylabel="Precision")


def _select_comparisons(table: pd.DataFrame) -> pd.DataFrame:
    """Return the rows that compare a model with the baseline: over all diseases, unless only bands remain."""
    if not has_columns(table, "model", "difference", "low", "high"):
        return table[:0]
    if "baseline" in table:
        rows = table[table["model"] != table["baseline"]]
    else:
        rows = table[(table[["difference", "low", "high"]] != 0).any(axis=1)]
    if "known_mirnas" in rows and (rows["known_mirnas"] == "all").any():
        return rows[rows["known_mirnas"] == "all"]
    return rows


def _format_row_labels(rows: pd.DataFrame) -> list[str]:
    varying = [name for name in ("data", "protocol") if name in rows and rows[name].nunique() > 1]
    labels = []
    for row in rows.to_dict("records"):
        parts = [row["model"], *(row[name] for name in varying)]
        if row.get("known_mirnas", "all") != "all":
            parts.append(f"{row['known_mirnas']} known")
        if "metric" in row:
            parts.append(METRIC_LABELS.get(row["metric"], row["metric"]))
        labels.append(", ".join(map(_wrap_label, parts)))
    return labels


def _draw_intervals(axes: Axes, table: pd.DataFrame) -> None:
    comparisons = _select_comparisons(table)
    rows = comparisons[:_MAX_INTERVALS]
    y = label_rows(axes, _format_row_labels(rows), str)
    styles = _assign_styles(table)
    colours = [styles[model][0] for model in rows["model"]]
    excludes_zero = (rows["low"] > 0) | (rows["high"] < 0)
    fills = np.where(excludes_zero, colours, "white").tolist()

    axes.axvline(0, color=BLACK, linestyle=":", linewidth=1)
    axes.hlines(y, rows["low"], rows["high"], colors=colours)
    has_interval = rows["low"].notna()
    differences = rows["difference"]
    axes.scatter(differences.where(has_interval), y, 28, facecolors=fills, edgecolors=colours, zorder=3)
    axes.scatter(differences.mask(has_interval), y, 28, colours, marker="x", zorder=3)
    baseline = " or ".join(rows["baseline"].unique()) if "baseline" in rows else "the baseline"
    lines = [f"Difference from {_wrap_label(baseline)}"]
    if has_interval.any():
        lines = [f"{lines[0]}, with its 95% interval", "Filled where the interval excludes 0"]
    if not has_interval.all():
        lines.append(f"A cross has no interval: fewer than {MIN_INTERVAL_DISEASES} test diseases")
    if len(rows) < len(comparisons):
        lines.append(f"The first {len(rows)} of {len(comparisons)} rows")
    axes.set_xlabel("\n".join(lines))


PLOTS: dict[str, Callable[[Axes, pd.DataFrame], None]] = {
    "roc": _draw_roc,
    "precision-recall": _draw_precision_recall,
    "intervals": _draw_intervals,
}


def list_available_plots(table: pd.DataFrame) -> list[str]:
    """Return the names in `PLOTS` that can be drawn from `table`, which may be any result."""
    curves = _select_curves(table)
    can_draw = {
        "roc": not curves.empty,
        "precision-recall": not curves.empty and curves["ap"].notna().any(),
        "intervals": not _select_comparisons(table).empty,
    }
    return [name for name in PLOTS if can_draw[name]]
