"""The default model, which docs/default-model.md describes."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from mirprior.data.dataset import Dataset
from mirprior.data.training import select_training_subset
from mirprior.models.default.context import FeatureContext
from mirprior.models.default.features.groups import FEATURE_GROUPS, FeatureSet
from mirprior.models.default.features.popularity import EXPECTED_LOG_ODDS
from mirprior.models.default.labels import build_classifiers
from mirprior.models.default.relations import Relations
from mirprior.models.default.scoring import DefaultScorer
from mirprior.models.default.trainer import Examples, TrainingConfig, train_ensemble
from mirprior.models.default.windows import generate_windows, sample_examples
from mirprior.models.interface import LABEL_TASKS, Fit, State, check_setting

_BATCH_SIZE = 1024
"""Examples per step: a few dozen diseases."""
_LEARNING_RATE = 0.005
"""Twice this rate is no more accurate, and increases the variation between seeds by half."""
_POPULARITY_WEIGHT = 0.5
"""The prior weight of the null model's log odds, which the unreported pairs follow only loosely."""


@dataclass(frozen=True)
class Default:
    """Learns from windows within the training data which pairs are reported next, then scores on all of that data."""

    members: int = 4
    """The number of MLPs in the ensemble."""
    units: int = 32
    epochs: int = 3
    decay: float = 1.2
    learn: str = "auto"
    """`auto` trains on later papers if the data is dated; `pairs` always trains on held-out pairs."""
    omit: str = ""
    """The feature groups to omit in an ablation, joined by `+`."""
    seed: int = 0

    def __post_init__(self) -> None:
        check_setting(min(self.members, self.units, self.epochs) >= 1, "members, units and epochs must be at least 1")
        check_setting(0 <= self.decay < 100 and self.seed >= 0, "decay must be in [0, 100), and seed at least 0")
        check_setting(self.learn in ("auto", "pairs"), "learn must be auto or pairs")
        check_setting(set(self._omitted_groups) <= set(FEATURE_GROUPS), f"omit takes {', '.join(FEATURE_GROUPS)}")

    @property
    def _omitted_groups(self) -> list[str]:
        return self.omit.split("+") if self.omit else []

    def fit(self, data: Dataset) -> Fit:
        state = self.train(select_training_subset(data))
        return replace(self.build_scorer(data, state).score_block(*map(np.arange, data.shape)), state=state)

    def train(self, data: Dataset, tasks: Collection[str] = LABEL_TASKS) -> State:
        rng = np.random.default_rng(self.seed)
        relations = Relations(data)
        is_dated = data.is_dated and self.learn == "auto"
        mirnas = np.array([mirna.key for mirna in data.mirna_records], str)
        state = {"dated": np.array(is_dated), "mirnas": mirnas, "types": np.array(data.types, str)}
        state |= self._train_pair_mlp(data, relations, is_dated, rng)
        if tasks:
            classifiers = build_classifiers(FeatureContext(data, relations, is_dated), data.types)
            for task in tasks:
                state |= classifiers[task].train(rng).to_state(task, classifiers[task].feature_names)
        return state

    def _train_pair_mlp(self, data: Dataset, relations: Relations, is_dated: bool, rng: np.random.Generator) -> State:
        examples: list[Examples] = []
        for window in generate_windows(data, is_dated, rng):
            context = FeatureContext(window.observed, relations, is_dated, self._omitted_groups)
            features = FeatureSet(context, in_training=np.ones(data.shape[0], bool))
            examples += sample_examples(window, context, features, rng)
        prior = _POPULARITY_WEIGHT * (np.array(features.names) == EXPECTED_LOG_ODDS)
        config = TrainingConfig(self.members, self.units, self.epochs, _BATCH_SIZE, self.decay, _LEARNING_RATE)
        return train_ensemble(examples, prior.astype(np.float32), config, rng).to_state("pairs", features.names)

    def build_scorer(self, data: Dataset, state: State) -> DefaultScorer:
        return DefaultScorer(data, state, self._omitted_groups)
