"""A monotone logistic curve from a score's quantile and rank to a probability. It is invariant to the scores' scale.

`known_counts` is the count of known miRNAs of each disease, or of each candidate's disease.
"""

import numpy as np
lazy from scipy.optimize import minimize

_TOP_FRACTIONS = np.geomspace(1e-7, 1, 400)
"""The top fractions of all candidates at which score thresholds are recorded."""
_GLOBAL_KNOTS = np.array([0, 1, 2, 3, 4.5, 6, 8, 12])
"""The knots of the piecewise linear logit, in -log of the top fraction among all candidates."""
_LOCAL_KNOTS = np.log([1, 5, 25, 125, 10_000])
"""Its knots in log of the rank within the disease."""
_SLOPE_COUNT = len(_GLOBAL_KNOTS) - 1 + len(_LOCAL_KNOTS) - 1
_PRIOR_SLOPE = 0.1
_SAMPLE_SIZE = 150_000
"""Negatives are sampled. With this many, another seed changes a probability by under 0.01."""


def compute_thresholds(scores: np.ndarray) -> np.ndarray:
    """Return the quantiles of the candidates' `scores` at `_TOP_FRACTIONS`."""
    ordered = np.sort(scores) if len(scores) else np.zeros(1)
    return ordered[((1 - _TOP_FRACTIONS) * (len(ordered) - 1)).round().astype(int)].astype(float)


def rank_within_disease(values: np.ndarray, scores: np.ndarray, is_candidate: np.ndarray) -> np.ndarray:
    """Return the rank of each of `values` among the `scores` of its disease's candidates. Ties get their mean rank.

    Each array has a column for each disease.
    """
    ranks = np.empty(values.shape[::-1], np.float32)
    for column, column_values in enumerate(values.T):
        candidates = np.sort(scores[is_candidate[:, column], column])
        order = np.argsort(column_values)  # A search for sorted values is several times faster.
        left, right = (np.searchsorted(candidates, column_values[order], side) for side in ("left", "right"))
        ranks[column, order] = len(candidates) - (left + right - 1) / 2
    return np.maximum(ranks.T, 1)


def _build_features(scores: np.ndarray, thresholds: np.ndarray, ranks: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Return (candidates, weights): segments of the global quantile and of the local rank, and the known `counts`."""
    quantiles = np.interp(scores, thresholds[::-1], -np.log(_TOP_FRACTIONS[::-1]))
    global_segments = np.clip(quantiles[:, None], _GLOBAL_KNOTS[:-1], _GLOBAL_KNOTS[1:]) - _GLOBAL_KNOTS[:-1]
    local_segments = _LOCAL_KNOTS[:-1] - np.clip(np.log(ranks)[:, None], _LOCAL_KNOTS[:-1], _LOCAL_KNOTS[1:])
    return np.column_stack([global_segments, local_segments, np.log1p(counts), counts == 0, np.ones(len(scores))])


def apply_curve(
    weights: np.ndarray, thresholds: np.ndarray, scores: np.ndarray, ranks: np.ndarray, known_counts: np.ndarray
) -> np.ndarray:
    """Return the probability of each of `scores`, which has a column for each disease, like `ranks`."""
    counts = np.broadcast_to(known_counts, scores.shape)
    features = _build_features(scores.ravel(), thresholds, ranks.ravel(), counts.ravel())
    return 1 / (1 + np.exp(-(features @ weights).reshape(scores.shape)))


def fit_curve(
    scores: np.ndarray, is_candidate: np.ndarray, labels: np.ndarray, known_counts: np.ndarray, seed: int
) -> np.ndarray:
    """Return the weights of the curve. Each array has a column for each disease."""
    ranks = rank_within_disease(scores, scores, is_candidate)[is_candidate]
    known_counts = np.broadcast_to(known_counts, is_candidate.shape)[is_candidate]
    scores, labels = scores[is_candidate], labels[is_candidate]

    # Importance sampling favours the top ranks of well-studied diseases, where the probabilities are used.
    importance = np.sqrt((known_counts + 1) / ranks)
    sampling_rates = np.where(labels, 1, np.minimum(importance * _SAMPLE_SIZE / (importance.sum() or 1), 1))
    sample = np.random.default_rng(seed).random(len(labels)) < sampling_rates
    features = _build_features(scores[sample], compute_thresholds(scores), ranks[sample], known_counts[sample])
    return _fit_monotone_regression(features, labels[sample], 1 / sampling_rates[sample])


def _fit_monotone_regression(features: np.ndarray, labels: np.ndarray, sample_weights: np.ndarray) -> np.ndarray:
    """Return the weights of a logistic regression whose first `_SLOPE_COUNT` weights are non-negative."""
    centre = sample_weights @ features / (sample_weights.sum() or 1)
    centre[-1] = 0
    features = features - centre
    # A weak prior, centred on small slopes and the base rate, prevents overconfidence on tiny data.
    prior = np.zeros(features.shape[1])
    prior[:_SLOPE_COUNT] = _PRIOR_SLOPE
    prior[-1] = np.log((labels.sum() + 0.5) / (sample_weights @ ~labels + 1))

    def compute_loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        """Return the loss and its gradient."""
        logits, offset = features @ weights, weights - prior
        normaliser = np.logaddexp(0, logits)
        errors = sample_weights * (np.exp(logits - normaliser) - labels)
        return sample_weights @ (normaliser - labels * logits) + offset @ offset, errors @ features + 2 * offset

    bounds = [(0 if index < _SLOPE_COUNT else None, None) for index in range(len(prior))]
    weights = minimize(compute_loss, prior, jac=True, method="L-BFGS-B", bounds=bounds, options={"ftol": 1e-7}).x
    weights[-1] -= centre @ weights
    return weights
