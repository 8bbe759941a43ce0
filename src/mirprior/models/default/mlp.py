"""A multilayer perceptron (MLP): a linear term plus one ReLU layer. It is stored with the names of its features."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mirprior.base.stored_keys import StoredKeys
from mirprior.models.interface import OutdatedStateError, State

_CHUNK_SIZE = 1024
"""Cells per chunk, so that their activations fit in the CPU cache."""
_STORED_KEYS = StoredKeys(
    {"linear": "linear", "bias": "bias", "hidden": "hidden", "hidden_bias": "hidden_bias", "output": "output"}
)


class Mlp(NamedTuple):
    """Weights on raw features. An ensemble is stored as one wider MLP, so it needs only one matrix product."""

    linear: np.ndarray
    bias: np.ndarray
    hidden: np.ndarray
    """(units, features)."""
    hidden_bias: np.ndarray
    output: np.ndarray

    def predict(self, features: np.ndarray) -> np.ndarray:
        """Return one score per cell. `features` has shape (features, cells)."""
        scores = self.linear @ features + self.bias
        scores += self.output @ self.hidden_bias  # max(x + b, 0) = max(x, -b) + b saves a pass.
        for start in range(0, len(scores), _CHUNK_SIZE):
            chunk = slice(start, start + _CHUNK_SIZE)
            units = self.hidden @ features[:, chunk]
            scores[chunk] += self.output @ np.maximum(units, -self.hidden_bias[:, None], out=units)
        return scores

    def predict_with_baseline(self, features: np.ndarray, split: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the scores, and the baseline scores: those with `features[split:]` set to 0."""
        baseline = self.linear[:split] @ features[:split] + (self.bias + self.output @ self.hidden_bias)
        scores = baseline + self.linear[split:] @ features[split:]
        floor = -self.hidden_bias[:, None]
        for start in range(0, len(scores), _CHUNK_SIZE):
            chunk = slice(start, start + _CHUNK_SIZE)
            baseline_units = self.hidden[:, :split] @ features[:split, chunk]
            units = self.hidden[:, split:] @ features[split:, chunk]
            units += baseline_units
            scores[chunk] += self.output @ np.maximum(units, floor, out=units)
            baseline[chunk] += self.output @ np.maximum(baseline_units, floor, out=baseline_units)
        return scores, baseline

    def select_features(self, indices: list[int]) -> Mlp:
        return self._replace(linear=self.linear[indices], hidden=self.hidden[:, indices])

    def compute_attributions(self, features: np.ndarray, split: int) -> np.ndarray:
        """Return the contribution of each of `features[split:]` to one score, relative to a value of 0.

        These are integrated gradients, exact for this architecture: they sum to the score minus the baseline score.
        """
        baseline = self.hidden[:, :split] @ features[:split] + self.hidden_bias
        change = self.hidden[:, split:] @ features[split:]
        slopes = (np.maximum(baseline + change, 0) - np.maximum(baseline, 0)) / np.where(change == 0, 1, change)
        return (self.linear[split:] + (self.output * slopes) @ self.hidden[:, split:]) * features[split:]

    def to_state(self, task: str, feature_names: Sequence[str]) -> State:
        """Return the weights and `feature_names`, under keys that start with `task`."""
        return _STORED_KEYS.get_arrays(self, f"{task}_") | {f"{task}_inputs": np.array(feature_names, str)}

    @staticmethod
    def is_stored(state: State, task: str) -> bool:
        return f"{task}_inputs" in state

    @classmethod
    def from_state(cls, state: State, task: str, feature_names: Sequence[str]) -> Mlp:
        """Return the MLP of `task`, with its weights in the order of `feature_names`."""
        stored_names = state[f"{task}_inputs"].tolist()
        if sorted(stored_names) != sorted(feature_names):
            difference = ", ".join(sorted(set(stored_names) ^ set(feature_names)))
            raise OutdatedStateError(f"The model was trained on other features. These differ: {difference}.")
        mlp = cls(**_STORED_KEYS.get_fields(state, f"{task}_"))
        return mlp.select_features([stored_names.index(name) for name in feature_names])
