"""The model interface: a frozen dataclass of settings, whose `fit` receives only a training `Dataset`."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple, Protocol, runtime_checkable

import numpy as np

from mirprior.base.errors import InputError, ParameterError
from mirprior.base.files import Bundle
from mirprior.base.stored_keys import StoredKeys
from mirprior.base.threads import limit_blas_threads
from mirprior.data.dataset import Dataset

State = Mapping[str, np.ndarray]
"""The learned parameters of a model. The keys are stored in saved files."""
LABEL_TASKS = ("types", "causal")
"""The optional predictions for a pair. They cost more to compute than its score."""
_SCORE_KEYS = StoredKeys({"scores": "scores", "type_scores": "type_scores", "specific": "specific", "causal": "causal"})


@dataclass(frozen=True, eq=False)
class Fit:
    """The output of a model's `fit`.

    Attributes
    ----------
    scores : ndarray of shape (miRNAs, diseases)
        A higher score marks a more probable pair.
    type_scores : ndarray of shape (miRNAs, diseases, types), optional
        The score of each evidence type of each pair.
    specific : ndarray of shape (miRNAs, diseases), optional
        The component of each score that popularity does not explain.
    causal : ndarray of shape (miRNAs, diseases), optional
        The probability that a pair's evidence is causal, given that the pair is reported.
    state : mapping of str to ndarray
        The learned parameters, if the model can score new names and explain scores from them.
    """

    scores: np.ndarray
    type_scores: np.ndarray | None = None
    specific: np.ndarray | None = None
    causal: np.ndarray | None = None
    state: State = field(default_factory=dict)

    def select_diseases(self, columns: np.ndarray) -> Fit:
        """Return the scores of the diseases in `columns`, with an empty `state`."""
        scores = {key: array[:, columns] for key, array in _SCORE_KEYS.get_arrays(self).items()}
        return Fit(**_SCORE_KEYS.get_fields(scores), state={})

    def to_bundle(self) -> Bundle:
        """Return the scores and the state under their stored keys."""
        scores = _SCORE_KEYS.get_arrays(self, "fit.")
        return Bundle(None, scores | {f"state.{name}": array for name, array in self.state.items()})

    @classmethod
    def from_bundle(cls, bundle: Bundle) -> Fit:
        return cls(**_SCORE_KEYS.get_fields(bundle.arrays, "fit."), state=bundle.get_group("state"))


class Model(Protocol):
    def fit(self, data: Dataset) -> Fit | np.ndarray:
        """Score every pair.

        Parameters
        ----------
        data : Dataset
            The training data.

        Returns
        -------
        Fit or ndarray of shape (miRNAs, diseases)
            An array is equivalent to `Fit(scores=array)`.
        """


class Reason(NamedTuple):
    """One additive term of a score."""

    kind: Literal["popularity", "disease", "mirna", "other"]
    name: str
    contribution: float


class Scorer(Protocol):
    def score_block(self, rows: np.ndarray, columns: np.ndarray, tasks: Collection[str] = LABEL_TASKS) -> Fit: ...

    def get_block_columns(self, column: int) -> np.ndarray:
        """Return the columns to score together, so that `column` has the same rounding as among all columns."""

    def explain_score(self, row: int, column: int) -> list[Reason]:
        """Return the terms that sum to the pair's score, with popularity first."""

    def compute_source_weights(self, column: int) -> np.ndarray:
        """Return the weight of each disease in the ranking of `column`, a disease with no evidence."""


class OutdatedStateError(Exception):
    """The features of a stored state differ from the model's features."""


@runtime_checkable
class Explainable(Protocol):
    """A model that is trained once, and can then score any data set and explain its scores."""

    def train(self, data: Dataset, tasks: Collection[str] = LABEL_TASKS) -> State:
        """Train on `data`, the training part of a data set. Only the label `tasks` can then be scored."""

    def build_scorer(self, data: Dataset, state: State) -> Scorer:
        """Apply `state` to `data`, which may extend the training data. May raise `OutdatedStateError`."""


def fit_model(model: Model, data: Dataset) -> Fit:
    """Fit `model` and validate its scores. If it returns no type scores, estimate them from the type counts."""
    with limit_blas_threads():
        result = model.fit(data)
    fit = result if isinstance(result, Fit) else Fit(np.asarray(result, float))
    _check_scores(model, fit.scores, data.shape)
    if fit.type_scores is None:
        return replace(fit, type_scores=_estimate_type_scores(fit.scores, data.known_tensor))
    _check_scores(model, fit.type_scores, (*data.shape, len(data.types)))
    return fit


def _check_scores(model: Model, scores: np.ndarray, shape: tuple[int, ...]) -> None:
    if scores.shape != shape or not np.isfinite(scores).all():
        raise InputError(t"{type(model).__name__} must give finite scores of shape {shape}. Check its settings.")


def _estimate_type_scores(scores: np.ndarray, tensor: np.ndarray) -> np.ndarray:
    """Return each pair's quantile among `scores`, distributed over the types in proportion to the type counts."""
    if not tensor.size:
        return np.zeros(tensor.shape, np.float32)
    quantiles = np.searchsorted(np.sort(scores, None), scores, side="right") / scores.size
    counts = compute_type_counts(tensor)
    counts *= (quantiles / counts.sum(2))[..., None]
    return counts


def compute_type_counts(tensor: np.ndarray, columns: np.ndarray | slice = slice(None)) -> np.ndarray:
    """Return the product of the miRNA's and the disease's smoothed counts of each type, over the type's frequency."""
    by_mirna, by_disease = tensor.sum(1), tensor.sum(0)
    frequency = (by_mirna.sum(0) + 1) / (by_mirna.sum() + tensor.shape[2])
    prior = tensor.shape[2] * frequency  # As many pseudo-counts as there are types.
    mirna_terms = ((by_mirna + prior) / frequency).astype(np.float32)
    return mirna_terms[:, None] * (by_disease + prior)[columns].astype(np.float32)


def check_setting(is_valid: bool, constraint: str) -> None:
    if not is_valid:
        raise ParameterError(t"Invalid setting: {constraint}.")
