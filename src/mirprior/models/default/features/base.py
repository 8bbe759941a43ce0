"""The feature classes. Each has a `name`, and a `compute(block)` that returns one value per cell.

A *marginal* feature describes a miRNA or a disease independently, such as how much it is studied.

A *neighbourhood* feature compares the links of a pair's neighbours with the null model. It is 0 if they agree, and has
the sign of the summed residuals. It can therefore be attributed to the neighbours in proportion to their residuals,
which gives the reasons for a score.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mirprior.models.default.arrays import Matrix, to_dense
from mirprior.models.default.block import Block
from mirprior.models.default.null_model import Factors, Moments


class MirnaFeature(NamedTuple):
    name: str
    by_mirna: np.ndarray

    def compute(self, block: Block) -> np.ndarray:
        return block.gather(self.by_mirna.astype(np.float32))


class DiseaseFeature(NamedTuple):
    name: str
    by_disease: np.ndarray

    def compute(self, block: Block) -> np.ndarray:
        return block.gather(self.by_disease[block.columns, None].astype(np.float32))


class BlockFeature(NamedTuple):
    """A marginal feature that is computed on demand, for the diseases of a block."""

    name: str
    compute: Callable[[Block], np.ndarray]


def build_degree_feature(name: str, get_weights: Callable[[Block], Matrix]) -> BlockFeature:
    """Return the feature log(1 + weighted sum of the direct degrees of the disease's neighbours)."""

    def compute(block: Block) -> np.ndarray:
        return block.gather(np.log1p(get_weights(block) @ block.context.direct.degrees)[:, None])

    return BlockFeature(name, compute)


class LogRatio(NamedTuple):
    """The statistic log(observed / expected), for many or well-studied neighbours."""

    smoothing: float
    """Added to both terms: approximately the expected evidence at which the statistic becomes reliable."""

    def compute(self, observed: np.ndarray, moments: Moments, aggregate: Callable[[Factors], np.ndarray]) -> np.ndarray:
        # The factors are approximate, so a sum near 0 can be slightly negative.
        return np.log((observed + self.smoothing) / (np.abs(aggregate(moments.expected)) + self.smoothing))


class NewtonStep(NamedTuple):
    """The statistic (observed - expected) / variance: one Newton step toward the log odds ratio, for few neighbours."""

    smoothing: float
    """Added to the variance, with the same effect as in `LogRatio`."""

    def compute(self, observed: np.ndarray, moments: Moments, aggregate: Callable[[Factors], np.ndarray]) -> np.ndarray:
        step = (observed - aggregate(moments.expected)) / (np.abs(aggregate(moments.variance)) + self.smoothing)
        return step / np.sqrt(np.sqrt(1 + step * step))  # A large step overshoots, so it is damped to its square root.


@dataclass(frozen=True, eq=False)
class MirnaNeighbourhood:
    """The links between the miRNA's neighbours and the disease."""

    name: str
    weights: Matrix
    """(neighbours, miRNAs)."""
    moments: Moments
    statistic: LogRatio | NewtonStep

    @cached_property
    def _neighbour_moments(self) -> Moments:
        observed, *all_factors = self.moments
        return Moments(observed, *(Factors(diseases, self.weights.T @ mirnas) for diseases, mirnas in all_factors))

    def compute(self, block: Block) -> np.ndarray:
        def aggregate(factors: Factors) -> np.ndarray:
            return block.gather(factors.diseases[block.columns] @ factors.mirnas.T)

        observed = block.sum_over_mirnas(self.weights, self.moments.observed)
        return self.statistic.compute(observed, self._neighbour_moments, aggregate)

    def compute_residuals(self, block: Block, row: int) -> np.ndarray:
        """Return each miRNA's weighted residual, for the miRNA `row` and the single disease of `block`."""
        return to_dense(self.weights[:, [row]])[:, 0] * self.moments.compute_residuals(block.columns)[0]


class DiseaseNeighbourhood(NamedTuple):
    """The links between the miRNA and the disease's neighbours."""

    name: str
    get_weights: Callable[[Block], Matrix]
    """Returns an array of shape (block diseases, neighbours)."""
    moments: Moments
    statistic: LogRatio | NewtonStep

    def compute(self, block: Block) -> np.ndarray:
        weights = self.get_weights(block)

        def aggregate(factors: Factors) -> np.ndarray:
            return block.gather((weights @ factors.diseases) @ factors.mirnas.T)

        return self.statistic.compute(block.sum_over_diseases(weights, self.moments.observed), self.moments, aggregate)

    def compute_residuals(self, block: Block, row: int) -> np.ndarray:
        """Return each disease's weighted residual, for the miRNA `row` and the single disease of `block`."""
        observed, expected, _ = self.moments
        residuals = observed[:, [row]].toarray()[:, 0] - expected.diseases @ expected.mirnas[row]
        return to_dense(self.get_weights(block))[0] * residuals


Neighbourhood = MirnaNeighbourhood | DiseaseNeighbourhood
type Feature = MirnaFeature | DiseaseFeature | BlockFeature | Neighbourhood
