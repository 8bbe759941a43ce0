"""HDMP: Xuan et al. 2013, PLoS ONE 8(8):e70204."""

from dataclasses import dataclass

import numpy as np

from mirprior.models.interface import Fit, check_setting
from mirprior.models.published.network import ClosedForm, Columns, Network

_TIE_TOLERANCE = 1e-12


@dataclass(frozen=True)
class Hdmp(ClosedForm):
    """The sum of functional similarities to those of the k nearest miRNAs that have the disease.

    A neighbour of the same family counts 1 + r / a times, where r is the fraction of the family that has
    the disease; and likewise one of the same cluster.
    """

    neighbours: int = 20
    """k."""
    kin_divisor: float = 4.0
    """a."""

    def __post_init__(self) -> None:
        check_setting(self.neighbours >= 1 and self.kin_divisor > 0, "neighbours and kin_divisor must be positive")

    def score(self, network: Network, columns: Columns) -> Fit:
        nearest = self._keep_nearest(network.functional)
        known = network.matrix[:, columns].astype(float)
        family, cluster = network.static.family_and_cluster
        family_boost, cluster_boost = self._compute_boost(family, known), self._compute_boost(cluster, known)
        # A neighbour's weight is (1 + family boost)(1 + cluster boost), expanded.
        return Fit(
            nearest @ known
            + family_boost * ((nearest * family) @ known)
            + cluster_boost * ((nearest * cluster) @ known)
            + family_boost * cluster_boost * ((nearest * family * cluster) @ known)
        )

    def _keep_nearest(self, functional: np.ndarray) -> np.ndarray:
        """Return each miRNA's similarity to its k nearest neighbours, and 0 for the other miRNAs.

        All ties with the k-th neighbour are included, so the result is independent of the order of the miRNAs.
        """
        similarity = np.nan_to_num(functional)
        np.fill_diagonal(similarity, 0)
        kth_index = max(len(similarity) - self.neighbours, 0)
        kth_highest = np.partition(similarity, kth_index, axis=1)[:, [kth_index]]
        similarity[similarity < kth_highest - _TIE_TOLERANCE] = 0
        return similarity

    def _compute_boost(self, same_group: np.ndarray, known: np.ndarray) -> np.ndarray:
        """Return r / a, where each miRNA is a member of its own group."""
        return (same_group @ known + known) / (same_group.sum(1, keepdims=True) + 1) / self.kin_divisor
