"""The volcano plot of a triage. A figure and the web app's interactive SVG both draw one `Volcano`."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from mirprior.base.result import get_metadata
from mirprior.queries.parameters import DEFAULT_ALPHA
from mirprior.report.drawing import BLACK, GREY, ORANGE, Plot, add_legend, format_label, has_columns
from mirprior.report.metadata import select_added_columns

_MARKERS = {
    "known": (BLACK, "s"),
    "unresolved": (GREY, "x"),
    "unscored": (GREY, "+"),
    "predicted": ("#7fb2e5", "o"),
    "related": (ORANGE, "^"),
}
"""In drawing order, so that the candidates are on top."""
_MAX_LABELS = 8
_LABEL_SIZE = np.array([0.13, 0.04])
"""Width and height, as fractions of the axes."""
_MAX_UNCOMPRESSED_HEIGHT = 40
_LINEAR_HEIGHT = 10
"""If any -log10 p exceeds `_MAX_UNCOMPRESSED_HEIGHT`, the axis is logarithmic above this, so that one extreme p-value
does not flatten the rest."""
_LOG_TICKS = (20, 50, 100, 300)
_MARGIN = 1.06
_BOTTOM_MARGIN = 0.03
"""A fraction of the height, which keeps the points at p = 1 off the x axis."""


class Volcano:
    """The points, limits and ticks, in data coordinates. An infinite change lies at the edge, and p = 0 at the top."""

    def __init__(self, table: pd.DataFrame) -> None:
        metadata = get_metadata(table)
        self.rows, alpha = select_points(table), metadata.get("alpha") or DEFAULT_ALPHA
        changes, p_values = (self.rows[name].to_numpy(float) for name in ("log2_fold_change", "p_value_used"))
        max_change = np.abs(changes[np.isfinite(changes)]).max(initial=1)
        self.x_limit = _MARGIN * max_change
        self.changes = changes.clip(-max_change, max_change)
        self.heights = -np.log10(np.maximum(p_values, p_values[p_values > 0].min(initial=alpha / 10)))
        self.threshold = -np.log10(alpha)
        max_height = self.heights.max(initial=max(self.threshold, 1))
        self.is_compressed = max_height > _MAX_UNCOMPRESSED_HEIGHT
        self._linear_limit = _LINEAR_HEIGHT if self.is_compressed else np.inf
        self.y_limit = self.expand_height(_MARGIN * self.compress_height(max_height))
        locator = MaxNLocator(9, steps=[1, 2, 5, 10])
        self.x_ticks = [tick for tick in locator.tick_values(-max_change, max_change) if abs(tick) <= self.x_limit]
        y_ticks = locator.tick_values(0, min(max_height, self._linear_limit))
        log_ticks = _LOG_TICKS if self.is_compressed else ()
        self.y_ticks = [tick for tick in (*y_ticks, *log_ticks) if tick <= self.y_limit]
        self.y_label = f"-log10 {'adjusted' if metadata.get('p_is_adjusted', True) else 'unadjusted'} p-value"

    def project_x(self, change: np.ndarray) -> np.ndarray:
        """Return the fraction of the width from the left."""
        return (1 + change / self.x_limit) / 2

    def project_y(self, height: np.ndarray) -> np.ndarray:
        """Return the fraction of the height from the top."""
        return 1 - self.compress_height(height) / self.compress_height(self.y_limit)

    def compress_height(self, height: np.ndarray) -> np.ndarray:
        """Return the position of `height` on the axis. Each decade above the linear range is half as long as it."""
        return np.minimum(height, self._linear_limit) * (1 + np.log10(np.maximum(height / self._linear_limit, 1)) / 2)

    def expand_height(self, position: np.ndarray) -> np.ndarray:
        return np.minimum(position, self._linear_limit) * 100 ** np.maximum(position / self._linear_limit - 1, 0)


def select_points(table: pd.DataFrame) -> pd.DataFrame:
    rows = select_added_columns(table)
    columns = ["log2_fold_change", "p_value_used"]
    return rows.dropna(subset=columns) if has_columns(rows, *columns, "status") else rows[:0]


def _draw_volcano(axes: Axes, table: pd.DataFrame) -> None:
    volcano = Volcano(table)
    points = np.column_stack([volcano.changes, volcano.heights])
    for status, (colour, marker) in _MARKERS.items():
        if (has_status := (volcano.rows["status"] == status).to_numpy()).any():
            (x, y), label = points[has_status].T, f"{status} ({has_status.sum():,})"
            axes.scatter(x, y, 16, colour, marker=marker, linewidths=0.8, label=label)
    axes.axhline(volcano.threshold, color=GREY, linestyle=":", linewidth=1)
    axes.set_yscale("function", functions=(volcano.compress_height, volcano.expand_height))
    axes.set(xticks=volcano.x_ticks, yticks=volcano.y_ticks, xlabel="log2 fold change", ylabel=volcano.y_label)
    bottom = -_BOTTOM_MARGIN * volcano.compress_height(volcano.y_limit)
    axes.set(xlim=(-volcano.x_limit, volcano.x_limit), ylim=(bottom, volcano.y_limit))
    if "resolved_mirna" in volcano.rows:
        _label_highest(axes, volcano, points)
    add_legend(axes)


def _label_highest(axes: Axes, volcano: Volcano, points: np.ndarray) -> None:
    """Label the highest significant points, the unreported first. A label that would overlap another is omitted."""
    order = np.argsort(-volcano.heights, kind="stable")[: (volcano.heights > volcano.threshold).sum()]
    unreported = order[(volcano.rows["status"] != "known").to_numpy()[order]]
    positions: list[np.ndarray] = []
    for row in dict.fromkeys([*unreported[:_MAX_LABELS], *order[:_MAX_LABELS]]):
        position = np.array([volcano.project_x(points[row, 0]), volcano.project_y(points[row, 1])])
        offset, alignment = (6, 7), "left"
        if position[0] > 1 - _LABEL_SIZE[0]:
            offset, alignment = (-6, 7), "right"
            position[0] -= _LABEL_SIZE[0]
        if all((abs(position - other) > _LABEL_SIZE).any() for other in positions):
            positions.append(position)
            point = volcano.rows.iloc[row]
            name = format_label(point.get("mature") or point["resolved_mirna"]).replace("hsa-", "")
            leader = {"arrowstyle": "-", "linewidth": 0.5, "relpos": (offset[0] < 0, 0), "shrinkA": 0, "patchA": None}
            label = axes.annotate(
                name,
                tuple(points[row]),
                offset,
                textcoords="offset points",
                ha=alignment,
                fontsize=8,
                arrowprops=leader,
            )
            label.set_bbox({"color": "white", "alpha": 0.8, "pad": 0.5})


VOLCANO = Plot(_draw_volcano, lambda table: not select_points(table).empty)
