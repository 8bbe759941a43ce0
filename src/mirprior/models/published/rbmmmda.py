"""RBMMMDA: Chen et al. 2015, Scientific Reports 5:13877."""

import math
from dataclasses import dataclass

import numpy as np

from mirprior.data.dataset import Dataset
from mirprior.models.interface import Fit, check_setting
from mirprior.models.published.network import Network
from mirprior.models.training import apply_sigmoid, to_log_odds

_BATCH_SIZE = 32
"""miRNAs per step."""
_INITIAL_WEIGHT_SD = 0.01
_PSEUDO_COUNT = 0.1
"""Keeps the bias finite for a unit that is never active."""


@dataclass(frozen=True)
class Rbmmmda:
    """One restricted Boltzmann machine for each miRNA, with shared weights, trained by contrastive divergence.

    The visible units are (disease, type). A score is a unit's probability after one mean-field pass.
    """

    hidden_units: int = 100
    rate: float = 0.01
    epochs: int = 100
    seed: int = 0

    def __post_init__(self) -> None:
        check_setting(min(self.hidden_units, self.epochs) >= 1, "hidden_units and epochs must be at least 1")
        check_setting(self.rate > 0 and self.seed >= 0, "rate must be positive, and seed must not be negative")

    def fit(self, data: Dataset) -> Fit:
        rng = np.random.default_rng(self.seed)
        layers = np.moveaxis(Network.from_dataset(data).layers, 0, 2)
        visible = layers.reshape(len(layers), -1)
        machine = _BoltzmannMachine(visible, self.hidden_units, rng)
        batch_count = math.ceil(len(visible) / _BATCH_SIZE)
        for _ in range(self.epochs):
            for batch in np.array_split(rng.permutation(len(visible)), batch_count):
                machine.train_step(visible[batch].astype(np.float32), self.rate, rng)
        probabilities = machine.infer_visible(machine.infer_hidden(visible)).reshape(layers.shape)
        return Fit(probabilities.sum(2), probabilities[:, :, :-1])


class _BoltzmannMachine:
    def __init__(self, visible: np.ndarray, hidden_units: int, rng: np.random.Generator) -> None:
        """Initialise small weights, and visible biases that match each unit's frequency in `visible`."""
        self._weights = rng.normal(0, _INITIAL_WEIGHT_SD, (visible.shape[1], hidden_units)).astype(np.float32)
        frequency = (visible.sum(0) + _PSEUDO_COUNT) / (len(visible) + 2 * _PSEUDO_COUNT)
        self._visible_bias = to_log_odds(frequency).astype(np.float32)
        self._hidden_bias = np.zeros(hidden_units, np.float32)

    def infer_hidden(self, visible: np.ndarray) -> np.ndarray:
        return apply_sigmoid(visible @ self._weights + self._hidden_bias)

    def infer_visible(self, hidden: np.ndarray) -> np.ndarray:
        return apply_sigmoid(hidden @ self._weights.T + self._visible_bias)

    def train_step(self, visible: np.ndarray, rate: float, rng: np.random.Generator) -> None:
        """Take one step of contrastive divergence: towards the data, and away from its reconstruction."""
        hidden = self.infer_hidden(visible)
        sampled = (rng.random(hidden.shape) < hidden).astype(np.float32)
        reconstructed = self.infer_visible(sampled)
        reconstructed_hidden = self.infer_hidden(reconstructed)
        # Both terms in one product, since the weights are by far the largest array.
        self._weights += np.vstack([visible, reconstructed]).T @ (rate * np.vstack([hidden, -reconstructed_hidden]))
        self._visible_bias += rate * (visible - reconstructed).sum(0)
        self._hidden_bias += rate * (hidden - reconstructed_hidden).sum(0)
