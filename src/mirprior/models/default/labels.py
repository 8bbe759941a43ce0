"""Classifiers for the evidence types and the causality of a pair, given that the pair is reported."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from mirprior.data.evidence import NO_TYPE
from mirprior.models.default import label_features
from mirprior.models.default.arrays import split_into_blocks
from mirprior.models.default.block import Block
from mirprior.models.default.context import FeatureContext
from mirprior.models.default.label_features import LabelFeatures, PairCounter
from mirprior.models.default.mlp import Mlp
from mirprior.models.default.trainer import Examples, TrainingConfig, train_ensemble
from mirprior.models.training import apply_sigmoid
from mirprior.tables.codes import UNSTATED

_CONFIG = TrainingConfig(members=1, units=16, epochs=8, batch_size=256, weight_decay=1.0, learning_rate=0.01)
"""Smaller than the pair MLP, since there are far fewer examples."""
_MAX_BATCHES = 100
"""Per epoch. For large data, the batch size increases instead."""
_MAX_PAIRS = 4_000_000
"""Over the training diseases: twice the count in `current`. Above it, the diseases are subsampled."""
_COUNT_WEIGHT = 0.8
"""The prior weight of the count-based log odds. It is below 1, since the miRNA and the disease are not independent."""
_MIN_PAPER_QUANTILE = 0.6
"""The label distribution drifts, so pairs reported up to this quantile of the labelled papers are not trained on."""


@dataclass(frozen=True, eq=False)
class LabelClassifier:
    """One MLP predicts all labels of a task. Records that are unlabelled for the task are ignored."""

    context: FeatureContext
    is_labelled: np.ndarray
    """A mask over the records."""
    label_masks: Mapping[str, np.ndarray]
    """For each label, the mask of the records that have it."""
    trained_labels: Sequence[str] = ()
    """The labels that have a one-hot feature, which identifies the label being predicted."""

    @cached_property
    def feature_names(self) -> list[str]:
        return [*label_features.NAMES, *(f"is_{label}" for label in self.trained_labels)]

    @cached_property
    def _labelled(self) -> PairCounter:
        return PairCounter(self.context, self.is_labelled)

    @cached_property
    def _labels(self) -> list[LabelFeatures]:
        return [LabelFeatures(PairCounter(self.context, mask), self._labelled) for mask in self.label_masks.values()]

    def iter_features(self, block: Block) -> Iterator[np.ndarray]:
        """Yield the (features, cells) values of each label. One buffer is reused, so copy a value to keep it."""
        totals = self._labelled.count_pairs(block)
        values = np.empty((len(self.feature_names), block.size), np.float32)
        for name, label in zip(self.label_masks, self._labels, strict=True):
            by_name = label.compute(block, totals) | {f"is_{other}": other == name for other in self.trained_labels}
            for index, feature_name in enumerate(self.feature_names):
                values[index] = by_name[feature_name]
            yield values

    def predict(self, mlp: Mlp, block: Block) -> np.ndarray:
        """Return the probabilities, of shape (miRNAs, block diseases, labels). `block` must have all its cells."""
        probabilities = np.stack([apply_sigmoid(mlp.predict(values)) for values in self.iter_features(block)], axis=1)
        return probabilities.reshape(len(block.columns), self.context.data.shape[0], -1).swapaxes(0, 1)

    def train(self, rng: np.random.Generator) -> Mlp:
        """Train on one example per pair and label. The labels of a pair form a ranking group."""
        pairs = self._select_training_pairs()
        label_count, mirna_count = len(self.label_masks), self.context.data.shape[0]
        diseases = np.flatnonzero(pairs.sum(1))
        if len(diseases) * mirna_count > _MAX_PAIRS:
            diseases = np.sort(rng.choice(diseases, _MAX_PAIRS // mirna_count, replace=False))
        prior = _COUNT_WEIGHT * (np.array(self.feature_names) == label_features.COUNTED_LOG_ODDS)
        parts = []
        for columns in split_into_blocks(diseases, mirna_count):
            block = Block(self.context, columns, pairs[columns].nonzero())
            features = np.hstack([values.T.copy() for values in self.iter_features(block)]).reshape(-1, len(prior))
            targets = np.stack([block.gather(label.positives.direct[columns].toarray()) for label in self._labels], 1)
            parts.append(Examples(features, targets.ravel(), np.ones(targets.size), np.full(block.size, label_count)))
        batch_size = max(_CONFIG.batch_size, pairs[diseases].nnz * label_count // _MAX_BATCHES)
        return train_ensemble(parts, prior.astype(np.float32), _CONFIG._replace(batch_size=batch_size), rng)

    def _select_training_pairs(self) -> sparse.csr_array:
        """Return the labelled pairs that were new, as a candidate is: no narrower disease has the same miRNA."""
        context, labelled = self.context, self._labelled.direct
        pairs = sparse.csr_array(labelled.multiply(context.relations.subtree @ labelled) == 1)
        if not context.is_dated or not pairs.nnz:
            return pairs
        pmids = context.data.records.pmid
        cut = np.quantile(np.unique(pmids[self.is_labelled]), _MIN_PAPER_QUANTILE)
        latest = sparse.csr_array(pairs > context.build_links(pmids <= cut))
        return latest if latest.nnz else pairs


def build_classifiers(context: FeatureContext, trained_types: Sequence[str]) -> dict[str, LabelClassifier]:
    """Return the classifier of each task in `LABEL_TASKS`."""
    records = context.data.records
    type_masks = {name: records.type == index for index, name in enumerate(context.data.types)}
    return {
        "types": LabelClassifier(context, records.type != NO_TYPE, type_masks, trained_types),
        "causal": LabelClassifier(context, records.causal != UNSTATED, {"causal": records.causal == 1}),
    }
