"""The baseline: the product of the degrees."""

from dataclasses import dataclass

import numpy as np

from mirprior.data.dataset import Dataset
from mirprior.models.interface import Fit, compute_type_counts
from mirprior.models.published.network import ALL_COLUMNS, ClosedForm, Columns, Network


@dataclass(frozen=True)
class Popularity(ClosedForm):
    """(miRNA degree + 1)(disease degree + 1). The ranking of miRNAs is the same for every disease."""

    def fit(self, data: Dataset) -> Fit:
        """Score without a `Network`, which takes longer to build than the counts."""
        return _score_by_degree(data.known, data.known_tensor, ALL_COLUMNS)

    def score(self, network: Network, columns: Columns) -> Fit:
        return _score_by_degree(network.matrix, network.tensor, columns)


def _score_by_degree(matrix: np.ndarray, tensor: np.ndarray, columns: Columns) -> Fit:
    return Fit(np.outer(matrix.sum(1) + 1.0, matrix[:, columns].sum(0) + 1.0), compute_type_counts(tensor, columns))
