"""A batch of diseases with their neighbours. Batching avoids (pairs, features) and (diseases, diseases) arrays."""

from functools import cached_property

import numpy as np
from scipy import sparse

from mirprior.models.default.arrays import Matrix, to_dense
from mirprior.models.default.context import FeatureContext, compute_profile_norms, to_neighbour_weights


class Block:
    """The diseases in `columns` with all miRNAs, or only `cells`: indices into `columns`, and miRNA indices.

    Each neighbourhood is a weight matrix of shape (block diseases, all diseases).
    """

    def __init__(self, context: FeatureContext, columns: np.ndarray, cells: tuple[np.ndarray, ...] = ()) -> None:
        self.context = context
        self.columns = columns
        self._cells = cells
        self._shape = (len(columns), context.data.shape[0])
        self.size = len(cells[0]) if cells else self._shape[0] * self._shape[1]

    def gather(self, values: np.ndarray) -> np.ndarray:
        """Return one value per cell. `values` must broadcast to (block diseases, miRNAs)."""
        return np.broadcast_to(values, self._shape)[self._cells].ravel()

    def sum_over_mirnas(self, weights: Matrix, evidence: sparse.csr_array) -> np.ndarray:
        """Return, per cell, the weighted sum of `evidence` between the miRNA's neighbours and the disease."""
        return self.gather(to_dense(evidence[self.columns] @ weights))

    def sum_over_diseases(self, weights: Matrix, evidence: sparse.csr_array) -> np.ndarray:
        """Return, per cell, the weighted sum of `evidence` between the disease's neighbours and the miRNA."""
        return self.gather(to_dense(weights @ evidence))

    @cached_property
    def subtree(self) -> sparse.csr_array:
        """Each disease, and the narrower diseases whose evidence propagates to it."""
        return self.context.relations.subtree[self.columns]

    def mask_neighbours(self, weights: np.ndarray) -> np.ndarray:
        """Zero in place the `weights` of unstudied diseases and of the subtree, in which a candidate has no link."""
        weights *= self.context.studied_diseases
        weights[self.subtree.nonzero()] = 0
        return weights

    @cached_property
    def related(self) -> np.ndarray:
        """The diseases that are near in MeSH, or whose names share words."""
        return self.mask_neighbours(self.context.disease_similarity.compute_rows(self.columns))

    @cached_property
    def close(self) -> np.ndarray:
        """The square of `related`, which emphasises the nearest diseases."""
        return self.related * self.related

    @cached_property
    def similar(self) -> np.ndarray:
        """The diseases with similar link profiles."""
        context = self.context
        profiles = context.propagated.standardised.compute_residuals(self.columns) * context.studied_mirnas
        profiles /= compute_profile_norms(profiles)[:, None]
        observed, expected, _ = context.direct.standardised
        products = observed @ profiles.T - expected.diseases @ (profiles @ expected.mirnas).T
        return self.mask_neighbours(to_neighbour_weights(products.T / context.disease_profile_norms))
