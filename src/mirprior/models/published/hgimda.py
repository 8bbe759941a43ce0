"""HGIMDA: Chen et al. 2016, Oncotarget 7(40):65257."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from mirprior.models.interface import Fit, check_setting
from mirprior.models.published.network import ClosedForm, Columns, Network
from mirprior.similarity.profiles import average_with_gip, fill_with_gip, normalise_by_degree

_TOLERANCE = 1e-11
"""The series is truncated at terms below this value."""


@dataclass(frozen=True)
class Hgimda(ClosedForm):
    """The fixed point of F = a Sm F Sd + (1 - a) Y, on normalised integrated similarities."""

    decay: float = 0.4
    """a."""
    integration: str = "fallback"
    """GIP replaces an undefined similarity. With `mean` it is also averaged with each defined similarity,
    as in MDHGI, a later method by the same first author."""

    def __post_init__(self) -> None:
        check_setting(0 < self.decay < 1, "decay must be between 0 and 1")
        check_setting(self.integration in ("fallback", "mean"), "integration must be fallback or mean")

    def score(self, network: Network, columns: Columns) -> Fit:
        integrate = average_with_gip if self.integration == "mean" else fill_with_gip
        mirnas = normalise_by_degree(integrate(network.functional, network.matrix))
        diseases = normalise_by_degree(integrate(network.static.mean_semantic, network.matrix.T))
        labels = (1 - self.decay) * network.matrix
        if isinstance(columns, slice):
            return Fit(self._solve_all(mirnas, diseases, labels)[:, columns])
        return Fit(self._iterate(mirnas, diseases, labels, columns))

    def _solve_all(self, mirnas: np.ndarray, diseases: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """Solve for all diseases. In the two eigenbases, the equation is elementwise."""
        mirna_eigenvalues, mirna_basis = linalg.eigh(mirnas, driver="evd")
        disease_eigenvalues, disease_basis = linalg.eigh(diseases, driver="evd")
        transformed = mirna_basis.T @ labels @ disease_basis
        transformed /= 1 - self.decay * np.outer(mirna_eigenvalues, disease_eigenvalues)
        return mirna_basis @ transformed @ disease_basis.T

    def _iterate(self, mirnas: np.ndarray, diseases: np.ndarray, labels: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """Solve for a few `columns`. The series of a^k Sm^k Y Sd^k needs only matrix-vector products."""
        walks = [np.equal.outer(np.arange(len(diseases)), columns).astype(float)]
        while self.decay ** len(walks) > _TOLERANCE:
            walks.append(diseases @ walks[-1])
        scores = np.zeros((len(mirnas), len(columns)))
        for walk in reversed(walks):
            scores = self.decay * (mirnas @ scores) + labels @ walk
        return scores
