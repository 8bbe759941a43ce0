"""The plots of rankings, enrichments and reasons, each drawn from the columns of its table."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from mirprior.base.result import get_metadata
from mirprior.queries.parameters import DEFAULT_ALPHA
from mirprior.report.drawing import BLACK, BLUE, GREY, MAX_ROWS, ORANGE, Plot, add_legend, has_columns, label_rows
from mirprior.report.metadata import select_added_columns
from mirprior.tables.codes import EVIDENCE_TYPES

_NAME_COLUMNS = {"rank": "mirna", "triage": "resolved_mirna", "profile": "disease"}
_MAX_RANKED_ROWS = 100
"""The user chose the length of a ranking, so more of its rows are plotted."""
_TYPE_COLUMNS = [f"p_{evidence_type}" for evidence_type in EVIDENCE_TYPES]


def _select_top_rows(table: pd.DataFrame) -> pd.DataFrame:
    """Return the first rows to plot, with a column `name`. It is empty if `table` has no column of candidates."""
    result_type, rows = get_metadata(table)["result_type"], select_added_columns(table)
    name = _NAME_COLUMNS.get(result_type)
    if name not in rows or (result_type == "triage" and "rank" not in rows):
        return rows[:0]
    rows = rows.assign(name=rows[name])
    if result_type == "triage":
        rows = rows.dropna(subset="rank").sort_values("rank").drop_duplicates("name")
    elif result_type == "profile" and "known" in rows:
        rows = rows[~rows["known"]]
    return rows[: _MAX_RANKED_ROWS if result_type == "rank" else MAX_ROWS]


def _draw_candidates(axes: Axes, table: pd.DataFrame) -> None:
    top = _select_top_rows(table)
    rows, probabilities = label_rows(axes, top["name"]), top["probability"].to_numpy(float)
    is_known = probabilities == 1
    axes.barh(rows[~is_known], probabilities[~is_known], 0.7, color=BLUE, label="predicted")
    if is_known.any():
        axes.barh(rows[is_known], 1, 0.7, color="white", edgecolor=BLACK, hatch="///", label="known")
        add_legend(axes)
    axes.set_xlabel("Probability of being reported")


def _select_type_probabilities(table: pd.DataFrame) -> pd.DataFrame:
    return _select_top_rows(table).filter(_TYPE_COLUMNS)


def _draw_grid(axes: Axes, table: pd.DataFrame) -> None:
    label_rows(axes, _select_top_rows(table)["name"])
    probabilities = _select_type_probabilities(table)
    values = probabilities.to_numpy(float)
    max_value = max(values[values < 1].max(initial=0), 0.01)
    row_edges, column_edges = (np.arange(count + 1) - 0.5 for count in values.shape)
    axes.pcolormesh(column_edges, row_edges, values, cmap="Blues", vmin=0, vmax=max_value)
    for (row, column), value in np.ndenumerate(values):
        text = "known" if value == 1 else f"{value:.0%}"
        colour = "white" if value > 0.55 * max_value else BLACK
        axes.text(column, row, text, ha="center", va="center", color=colour, fontsize=8)
    axes.set_xticks(range(values.shape[1]), [name.removeprefix("p_") for name in probabilities.columns])
    axes.set_xlabel("Probability of being reported with each type of evidence")


def _draw_enrichment(axes: Axes, table: pd.DataFrame) -> None:
    top = table[:MAX_ROWS]
    fdr = top["weighted_fdr"].to_numpy(float).clip(1e-300)
    is_significant, threshold = fdr < DEFAULT_ALPHA, -np.log10(DEFAULT_ALPHA)
    depends_on_family = top.get("depends_on_family", pd.Series(False, top.index)).eq(True).to_numpy()
    bars = axes.barh(
        label_rows(axes, top["disease"]),
        -np.log10(fdr),
        0.7,
        color=np.where(is_significant & ~depends_on_family, BLUE, "white"),
        edgecolor=np.where(is_significant, BLUE, GREY),
        hatch=np.where(depends_on_family, "///", "").tolist(),
    )
    if has_columns(top, "overlap", "disease_size"):
        labels = [f"{row.overlap} of {row.disease_size}" for row in top.itertuples()]
        axes.bar_label(bars, labels, padding=3, fontsize=8, bbox={"color": "white", "pad": 0.5})
    axes.axvline(threshold, color=ORANGE, linestyle=":")
    axes.set_xlim(0, 1.2 * max(threshold, -np.log10(fdr.min())))
    legend = "filled: significant" if is_significant.any() else "none is significant"
    if depends_on_family.any():
        legend += ";\nhatched: significant only with several miRNAs of one family"
    axes.set_xlabel(f"-log10 weighted_fdr (dotted: {DEFAULT_ALPHA}; {legend})")


def _select_reasons(table: pd.DataFrame) -> pd.DataFrame:
    if get_metadata(table)["result_type"] != "explain" or not has_columns(table, "kind", "reason", "contribution"):
        return table[:0]
    return table[table["contribution"].notna() & (table["kind"] != "popularity")]


def _draw_reasons(axes: Axes, table: pd.DataFrame) -> None:
    reasons = _select_reasons(table)
    colours = [{"disease": BLUE, "mirna": ORANGE}.get(reason_type, GREY) for reason_type in reasons["kind"]]
    axes.barh(label_rows(axes, reasons["reason"]), reasons["contribution"], 0.7, color=colours)
    axes.set_xlabel("Log odds added to popularity")


CANDIDATES = Plot(_draw_candidates, lambda table: has_columns(_select_top_rows(table), "probability"))
GRID = Plot(_draw_grid, lambda table: not _select_type_probabilities(table).empty)
ENRICHMENT = Plot(
    _draw_enrichment,
    lambda table: get_metadata(table)["result_type"] == "enrich" and has_columns(table, "disease", "weighted_fdr"),
)
REASONS = Plot(_draw_reasons, lambda table: not _select_reasons(table).empty)
