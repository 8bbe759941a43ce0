"""EASE: Steck 2019, Embarrassingly shallow autoencoders for sparse data."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from mirprior.models.interface import Fit, check_setting
from mirprior.models.published.network import ClosedForm, Columns, Network


@dataclass(frozen=True)
class Ridge(ClosedForm):
    """Each miRNA's row is regressed on the others, and so is each disease's column; the score is the mean."""

    penalty: float = 100.0

    def __post_init__(self) -> None:
        check_setting(0 < self.penalty < np.inf, "penalty must be positive and finite")

    def score(self, network: Network, columns: Columns) -> Fit:
        known = network.matrix.astype(float)
        by_mirna = _compute_coefficients(known @ known.T, self.penalty) @ known[:, columns]
        by_disease = known @ _compute_coefficients(known.T @ known, self.penalty)[columns].T
        return Fit((by_mirna + by_disease) / 2)


def _compute_coefficients(gram: np.ndarray, penalty: float) -> np.ndarray:
    """Return, in row i, the ridge coefficients of item i on all other items, from the Gram matrix of the items."""
    weights = linalg.inv(gram + penalty * np.eye(len(gram), dtype=gram.dtype))
    weights /= -weights.diagonal()[:, None]
    np.fill_diagonal(weights, 0)
    return weights
