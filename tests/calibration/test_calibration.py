import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import rankdata

import mirprior
from mirprior.calibration.bands import get_band_index
from mirprior.calibration.curve import apply_curve, compute_thresholds, fit_curve, rank_within_disease
from mirprior.calibration.validation import compute_precision_table, run_validation
from mirprior.data.training import select_training_subset
from mirprior.evaluation.metrics import compute_calibration_error
from mirprior.models.registry import build_model


@given(st.integers(0, 999))
def test_ranks_match_scipy(seed):
    rng = np.random.default_rng(seed)
    scores, is_candidate = rng.integers(5, size=(12, 3)).astype(float), rng.random((12, 3)) < 0.7
    ranks = rank_within_disease(scores, scores, is_candidate)
    for column, mask in enumerate(is_candidate.T):
        assert ranks[mask, column].tolist() == rankdata(-scores[mask, column]).tolist()


def test_curve_recovers_true_probabilities_from_rescaled_scores():
    rng = np.random.default_rng(0)
    signal = rng.normal(size=(400, 150))
    expected = 1 / (1 + np.exp(4 - 1.5 * signal))
    scores, is_candidate, known_counts = np.exp(signal), np.ones(signal.shape, bool), np.full(150, 10)
    weights = fit_curve(scores, is_candidate, rng.random(signal.shape) < expected, known_counts, seed=0)
    ranks = rank_within_disease(scores, scores, is_candidate)
    probabilities = apply_curve(weights, compute_thresholds(scores.ravel()), scores, ranks, known_counts)
    assert np.abs(probabilities - expected).mean() < 0.1 * np.abs(expected.mean() - expected).mean()


@pytest.mark.parametrize("type_index", [None, 1])
def test_precision_table_matches_a_reference_loop(dated, type_index):
    validation = run_validation(build_model("default"), select_training_subset(dated), 0)
    training, full_data, fit = validation.training_data, validation.full_data, validation.fit
    scores, known, labels = fit.scores, training.known, full_data.known
    if type_index is not None:
        scores, known, labels = (
            fit.type_scores[..., type_index],
            training.known_tensor[..., type_index],
            full_data.known_tensor[..., type_index],
        )
    table, bands = compute_precision_table(validation, type_index), get_band_index(training.known.sum(0))
    for table_column, sort_key in ((1, scores), (2, fit.specific)):
        precisions = []
        for column in range(full_data.shape[1]):
            rows = np.flatnonzero(validation.is_rankable[:, column] & ~known[:, column])
            precisions.append(labels[rows[np.argsort(-sort_key[rows, column])[:10]], column].mean())
        for band in set(bands):
            assert table[band, table_column] == pytest.approx(np.array(precisions)[bands == band].mean())


def test_probabilities_are_calibrated_on_later_papers(real):
    """On the top 50 of each disease, until the evidence has grown by 25%. A constant probability must fail."""
    data = mirprior.load("hmdd-3.2")
    training, labels = data.select_before(data.compute_pmid_quantile(0.8)), data.known
    prediction = mirprior.fit(training)
    is_candidate = np.outer(training.matrix.any(1) & training.is_recommendable, training.known.any(0)) & ~training.known
    columns = np.flatnonzero(is_candidate.sum(0) >= 50)
    top = np.argsort(np.where(is_candidate, -prediction.scores, np.inf), axis=0)[:50, columns], columns
    probabilities, outcomes = prediction.probabilities[top].ravel(), labels[top].ravel()
    assert compute_calibration_error(probabilities, outcomes) < 0.02
    assert np.mean((probabilities - outcomes) ** 2) < 0.95 * outcomes.var()
    is_likely = probabilities > 0.2
    assert is_likely.sum() > 200
    assert outcomes[is_likely].mean() == pytest.approx(probabilities[is_likely].mean(), rel=0.25)
