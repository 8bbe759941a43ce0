"""The unit of work of an evaluation: one model on one fold, or on one batch of leave-one-out pairs."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mirprior.base.errors import InputError
from mirprior.calibration.bands import get_band_index
from mirprior.calibration.sample import stack_types
from mirprior.calibration.validation import get_type_scores
from mirprior.data.dataset import Dataset
from mirprior.evaluation import metrics
from mirprior.evaluation.metrics import DISEASE, ItemMetrics, RankCounts
from mirprior.evaluation.protocols import TYPE_PROTOCOLS, Fold, Splitter
from mirprior.models.custom import build_trusted_model, is_class_path
from mirprior.models.interface import Model, fit_model
from mirprior.models.published.network import ClosedForm

PAIRS_PER_BATCH = 100
"""Large enough to amortise a task's fit on all the data, and small enough to distribute and to resume."""


class Task(NamedTuple):
    model: str | Model
    seed: int
    fold_index: int
    """The index of the batch, if `is_leave_one_out`."""
    is_leave_one_out: bool = False

    @property
    def is_cacheable(self) -> bool:
        """False for an object or a custom class, since a change in its code cannot be detected."""
        return isinstance(self.model, str) and not is_class_path(self.model)


def run_task(task: Task, splitter: Splitter) -> ItemMetrics:
    model = build_trusted_model(task.model, task.seed)
    if task.is_leave_one_out:
        return _run_leave_one_out(model, splitter.data, task.fold_index)
    fold = splitter.build_fold(task.fold_index, task.seed)
    fit = fit_model(model, fold.training)
    scores = get_type_scores(fit) if splitter.protocol in TYPE_PROTOCOLS else fit.scores
    return measure_fold(scores, fold, splitter.protocol)


def measure_fold(scores: np.ndarray, fold: Fold, protocol: str) -> ItemMetrics:
    """Return the metrics of `protocol` for `scores`, which has the shape of `fold.test`."""
    training, test, negatives = fold
    if protocol == "types":
        pairs = test.any(2)
        result = metrics.compute_type_metrics(scores[pairs], test[pairs], np.nonzero(pairs)[1])
    else:
        arrays = [stack_types(array) if protocol == "triples" else array for array in (scores, test, negatives)]
        result = metrics.compute_pooled_metrics(*arrays) | metrics.compute_local_metrics(*arrays)
    if protocol == "leave-one-out":
        result = {metric: result[metric] for metric in ("auroc", "local_auroc")}
    return _append_bands(result, training.known.sum(0))


def _append_bands(result: ItemMetrics, known_counts: np.ndarray) -> ItemMetrics:
    bands = get_band_index(known_counts)
    return {metric: np.column_stack([items, bands[items[:, DISEASE].astype(int)]]) for metric, items in result.items()}


def _score_held_out_columns(model: Model, data: Dataset, pairs: np.ndarray) -> Iterator[np.ndarray]:
    """Yield, for each of `pairs`, the scores of its disease from a fit on `data` without that pair."""
    if isinstance(model, ClosedForm):
        yield from (fit.scores[:, 0] for fit in model.score_leave_one_out(data, pairs))
        return
    for mirna, disease in pairs:
        is_other_pair = (data.records.mirna != mirna) | (data.records.disease != disease)
        yield fit_model(model, data.select_records(is_other_pair)).scores[:, disease]


def _run_leave_one_out(model: Model, data: Dataset, batch_index: int) -> ItemMetrics:
    """Return `local_auroc` and `auroc` for one batch of the known pairs.

    `local_auroc` ranks a pair within its refitted column. `auroc` ranks it among all unknown pairs. Each of those is
    scored, like the pair itself, by the fit that lacks only its label, which for them is the fit on all of `data`.
    """
    unknown = ~data.matrix
    if not unknown.any():
        raise InputError(t"Every pair of {data.name} is known, so there is nothing to rank against. Use more data.")
    pairs = np.argwhere(data.matrix)[batch_index * PAIRS_PER_BATCH : (batch_index + 1) * PAIRS_PER_BATCH]
    positives, local_aucs = [], []
    for (mirna, disease), scores in zip(pairs, _score_held_out_columns(model, data, pairs), strict=True):
        positives.append(scores[mirna])
        if len(candidates := scores[unknown[:, disease]]):
            local_aucs.append((disease, RankCounts.from_scores(scores[[mirna]], candidates).auc[0]))
    negatives = fit_model(model, data).scores[unknown]
    auroc = metrics.compute_area_metrics(np.array(positives), negatives, pairs[:, 1])["auroc"]
    return _append_bands({"auroc": auroc, "local_auroc": np.reshape(local_aucs, (-1, 2))}, data.matrix.sum(0) - 1)
