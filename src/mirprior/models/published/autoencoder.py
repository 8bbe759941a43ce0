"""The sparse auto-encoder of DRMDA (its equations 12 to 15)."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mirprior.models.training import Adam, apply_sigmoid, to_log_odds

_BATCH_SIZE = 128
_LEARNING_RATE = 0.01
_MAX_FAN_IN_AT_FULL_RATE = 250
"""Adam moves each weight by about the learning rate, so a unit with a larger fan-in needs a lower rate."""
_MEAN_SAMPLE_SIZE = 4 * _BATCH_SIZE
_ACTIVATION_MARGIN, _OUTPUT_MARGIN = 1e-6, 0.01
"""Both keep a probability away from 0 and 1, where its logarithm is unbounded."""


class Weights(NamedTuple):
    encoder: np.ndarray
    encoder_bias: np.ndarray
    decoder: np.ndarray
    decoder_bias: np.ndarray

    def encode(self, inputs: np.ndarray) -> np.ndarray:
        return apply_sigmoid(inputs @ self.encoder + self.encoder_bias)


@dataclass(frozen=True)
class SparseAutoencoder:
    """Minimises mean(|x' - x|^2) / 2 + decay (|W|^2 + |W'|^2) / 2 + penalty * sum of KL(sparsity || mean code)."""

    units: int
    sparsity: float
    penalty: float
    decay: float

    def compute_gradients(self, weights: Weights, inputs: np.ndarray) -> Weights:
        codes = weights.encode(inputs)
        outputs = apply_sigmoid(codes @ weights.decoder + weights.decoder_bias)
        output_error = (outputs - inputs) * outputs * (1 - outputs) / len(inputs)
        mean_activation = codes.mean(0).clip(_ACTIVATION_MARGIN, 1 - _ACTIVATION_MARGIN)
        divergence_gradient = (1 - self.sparsity) / (1 - mean_activation) - self.sparsity / mean_activation
        penalty_gradient = self.penalty * divergence_gradient / len(inputs)
        code_error = (output_error @ weights.decoder.T + penalty_gradient) * codes * (1 - codes)
        return Weights(
            inputs.T @ code_error + self.decay * weights.encoder,
            code_error.sum(0),
            codes.T @ output_error + self.decay * weights.decoder,
            output_error.sum(0),
        )

    def train(self, sample_batch: Callable[[int], np.ndarray], steps: int, rng: np.random.Generator) -> Weights:
        """Train on mini-batches. `sample_batch(size)` returns random input rows, so all rows are never in memory."""
        mean_input = sample_batch(_MEAN_SAMPLE_SIZE).mean(0)
        weights = self._initialise_weights(mean_input, rng)
        optimiser = Adam(weights, _LEARNING_RATE * min(1, _MAX_FAN_IN_AT_FULL_RATE / len(mean_input)), steps)
        for _ in range(steps):
            optimiser.apply_gradients(self.compute_gradients(weights, sample_batch(_BATCH_SIZE)))
        return weights

    def _initialise_weights(self, mean_input: np.ndarray, rng: np.random.Generator) -> Weights:
        """Set the biases so that the codes have the target sparsity, and the outputs equal `mean_input`."""
        glorot_limit = np.sqrt(6 / (len(mean_input) + self.units))
        encoder = rng.uniform(-glorot_limit, glorot_limit, (len(mean_input), self.units)).astype(np.float32)
        encoder_bias = np.float32(to_log_odds(self.sparsity)) - mean_input @ encoder
        decoder_bias = to_log_odds(mean_input.clip(_OUTPUT_MARGIN, 1 - _OUTPUT_MARGIN))
        return Weights(encoder, encoder_bias, encoder.T.copy(), decoder_bias)
