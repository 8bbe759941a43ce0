import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import mirprior
from mirprior import InputError
from mirprior.evaluation import execution
from mirprior.evaluation.protocols import PROTOCOLS, Splitter
from mirprior.models.interface import fit_model
from mirprior.models.registry import build_model


class Spy:
    """Return fixed `scores`, and record the training data of each fit."""

    def __init__(self, scores):
        self.scores, self.training_sets = scores, []

    def fit(self, data):
        self.training_sets.append(data)
        return self.scores


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_every_protocol_runs_and_includes_popularity(dated, made_up, protocol):
    test = made_up(seed=5, mirnas=150) if protocol == "external" else None
    table = mirprior.evaluate(dated, "ridge", protocol, test=test).table
    assert set(table["model"]) == {"ridge", "popularity"}
    assert table["value"].between(0, 1 + 1e-9).all()
    assert (table.query("model == 'popularity'")[["difference", "low", "high"]] == 0).all(axis=None)
    assert table["known_mirnas"].nunique() > 1


def test_default_folds_are_the_reference_folds(small):
    small = small.as_filed()
    spy = Spy(small.matrix.astype(float))
    assert mirprior.evaluate(small, spy, jobs=1).get_value("Spy", "ap") == pytest.approx(1)
    known = np.argwhere(small.matrix)
    order = np.random.default_rng(0).permutation(len(known))
    for index, training in enumerate(spy.training_sets):
        assert np.argwhere(small.matrix & ~training.matrix).tolist() == sorted(known[order[index::5]].tolist())


def test_popularity_matches_reference_values_on_the_benchmarks(real):
    result = mirprior.evaluate("pairs-5430", [])
    values = [result.get_value("popularity", metric) for metric in ("auroc", "ap")]
    assert values == pytest.approx([0.9187, 0.1926], abs=1e-4)
    types = [
        mirprior.evaluate(name, [], "types").get_value("popularity", "top1") for name in ("typed-2.0", "typed-3.2")
    ]
    assert types == pytest.approx([0.664, 0.631], abs=1e-3)


def test_drmda_reaches_its_auroc_on_the_benchmark(real):
    assert mirprior.evaluate("pairs-5430", "drmda", jobs=1).get_value("drmda", "auroc") >= 0.91


def test_leave_one_out_uses_folds_for_a_trained_model_unless_exact(findings):
    class Refitted:
        def fit(self, data):
            return build_model("ridge").fit(data)

    assert "Refitted (10-fold)" in mirprior.evaluate(findings, Refitted(), "leave-one-out").item_metrics
    exact = mirprior.evaluate(findings, [Refitted(), "ridge"], "leave-one-out", exact=True)
    assert exact.get_value("Refitted", "local_auroc") == pytest.approx(exact.get_value("ridge", "local_auroc"))


def test_external_pairs_are_matched_by_resolved_name(findings):
    later = pd.DataFrame(
        {
            "mirna": ["miR-21-5p", "miR-10b", "miR-1"],
            "disease": ["lung cancer", "lung tumour", "breast cancer"],
        }
    )
    metrics = mirprior.evaluate(findings, [], "external", test=later).item_metrics["popularity"][0]
    assert len(metrics["ap"]) == 2  # miR-21 in lung cancer is no new association.


def test_parallel_and_resumed_runs_equal_a_serial_run(small, tmp_path, monkeypatch):
    monkeypatch.setenv("MIRPRIOR_CACHE", str(tmp_path / "parallel"))
    parallel = mirprior.evaluate(small, "rbmmmda", jobs=2, repeats=2).table
    monkeypatch.setenv("MIRPRIOR_CACHE", str(tmp_path / "serial"))
    started_tasks, run_task = [], execution.run_task

    def run_or_interrupt(task, splitter):
        started_tasks.append(task)
        if len(started_tasks) == 14:
            raise KeyboardInterrupt
        return run_task(task, splitter)

    monkeypatch.setattr(execution, "run_task", run_or_interrupt)
    with pytest.raises(KeyboardInterrupt):
        mirprior.evaluate(small, "rbmmmda", jobs=1, repeats=2)
    pd.testing.assert_frame_equal(mirprior.evaluate(small, "rbmmmda", jobs=1, repeats=2).table, parallel)
    assert len(started_tasks) == 21


def test_any_model_can_be_the_baseline_and_popularity_is_retained(small):
    forward = mirprior.evaluate(small, ["hgimda"], baseline="Ridge").table.set_index(
        ["model", "known_mirnas", "metric"]
    )
    reverse = mirprior.evaluate(small, ["ridge"], baseline="hgimda").table.set_index(
        ["model", "known_mirnas", "metric"]
    )
    hgimda, ridge = forward.loc["hgimda"], forward.loc["ridge"]
    np.testing.assert_allclose(hgimda["difference"], hgimda["value"] - ridge["value"])
    np.testing.assert_allclose(hgimda["popularity"], forward.loc["popularity"]["value"])
    np.testing.assert_allclose(hgimda["baseline_value"], ridge["value"])
    np.testing.assert_allclose(hgimda["low"], -reverse.loc["ridge"]["high"], atol=1e-12)
    assert (ridge[["difference", "low", "high"]] == 0).all(axis=None) and set(forward["baseline"]) == {"ridge"}


def test_interval_is_paired(small):
    table = mirprior.evaluate(small, {"A": "ridge", "B": "ridge:penalty=100"}, baseline="a").table
    assert (table.query("model == 'B' and diseases >= 6")[["low", "high"]] == 0).all(axis=None)
    assert (table.query("model == 'popularity' and known_mirnas == 'all'").eval("high - low") > 0).all()


def test_mean_and_standard_deviations_match_the_folds_and_repeats(small):
    result = mirprior.evaluate(small, "ridge", folds=3, repeats=2)
    splitter = Splitter(small, "pairs", folds=3)
    aucs = []
    for seed, index in np.ndindex(2, 3):
        fold = splitter.build_fold(index, seed)
        aucs.append(
            roc_auc_score(
                fold.test[fold.is_ranked], fit_model(build_model("ridge"), fold.training).scores[fold.is_ranked]
            )
        )
    row = result.table.query("model == 'ridge' and metric == 'auroc' and known_mirnas == 'all'").iloc[0]
    repeat_sd = np.std([np.mean(aucs[:3]), np.mean(aucs[3:])], ddof=1)
    assert [row["value"], row["sd"], row["repeat_sd"]] == pytest.approx(
        [np.mean(aucs), np.std(aucs, ddof=1), repeat_sd]
    )
    assert result.by_fold.query("model == 'ridge' and metric == 'auroc'")["value"].tolist() == pytest.approx(aucs)


def test_rolling_protocol_reports_the_cut_of_each_fold(dated):
    cuts = [20_000_500, 20_000_700]
    by_fold = mirprior.evaluate(dated, [], "rolling", cut=cuts).by_fold.query("metric == 'map'")
    assert by_fold["cut"].tolist() == cuts
    assert by_fold["value"].iloc[-1] == mirprior.evaluate(dated, [], "time", cut=cuts[-1]).get_value(
        "popularity", "map"
    )


def test_as_filed_uses_direct_annotations_only(small):
    as_filed = mirprior.evaluate(small, [], as_filed=True)
    assert sum(len(fold["ap"]) for fold in as_filed.item_metrics["popularity"]) == small.matrix.sum()
    assert as_filed.get_value("popularity", "ap") != mirprior.evaluate(small, []).get_value("popularity", "ap")


def test_popularity_matches_reference_values_on_a_temporal_split(real):
    """The expected values are from an independent implementation, which parsed the sources slightly differently."""
    result = mirprior.evaluate("current", [], "time", cut=33_400_000)
    assert [result.get_value("popularity", metric) for metric in ("ap", "map")] == pytest.approx(
        [0.181, 0.166], abs=0.01
    )


@pytest.mark.parametrize(
    "arguments",
    [
        {"protocol": "nope"},
        {"protocol": "external"},
        {"folds": 1},
        {"repeats": 0},
        {"cut": 5},
        {"baseline": "nope"},
        {"ignore": "example"},
        {"protocol": "rolling", "folds": 10**9},
        {"protocol": "time", "cut": [20_000_100, 20_000_200]},
        {"protocol": "time", "cut": 5},
    ],
)
def test_invalid_arguments_are_rejected(small, arguments):
    with pytest.raises(InputError):
        mirprior.evaluate(small, "ridge", **arguments)
