"""A model on one data set: its scores, weights and calibration, each computed when it is first needed."""

from collections.abc import Callable
from functools import cached_property, lru_cache
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mirprior.base.notes import Note
from mirprior.calibration.probabilities import PAIRS, Calibration
from mirprior.data.dataset import Dataset
from mirprior.data.entity_index import EntityIndex
from mirprior.data.training import select_public_subset
from mirprior.models.interface import Explainable, Fit, Model, OutdatedStateError, Scorer, State
from mirprior.models.registry import get_model_name, parse_model_spec, require_seed
from mirprior.names.diseases import Disease
from mirprior.names.mirbase import Mirna
from mirprior.prediction.fitting import Fitter, is_registered
from mirprior.prediction.persistence import Snapshot, write_snapshot

REFITTED_NOTE = Note(
    "model.refitted",
    "The saved weights are for an earlier form of the model, so it was fitted again from the saved data, for reasons "
    "and for names that the data lacks. The other scores are the saved ones.",
)


class Weights(NamedTuple):
    state: State
    is_refitted: bool = False

    @property
    def note(self) -> Note | None:
        return REFITTED_NOTE if self.is_refitted else None


class FittedModel:
    def __init__(
        self,
        data: Dataset,
        model: str | Model = "default",
        seed: int = 0,
        cache: bool = True,
        saved: Snapshot | None = None,
    ) -> None:
        require_seed(seed)
        self.data = data
        self.seed = seed
        self.model_name = saved.model_name if saved else get_model_name(model)
        self.saved = saved
        self._fit = saved.fit if saved else None
        # A file may name any model, and only a registered one is ever run for it.
        self.fitter = Fitter(data, model if saved is None or is_registered(self.model_name) else None, seed, cache)
        self.index = EntityIndex(data, saved.get_mirbase, saved.get_mature_index) if saved else EntityIndex(data)
        self.get_scorer: Callable[..., Scorer] = lru_cache(maxsize=3)(self._build_scorer)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the data, the scores and the calibration to one file, atomically.

        Parameters
        ----------
        path
            The .npz file, which `load_prediction` opens.
        """
        calibration, mirbase, get_index = self.calibration, self.index.mirbase, self.index.get_mature_index
        saved = Snapshot(self.data, self.model_name, self.seed, self.fit, calibration, lambda: mirbase, get_index)
        write_snapshot(Path(path), saved)

    @property
    def scores(self) -> np.ndarray:
        """Shape (miRNAs, diseases). A higher score means a more probable pair."""
        return self.fit.scores

    @property
    def type_scores(self) -> np.ndarray:
        """Shape (miRNAs, diseases, types)."""
        assert self.fit.type_scores is not None
        return self.fit.type_scores

    @cached_property
    def probabilities(self) -> np.ndarray:
        """Shape (miRNAs, diseases). A known pair has 1."""
        return np.where(self.data.known, 1, self.calibrate_scores(self.scores)).astype(np.float32)

    def calibrate_scores(self, scores: np.ndarray) -> np.ndarray:
        """Return the probabilities of `scores`, which has a column for each disease, as if they were candidates."""
        known = self._calibrated_data.known
        return self.calibration.compute_probabilities(PAIRS, scores, self.scores, known, known.sum(0))

    @property
    def fit(self) -> Fit:
        if self._fit is None:
            self._fit = self.fitter.fit()
        return self._fit

    @property
    def has_fit(self) -> bool:
        """Whether the scores of all pairs are in memory."""
        return self._fit is not None

    @cached_property
    def calibration(self) -> Calibration:
        if source := self.saved or self._public_model:
            return source.calibration
        return self.fitter.calibrate(lambda: self.fit, lambda: self.get_scorer((), ()))

    @cached_property
    def _calibrated_data(self) -> Dataset:
        """The data, with the definition of "known" that the calibration was fitted for."""
        return self.data.as_filed() if self.calibration.as_filed else self.data

    @property
    def state(self) -> State:
        """The trained parameters, if the model can score new names and give reasons from them."""
        if self._public_model:
            return self._public_model.state
        if self.has_fit or not isinstance(self.fitter.model, Explainable):
            return self.fit.state
        return self.fitter.state

    @cached_property
    def weights(self) -> Weights:
        """`state`, or that of a new fit if the saved one is for other features."""
        if self.state and self.saved:
            assert isinstance(self.fitter.model, Explainable)
            try:
                self.fitter.model.build_scorer(self.data, self.state)
            except OutdatedStateError:
                return Weights(self.fitter.state, is_refitted=True)
        return Weights(self.state)

    def _build_scorer(self, new_mirnas: tuple[Mirna, ...], new_diseases: tuple[Disease, ...]) -> Scorer:
        assert isinstance(self.fitter.model, Explainable)
        return self.fitter.model.build_scorer(self.data.extend_axes(new_mirnas, new_diseases), self.weights.state)

    @property
    def has_added_rows(self) -> bool:
        """Whether user rows were added to public data. They change no weight, so a disease is scored without a fit."""
        return self._public_model is not None

    @cached_property
    def _public_model(self) -> FittedModel | None:
        if self.saved or parse_model_spec(self.model_name).name != "default":
            return None
        public = select_public_subset(self.data)
        return None if public is None else FittedModel(public, self.model_name, self.seed, self.fitter.use_cache)
