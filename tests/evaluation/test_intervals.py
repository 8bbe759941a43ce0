"""The interval on null data. Run this file as a script for the table in docs/evaluation.md."""

import io
from itertools import product

import numpy as np
import pandas as pd
import pytest

import mirprior
from mirprior.base.threads import limit_blas_threads
from mirprior.evaluation.protocols import PROTOCOLS
from mirprior.evaluation.results import MIN_INTERVAL_DISEASES, _compute_interval, _draw_half_samples, _Estimate
from mirprior.report.export import write_result

MAX_ERROR_RATE = 0.065
"""The nominal 5%, and the sampling error of 2,000 null data sets."""
BATCH_SIZE = 100


def simulate_error_rates(evaluation, disease_counts, batch_count):
    """Return, by metric and disease count, the fraction of null data sets whose interval excludes 0.

    A null data set samples diseases of `evaluation`, and swaps its two models' results for a random half of them.
    """
    rng = np.random.default_rng(0)
    [model] = set(evaluation.item_metrics) - {evaluation.baseline}
    rows = []
    for metric, disease_count in product(evaluation.item_metrics[model][0], disease_counts):
        first, second = (evaluation._estimate_metric(name, metric) for name in (model, evaluation.baseline))
        if np.allclose(first.value_by_disease, second.value_by_disease):
            continue
        values = np.array([first.value_by_disease, second.value_by_disease])
        is_error = []
        for _ in range(batch_count):
            sample = rng.choice(np.flatnonzero(first.weight_by_disease), (disease_count, BATCH_SIZE))
            swap = rng.integers(2, size=sample.shape)
            pair = [
                _Estimate(None, values[index, sample], first.weight_by_disease[sample]) for index in (swap, 1 - swap)
            ]
            with limit_blas_threads():
                low, high = _compute_interval(*pair, _draw_half_samples(rng, disease_count))
            is_error.append((low > 0) | (high < 0))
        rows.append({"metric": metric, "diseases": disease_count, "error_rate": np.mean(is_error)})
    return pd.DataFrame(rows)


class RandomScores:
    def fit(self, data):
        rng = np.random.default_rng(int(data.matrix.sum()))
        type_scores = rng.random((*data.shape, len(data.types)))
        return mirprior.Fit(rng.random(data.shape), type_scores)


def create_associations(disease_count, seed=0):
    rng = np.random.default_rng(seed)
    row_count = 25 * disease_count
    return pd.DataFrame(
        {
            "mirna": [f"hsa-mir-{100 + number}" for number in rng.integers(80, size=row_count)],
            "disease": [f"Condition {number % disease_count}" for number in range(row_count)],
            "type": rng.choice(["circulation", "target gene", "genetics"], row_count),
            "pmid": 20_000_000 + rng.permutation(row_count),
        }
    )


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_null_error_rate_is_nominal_from_the_minimum_disease_count(protocol):
    test = create_associations(60, seed=1) if protocol == "external" else None
    evaluation = mirprior.evaluate(create_associations(60), RandomScores(), protocol, test=test, jobs=1)
    rates = simulate_error_rates(evaluation, [MIN_INTERVAL_DISEASES, 12, 40], batch_count=20)
    assert rates.groupby("diseases")["error_rate"].mean().between(0.005, MAX_ERROR_RATE).all()


@pytest.mark.parametrize("disease_count", [2, MIN_INTERVAL_DISEASES - 1, MIN_INTERVAL_DISEASES])
def test_interval_and_significance_marks_require_the_minimum_disease_count(disease_count):
    data = mirprior.load(create_associations(disease_count))

    class Oracle:
        def fit(self, _):
            return data.known.astype(float)

    table = mirprior.evaluate(data, Oracle(), folds=2, jobs=1).table
    rows = table.query("model == 'Oracle' and known_mirnas == 'all'")
    has_interval = disease_count >= MIN_INTERVAL_DISEASES
    assert (rows["diseases"] == disease_count).all() and (rows["difference"] > 0).all()
    assert (rows[["low", "high"]].notna() == has_interval).all(axis=None)
    assert any(note.code == "evaluation.no_interval" for note in table.attrs["notes"]) == table["low"].isna().any()

    stream = io.BytesIO()
    write_result(table, stream, "tex")
    assert (rb"\uparrow" in stream.getvalue()) == has_interval
    assert (b"No difference is tested" in stream.getvalue()) != has_interval
    axis_label = mirprior.plot(table, "intervals").axes[0].get_xlabel()
    assert ("95% interval" in axis_label) == has_interval
    assert ("no interval" in axis_label) != has_interval


if __name__ == "__main__":
    data_by_protocol = {"types": "typed-3.2", "triples": "typed-3.2", "time": "hmdd-3.2", "rolling": "hmdd-3.2"}
    tables = []
    for protocol in PROTOCOLS:
        data_name = data_by_protocol.get(protocol, "pairs-5430")
        model_name = "nlpmmda" if data_name == "typed-3.2" else "ridge"
        result = mirprior.evaluate(
            data_name, model_name, protocol, test="huang-2019" if protocol == "external" else None
        )
        tables.append(simulate_error_rates(result, [6, 10, 20, 40, 100], batch_count=20))
    rates = pd.concat(tables).eval("error_rate = 100 * error_rate")
    print(rates.pivot_table("error_rate", "metric", "diseases", margins=True).round(1).to_string())
    print(rates.groupby("diseases")["error_rate"].max().round(1).to_string())
