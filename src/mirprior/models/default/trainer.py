"""Trains an MLP ensemble to rank examples, both within a group (such as a disease's candidates) and across groups."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mirprior.models.default.mlp import Mlp
from mirprior.models.training import Adam, apply_sigmoid

_RANKING_WEIGHT = 2
"""Of the within-group softmax loss, relative to the logistic loss. Users read the ranking of one disease."""
_MIN_SD = 1e-4
"""A feature with a lower standard deviation is treated as constant, and ignored."""
_SD_SMOOTHING = 0.01
"""Added to each standard deviation, so that a nearly constant feature is not amplified."""
_MAX_SCORE = 30
"""Its exponential, summed over a group, does not overflow single precision."""


class Examples(NamedTuple):
    features: np.ndarray
    """(examples, features). The examples of a group are contiguous."""
    targets: np.ndarray
    weights: np.ndarray
    """The inverse sampling probability of each example."""
    group_sizes: np.ndarray

    @property
    def group_starts(self) -> np.ndarray:
        return np.cumsum(self.group_sizes) - self.group_sizes


class TrainingConfig(NamedTuple):
    members: int
    units: int
    epochs: int
    batch_size: int
    weight_decay: float
    learning_rate: float
    """The peak rate of Adam, on standardised features."""


def train_ensemble(parts: list[Examples], prior: np.ndarray, config: TrainingConfig, rng: np.random.Generator) -> Mlp:
    """Learn a correction to the linear model with the weights `prior`. With no examples, return that linear model."""
    if not parts:
        no_units = np.zeros(0, np.float32)
        return Mlp(prior, np.zeros(1, np.float32), np.zeros((0, len(prior)), np.float32), no_units, no_units)
    examples = _concatenate_examples(parts)
    features = examples.features
    offsets = features @ prior
    intercept = _estimate_intercept(examples, offsets)

    mean = features.mean(0, dtype=float).astype(np.float32)
    features -= mean
    sd = np.sqrt(np.einsum("ij,ij->j", features, features, dtype=float) / len(features))  # `std` would copy the array.
    scale = np.where(sd > _MIN_SD, 1 / (sd + _SD_SMOOTHING), 0).astype(np.float32)
    features *= scale
    mlp = _average_mlps([_train_member(examples, offsets + intercept, config, rng) for _ in range(config.members)])

    # Fold the standardisation, the prior and the intercept into the weights, so that they apply to raw features.
    linear, hidden = mlp.linear * scale, mlp.hidden * scale
    bias, hidden_bias = mlp.bias + intercept - linear @ mean, mlp.hidden_bias - hidden @ mean
    return Mlp(*(array.astype(np.float32) for array in (linear + prior, bias, hidden, hidden_bias, mlp.output)))


def _concatenate_examples(parts: Sequence[Examples]) -> Examples:
    """Concatenate `parts`, with the features in C order, since a batch gathers whole rows."""
    features, targets, weights, group_sizes = zip(*parts, strict=True)
    buffer = np.empty((sum(map(len, features)), features[0].shape[1]), np.float32)
    return Examples(
        features=np.concatenate(features, out=buffer),
        targets=np.concatenate(targets, dtype=np.float32),
        weights=np.concatenate(weights, dtype=np.float32),
        group_sizes=np.concatenate(group_sizes),
    )


def _estimate_intercept(examples: Examples, offsets: np.ndarray) -> np.float32:
    """Return the shift at which `offsets` predict the count of positives, or 0 if the negatives were not subsampled."""
    if not (examples.weights > 1).any():
        return np.float32(0)
    return np.float32(np.log((examples.targets.sum() + 0.5) / (examples.weights @ np.exp(offsets) + 0.5)))


def _average_mlps(mlps: Sequence[Mlp]) -> Mlp:
    """Return one wider MLP whose score is the mean score of `mlps`."""
    linear, bias, hidden, hidden_bias, output = zip(*mlps, strict=True)
    output_weights = np.concatenate(output) / len(mlps)
    return Mlp(np.mean(linear, 0), np.mean(bias, 0), np.vstack(hidden), np.concatenate(hidden_bias), output_weights)


def _initialise_mlp(feature_count: int, unit_count: int, rng: np.random.Generator) -> tuple[Mlp, np.ndarray]:
    """Return an MLP and the flat buffer that its arrays are views of, so that one operation updates all weights."""
    sizes = [feature_count, 1, unit_count * feature_count, unit_count, unit_count]
    parameters = np.zeros(sum(sizes), np.float32)
    mlp = Mlp(*np.split(parameters, np.cumsum(sizes)[:-1]))
    mlp.hidden[:] = rng.normal(0, feature_count**-0.5, mlp.hidden.size)
    return mlp._replace(hidden=mlp.hidden.reshape(unit_count, feature_count)), parameters


def _compute_group_weights(examples: Examples) -> np.ndarray:
    """Weight each group's ranking loss to grow as the square root of its positives, so that no group dominates."""
    positive_counts = np.add.reduceat(examples.targets, examples.group_starts)
    weights = np.maximum(positive_counts, 1) ** -0.5
    if positive_counts.any():
        weights /= weights @ positive_counts / positive_counts.sum()
    return _RANKING_WEIGHT * weights


def _train_member(examples: Examples, offsets: np.ndarray, config: TrainingConfig, rng: np.random.Generator) -> Mlp:
    features, targets, weights, sizes = examples
    mlp, parameters = _initialise_mlp(features.shape[1], config.units, rng)
    is_decayed = np.concatenate([np.full(array.size, "bias" not in name) for name, array in mlp._asdict().items()])
    batch_count = min(int(np.ceil(len(features) / config.batch_size)), len(sizes))
    optimiser = Adam([parameters], config.learning_rate, config.epochs * batch_count)
    starts, group_weights = examples.group_starts, _compute_group_weights(examples)
    for _ in range(config.epochs):
        order = rng.permutation(len(sizes))
        remaining_rows = _concatenate_ranges(starts[order], sizes[order])
        for groups in np.array_split(order, batch_count):
            row_count = sizes[groups].sum()
            rows, remaining_rows = remaining_rows[:row_count], remaining_rows[row_count:]
            batch = Examples(features.take(rows, axis=0), targets[rows], weights[rows], sizes[groups])
            gradients = compute_gradients(mlp, batch, offsets[rows], group_weights[groups])
            rate = optimiser.apply_gradients([np.concatenate(gradients, axis=None)])
            np.multiply(parameters, 1 - rate * config.weight_decay, out=parameters, where=is_decayed)
    return mlp


def _concatenate_ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    output_starts = np.cumsum(lengths) - lengths
    return np.repeat(starts - output_starts, lengths) + np.arange(lengths.sum())


def compute_gradients(mlp: Mlp, batch: Examples, offsets: np.ndarray, group_weights: np.ndarray) -> Mlp:
    """Return the gradients of each example's logistic loss, plus each group's softmax loss times `group_weights`."""
    features, targets, weights, sizes = batch
    activations = features @ mlp.hidden.T
    activations += mlp.hidden_bias
    np.maximum(activations, 0, out=activations)
    scores = np.clip(offsets + features @ mlp.linear + activations @ mlp.output + mlp.bias, -_MAX_SCORE, _MAX_SCORE)

    starts, mass = batch.group_starts, weights * np.exp(scores)
    positives_per_mass = np.add.reduceat(targets, starts) / np.add.reduceat(mass, starts)
    ranking_errors = mass * np.repeat(positives_per_mass, sizes) - targets
    errors = weights * (apply_sigmoid(scores) - targets) + np.repeat(group_weights, sizes) * ranking_errors

    hidden_errors = (activations > 0) * errors[:, None]
    return Mlp(
        linear=errors @ features,
        bias=errors.sum(keepdims=True),
        hidden=(hidden_errors.T @ features) * mlp.output[:, None],
        hidden_bias=hidden_errors.sum(0) * mlp.output,
        output=errors @ activations,
    )
