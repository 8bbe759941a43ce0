"""Colours and helpers for all plots. Marks differ in shape or fill as well as colour, so that grey scale works."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

BLUE, ORANGE, GREY, BLACK = "#1f5fa8", "#d9730d", "#9aa3ad", "#1c2733"
MAX_ROWS = 25
MAX_LABEL_LENGTH = 44


class Plot(NamedTuple):
    draw: Callable[[Axes, pd.DataFrame], None]
    can_draw: Callable[[pd.DataFrame], bool]
    """Whether a table has the rows and columns that `draw` needs."""


def escape_mathtext(text: str) -> str:
    return text.replace("$", r"\$")


def format_label(value: object, max_length: int = MAX_LABEL_LENGTH) -> str:
    """Return `value` as literal Matplotlib text, truncated to `max_length`."""
    text = str(value)
    return escape_mathtext(text if len(text) <= max_length else text[: max_length - 1] + "\N{HORIZONTAL ELLIPSIS}")


def label_rows(axes: Axes, labels: Iterable[object], formatter: Callable[[object], str] = format_label) -> np.ndarray:
    """Set `labels` on the y axis from the top down, fit the figure's height to them, and return their y values."""
    tick_labels = list(map(formatter, labels))
    rows = np.arange(len(tick_labels))
    axes.set_yticks(rows, tick_labels)
    axes.set_ylim(max(len(tick_labels), 1) - 0.4, -0.6)
    axes.figure.figure.set_figheight(1.7 + 0.23 * len(tick_labels))
    return rows


def add_legend(axes: Axes) -> None:
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)


def has_columns(table: pd.DataFrame, *columns: str) -> bool:
    """Return whether `table` has all of `columns`, and at least one row."""
    return not table.empty and all(column in table for column in columns)
