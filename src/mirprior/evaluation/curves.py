"""ROC and precision-recall curves, from the per-item metrics whose means are their areas."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from mirprior.evaluation.metrics import TIED, VALUE, ItemMetrics

_POINT_COUNT = 200
_RECALLS = np.linspace(0, 1, _POINT_COUNT + 1)[1:]
_ROUNDING_ERROR = 1e-9


def compute_mean_curves(item_metrics: Mapping[str, Sequence[ItemMetrics]]) -> pd.DataFrame:
    """Return each model's `fpr` and `precision` at each `recall`, and its `auroc` and `ap`, averaged over its folds."""
    curves = []
    for model, folds in item_metrics.items():
        fpr, precision, auroc, ap = np.mean([_compute_curve(fold) for fold in folds], axis=0)
        columns = {"model": model, "recall": _RECALLS, "fpr": fpr, "precision": precision, "auroc": auroc, "ap": ap}
        curves.append(pd.DataFrame(columns))
    return pd.concat(curves, ignore_index=True)


def _compute_curve(metrics: ItemMetrics) -> Sequence[np.ndarray]:
    """Return the false-positive rate, precision, AUROC and AP of one fold, each with a value for each of `_RECALLS`."""
    auc = metrics["auroc"][:, VALUE]
    precision = metrics["ap"][:, VALUE] if "ap" in metrics else np.full(len(auc), np.nan)
    hit_counts = _RECALLS * len(auc)
    last_hit = np.lexsort((precision, -auc))[np.ceil(hit_counts - _ROUNDING_ERROR).astype(int) - 1]

    # Positives and negatives with equal scores are retrieved together, so a tie is a diagonal segment.
    # One minus a positive's AUC is the false-positive rate at the midpoint of its tie.
    tie_start, tie_end = (np.searchsorted(np.sort(-auc), -auc[last_hit], side) for side in ("left", "right"))
    tie_fraction = (hit_counts - tie_start) / (tie_end - tie_start)
    fpr = 1 - auc[last_hit] + (tie_fraction - 0.5) * metrics["auroc"][last_hit, TIED]
    return np.broadcast_arrays(fpr, precision[last_hit], auc.mean(), precision.mean())
