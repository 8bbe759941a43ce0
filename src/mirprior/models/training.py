"""The optimiser and the logistic function that the trained models share."""

from collections.abc import Sequence

import numpy as np

_WARM_UP_STEPS = 30
"""The first moment starts at 0 and has no bias correction. The warm-up covers those steps."""
_MEAN_UPDATE_RATE, _SQUARE_UPDATE_RATE = 0.1, 0.01
"""1 - beta1 and 1 - beta2. The latter is ten times the usual value, since training has only about 1,000 steps."""
_EPSILON = 1e-8


def to_log_odds(probabilities: np.ndarray | float) -> np.ndarray:
    return np.asarray(np.log(probabilities / (1 - probabilities)))


def apply_sigmoid(values: np.ndarray) -> np.ndarray:
    """Return the logistic function of `values` through tanh, which cannot overflow and is fast in single precision."""
    result = np.tanh(values * 0.5)
    result += 1
    result *= 0.5
    return result


class Adam:
    """Updates `parameters` in place. The learning rate has a short warm-up, and decays linearly to 0."""

    def __init__(self, parameters: Sequence[np.ndarray], learning_rate: float, step_count: int) -> None:
        self._moments = [(parameter, np.zeros_like(parameter), np.zeros_like(parameter)) for parameter in parameters]
        """Each parameter, with the running means of its gradient and of its squared gradient."""
        self._learning_rate = learning_rate
        self._step_count = step_count
        self._step = 0

    def apply_gradients(self, gradients: Sequence[np.ndarray]) -> float:
        """Take one step, and return its learning rate."""
        remaining_fraction = 1 - self._step / self._step_count
        self._step += 1
        rate = self._learning_rate * min(self._step / _WARM_UP_STEPS, 1) * remaining_fraction
        corrected_rate = rate * (1 - (1 - _SQUARE_UPDATE_RATE) ** self._step) ** 0.5
        for (parameter, mean, square), gradient in zip(self._moments, gradients, strict=True):
            mean += _MEAN_UPDATE_RATE * (gradient - mean)
            square += _SQUARE_UPDATE_RATE * (gradient * gradient - square)
            parameter -= corrected_rate * mean / (np.sqrt(square) + _EPSILON)
        return rate
