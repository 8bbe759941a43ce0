"""Inference for the default model: the scores of any block of pairs, and the reasons for a score."""

from collections.abc import Collection

import numpy as np

from mirprior.data.dataset import Dataset
from mirprior.models.default.arrays import get_block_size, split_into_blocks
from mirprior.models.default.attribution import attribute_to_links
from mirprior.models.default.block import Block
from mirprior.models.default.cold_start import compute_cold_start_scores
from mirprior.models.default.context import FeatureContext
from mirprior.models.default.features.groups import FeatureSet
from mirprior.models.default.features.hierarchy import build_related_feature
from mirprior.models.default.labels import build_classifiers
from mirprior.models.default.mlp import Mlp
from mirprior.models.default.relations import Relations
from mirprior.models.interface import LABEL_TASKS, Fit, OutdatedStateError, Reason, State

_DEFAULT_TYPE_PROBABILITY = 0.5
"""For data that lists types, but has no non-retracted record of any type."""
_MAX_SCORE = 60
"""Its exponential does not overflow single precision."""


class DefaultScorer:
    """The `Scorer` of the default model."""

    def __init__(self, data: Dataset, state: State, omitted_groups: Collection[str]) -> None:
        if not Mlp.is_stored(state, "pairs"):
            raise OutdatedStateError("The model was saved without the names of its features.")
        self._context = FeatureContext(data, Relations(data), bool(state["dated"]), omitted_groups)
        in_training = np.isin([mirna.key for mirna in data.mirna_records], state["mirnas"])
        self._features = FeatureSet(self._context, in_training)
        self._pair_mlp = Mlp.from_state(state, "pairs", self._features.names)
        self._classifiers = build_classifiers(self._context, state["types"].tolist())
        self._label_mlps = {
            task: Mlp.from_state(state, task, classifier.feature_names)
            for task, classifier in self._classifiers.items()
            if Mlp.is_stored(state, task)
        }

    def score_block(self, rows: np.ndarray, columns: np.ndarray, tasks: Collection[str] = LABEL_TASKS) -> Fit:
        data, classifiers = self._context.data, self._classifiers
        shape = (len(rows), len(columns))
        scores, popularity = np.empty(shape, np.float32), np.empty(shape, np.float32)
        types = np.full((*shape, len(data.types)), _DEFAULT_TYPE_PROBABILITY, np.float32) if "types" in tasks else None
        causal = np.empty(shape, np.float32) if "causal" in tasks and classifiers["causal"].is_labelled.any() else None
        for indices in split_into_blocks(np.arange(len(columns)), data.shape[0]):
            span = slice(indices[0], indices[-1] + 1)
            block = Block(self._context, columns[span])
            block_scores, block_popularity = self._compute_scores(block, self._features.compute(block))
            scores[:, span], popularity[:, span] = block_scores.T[rows], block_popularity.T[rows]
            if types is not None and classifiers["types"].is_labelled.any():
                types[:, span] = classifiers["types"].predict(self._label_mlps["types"], block)[rows]
            if causal is not None:
                causal[:, span] = classifiers["causal"].predict(self._label_mlps["causal"], block)[rows, :, 0]
        if types is not None:
            # `apply_sigmoid` would round very small probabilities to 0, and so create ties.
            types /= 1 + np.exp(-scores.clip(-_MAX_SCORE, _MAX_SCORE))[:, :, None]
        return Fit(scores, types, scores - popularity, causal)

    def get_block_columns(self, column: int) -> np.ndarray:
        mirna_count, disease_count = self._context.data.shape
        start = column - column % get_block_size(mirna_count)
        return np.arange(start, min(start + get_block_size(mirna_count), disease_count))

    def _compute_scores(self, block: Block, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the (diseases, miRNAs) log odds, with and without the neighbourhood features among `values`."""
        outputs = self._pair_mlp.predict_with_baseline(values, self._features.marginal_count)
        scores, popularity = (output.reshape(len(block.columns), -1) for output in outputs)
        if (is_cold := self._is_cold_start(block.columns)).any():
            cold_block = Block(self._context, block.columns[is_cold])
            scores[is_cold], popularity[is_cold] = compute_cold_start_scores(cold_block, scores[is_cold])
        return scores, popularity

    def _is_cold_start(self, columns: np.ndarray | int) -> np.ndarray:
        return self._context.propagated.degrees[columns] == 0

    def compute_source_weights(self, column: int) -> np.ndarray:
        """Return each disease's weight in the cold-start ranking of `column`, or zeros if `column` has a known link."""
        if not self._is_cold_start(column):
            return np.zeros(self._context.data.shape[1], np.float32)
        return Block(self._context, np.array([column])).related[0] * self._context.normalised.observed.sum(1)

    def explain_score(self, row: int, column: int) -> list[Reason]:
        block = Block(self._context, np.array([column]))
        values = self._features.compute(block)
        score, popularity = (float(output[0, row]) for output in self._compute_scores(block, values))
        specific = score - popularity
        if self._is_cold_start(column):
            links = attribute_to_links(block, row, [build_related_feature(self._context)], np.array([specific]))
        else:
            attributions = self._pair_mlp.compute_attributions(values[:, row], self._features.marginal_count)
            links = attribute_to_links(block, row, self._features.neighbourhoods, attributions)
        return [
            Reason("popularity", "how much the miRNA and the disease are studied", popularity),
            *links,
            Reason("other", "neighbours that lack the link", specific - sum(link.contribution for link in links)),
        ]
