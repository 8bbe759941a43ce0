"""Fitting and calibrating a model, with each step cached under a key of all its dependencies."""

import logging
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from mirprior.base.cache import get_or_compute
from mirprior.base.errors import UnavailableError
from mirprior.base.files import Bundle
from mirprior.base.threads import limit_blas_threads
from mirprior.base.workers import run_concurrently
from mirprior.calibration.probabilities import (
    Calibration,
    CalibrationFit,
    build_calibration,
    compute_score_thresholds,
    fit_pair_calibration,
    fit_triple_calibration,
)
from mirprior.calibration.sample import is_sampled
from mirprior.calibration.validation import find_typed_period, run_validation
from mirprior.data.dataset import Dataset
from mirprior.data.training import select_training_subset
from mirprior.models.interface import Explainable, Fit, Model, Scorer, State, fit_model
from mirprior.models.registry import MODELS, build_model, get_model_name, parse_model_spec

log = logging.getLogger(__name__)

_CURVE_FITTERS = {"pairs": fit_pair_calibration, "triples": fit_triple_calibration}
_MIN_LOGGED_PAIRS = 100_000
_MAX_CONCURRENT_PAIRS = 6_000_000
"""With more pairs, concurrent fits use too much memory, unless they score only a sample."""


@dataclass(frozen=True, eq=False)
class Fitter:
    data: Dataset
    spec: str | Model | None
    """None if a saved prediction's model is not a registered one."""
    seed: int
    use_cache: bool

    @cached_property
    def model(self) -> Model:
        if self.spec is None:
            raise UnavailableError("This query needs the model, which the saved prediction lacks. Fit it again.")
        return build_model(self.spec, self.seed)

    @property
    def _is_cacheable(self) -> bool:
        """Only a registered model is cached, since a change in the code of any other cannot be detected."""
        return isinstance(self.spec, str) and is_registered(self.spec)

    def get_or_compute(self, namespace: str, compute: Callable[[], Bundle], *key: object) -> Bundle:
        """Return the cached result of `compute`. `key` holds its dependencies other than the model, seed and code."""
        if not (self.use_cache and self._is_cacheable and self.spec):
            return compute()
        return get_or_compute(namespace, (get_model_name(self.spec), self.seed, key), compute)

    @cached_property
    def scores_on_demand(self) -> bool:
        """Whether there are so many pairs that a query on one disease scores only that disease."""
        return is_sampled(self.data) and isinstance(self.model, Explainable)

    @cached_property
    def _training_data(self) -> Dataset:
        return select_training_subset(self.data)

    @cached_property
    def state(self) -> State:
        """The trained parameters of an explainable model."""
        model = self.model
        assert isinstance(model, Explainable)

        def train() -> Bundle:
            with limit_blas_threads():
                return Bundle(None, model.train(self._training_data))

        def get_or_train() -> Bundle:
            return self.get_or_compute("state", train, self._training_data.fingerprint)

        # It is cached under both keys: several data sets can share a training subset, but selecting it is slow.
        return self.get_or_compute("data-state", get_or_train, self.data.fingerprint).arrays

    def fit(self) -> Fit:
        return Fit.from_bundle(self.get_or_compute("fit", lambda: self._fit().to_bundle(), self.data.fingerprint))

    def _fit(self) -> Fit:
        if not isinstance(self.model, Explainable):
            return fit_model(self.model, self.data)
        state = self.state
        rows, columns = map(np.arange, self.data.shape)
        with limit_blas_threads():
            return replace(self.model.build_scorer(self.data, state).score_block(rows, columns), state=state)

    def calibrate(self, get_fit: Callable[[], Fit], get_scorer: Callable[[], Scorer]) -> Calibration:
        """Return the calibration. On a cache miss, `get_fit` or `get_scorer` runs concurrently with validation."""

        def score_columns(columns: np.ndarray, labels: Collection[str]) -> Fit:
            if self.scores_on_demand:
                return get_scorer().score_block(np.arange(self.data.shape[0]), columns, labels)
            return get_fit().select_diseases(columns)

        def compute() -> Bundle:
            if self.data.matrix.size > _MIN_LOGGED_PAIRS:
                log.info("Fitting and calibrating on %s. This is needed once.", self.data.name)
            fits_in_memory = self.scores_on_demand or self.data.matrix.size <= _MAX_CONCURRENT_PAIRS
            typed_period = find_typed_period(self._training_data)
            curves = ["pairs", "triples"] if typed_period is None else ["pairs"]
            # The final fit and up to two validation fits. With a thread each, two cores are fully used.
            tasks: list[Callable[[], Any]] = [
                partial(compute_score_thresholds, self.data, score_columns),
                partial(self._fit_curves, self._training_data, *curves),
            ]
            if typed_period is not None:
                tasks.append(partial(self._fit_curves, select_training_subset(typed_period), "triples"))
            with limit_blas_threads():
                is_concurrent = self._is_cacheable and fits_in_memory
                thresholds, *fits = run_concurrently(tasks) if is_concurrent else [task() for task in tasks]
            return build_calibration(fits[0]["pairs"], fits[-1]["triples"], thresholds).to_bundle()

        return Calibration.from_bundle(self.get_or_compute("calibration", compute, self.data.fingerprint))

    def _fit_curves(self, training_data: Dataset, *curves: str) -> dict[str, CalibrationFit]:
        """Return the calibration fit of each of `curves`, from one validation fit on `training_data`."""

        def compute() -> Bundle:
            validation = run_validation(self.model, training_data, self.seed, ["types"] if "triples" in curves else [])
            fits = {curve: _CURVE_FITTERS[curve](validation, self.seed) for curve in curves}
            arrays = {f"{name}.{part}": array for name in fits for part, array in fits[name]._asdict().items()}
            return Bundle(None, arrays)

        bundle = self.get_or_compute("validation", compute, training_data.fingerprint, curves)
        return {curve: CalibrationFit(**bundle.get_group(curve)) for curve in curves}


def is_registered(model_name: str) -> bool:
    return parse_model_spec(model_name).name in MODELS
