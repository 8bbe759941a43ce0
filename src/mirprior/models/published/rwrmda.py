"""RWRMDA: Chen, Liu and Yan 2012, Molecular BioSystems 8(10):2792."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from mirprior.models.interface import Fit, check_setting
from mirprior.models.published.network import ClosedForm, Columns, Network
from mirprior.similarity.profiles import fill_with_identity


@dataclass(frozen=True)
class Rwrmda(ClosedForm):
    """The steady state of p = (1 - r) W p + r p0 on the functional network, from the disease's known miRNAs.

    Each disease's scores sum to 1, so they are comparable only within it.
    """

    restart: float = 0.9
    """r. Two third-party implementations use 0.9 and 0.2. The paper's value has not been verified."""

    def __post_init__(self) -> None:
        check_setting(0 < self.restart < 1, "restart must be between 0 and 1")

    def score(self, network: Network, columns: Columns) -> Fit:
        similarity = fill_with_identity(network.functional)
        known = network.matrix[:, columns]
        restarts = self.restart * known / np.maximum(known.sum(0), 1)
        transitions = (1 - self.restart) * similarity / similarity.sum(0)
        return Fit(linalg.lu_solve(linalg.lu_factor(np.eye(len(transitions)) - transitions), restarts))
