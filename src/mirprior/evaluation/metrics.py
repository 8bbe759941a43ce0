"""Ranking metrics. Tied scores get their mean rank.

Every metric is a mean over items (held-out pairs, or diseases), and each item belongs to a disease. So one routine
stratifies any metric by study band, and one interval compares any two models.
"""

from typing import NamedTuple

import numpy as np

from mirprior.calibration.bands import TOP_K

LOCAL_METRICS = ("map", "precision_at_10", "recall_at_10", "local_auroc")
METRIC_LABELS = {
    "auroc": "AUROC",
    "ap": "AP",
    "map": "MAP",
    "precision_at_10": "Precision@10",
    "recall_at_10": "Recall@10",
    "local_auroc": "Local AUROC",
    "top1": "Top-1 precision",
}

type ItemMetrics = dict[str, np.ndarray]
"""For each metric, an array with a row for each item."""
DISEASE, VALUE, TIED, BAND = 0, 1, 2, -1
"""The columns of that array.

`TIED`, in `auroc` only, is the fraction of the negatives with the same score, which the ROC curve needs.
`BAND`, which an evaluation appends, is the study band of the disease in the training data.
"""


class RankCounts(NamedTuple):
    """For each positive, the counts of positives and of negatives with a higher score, and with an equal score."""

    positives_above: np.ndarray
    positives_tied: np.ndarray
    negatives_above: np.ndarray
    negatives_tied: np.ndarray
    negative_count: int

    @classmethod
    def from_scores(cls, positives: np.ndarray, negatives: np.ndarray) -> RankCounts:
        def count_above_and_tied(sorted_scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            left, right = (np.searchsorted(sorted_scores, positives, side) for side in ("left", "right"))
            return len(sorted_scores) - right, right - left

        return cls(*count_above_and_tied(np.sort(positives)), *count_above_and_tied(np.sort(negatives)), len(negatives))

    @property
    def rank(self) -> np.ndarray:
        """The rank of each positive among the negatives and itself."""
        return 1 + self.negatives_above + self.negatives_tied / 2

    @property
    def auc(self) -> np.ndarray:
        """The AUC of each positive. The mean is the area under the ROC curve."""
        return 1 - (self.rank - 1) / self.negative_count

    @property
    def precision(self) -> np.ndarray:
        """The precision at the score of each positive. The mean is the average precision."""
        hits = self.positives_above + self.positives_tied
        return hits / (hits + self.negatives_above + self.negatives_tied)

    def count_hits(self, top_k: int) -> float:
        """Return the expected count of positives in the first `top_k` ranks, if ties are broken at random."""
        free_ranks = top_k - self.positives_above - self.negatives_above
        return float(np.clip(free_ranks / (self.positives_tied + self.negatives_tied), 0, 1).sum())


def compute_area_metrics(positives: np.ndarray, negatives: np.ndarray, diseases: np.ndarray) -> ItemMetrics:
    """Return `auroc` and `ap` from the scores of `positives` and `negatives`. `diseases` has each positive's column."""
    counts = RankCounts.from_scores(positives, negatives)
    auroc = np.column_stack([diseases, counts.auc, counts.negatives_tied / counts.negative_count])
    return {"auroc": auroc, "ap": np.column_stack([diseases, counts.precision])}


def compute_pooled_metrics(scores: np.ndarray, test: np.ndarray, negatives: np.ndarray) -> ItemMetrics:
    """Rank each `test` pair among all `negatives`. All arrays are (items, diseases)."""
    return compute_area_metrics(scores[test], scores[negatives], np.nonzero(test)[1])


def compute_local_metrics(scores: np.ndarray, test: np.ndarray, negatives: np.ndarray) -> ItemMetrics:
    """Rank each `test` pair among the `negatives` of its disease."""
    rows: dict[str, list[tuple[int, float]]] = {metric: [] for metric in LOCAL_METRICS}
    for disease in np.flatnonzero(test.any(0) & negatives.any(0)).tolist():
        positives = scores[test[:, disease], disease]
        counts = RankCounts.from_scores(positives, scores[negatives[:, disease], disease])
        hits = counts.count_hits(TOP_K)
        rows["local_auroc"] += [(disease, auc) for auc in counts.auc]
        rows["map"].append((disease, counts.precision.mean()))
        rows["precision_at_10"].append((disease, hits / min(TOP_K, len(positives) + counts.negative_count)))
        rows["recall_at_10"].append((disease, hits / len(positives)))
    return {metric: np.reshape(items, (-1, 2)) for metric, items in rows.items()}


def compute_type_metrics(scores: np.ndarray, labels: np.ndarray, diseases: np.ndarray) -> ItemMetrics:
    """Return `auroc`, `ap` and `top1`, the probability that the best-scored type is a true one.

    `scores` and `labels` are (pairs, types), and `diseases` has each pair's column.
    """
    is_best = scores == scores.max(1, keepdims=True)
    top1 = np.column_stack([diseases, (is_best & labels).sum(1) / is_best.sum(1)])
    return {"top1": top1} | compute_area_metrics(scores[labels], scores[~labels], diseases[np.nonzero(labels)[0]])


def compute_calibration_error(probabilities: np.ndarray, labels: np.ndarray, bin_count: int = 10) -> float:
    """Return the expected calibration error, over `bin_count` bins of equal frequency."""
    errors = (probabilities - labels)[np.argsort(probabilities, kind="stable")]
    return float(sum(abs(bin_errors.sum()) for bin_errors in np.array_split(errors, bin_count)) / len(labels))
