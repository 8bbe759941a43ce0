"""The false positive rate of `enrich` on random lists, and its power on the TCGA cohorts.

python benchmarks/enrichment.py [null] [power] [--lists N] [--seed N] [--data NAME]... [--baseline SOURCE_DIRECTORY]
"""

import argparse
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import expit, ndtr
from scipy.stats import false_discovery_control, hypergeom, rankdata

import mirprior
from mirprior.biology.cohorts import COHORTS
from mirprior.biology.patients import compare_groups, read_cohort
from mirprior.data.dataset import Dataset
from mirprior.data.entity_index import EntityIndex

# Lazy, so that `power` also runs on a --baseline that lacks these names.
lazy from mirprior.queries.enrich.statistics import (
    CONTINUITY_CORRECTION,
    SCORE_PENALTY,
    WeightedTest,
    count_papers,
    count_publications,
)

SITES = {
    "BLCA": "bladder", "BRCA": "breast", "CHOL": "bile duct", "ESCA": "esophageal", "HNSC": "head and neck",
    "KICH": "kidney", "KIRC": "kidney", "KIRP": "kidney", "LIHC": "liver", "LUAD": "lung", "LUSC": "lung",
    "PRAD": "prostate", "STAD": "stomach", "THCA": "thyroid", "UCEC": "uterine",
}  # fmt: skip
DEVELOPMENT_COHORTS = ["BLCA", "BRCA", "CHOL", "ESCA", "HNSC", "LIHC", "THCA"]
"""The test's settings were chosen on these. The other cohorts are of other sites."""
DATA_SETS = ["current", "hmdd-3.2", "hmdd-2.0", "pairs-5430", "example"]
LIST_SIZES = [2, 3, 5, 10, 20, 50, 100, 300]
BACKGROUND_SIZES = [20, 100, 400]
ALPHA = 0.05


class NullSimulation:
    """The weighted test on one background, given as row indices of `data`."""

    def __init__(self, data: Dataset, rows: np.ndarray) -> None:
        paper_counts = count_papers(data)[rows]
        self.publication_counts, self.disease_counts = count_publications(data)[rows], data.matrix[rows].sum(1)
        self.test = WeightedTest(paper_counts[:, paper_counts.any(0)], self.publication_counts, self.disease_counts)
        self.families = np.array([data.mirna_records[row].family or data.mirnas[row] for row in rows])
        self._scores = sparse.csr_array(self.test.scores)
        self._squared_scores = self._scores.power(2)

    def has_discovery(self, in_list: np.ndarray, use_screen: bool) -> bool:
        """Return whether any weighted_fdr is under ALPHA."""
        indices = np.flatnonzero(self._scores @ in_list)
        if use_screen:
            indices = np.intersect1d(indices, self._screen_diseases(in_list))
        if not len(indices):
            return False
        p_values = np.ones(len(self.test.scores))
        p_values[indices] = ndtr(-self.test.compute_z_scores(in_list, indices))
        return bool(false_discovery_control(p_values).min() < ALPHA)

    def _screen_diseases(self, in_list: np.ndarray) -> np.ndarray:
        """Return the diseases that pass with an inflated score statistic, which costs one fit instead of one each."""
        null_fit = self.test.fit_null_model(in_list)
        probabilities = expit(null_fit.log_odds[0])
        variances = probabilities * (1 - probabilities)
        covariances = self._scores @ (self.test.covariates * variances[:, None])
        explained = np.vecdot(covariances @ np.linalg.inv(null_fit.information[0, :-1, :-1]), covariances)
        residuals = self._scores @ (in_list - probabilities) - CONTINUITY_CORRECTION
        z_scores = residuals / np.sqrt(self._squared_scores @ variances - explained + SCORE_PENALTY)
        return np.flatnonzero(false_discovery_control(ndtr(-1.1 * z_scores - 0.3)) < ALPHA)


def draw_mirnas(generator: np.random.Generator, weights: np.ndarray, size: int) -> np.ndarray:
    """Return a mask of `size` items, drawn without replacement in proportion to `weights`."""
    mask = np.zeros(len(weights), bool)
    mask[generator.choice(len(weights), size, replace=False, p=weights / weights.sum())] = True
    return mask


def draw_families(generator: np.random.Generator, families: np.ndarray, weights: np.ndarray, size: int) -> np.ndarray:
    """Return a mask of whole families, added in random order until it has at least `size` miRNAs."""
    keys = generator.exponential(size=families.max() + 1) / np.bincount(families, weights)
    mirna_keys = keys[families]
    return mirna_keys <= np.partition(mirna_keys, size - 1)[size - 1]


def iterate_samplers(
    simulation: NullSimulation, generator: np.random.Generator
) -> Iterator[tuple[str, int, Callable[[int], np.ndarray]]]:
    """Yield each sampling scheme's name, its population size, and a function from list size to mask."""
    counts = simulation.publication_counts.astype(float)
    schemes = {
        "uniform": np.ones(len(counts)),
        "papers": counts,
        "sqrt(papers)": np.sqrt(counts),
        "papers^2": counts**2,
        "diseases": simulation.disease_counts.astype(float),
    }
    if len(counts) > 100:
        schemes["top 100"] = np.isin(np.arange(len(counts)), np.argsort(-counts, kind="stable")[:100]).astype(float)
    for name, weights in schemes.items():
        yield name, np.count_nonzero(weights), partial(draw_mirnas, generator, weights)
    families = np.unique(simulation.families, return_inverse=True)[1]
    yield "whole families", len(counts), partial(draw_families, generator, families, counts)


def print_null_table(data_name: str, list_count: int, seed: int, use_screen: bool) -> None:
    """Print the percentage of random lists with a discovery. `current` is also tested with small backgrounds."""
    data, generator = mirprior.load(data_name), np.random.default_rng(seed)
    rows = np.flatnonzero(data.matrix.any(1) & data.is_recommendable)
    backgrounds = {"all": rows}
    if data_name == "current":
        weights = count_publications(data)[rows].astype(float)
        backgrounds |= {str(size): rows[draw_mirnas(generator, weights, size)] for size in BACKGROUND_SIZES}
    for background_name, background_rows in backgrounds.items():
        simulation = NullSimulation(data, background_rows)
        print(f"\n{data_name}, background {background_name}: % of {list_count:,} lists with weighted_fdr < {ALPHA}")
        print(f"{'list size':15}", *(f"{size:5}" for size in LIST_SIZES))
        for name, population_size, draw_list in iterate_samplers(simulation, generator):
            rates = [
                np.mean([simulation.has_discovery(draw_list(size), use_screen) for _ in range(list_count)])
                for size in LIST_SIZES
                if size < population_size
            ]
            print(f"{name:15}", *(f"{100 * rate:5.1f}" for rate in rates), flush=True)


def print_power_table() -> None:
    """Print, for each cohort's twofold changes, the best rank and FDR of a cancer of the cohort's site."""
    data = mirprior.load()
    index = EntityIndex(data)
    lineages = {disease.name: disease.lineage for disease in data.disease_records}
    rows = {}
    for cohort in COHORTS:
        if cohort.code not in SITES:
            continue
        tumours, normals = read_cohort(cohort)
        changes, p_values = compare_groups(tumours, normals)
        results = pd.DataFrame({"mirna": tumours.columns, "log2FC": changes, "padj": p_values})
        is_expressed = np.maximum(tumours.mean(), normals.mean()).to_numpy() >= 1
        table = mirprior.enrich(results[is_expressed], data=data, min_fold_change=2)
        site = index.resolve_disease(f"{SITES[cohort.code]} cancer").disease.key
        is_site = np.array([site in lineages[name] for name in table["disease"]])
        sizes = table[["background_size", "disease_size", "list_size"]].to_numpy().T
        hypergeometric_p = hypergeom.sf(table["overlap"] - 1, *sizes).clip(0, 1)
        in_background = np.isin(data.mirnas, mirprior.resolve_mirnas(list(tumours.columns[is_expressed]))["name"])
        no_overlap = np.ones(data.known[in_background].any(0).sum() - len(table))
        hypergeometric_fdr = false_discovery_control(np.r_[hypergeometric_p, no_overlap])[: len(table)]
        rows[cohort.code] = {
            "weighted_rank": int(np.argmax(is_site)) + 1,
            "weighted_fdr": table["weighted_fdr"][is_site].min(),
            "weighted_hits": int((table["weighted_fdr"] < ALPHA).sum()),
            "hypergeometric_rank": int(rankdata(hypergeometric_p, "min")[is_site].min()),
            "hypergeometric_fdr": hypergeometric_fdr[is_site].min(),
            "hypergeometric_hits": int((hypergeometric_fdr < ALPHA).sum()),
        }
    summary = pd.DataFrame.from_dict(rows, orient="index")
    print(summary.to_string(float_format="{:.2g}".format))
    subsets = {
        "all": summary,
        "development": summary.loc[DEVELOPMENT_COHORTS],
        "held-out": summary.drop(DEVELOPMENT_COHORTS),
    }
    for name, subset in subsets.items():
        for test in ("weighted", "hypergeometric"):
            ranks, significant_count = subset[f"{test}_rank"], (subset[f"{test}_fdr"] < ALPHA).sum()
            print(
                f"{name} ({len(subset)}), {test}: median rank {ranks.median():g}, "
                f"top three {(ranks <= 3).sum()}, FDR under {ALPHA} {significant_count}"
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", choices=["null", "power"], help="Default: both.")
    parser.add_argument("--lists", type=int, default=1000, help="Random lists in each cell.")
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--data", action="append", choices=DATA_SETS, help="For `null`. Default: all.")
    parser.add_argument("--no-screen", action="store_true", help="Fit every disease for every list, as `enrich` does.")
    parser.add_argument("--baseline", help="The `src` directory of another version, whose power is printed too.")
    arguments = parser.parse_args()
    parts = arguments.parts or ["null", "power"]
    if "power" in parts:
        if arguments.baseline:
            print("Baseline:", flush=True)
            environment = os.environ | {"PYTHONPATH": arguments.baseline}
            subprocess.run([sys.executable, __file__, "power"], env=environment, check=True)
            print("\nThis version:")
        print_power_table()
    if "null" in parts:
        for data_name in arguments.data or DATA_SETS:
            print_null_table(data_name, arguments.lists, arguments.seed, not arguments.no_screen)


if __name__ == "__main__":
    main()
