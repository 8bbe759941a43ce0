"""DRMDA: Chen et al. 2018, Journal of Cellular and Molecular Medicine 22(1):472."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC, LinearSVC

from mirprior.data.dataset import Dataset
from mirprior.models.interface import Fit, check_setting
from mirprior.models.published.autoencoder import SparseAutoencoder
from mirprior.models.published.network import Network
from mirprior.models.training import apply_sigmoid

_CHUNK_SIZE = 2048
"""Pairs scored at once, so that the codes of all pairs are never in memory."""
_Transform = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Drmda:
    """Two stacked sparse auto-encoders, trained greedily on the known pairs, and an SVM on their codes.

    A pair's input concatenates the integrated similarities of its disease and its miRNA. The SVM separates the known
    pairs from as many random unknown ones, and the score is the signed distance from its decision boundary.
    """

    first_units: int = 250
    """An upper bound: on small data, each layer has half as many units as inputs."""
    second_units: int = 80
    sparsity: float = 0.05
    sparsity_penalty: float = 5.0
    weight_decay: float = 1e-6
    steps: int = 1000
    """Mini-batches for each auto-encoder."""
    kernel: str = "linear"
    """Or `rbf`, which the authors preferred but found too expensive to compute."""
    seed: int = 0

    def __post_init__(self) -> None:
        check_setting(self.kernel in ("linear", "rbf"), "kernel must be linear or rbf")
        check_setting(min(self.first_units, self.second_units, self.steps) >= 1, "units and steps must be at least 1")
        check_setting(0 < self.sparsity < 1, "sparsity must be between 0 and 1")
        check_setting(min(self.sparsity_penalty, self.weight_decay, self.seed) >= 0, "penalties and seed must be >= 0")

    def fit(self, data: Dataset) -> Fit:
        """Score every pair. Each is represented by its flat index in the matrix."""
        rng = np.random.default_rng(self.seed)
        positives, unknown = np.flatnonzero(data.known), np.flatnonzero(~data.known)
        if not len(positives) or not len(unknown):
            return Fit(np.zeros(data.shape))
        negatives = rng.choice(unknown, min(len(positives), len(unknown)), replace=False)
        encode = self._train_encoder(Network.from_dataset(data), positives, rng)

        codes = _apply_in_chunks(encode, np.concatenate([positives, negatives])).astype(float)
        train_svm = _train_linear_svm if self.kernel == "linear" else _train_rbf_svm
        compute_distance = train_svm(codes, np.arange(len(codes)) < len(positives))
        scores = _apply_in_chunks(lambda pairs: compute_distance(encode(pairs)), np.arange(data.matrix.size))
        return Fit(scores.reshape(data.shape))

    def _train_encoder(self, network: Network, positives: np.ndarray, rng: np.random.Generator) -> _Transform:
        """Return the function from pairs to their second-layer codes."""
        mirnas = network.compute_mirna_similarity().astype(np.float32)
        diseases = network.compute_disease_similarity().astype(np.float32)

        def sample_inputs(size: int) -> np.ndarray:
            rows, columns = np.divmod(rng.choice(positives, size), len(diseases))
            return np.hstack([diseases[columns], mirnas[rows]])

        first_layer = self._build_layer(self.first_units, input_count=len(mirnas) + len(diseases))
        first = first_layer.train(sample_inputs, self.steps, rng)
        # The first layer is a disease term plus a miRNA term, so scoring needs no input matrix of all pairs.
        disease_terms = diseases @ first.encoder[: len(diseases)] + first.encoder_bias
        mirna_terms = mirnas @ first.encoder[len(diseases) :]

        def encode_first_layer(pairs: np.ndarray) -> np.ndarray:
            rows, columns = np.divmod(pairs, len(diseases))
            return apply_sigmoid(mirna_terms[rows] + disease_terms[columns])

        second_layer = self._build_layer(self.second_units, input_count=first_layer.units)
        second = second_layer.train(lambda size: encode_first_layer(rng.choice(positives, size)), self.steps, rng)
        return lambda pairs: second.encode(encode_first_layer(pairs))

    def _build_layer(self, max_units: int, input_count: int) -> SparseAutoencoder:
        units = min(max_units, max(input_count // 2, 2))
        return SparseAutoencoder(units, self.sparsity, self.sparsity_penalty, self.weight_decay)


def _train_linear_svm(codes: np.ndarray, labels: np.ndarray) -> _Transform:
    """Return the function from codes to their signed distance from the decision boundary."""
    svm = LinearSVC(dual=False).fit(codes, labels)
    normal_length = np.linalg.norm(svm.coef_) or 1
    return lambda batch: (batch @ svm.coef_[0] + svm.intercept_[0]) / normal_length


def _train_rbf_svm(codes: np.ndarray, labels: np.ndarray) -> _Transform:
    """Return the signed distance in the kernel space. Matrix products are much faster than `decision_function`."""
    gamma = 1 / (codes.shape[1] * codes.var() or 1)  # scikit-learn's "scale".
    svm = SVC(gamma=gamma).fit(codes, labels)
    support_vectors = svm.support_vectors_.astype(np.float32)
    weights = svm.dual_coef_[0].astype(np.float32)

    def project_on_normal(batch: np.ndarray) -> np.ndarray:
        return rbf_kernel(batch, support_vectors, gamma) @ weights

    squared_length = weights @ _apply_in_chunks(project_on_normal, support_vectors)
    normal_length = np.sqrt(squared_length) if squared_length > 0 else 1
    return lambda batch: (project_on_normal(batch) + svm.intercept_[0]) / normal_length


def _apply_in_chunks(transform: _Transform, items: np.ndarray) -> np.ndarray:
    return np.concatenate([transform(chunk) for chunk in np.split(items, range(_CHUNK_SIZE, len(items), _CHUNK_SIZE))])
