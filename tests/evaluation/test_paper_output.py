"""The figures and the LaTeX table of an evaluation."""

import io
import re

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import mirprior
from mirprior.base.result import attach_metadata
from mirprior.report.evaluation_plots import PLOTS, list_available_plots
from mirprior.report.latex import write_latex

SPECIAL_CHARACTER_NAME = "_my $x^$ 50% & β"


@pytest.fixture(scope="module")
def result(small):
    return mirprior.evaluate(small, {SPECIAL_CHARACTER_NAME: "ridge", "hgimda": "hgimda"}, baseline="hgimda", folds=3)


def draw_plot(table, name):
    figure = Figure()
    axes = figure.add_subplot()
    PLOTS[name](axes, table)
    figure.savefig(io.BytesIO(), format="svg")
    return axes


def render_latex(table):
    stream = io.StringIO()
    write_latex(table, stream)
    return stream.getvalue()


@pytest.mark.parametrize(("name", "metric"), [("roc", "auroc"), ("precision-recall", "ap")])
def test_legend_has_the_metric_of_each_remaining_model(result, name, metric):
    table = result.table.query("model != 'hgimda'").sort_values("value", ignore_index=True)[["model", "value"]]
    model, popularity = (text.get_text() for text in draw_plot(table, name).get_legend().get_texts())
    assert model.endswith(f"β ({metric.upper()} {result.get_value(SPECIAL_CHARACTER_NAME, metric):.3f})")
    assert popularity == f"popularity ({metric.upper()} {result.get_value('popularity', metric):.3f})"


def test_interval_plot_needs_only_the_columns(result):
    rows = result.table.query("metric == 'map' and known_mirnas == 'all'").sort_values("low")
    without_attrs = pd.DataFrame(rows.to_dict("list"))
    assert list_available_plots(without_attrs) == ["intervals"]
    axes = draw_plot(without_attrs, "intervals")
    compared = without_attrs[without_attrs["model"] != "hgimda"]
    endpoints = [line[:, 0].tolist() for line in axes.collections[0].get_segments()]
    assert endpoints == compared[["low", "high"]].to_numpy().tolist()
    assert axes.get_yticklabels()[compared["model"].tolist().index("popularity")].get_text() == "popularity, MAP"
    assert "hgimda" in axes.get_xlabel()


def test_table_subsets_render_in_latex_and_every_available_plot(result):
    table = result.table
    assert (
        list_available_plots(table) == list(PLOTS)
        and list_available_plots(table[:0]) == list_available_plots(pd.DataFrame({"rank": [1]})) == []
    )
    bands = table.query("known_mirnas != 'all'")[:6]
    for subset in (
        bands,
        table[["value"]],
        table[["model", "difference", "low", "high"]][:5],
        table[:0],
        result.by_fold,
    ):
        for name in list_available_plots(subset):
            assert draw_plot(subset, name).has_data()
        assert r"\bottomrule" in render_latex(subset)


def test_latex_table_has_a_row_per_model_and_a_column_per_metric(result):
    text = render_latex(result.table)
    header, *rows = (line for line in text.splitlines() if " & " in line)
    assert header.startswith("Model & AUROC & AP & MAP") and len(rows) == 3 and text.isascii()
    row = result.table.query("model == 'popularity' and known_mirnas == 'all' and metric == 'auroc'").iloc[0]
    assert row["high"] < 0
    assert rows[-1].startswith(rf"popularity & ${row['value']:.3f}^{{\downarrow}} \pm {row['sd']:.3f}$ &")
    assert rows[0].startswith(r"\_my \$x{\textasciicircum}\$ 50\% \& \ensuremath{\beta} &")


def test_latex_escapes_special_characters():
    text = render_latex(pd.DataFrame({"a#": [r"[1] \input{x}" + "\n\n~"], "b": [0.5]}))
    assert r"a\# & b \\" in text
    assert r"{}[1] {\textbackslash}input\{x\}  {\textasciitilde} & 0.5" in text
    assert "longtable" in render_latex(pd.DataFrame({"rank": range(100)}))


def test_latex_caption_describes_the_folds_and_the_propagation(result, dated):
    assert "3 folds, 1 repeat. A pair is known if it is reported for the disease or for a narrower" in render_latex(
        result.table
    )
    rolling = mirprior.evaluate(dated, [], "rolling", cut=[20_000_500, 20_000_700], repeats=3, as_filed=True)
    text = render_latex(rolling.table)
    assert "2 folds, 3 repeats." in text
    assert "20,000,500; 20,000,700. A pair is known only if it is annotated directly to the disease." in text
    assert re.search(r"\\label\{tab:evaluation-[a-z0-9-]+-rolling\}", text)


def test_latex_of_another_result_type_uses_the_terminal_columns_and_precision():
    table = pd.DataFrame({"mirna": ["a"], "probability": [0.12345], "hidden": [1]})
    text = render_latex(
        attach_metadata(
            table, "rank", "A list", summary_columns=["mirna", "probability"], provenance={"disease": "Glioma"}
        )
    )
    assert "mirna & probability \\\\" in text and r"a & 0.12 \\" in text and r"\label{tab:rank-glioma}" in text


def test_roc_curve_of_constant_scores_is_the_diagonal(small):
    class Constant:
        def fit(self, data):
            return np.zeros(data.shape)

    line = draw_plot(mirprior.evaluate(small, Constant(), folds=2).table, "roc").lines[0]
    np.testing.assert_allclose(line.get_xdata(), line.get_ydata(), atol=1e-12)
    assert line.get_xdata()[[0, -1]].tolist() == [0, 1]
