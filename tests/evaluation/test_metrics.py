import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score, roc_auc_score, roc_curve

from mirprior.evaluation.curves import compute_mean_curves
from mirprior.evaluation.metrics import (
    RankCounts,
    compute_calibration_error,
    compute_local_metrics,
    compute_pooled_metrics,
    compute_type_metrics,
)

SCORES = st.lists(st.integers(0, 6), min_size=1, max_size=25).map(np.array)


def test_positive_tied_with_four_negatives_gets_the_mean_rank():
    counts = RankCounts.from_scores(np.ones(1), np.ones(4))
    assert (counts.rank[0], counts.auc[0], counts.count_hits(1)) == (3, 0.5, 0.2)


@given(SCORES, SCORES)
def test_metrics_match_scikit_learn(positives, negatives):
    counts, scores = RankCounts.from_scores(positives, negatives), np.concatenate([positives, negatives])
    labels = np.arange(len(scores)) < len(positives)
    assert counts.auc.mean() == pytest.approx(roc_auc_score(labels, scores))
    assert counts.precision.mean() == pytest.approx(average_precision_score(labels, scores))


@given(st.integers(0, 999))
def test_local_metrics_match_a_reference_loop(seed):
    rng = np.random.default_rng(seed)
    scores, test = rng.random((30, 4)), rng.random((30, 4)) < 0.15
    metrics, columns = compute_local_metrics(scores, test, ~test), np.flatnonzero(test.any(0))
    hits = np.array([test[np.argsort(-scores[:, column])[:10], column].sum() for column in columns])
    np.testing.assert_allclose(
        metrics["map"][:, 1], [average_precision_score(test[:, column], scores[:, column]) for column in columns]
    )
    np.testing.assert_allclose(metrics["precision_at_10"][:, 1], hits / 10)
    np.testing.assert_allclose(metrics["recall_at_10"][:, 1], hits / test[:, columns].sum(0))


def test_tied_types_count_fractionally_in_top1():
    metrics = compute_type_metrics(
        np.array([[1.0, 1, 0], [0, 2, 1]]), np.array([[1, 0, 0], [0, 1, 1]], bool), np.zeros(2)
    )
    assert metrics["top1"][:, 1].tolist() == [0.5, 1]


def test_calibration_error_matches_a_worked_example():
    assert compute_calibration_error(
        np.array([0.1, 0.1, 0.9, 0.9]), np.array([0, 0, 1, 0]), bin_count=2
    ) == pytest.approx(0.25)


@given(SCORES, SCORES)
def test_roc_curve_matches_scikit_learn(positives, negatives):
    scores = np.concatenate([positives, negatives])[:, None]
    labels = np.arange(len(scores))[:, None] < len(positives)
    curve = compute_mean_curves({"model": [compute_pooled_metrics(scores, labels, ~labels)]})
    rates, recalls, _ = roc_curve(labels.ravel(), scores.ravel())
    # Just below each recall, since a horizontal segment of the curve has many false-positive rates.
    np.testing.assert_allclose(curve["fpr"], np.interp(curve["recall"] - 1e-10, recalls, rates), atol=1e-6)
