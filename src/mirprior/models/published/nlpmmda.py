"""NLPMMDA: Zhang, Yin and Zhang 2018, Genes 9(3):139."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import linalg, sparse
from scipy.linalg import blas, lapack
from scipy.sparse.linalg import LinearOperator, cg

from mirprior.data.dataset import Dataset
from mirprior.models.interface import Fit, check_setting
from mirprior.models.published.network import ClosedForm, Columns, Network
from mirprior.similarity.profiles import compute_inverse_sqrt, fill_with_gip, normalise_by_degree

_TOLERANCE = 1e-8


@dataclass(frozen=True)
class Nlpmmda(ClosedForm):
    """Label propagation over miRNAs and diseases, for each type k of evidence.

    Equations 10 to 13 have a fixed point, which is solved for directly:

        (I - lm Pm_k) f_m - lm B_k f_d   = (1 - 2 lm) l_m
        (I - ld Pd)   f_d - ld B_k^T f_m = (1 - 2 ld) l_d

    For a query disease, l_d is its indicator and l_m its known miRNAs of type k; f_m is the score.
    Untyped evidence is one more layer, and a pair's score is the sum over the layers.
    """

    mirna_diffusion: float = 0.2
    """lm. At 0.5 or above, the labels vanish or change sign."""
    disease_diffusion: float = 0.2
    """ld."""

    def __post_init__(self) -> None:
        for diffusion in (self.mirna_diffusion, self.disease_diffusion):
            check_setting(0 < diffusion < 0.5, "each diffusion must be between 0 and 0.5, or the labels vanish")

    def fit(self, data: Dataset) -> Fit:
        # The network's similarities are freed once the graph is built, before the scores are allocated.
        graph = Graph(Network.from_dataset(data), self.mirna_diffusion, self.disease_diffusion)
        return _to_fit(graph.propagate_all())

    def score(self, network: Network, columns: Columns) -> Fit:
        graph = Graph(network, self.mirna_diffusion, self.disease_diffusion)
        diseases = np.arange(network.matrix.shape[1])[columns]
        return _to_fit(np.stack([graph.propagate_from(disease) for disease in diseases], axis=2))


def _to_fit(layers: np.ndarray) -> Fit:
    """Convert scores of shape (layers, miRNAs, diseases), whose last layer is untyped."""
    return Fit(layers.sum(0), np.moveaxis(layers[:-1], 0, 2))


class Graph:
    """The heterogeneous network, with one solver for all diseases and one for a single disease.

    Both first eliminate f_d, with D = I - ld Pd. For diffusions below 0.5, the reduced system is positive definite:

        (I - lm Pm_k - lm ld B_k D^-1 B_k^T) f_m = (1 - 2 lm) l_m + lm (1 - 2 ld) B_k D^-1 l_d
    """

    def __init__(self, network: Network, mirna_diffusion: float, disease_diffusion: float) -> None:
        self._diffusions = mirna_diffusion, disease_diffusion
        self._layers = network.layers
        self._dtype = network.dtype
        self._active_layers: list[int] = np.flatnonzero(network.layers.any((1, 2))).tolist()
        """The indices of the layers that have evidence."""
        self._functional = network.functional.astype(self._dtype, copy=False)
        semantic = network.static.semantic.astype(self._dtype, copy=False)
        self._disease_system = _build_system(fill_with_gip(semantic, network.matrix.T), disease_diffusion)

    def propagate_all(self) -> np.ndarray:
        """Return the scores, of shape (layers, miRNAs, diseases)."""
        scores = np.zeros(self._layers.shape, self._dtype)
        for layer, system, right_sides in self.iter_equations():
            np.matmul(_invert(system), right_sides, out=scores[layer])
        return scores

    def iter_equations(self) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
        """Yield each active layer's index, its system matrix, and one right-hand side per query disease."""
        lm, ld = self._diffusions
        disease_inverse = _invert(self._disease_system)
        for layer in self._active_layers:
            links = self._build_links([layer]).astype(self._dtype)
            disease_term = (lm * links) @ disease_inverse
            system = _build_system(self._compute_mirna_similarity(layer), lm)
            system -= ld * (links @ disease_term.T)
            right_sides = (1 - 2 * ld) * disease_term
            right_sides[self._layers[layer]] += 1 - 2 * lm
            yield layer, system, right_sides

    def propagate_from(self, disease: int) -> np.ndarray:
        """Return the (layers, miRNAs) scores, by conjugate gradients on the active layers' concatenated vectors."""
        lm, ld = self._diffusions
        layer_count, mirna_count, disease_count = self._layers.shape
        active_count = len(self._active_layers)
        links = self._build_links(self._active_layers)
        transposed_links = links.T
        disease_factor = linalg.cholesky(self._disease_system, check_finite=False)
        # In Fortran order, as BLAS requires. The layers share one array unless GIP replaced undefined entries.
        similarities = [self._compute_mirna_similarity(layer).T for layer in self._active_layers]

        def apply_similarity(labels: np.ndarray) -> np.ndarray:
            by_layer = zip(similarities, labels.reshape(active_count, mirna_count), strict=True)
            return np.ravel([blas.dsymv(1, similarity, part) for similarity, part in by_layer])

        def propagate_to_mirnas(disease_labels: np.ndarray) -> np.ndarray:
            """Return B D^-1 `disease_labels`."""
            solved, _ = lapack.dpotrs(disease_factor, disease_labels.reshape(active_count, disease_count).T)
            return links @ solved.T.ravel()

        normaliser = compute_inverse_sqrt(apply_similarity(np.ones(active_count * mirna_count)))

        def apply_system(labels: np.ndarray) -> np.ndarray:
            mirna_term = normaliser * apply_similarity(normaliser * labels)
            return labels - lm * (mirna_term + ld * propagate_to_mirnas(transposed_links @ labels))

        known = self._layers[self._active_layers, :, disease].ravel()
        query = np.tile(np.arange(disease_count) == disease, active_count)
        right_side = (1 - 2 * lm) * known + lm * propagate_to_mirnas((1 - 2 * ld) * query)
        operator = LinearOperator((len(known), len(known)), apply_system, dtype=float)
        labels, _ = cg(operator, right_side, rtol=_TOLERANCE)
        scores = np.zeros((layer_count, mirna_count))
        scores[self._active_layers] = labels.reshape(active_count, mirna_count)
        return scores

    def _compute_mirna_similarity(self, layer: int) -> np.ndarray:
        return fill_with_gip(self._functional, self._layers[layer])

    def _build_links(self, layers: list[int]) -> sparse.csr_array:
        """Return B_k for `layers`, as one block-diagonal matrix."""
        _, mirna_count, disease_count = self._layers.shape
        rows, disease_in_layer = np.divmod(np.flatnonzero(self._layers[layers]), disease_count)
        columns = rows // mirna_count * disease_count + disease_in_layer
        weights = compute_inverse_sqrt(np.bincount(rows)[rows] * np.bincount(columns)[columns])
        shape = len(layers) * mirna_count, len(layers) * disease_count
        return sparse.csr_array((weights, columns, np.searchsorted(rows, np.arange(shape[0] + 1))), shape=shape)


def _build_system(similarity: np.ndarray, diffusion: float) -> np.ndarray:
    """Return I - l P, where l is `diffusion` and P is the normalised `similarity`."""
    system = normalise_by_degree(similarity)
    system *= -diffusion
    system[np.diag_indices_from(system)] += 1
    return system


def _invert(positive_definite: np.ndarray) -> np.ndarray:
    """Invert by Cholesky factorisation, which takes half the work of a general inverse."""
    invert = linalg.get_lapack_funcs("potri", [positive_definite])
    upper_triangle, _ = invert(linalg.cholesky(positive_definite.T, check_finite=False), overwrite_c=True)
    inverse = np.add(upper_triangle, upper_triangle.T, order="C")
    np.fill_diagonal(inverse, upper_triangle.diagonal())
    return inverse
