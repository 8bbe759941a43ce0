"""RLSMDA: Chen and Yan 2014, Scientific Reports 4:5501."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from mirprior.models.interface import Fit, check_setting
from mirprior.models.published.network import ClosedForm, Columns, Network
from mirprior.similarity.profiles import fill_with_identity


@dataclass(frozen=True)
class Rlsmda(ClosedForm):
    """w Sm (Sm + e I)^-1 Y + (1 - w) Y (Sd + e I)^-1 Sd, on functional and semantic similarity, with no GIP."""

    mirna_weight: float = 0.9
    """w."""
    penalty: float = 1.0
    """e."""

    def __post_init__(self) -> None:
        check_setting(0 <= self.mirna_weight <= 1, "mirna_weight must be from 0 to 1")
        check_setting(0 < self.penalty < np.inf, "penalty must be positive and finite")

    def score(self, network: Network, columns: Columns) -> Fit:
        mirnas = fill_with_identity(network.functional)
        diseases = network.static.filled_semantic
        by_mirna = mirnas @ self._solve(mirnas, network.matrix[:, columns].astype(float))
        by_disease = network.matrix @ self._solve(diseases, diseases[:, columns])
        return Fit(self.mirna_weight * by_mirna + (1 - self.mirna_weight) * by_disease)

    def _solve(self, similarity: np.ndarray, right_side: np.ndarray) -> np.ndarray:
        """Return (`similarity` + e I)^-1 `right_side`."""
        regularised = similarity + self.penalty * np.eye(len(similarity))
        return linalg.lu_solve(linalg.lu_factor(regularised), right_side)
