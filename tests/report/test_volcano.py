import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mirprior
from mirprior.report.volcano import Volcano


def project_points(changes, p_values):
    volcano = Volcano(pd.DataFrame({"log2_fold_change": changes, "p_value_used": p_values, "status": "known"}))
    return volcano.project_x(volcano.changes), volcano.project_y(volcano.heights)


def test_extreme_p_value_does_not_flatten_the_other_points():
    _, (weak, strong, extreme) = project_points([1, 2, 3], [0.5, 1e-10, 1e-300])
    assert weak - strong > 0.5 and extreme < strong


@given(st.lists(st.tuples(st.floats(-1e6, 1e6) | st.just(np.inf), st.floats(0, 1)), min_size=1))
def test_every_point_is_within_the_axes(rows):
    fractions = np.array(project_points(*zip(*rows, strict=True)))
    assert fractions.shape == (2, len(rows)) and ((fractions >= 0) & (fractions <= 1)).all()


def test_outermost_labels_are_within_the_axes(findings):
    results = pd.DataFrame({"miRNA": ["miR-155", "miR-126"], "logFC": [7, -7], "FDR": [1e-9, 1e-5]})
    figure = mirprior.plot(mirprior.fit(findings).triage(results, "lung cancer"), "volcano")
    figure.draw_without_rendering()
    axes = figure.axes[0]
    assert len(axes.texts) == 2
    for label in axes.texts:
        box = label.get_window_extent()
        assert axes.bbox.x0 <= box.x0 and box.x1 <= axes.bbox.x1


def test_axis_is_linear_without_an_extreme_p_value():
    _, (low, middle, high) = project_points([1, 2, 3], [1e-5, 1e-20, 1e-35])
    assert low - middle == pytest.approx(middle - high)


@pytest.mark.parametrize("min_p_value", [0.5, 1e-9, 4e-15, 1e-39, 1e-41, 1e-300])
def test_ticks_span_the_axes_and_no_point_touches_an_axis(findings, min_p_value):
    results = pd.DataFrame({"miRNA": ["miR-155", "miR-126"], "logFC": [7, -7], "FDR": [min_p_value, 1]})
    figure = mirprior.plot(mirprior.fit(findings).triage(results, "lung cancer"), "volcano")
    figure.draw_without_rendering()
    axes = figure.axes[0]
    to_fractions = (axes.transData + axes.transAxes.inverted()).transform
    points = to_fractions(np.vstack([collection.get_offsets() for collection in axes.collections]))
    assert len(points) == 2 and ((points > 0.02) & (points < 0.98)).all()
    assert len(axes.get_xticks()) >= 5 and (np.diff(axes.get_yticks()) > 0).all()
    assert to_fractions((0, axes.get_yticks()[-1]))[1] > 0.75
