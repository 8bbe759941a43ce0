"""WBSMDA: Chen et al. 2016, Scientific Reports 6:21106."""

from dataclasses import dataclass

import numpy as np

from mirprior.models.interface import Fit
from mirprior.models.published.network import ClosedForm, Columns, Network
from mirprior.similarity.profiles import compute_best_matches

_MIN_BETWEEN_SCORE = 1e-6
"""Keeps the ratio finite for an item with zero similarity to all items outside the profile."""


@dataclass(frozen=True)
class Wbsmda(ClosedForm):
    """Within-scores over between-scores, multiplied for both sides.

    A pair's within-score on the miRNA side is the miRNA's highest similarity to one that has the disease;
    its between-score is the highest to another that does not. A side with no known link is omitted.
    """

    def score(self, network: Network, columns: Columns) -> Fit:
        mirnas = _copy_without_diagonal(network.compute_mirna_similarity())
        diseases = _copy_without_diagonal(network.compute_disease_similarity())
        mirna_side = _compute_score_ratio(network.matrix[:, columns].T, mirnas).T
        disease_side = _compute_score_ratio(network.matrix, diseases[:, columns])
        return Fit(mirna_side * disease_side)


def _copy_without_diagonal(similarity: np.ndarray) -> np.ndarray:
    similarity = similarity.copy()
    np.fill_diagonal(similarity, 0)
    return similarity


def _compute_score_ratio(profiles: np.ndarray, similarity: np.ndarray) -> np.ndarray:
    within = compute_best_matches(profiles, similarity)
    between = _find_best_outside_matches(profiles, similarity)
    return np.where(profiles.any(1, keepdims=True), within / np.maximum(between, _MIN_BETWEEN_SCORE), 1)


def _find_best_outside_matches(profiles: np.ndarray, similarity: np.ndarray) -> np.ndarray:
    """Return the best match outside each of `profiles`. They are sparse, so the nearest few items usually suffice."""
    items = np.arange(similarity.shape[1])
    best = np.zeros((len(profiles), len(items)))
    is_pending = np.ones(best.shape, bool)
    for next_nearest in np.argsort(-similarity, axis=0):
        is_match = is_pending & ~profiles[:, next_nearest]
        np.copyto(best, similarity[next_nearest, items], where=is_match)
        is_pending &= ~is_match
        if not is_pending.any():
            break
    return best
