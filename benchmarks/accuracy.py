"""The accuracy tables of docs/default-model.md.

    python benchmarks/accuracy.py [forward] [published] [rivals] [calibration] [labels] [unlinked] [novelty] [ablation]

The rows that need later-pairs/until_2020.tsv in the data directory are skipped if it is missing.
"""

import sys
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import mirprior
from mirprior.base.environment import get_data_directory
from mirprior.calibration.sample import select_fold
from mirprior.data.dataset import Dataset
from mirprior.evaluation.metrics import (
    VALUE,
    compute_calibration_error,
    compute_local_metrics,
    compute_pooled_metrics,
    compute_type_metrics,
)
from mirprior.evaluation.protocols import REFERENCE_CUT, Fold, Splitter, get_rankable_pairs
from mirprior.models.default.features.groups import FEATURE_GROUPS
from mirprior.models.interface import fit_model
from mirprior.models.registry import build_model
from mirprior.sources.reference.mirbase import load_local_mirbase

CUTS = (30_400_000, 33_400_000)
"""Late 2018 and early 2021. Settings are chosen only on papers before the first."""
INNER_CUTS = (27_500_000, 29_000_000)
HORIZON_GROWTH = 1.25
"""The factor by which the evidence grows within the forecast horizon of a probability."""
MODELS = ("default", "popularity")
MIN_WELL_STUDIED_MIRNAS = 20
"""The minimum count of miRNAs of a well-studied disease in HMDD 3.2."""


class Experiment(NamedTuple):
    name: str
    metrics: list[str]
    arguments: dict[str, Any]


PUBLISHED = [
    Experiment("pairs-5430, pairs", ["ap", "auroc", "map"], {"data": "pairs-5430"}),
    Experiment("typed-2.0, types", ["top1"], {"data": "typed-2.0", "protocol": "types"}),
    Experiment("typed-3.2, types", ["top1"], {"data": "typed-3.2", "protocol": "types"}),
    Experiment("pairs-5430, new-disease", ["map"], {"data": "pairs-5430", "protocol": "new-disease"}),
    Experiment("pairs-5430, new-mirna", ["ap"], {"data": "pairs-5430", "protocol": "new-mirna"}),
    Experiment("huang-2019", ["ap"], {"data": "pairs-5430", "protocol": "external", "test": "huang-2019"}),
]


def print_header(*headers: str) -> None:
    print("| " + " | ".join(headers) + " |\n" + "|---" * len(headers) + "|")


def print_row(*cells: str | float) -> None:
    texts = [cell if isinstance(cell, str) else f"{cell:.3f}" for cell in cells]
    print("| " + " | ".join(texts) + " |", flush=True)


def compute_mean(items: np.ndarray) -> float:
    return float(items[:, VALUE].mean())


def read_later_pairs() -> pd.DataFrame | None:
    path = get_data_directory() / "later-pairs/until_2020.tsv"
    return pd.read_csv(path, sep="\t") if path.is_file() else None


def compare_with_popularity(experiments: Sequence[Experiment]) -> None:
    print_header("Test", "Metric", "`default`", "Popularity", "Ratio", "95% interval of the difference")
    for experiment in experiments:
        result = mirprior.evaluate(**experiment.arguments, jobs=1)
        rows = result.table.query("model == 'default' and known_mirnas == 'all'").set_index("metric")
        for metric in experiment.metrics:
            value, baseline = (result.get_value(model, metric) for model in MODELS)
            interval = f"{rows.loc[metric, 'low']:+.3f} to {rows.loc[metric, 'high']:+.3f}"
            print_row(experiment.name, metric, value, baseline, f"{value / baseline:.2f}", interval)


def build_temporal_experiments() -> Iterator[Experiment]:
    for cut in CUTS:
        arguments = {"data": "current", "protocol": "time", "cut": cut}
        yield Experiment(f"current, cut {cut:,}", ["ap", "map", "precision_at_10"], arguments)
    for name in ("hmdd-3.2", "hmdd-2.0"):
        yield Experiment(f"{name}, time", ["ap", "map"], {"data": name, "protocol": "time"})
    arguments = {"data": "hmdd-2.0", "protocol": "external", "test": "hmdd-3.2"}
    yield Experiment("hmdd-2.0, then 3.2", ["ap", "map"], arguments)
    if (pairs := read_later_pairs()) is not None:
        earlier = pairs[pairs["first_reported"] == "before 2019"]
        arguments = {"data": "hmdd-3.2", "protocol": "external", "test": pairs, "ignore": earlier}
        yield Experiment("hmdd-3.2, then 2019-2020", ["ap", "map"], arguments)


def print_temporal_tests() -> None:
    compare_with_popularity([*build_temporal_experiments()])


def print_published_tests() -> None:
    compare_with_popularity(PUBLISHED)
    splitter = Splitter(mirprior.load("pairs-5430"), "pairs")
    folds = [splitter.build_fold(index, 0) for index in range(splitter.fold_count)]
    for model in MODELS:
        values = []
        for fold in folds:
            is_rankable = get_rankable_pairs(fold.training)
            scores = compute_scores(model, fold.training)
            metrics = compute_pooled_metrics(scores, fold.test & is_rankable, fold.negatives & is_rankable)
            values.append([compute_mean(metrics["auroc"]), compute_mean(metrics["ap"])])
        print("\n{}, among names with training evidence: AUROC {:.3f}, AP {:.3f}".format(model, *np.mean(values, 0)))


def print_published_models() -> None:
    """Print the published models' results, which is slow because of `drmda`."""
    models = ["nlpmmda", "drmda"]
    print_header("Test", "Metric", *(f"`{model}`" for model in models))
    for experiment in PUBLISHED:
        result = mirprior.evaluate(models=models, **experiment.arguments)
        for metric in experiment.metrics:
            print_row(experiment.name, metric, *(result.get_value(model, metric) for model in models))


def compute_scores(model: str, data: Dataset) -> np.ndarray:
    return fit_model(build_model(model), data).scores


def load_until_horizon(cut: int) -> Dataset:
    data = mirprior.load("current")
    return data.select_before(data.compute_pmid_quantile(HORIZON_GROWTH * np.mean(data.records.pmid < cut)))


def build_temporal_fold(data: Dataset, cut: int) -> Fold:
    return Splitter(data, "time", cut=cut).build_fold(0, 0)


def print_calibration() -> None:
    """Print the calibration on the top 50 of each disease."""
    print_header("Cut", "Model", "Calibration error", "Mean probability", "Share reported")
    for cut in CUTS:
        fold = build_temporal_fold(load_until_horizon(cut), cut)
        columns = np.flatnonzero(fold.is_ranked.sum(0) >= 50)
        for model in MODELS:
            prediction = mirprior.fit(fold.training, model)
            order = np.argsort(np.where(fold.is_ranked, -prediction.scores, np.inf), axis=0, kind="stable")
            top = (order[:50, columns], columns)
            probabilities, outcomes = prediction.probabilities[top].ravel(), fold.test[top].ravel()
            error = compute_calibration_error(probabilities, outcomes)
            print_row(f"{cut:,}", f"`{model}`", error, probabilities.mean(), outcomes.mean())


def print_label_accuracy() -> None:
    """Print the accuracy of types and causality on the pairs that HMDD 3.2 reports after the cut.

    Later papers have no types.
    """
    data = mirprior.load("hmdd-3.2")
    fold = build_temporal_fold(data, REFERENCE_CUT)
    is_typed = fold.test & data.tensor.any(2)
    is_causal = data.build_matrix(data.records.causal == 1)
    is_new = fold.test & data.matrix
    print_header("Model", "Type: top-1", "Causal: AUROC")
    for model in MODELS:
        fit = fit_model(build_model(model), fold.training)
        types = compute_type_metrics(fit.type_scores[is_typed], data.tensor[is_typed], np.nonzero(is_typed)[1])
        causal_scores = fit.scores if fit.causal is None else fit.causal
        causal = compute_pooled_metrics(causal_scores, is_new & is_causal, is_new & ~is_causal)
        print_row(f"`{model}`", compute_mean(types["top1"]), compute_mean(causal["auroc"]))


def print_cold_start() -> None:
    """Rank the unseen miRNAs among all of miRBase, since presence in `current` leaks that a miRNA is reported later."""
    print_header("Cut", "Model", "AP", "MAP", "Finds", "Finds expected")
    for cut in CUTS:
        data = load_until_horizon(cut)
        keys = {mirna.key for mirna in data.mirna_records}
        data = data.extend_axes([mirna for mirna in load_local_mirbase().mirnas.values() if mirna.key not in keys])
        training = data.select_before(cut)
        is_human = np.array([mirna.status == "resolved" for mirna in data.mirna_records])
        is_rankable = np.outer(is_human & ~training.matrix.any(1), training.known.any(0))
        positives, negatives = is_rankable & data.known, is_rankable & ~data.known
        for model in MODELS:
            prediction = mirprior.fit(training, model)
            ap = compute_mean(compute_pooled_metrics(prediction.scores, positives, negatives)["ap"])
            local_ap = compute_mean(compute_local_metrics(prediction.scores, positives, negatives)["map"])
            expected = f"{prediction.probabilities[is_rankable].sum():,.0f}"
            print_row(f"{cut:,}", f"`{model}`", ap, local_ap, f"{positives.sum():,}", expected)


def get_known_keys(data: Dataset) -> set[tuple[str, str]]:
    """Return the (miRNA, disease) keys of the pairs in `data`, propagated to every broader disease."""
    return {
        (data.mirna_records[row].key, key)
        for row, column in np.argwhere(data.matrix)
        for key in data.disease_records[column].lineage
    }


def print_novelty() -> None:
    """Print the fraction of the top ten that another collection has. That collection is never a training source."""
    if (pairs := read_later_pairs()) is None:
        return
    reference_keys = get_known_keys(mirprior.load(pairs[["mirna", "disease"]]))
    hmdd = mirprior.load("hmdd-3.2")
    diseases = [
        hmdd.disease_records[column] for column in np.flatnonzero(hmdd.matrix.sum(0) >= MIN_WELL_STUDIED_MIRNAS)
    ]
    print_header("Data", "Model", f"Share of the top ten, over {len(diseases)} diseases")
    for name in ("hmdd-3.2", "current"):
        for model in MODELS:
            prediction = mirprior.fit(name, model)
            key_by_name = {mirna.name: mirna.key for mirna in prediction.data.mirna_records}
            is_in_reference = [
                (key_by_name[mirna], disease.key) in reference_keys
                for disease in diseases
                for mirna in prediction.rank(disease.name, top=10, no_update=True)["mirna"]
            ]
            print_row(name, f"`{model}`", np.mean(is_in_reference))


def print_ablation() -> None:
    """Print the ablation on inner folds, which exclude the first reference fold and the papers after the first cut."""
    pairs = mirprior.load("pairs-5430")
    pairs = pairs.drop_pairs(select_fold(pairs.matrix, 0, 5, 0))
    dated = mirprior.load("current").select_before(CUTS[0])
    models = {"nothing": "default"} | {group: f"default:omit={group}" for group in FEATURE_GROUPS}
    models["all of these"] = "default:omit=" + "+".join(FEATURE_GROUPS)
    specs = list(models.values())
    experiments = [
        [mirprior.evaluate(pairs, specs, folds=3, seed=1, jobs=1)],
        [mirprior.evaluate(dated, specs, "time", cut=cut, jobs=1) for cut in INNER_CUTS],
        [mirprior.evaluate(pairs, specs, "new-mirna", folds=3, seed=1, jobs=1)],
    ]
    print_header("Left out", "Hidden pairs: AP", "MAP", "Later papers: AP", "MAP", "New miRNAs: AP", "MAP")
    for name, model in (models | {"(popularity)": "popularity"}).items():
        values = [
            np.mean([run.get_value(model, metric) for run in runs]) for runs in experiments for metric in ("ap", "map")
        ]
        print_row(name, *values)


SECTIONS = {
    "forward": print_temporal_tests,
    "published": print_published_tests,
    "rivals": print_published_models,
    "calibration": print_calibration,
    "labels": print_label_accuracy,
    "unlinked": print_cold_start,
    "novelty": print_novelty,
    "ablation": print_ablation,
}

if __name__ == "__main__":
    for name in sys.argv[1:] or SECTIONS:
        SECTIONS[name]()
        print()
