"""`evaluate` and `export_folds`. Several models are evaluated on the same folds, always including popularity."""

import math
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from mirprior.base.cache import compute_code_version
from mirprior.base.notes import Note, Option
from mirprior.base.version import __version__
from mirprior.data.catalog import DEFAULT_DATA, DataSource
from mirprior.evaluation.execution import run_tasks
from mirprior.evaluation.fold_files import write_folds
from mirprior.evaluation.metrics import ItemMetrics
from mirprior.evaluation.model_set import FilePath, ModelInput, Models, ScoreFiles, build_model_set
from mirprior.evaluation.results import Evaluation
from mirprior.evaluation.score_files import hash_scores, measure_score_files
from mirprior.evaluation.split import IN_MEMORY, Data, SplitSpec
from mirprior.evaluation.tasks import PAIRS_PER_BATCH, Task
from mirprior.models import custom
from mirprior.models.interface import Model
from mirprior.models.published.network import ClosedForm
from mirprior.models.registry import BASELINE


def evaluate(
    data: Data = DEFAULT_DATA,
    models: Models = "default",
    protocol: str = "pairs",
    *,
    baseline: ModelInput = BASELINE,
    folds: int | None = None,
    repeats: int = 1,
    seed: int = 0,
    cut: int | Sequence[int] | None = None,
    test: DataSource | None = None,
    ignore: DataSource | None = None,
    as_filed: bool = False,
    exact: bool = False,
    scores: ScoreFiles = (),
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Evaluation:
    """Evaluate models and score files on the same folds, against a baseline. docs/evaluation.md has the details.

    Parameters
    ----------
    data : str, path, DataFrame, Dataset, or a sequence of these
        The associations, as for `load`.
    models : str, model, or a sequence or mapping of these
        Each is a model name, an object with a method `fit`, or `package.module:Class`. The last is imported, so never
        pass untrusted text. A mapping gives the models custom names. Popularity is always added.
    protocol : str
        What is held out: `pairs`, `leave-one-out`, `types`, `triples`, `new-disease`, `new-mirna`, `time`, `rolling`
        or `external`.
    baseline : str or model
        The model or score file that the others are compared with. A model that is not in `models` is added.
    folds : int, optional
        The count of random folds or rolling windows. The default is 5, or 20 where folds approximate `leave-one-out`.
    repeats : int
        The count of runs, with consecutive seeds.
    seed : int
        The seed of the folds and the models in the first repeat.
    cut : int or sequence of int, optional
        The first PMID of the test period: one for `time`, and one or several for `rolling`. The default depends on
        `data`.
    test : str, path, DataFrame or Dataset, optional
        For `external`: the test set, or `huang-2019`.
    ignore : str, path, DataFrame or Dataset, optional
        For `external`: the pairs to exclude from the ranking.
    as_filed : bool
        Whether to use direct annotations only, without propagating them to broader diseases.
    exact : bool
        For `leave-one-out`: whether to refit a model with no closed form for each pair, instead of using folds.
    scores : path, or a sequence or mapping of paths
        Files or directories with an external model's scores for the folds of `export_folds`. A mapping names them.
    jobs : int, optional
        The count of worker processes. By default, all cores are used unless the data is small.
    scheduler : str, optional
        The address or scheduler file of a Dask cluster to run the folds on.

    Returns
    -------
    Evaluation
        The metrics of each model and score file, and the record of the run.
    """
    split = SplitSpec(data, protocol, folds, repeats, seed, cut, test, ignore, as_filed)
    specs, score_files, baseline_name = build_model_set(models, scores, baseline)
    instances = {name: custom.build_trusted_model(spec, seed) for name, spec in specs.items()}
    settings = {name: custom.serialise_settings(model) for name, model in instances.items()}  # `fit` may change them.

    # The files come first, so that an invalid one is rejected before any long fit.
    metrics = {name: measure_score_files(path, split) for name, path in score_files.items()}
    model_hashes = {name: custom.hash_source(str(spec)) for name, spec in specs.items() if custom.is_class_path(spec)}
    score_hashes = {name: hash_scores(path) for name, path in score_files.items()}
    tasks = {name: _build_tasks(spec, instances[name], split, exact) for name, spec in specs.items()}
    results = iter(run_tasks([task for name in tasks for task in tasks[name]], split.splitter, jobs, scheduler))

    labels = {name: name for name in (*score_files, *specs)}
    for name, model_tasks in tasks.items():
        metrics[name] = [next(results) for _ in model_tasks]
        if model_tasks[0].is_leave_one_out:
            metrics[name] = [_concatenate_batches(metrics[name])]
        elif protocol == "leave-one-out":
            labels[name] = f"{name} ({split.splitter.folds}-fold)"
    record = {
        "mirprior": __version__,
        "code_sha256": compute_code_version(),
        "models_sha256": model_hashes,
        "scores_sha256": score_hashes,
        **split.description,
        "baseline": labels[baseline_name],
        "settings": settings,
        "arguments": {
            **split.arguments,
            "models": {name: spec if isinstance(spec, str) else IN_MEMORY for name, spec in specs.items()},
            "scores": {name: str(path) for name, path in score_files.items()},
            "baseline": baseline_name,
            "exact": exact,
        },
    }
    return Evaluation({labels[name]: metrics[name] for name in metrics}, record, tuple(_build_notes(split, specs)))


def export_folds(
    folder: FilePath,
    data: Data = DEFAULT_DATA,
    protocol: str = "pairs",
    *,
    folds: int | None = None,
    repeats: int = 1,
    seed: int = 0,
    cut: int | Sequence[int] | None = None,
    test: DataSource | None = None,
    ignore: DataSource | None = None,
    as_filed: bool = False,
) -> dict[str, Any]:
    """Write the folds that `evaluate` builds from the same arguments, for an external model to score.

    Parameters
    ----------
    folder : path
        The output directory, which must be empty or not exist.
    data, protocol, folds, repeats, seed, cut, test, ignore, as_filed
        As for `evaluate`.

    Returns
    -------
    dict
        The manifest, which is also written to `manifest.json`.
    """
    return write_folds(SplitSpec(data, protocol, folds, repeats, seed, cut, test, ignore, as_filed), Path(folder))


def _build_tasks(spec: ModelInput, model: Model, split: SplitSpec, exact: bool) -> list[Task]:
    if split.protocol == "leave-one-out" and (exact or isinstance(model, ClosedForm)):
        batch_count = math.ceil(split.splitter.data.matrix.sum() / PAIRS_PER_BATCH)
        return [Task(spec, split.seed, index, is_leave_one_out=True) for index in range(batch_count)]
    indices = np.ndindex(split.repeats, split.splitter.fold_count)
    return [Task(custom.advance_seed(spec, repeat), split.seeds[repeat], index) for repeat, index in indices]


def _concatenate_batches(batches: Sequence[ItemMetrics]) -> ItemMetrics:
    """Return the `batches` of exact leave-one-out as one fold."""
    return {metric: np.vstack([batch[metric] for batch in batches]) for metric in batches[0]}


def _build_notes(split: SplitSpec, specs: Mapping[str, ModelInput]) -> Iterator[Note]:
    data, cuts = split.splitter.data, "; ".join(f"{cut:,}" for cut in split.splitter.cuts)
    yield from data.notes
    if split.protocol == "time":
        yield Note("evaluation.cuts", t"Trained on the papers before PMID {cuts}.")
    elif split.protocol == "rolling":
        message = t"Trained on the papers before each of these PMIDs, and tested up to the next: {cuts}."
        yield Note("evaluation.cuts", message)
    if not data.includes_narrower:
        yield Note("evaluation.direct", "Only directly annotated pairs are known, in training and in the test.")
    elif (data.known != data.matrix).any():
        yield Note(
            "evaluation.propagated",
            t"A paper on a narrower disease makes a pair known, in training and in the test. A custom model should "
            t"train on `data.known`, or on fold-N-known.tsv. "
            t"For a benchmark's own labels, use {Option('as_filed', True)}.",
        )
    if split.protocol in ("pairs", "leave-one-out", "triples") and data.is_dated and "default" in specs.values():
        yield Note(
            "evaluation.training_objective",
            t"On dated data, `default` learns what later papers report: test that with {Option('protocol', 'time')}. "
            t"The model default:learn=pairs learns to find held-out pairs instead.",
        )
    for name, spec in specs.items():
        if split.repeats > 1 and hasattr(spec, "seed") and not custom.has_seed_field(spec):
            message = t"{name} keeps its own seed in every repeat. To vary it, make it a dataclass with an int `seed`."
            yield Note("evaluation.fixed_seed", message)
