"""The plots of a shortlist, and the figure of each of its cards."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator, StrMethodFormatter

from mirprior.biology.expression import MIN_EXPRESSED_RPM, ExpressionLevel
from mirprior.biology.lookup import BiologyRecord
from mirprior.biology.patients import Measurement
from mirprior.queries.shortlist.cards import is_shortlist, list_row_names
from mirprior.report.drawing import BLACK, BLUE, GREY, MAX_ROWS, ORANGE, Plot, add_legend, format_label, label_rows

_MAX_TISSUES = 6
_MAX_COHORTS = 3
_MIN_RPM = 0.1
"""The lower limit of the logarithmic axis, in reads per million."""
_CHANGE_STYLES = {
    "log2_fold_change": ("your data", BLUE, "o"),
    "patient_log2_fold_change": ("TCGA's patients", ORANGE, "D"),
}


def _has_values(table: pd.DataFrame, columns: list[str]) -> bool:
    """Return whether `table` is a shortlist whose plotted rows have a value in any of `columns`."""
    return is_shortlist(table) and bool(table[:MAX_ROWS].filter(columns).notna().any(axis=None))


def _draw_changes(axes: Axes, table: pd.DataFrame) -> None:
    top = table[:MAX_ROWS]
    rows = label_rows(axes, list_row_names(top))
    axes.axvline(0, color=GREY, linewidth=1)
    axes.grid(axis="y", color=GREY, alpha=0.3)
    axes.set_axisbelow(True)
    for column, (label, colour, marker) in _CHANGE_STYLES.items():
        if column in top and top[column].notna().any():
            axes.plot(top[column], rows, marker, color=colour, label=label)
    axes.set_xlabel("log2 fold change")
    add_legend(axes)


def _draw_abundance(axes: Axes, table: pd.DataFrame) -> None:
    top = table[:MAX_ROWS]
    axes.barh(label_rows(axes, list_row_names(top)), top["highest_rpm"], 0.7, color=BLUE)
    _set_rpm_axis(axes, float(top["highest_rpm"].max()))
    axes.set_xlabel("Reads per million, in the atlases' highest-expressing cell type or tissue")


CHANGES = Plot(_draw_changes, lambda table: _has_values(table, list(_CHANGE_STYLES)))
ABUNDANCE = Plot(_draw_abundance, lambda table: _has_values(table, ["highest_rpm"]))


def build_card_figure(record: BiologyRecord) -> Figure | None:
    """Return a panel of patients above a panel of the atlases, on one x axis, or None if `record` has neither."""
    cohorts = sorted(record.measurements, key=lambda measurement: -measurement.tumour_count)[:_MAX_COHORTS]
    boxes = _build_boxes(cohorts)
    levels = record.levels[:_MAX_TISSUES]
    row_counts = [count for count in (len(boxes), len(levels)) if count]
    if not row_counts:
        return None
    figure = Figure((5.6, 0.5 + 0.35 * len(row_counts) + 0.22 * sum(row_counts)), layout="constrained")
    panels = figure.subplots(len(row_counts), sharex=True, squeeze=False, height_ratios=row_counts)[:, 0]
    if boxes:
        _draw_patients(panels[0], boxes)
    if levels:
        _draw_tissues(panels[-1], levels)
    for axes in panels:
        axes.spines[["top", "right"]].set_visible(False)
        axes.tick_params(labelsize=8)
        axes.invert_yaxis()
    max_rpm = max([*(box["whishi"] for box in boxes), *(level.rpm for level in levels)])
    _set_rpm_axis(panels[-1], max_rpm)
    panels[-1].set_xlabel("Reads per million", fontsize=8)
    return figure


def _set_rpm_axis(axes: Axes, max_rpm: float) -> None:
    axes.set_xscale("log")
    axes.set_xlim(_MIN_RPM, 1.5 * max(max_rpm, MIN_EXPRESSED_RPM))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
    axes.xaxis.set_minor_locator(NullLocator())


def _build_boxes(cohorts: Sequence[Measurement]) -> list[dict]:
    boxes = []
    for measurement in cohorts:
        groups = {
            "normal": (measurement.normal_count, measurement.normal_rpm),
            "tumour": (measurement.tumour_count, measurement.tumour_rpm),
        }
        for tissue, (count, quantiles) in groups.items():
            if count:
                box = dict(zip(("whislo", "q1", "med", "q3", "whishi"), np.fmax(quantiles, _MIN_RPM), strict=True))
                boxes.append(box | {"label": f"{measurement.cohort.code} {tissue} (n = {count})"})
    return boxes


def _draw_patients(axes: Axes, boxes: Sequence[dict]) -> None:
    artists = axes.bxp(
        boxes, orientation="horizontal", widths=0.6, patch_artist=True, showfliers=False, medianprops={"color": BLACK}
    )
    for patch, box in zip(artists["boxes"], boxes, strict=True):
        patch.set_facecolor(ORANGE if "tumour" in box["label"] else "white")
    axes.set_title("TCGA: quartiles, 5th and 95th percentiles", fontsize=8, loc="left")


def _draw_tissues(axes: Axes, levels: Sequence[ExpressionLevel]) -> None:
    rows = np.arange(len(levels))
    axes.barh(rows, [level.rpm for level in levels], 0.65, color=BLUE)
    axes.set_yticks(rows, [format_label(level.tissue, 36) for level in levels])
    axes.set_title("Highest of the samples in FANTOM5 and miRmine", fontsize=8, loc="left")
