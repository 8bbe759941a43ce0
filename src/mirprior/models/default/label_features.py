"""The features of the MLPs for evidence types and causality: the frequency of a label among a pair's neighbours.

A pair is never its own neighbour, so every labelled pair is a training example without leakage. The feature names are
stored with the weights, and must not change.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from mirprior.models.default.arrays import scale_rows
from mirprior.models.default.block import Block
from mirprior.models.default.context import FeatureContext
from mirprior.models.training import apply_sigmoid

COUNTED_LOG_ODDS = "counted_log_odds"
_EFFECTS = ("mirna_leaning", "disease_leaning", "kin_leaning", "close_diseases_leaning")
"""Each is the label's log odds in a set of pairs, minus its overall log odds."""
_SAMPLE_SIZES = ("mirna_labelled_pairs", "disease_labelled_pairs", "labelled_kin")
_NEIGHBOURHOODS = ("kin", "similar_mirnas", "peers", "close_diseases", "related_diseases", "similar_diseases")
NAMES = (COUNTED_LOG_ODDS, *_EFFECTS, *_SAMPLE_SIZES, *_NEIGHBOURHOODS, "related_diseases_per_link", "lookalikes")

_GROUP_SMOOTHING, _NAME_SMOOTHING = 10, 2
"""In pairs. The frequency among related names is shrunk toward the overall one, and a name's toward theirs."""
_PROBABILITY_MARGIN = 1e-3
"""Keeps the log odds finite."""
_MIN_LINK_SUM, _MIN_KERNEL_SUM = 0.03, 0.1
"""Each keeps a logarithm finite, and is approximately the contribution of one weak neighbour."""
_MAX_EXPONENT = 30
"""Sums of such weights do not overflow single precision."""


class PairCounts(NamedTuple):
    """Weighted counts of pairs, for each cell of a block."""

    mirna: np.ndarray
    disease: np.ndarray
    related_mirnas: np.ndarray
    """Over all their diseases."""
    close_diseases: np.ndarray
    """Over all their miRNAs."""
    neighbourhoods: dict[str, np.ndarray]
    """Of the miRNA's neighbours with this disease, or of the disease's neighbours with this miRNA."""


class PairCounter:
    """Counts the pairs that have a record in `selection`, such as a record of one type, or of any type."""

    def __init__(self, context: FeatureContext, selection: np.ndarray) -> None:
        self.direct = context.build_links(selection & context.is_counted)
        self._propagated = context.propagate(self.direct)
        self._by_mirna, self._by_disease = self.direct.sum(0), self.direct.sum(1)

    def count_pairs(self, block: Block) -> PairCounts:
        context, direct, propagated = block.context, self.direct, self._propagated
        block_links = propagated[block.columns].toarray()
        return PairCounts(
            mirna=block.gather(self._by_mirna) - block.sum_over_diseases(block.subtree, direct),
            disease=block.gather(block_links.sum(1, keepdims=True) - block_links),
            related_mirnas=block.gather(self._by_mirna @ context.related_mirnas),
            close_diseases=block.gather((block.close @ self._by_disease)[:, None]),
            neighbourhoods={
                "kin": block.sum_over_mirnas(context.related_mirnas, propagated),
                "similar_mirnas": block.sum_over_mirnas(context.similar_mirnas, propagated),
                "peers": block.gather(context.sum_over_degree_kernel(propagated[block.columns])),
                "close_diseases": block.sum_over_diseases(block.close, direct),
                "related_diseases": block.sum_over_diseases(block.related, direct),
                "similar_diseases": block.sum_over_diseases(block.similar, direct),
            },
        )


class LabelKernel:
    """Sums the miRNAs that have one label for the disease, weighted by NLPMMDA's kernel on that label's profiles."""

    def __init__(self, label: sparse.csr_array, labelled_mirnas: np.ndarray) -> None:
        counts = label.sum(0)
        neighbours = np.flatnonzero(counts)
        self._label = label
        self._neighbour_labels = label[:, neighbours]
        self._gamma = np.float32(labelled_mirnas.sum() / max(label.nnz, 1))
        # -gamma |a - b|^2 = gamma (2 a.b - |a|^2 - |b|^2), computed in place because the matrix may be large.
        exponent = (self._neighbour_labels.T.tocsr() @ label).toarray()
        exponent *= 2
        exponent -= counts
        exponent -= counts[neighbours, None]
        exponent *= self._gamma
        # Normalised at both ends as in NLPMMDA, but at the target miRNA by a term that `compute` can correct.
        scale = (np.exp(exponent) @ labelled_mirnas.astype(np.float32))[:, None] ** -0.5
        exponent += self._gamma * counts / 2
        self._weights = np.exp(np.minimum(exponent, _MAX_EXPONENT, out=exponent), out=exponent)
        self._weights *= scale
        self._weights[np.arange(len(neighbours)), neighbours] = 0

    def compute(self, block: Block) -> np.ndarray:
        # Cancel the pair's own label, which reduces each squared distance by 1 and adds 1/2 to the target's term.
        correction = np.exp(-1.5 * self._gamma * block.gather(self._label[block.columns].toarray()))
        return np.log(correction * block.sum_over_mirnas(self._weights, self._neighbour_labels) + _MIN_KERNEL_SUM)


class LabelFeatures:
    """The features for one label: an evidence type, or causality."""

    def __init__(self, positives: PairCounter, labelled: PairCounter) -> None:
        """`positives` counts the pairs that have the label, and `labelled` those for which its value is recorded."""
        self.positives = positives
        self._base_rate = np.float32((positives.direct.nnz + 1) / (labelled.direct.nnz + 2))
        self._scaled = scale_rows(positives.direct, (positives.direct.sum(1) + 1) ** -0.5)
        self._kernel = LabelKernel(positives.direct, labelled.direct.sum(0) > 0)

    def compute(self, block: Block, totals: PairCounts) -> dict[str, np.ndarray]:
        """Return the values of each feature in `NAMES`. `totals` holds the counts of the labelled pairs."""
        counts = self.positives.count_pairs(block)
        related_rate = _shrink_rate(counts.related_mirnas, totals.related_mirnas, self._base_rate, _GROUP_SMOOTHING)
        close_rate = _shrink_rate(counts.close_diseases, totals.close_diseases, self._base_rate, _GROUP_SMOOTHING)
        mirna_rate = _shrink_rate(counts.mirna, totals.mirna, related_rate, _NAME_SMOOTHING)
        disease_rate = _shrink_rate(counts.disease, totals.disease, close_rate, _NAME_SMOOTHING)
        intercept = _to_bounded_log_odds(self._base_rate)
        mirna_effect = _to_bounded_log_odds(mirna_rate) - intercept
        disease_effect = _to_bounded_log_odds(disease_rate) - intercept

        features = {
            COUNTED_LOG_ODDS: intercept + mirna_effect + disease_effect,
            "mirna_leaning": mirna_effect,
            "disease_leaning": disease_effect,
            "kin_leaning": _to_bounded_log_odds(related_rate) - intercept,
            "close_diseases_leaning": _to_bounded_log_odds(close_rate) - intercept,
            "mirna_labelled_pairs": np.log1p(totals.mirna),
            "disease_labelled_pairs": np.log1p(totals.disease),
            "labelled_kin": np.log1p(totals.neighbourhoods["kin"]),
            "related_diseases_per_link": np.log(block.sum_over_diseases(block.related, self._scaled) + _MIN_LINK_SUM),
            "lookalikes": self._kernel.compute(block),
        }
        probability = apply_sigmoid(features[COUNTED_LOG_ODDS])
        for name, total in totals.neighbourhoods.items():
            features[name] = (counts.neighbourhoods[name] - probability * total) / (total + 1)
        return features


def _shrink_rate(count: np.ndarray, total: np.ndarray, prior: np.ndarray | np.float32, weight: float) -> np.ndarray:
    return (count + weight * prior) / (total + weight)


def _to_bounded_log_odds(probability: np.ndarray | np.float32) -> np.ndarray:
    return np.log((probability + _PROBABILITY_MARGIN) / (1 + _PROBABILITY_MARGIN - probability))
