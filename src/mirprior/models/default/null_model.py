"""The popularity null model: the probability of each link, given only the degrees of its miRNA and its disease."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from mirprior.models.default.arrays import scale_rows

_PSEUDO_COUNT = 0.3
"""Added to each degree, so that a name with no link has a nonzero probability."""
_ITERATIONS = 8
"""Of iterative proportional fitting. The expected degrees are then within a few percent of the observed degrees."""
_MIN_PROBABILITY, _MAX_PROBABILITY = 1e-9, 1 - 1e-4
"""Keep the log odds finite in single precision."""
_RANK = 8
"""The probabilities are smooth in the degrees, so this many singular vectors approximate them."""
_VARIANCE_FLOOR = 0.03
"""Without it, one link between two low-degree names would dominate a profile."""


class Factors(NamedTuple):
    """The low-rank matrix `diseases @ mirnas.T`, which is never materialised."""

    diseases: np.ndarray
    mirnas: np.ndarray

    def scale(self, disease_weights: np.ndarray) -> Factors:
        return Factors(self.diseases * disease_weights.astype(np.float32)[:, None], self.mirnas)


class Moments(NamedTuple):
    """Observed evidence, with its mean and variance under the null model. Each is (diseases, miRNAs)."""

    observed: sparse.csr_array
    expected: Factors
    variance: Factors

    def scale(self, weights: np.ndarray) -> Moments:
        """Multiply each disease's row of every matrix by its entry in `weights`."""
        return Moments(scale_rows(self.observed, weights), self.expected.scale(weights), self.variance.scale(weights))

    def compute_residuals(self, columns: np.ndarray | slice) -> np.ndarray:
        """Return observed minus expected, of shape (`columns`, miRNAs)."""
        residuals = -self.expected.diseases[columns] @ self.expected.mirnas.T
        observed = self.observed[columns].tocoo()
        residuals[observed.row, observed.col] += observed.data
        return residuals


class MirnaOdds:
    """The factor u of a link's odds u(miRNA) v(disease), fitted so that the expected degrees equal the observed ones.

    Equal degrees have equal odds, so the fit uses one class per distinct degree. Names with no link have no weight.
    """

    def __init__(self, links: sparse.csr_array) -> None:
        # Degree 0 is always a class, so that the classes are the same with and without such miRNAs.
        all_degrees = np.concatenate([links.sum(0), [0]], dtype=np.float64)
        degrees, classes, sizes = np.unique(all_degrees, return_inverse=True, return_counts=True)
        self.mirna_classes = classes[:-1]
        self._class_sizes = np.where(degrees > 0, sizes, 0)
        self._linked_mirna_count = int(self._class_sizes.sum())
        self._link_count = links.nnz

        disease_degrees = links.sum(1)
        disease_degrees, disease_counts = np.unique(disease_degrees[disease_degrees > 0], return_counts=True)
        self._odds = mirna_targets = _smooth_degrees(degrees, int(disease_counts.sum()))
        disease_targets = _smooth_degrees(disease_degrees, self._linked_mirna_count)
        disease_odds = disease_targets / (self._link_count + 1)
        for _ in range(_ITERATIONS if links.nnz else 0):
            self._odds = self._odds * mirna_targets / (disease_counts @ self._to_probabilities(disease_odds))
            disease_odds *= disease_targets / (self._to_probabilities(disease_odds) @ self._class_sizes)

    def _to_probabilities(self, disease_odds: np.ndarray) -> np.ndarray:
        odds = np.outer(disease_odds, self._odds)
        return odds / (1 + odds)

    def fit_probabilities(self, disease_degrees: np.ndarray) -> np.ndarray:
        """Return the probabilities, of shape (`disease_degrees`, miRNA classes). Each row is fitted independently."""
        targets = _smooth_degrees(disease_degrees, self._linked_mirna_count)
        disease_odds = targets / (self._link_count + 1)
        for _ in range(2 * _ITERATIONS if self._link_count else 0):
            disease_odds *= targets / (self._to_probabilities(disease_odds) @ self._class_sizes)
        return self._to_probabilities(disease_odds).clip(_MIN_PROBABILITY, _MAX_PROBABILITY)

    @cached_property
    def grid_probabilities(self) -> np.ndarray:
        """The probabilities on a geometric grid of 64 values that spans all possible disease degrees."""
        return self.fit_probabilities(np.geomspace(1, self._linked_mirna_count + 1, 64) - 1)


def _smooth_degrees(degrees: np.ndarray, max_degree: int) -> np.ndarray:
    """Map `degrees` into the open interval from 0 to `max_degree`."""
    limit = max(max_degree, 1)
    return (np.minimum(degrees.astype(float), limit) + _PSEUDO_COUNT) * limit / (limit + 2 * _PSEUDO_COUNT)


class NullModel:
    """A (diseases, miRNAs) link matrix, with the degree of each disease and the null probability of each cell."""

    def __init__(self, links: sparse.csr_array, mirna_odds: MirnaOdds) -> None:
        self.links = links
        self.degrees = links.sum(1)
        self._odds = mirna_odds
        distinct_degrees, self._disease_classes = np.unique(self.degrees, return_inverse=True)
        self._probabilities = mirna_odds.fit_probabilities(distinct_degrees)

    def get_probabilities(self, columns: np.ndarray) -> np.ndarray:
        """Return the null probabilities, of shape (`columns`, miRNAs)."""
        return self._probabilities[self._disease_classes[columns]].astype(np.float32)[:, self._odds.mirna_classes]

    @cached_property
    def raw(self) -> Moments:
        return Moments(self.links, self._factorise(lambda p: p), self._factorise(lambda p: p * (1 - p)))

    @cached_property
    def standardised(self) -> Moments:
        """Each cell divided by its standard deviation, so that an improbable link has more weight."""
        diseases, mirnas = self.links.nonzero()
        scales = _compute_scale(self._probabilities)[self._disease_classes[diseases], self._odds.mirna_classes[mirnas]]
        observed = sparse.csr_array((scales.astype(np.float32), (diseases, mirnas)), shape=self.links.shape)
        expected = self._factorise(lambda p: p * _compute_scale(p))
        return Moments(observed, expected, expected.scale(np.zeros(len(self.degrees))))

    def _factorise(self, transform: Callable[[np.ndarray], np.ndarray]) -> Factors:
        """Return the low-rank approximation of an elementwise `transform` of the probabilities."""
        basis = np.linalg.svd(transform(self._odds.grid_probabilities), full_matrices=False).Vh[:_RANK].T
        coordinates = (transform(self._probabilities) @ basis).astype(np.float32)
        return Factors(coordinates[self._disease_classes], basis.astype(np.float32)[self._odds.mirna_classes])


def _compute_scale(probabilities: np.ndarray) -> np.ndarray:
    return 1 / np.sqrt(probabilities * (1 - probabilities) + _VARIANCE_FLOOR)
