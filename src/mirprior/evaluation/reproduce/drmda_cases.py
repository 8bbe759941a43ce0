"""The ranked lists in DRMDA's paper: five case studies, and the ranking of all pairs."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from mirprior.base.notes import Note
from mirprior.base.result import attach_metadata
from mirprior.data.catalog import load
from mirprior.data.dataset import Dataset
from mirprior.evaluation.external import align_matrix
from mirprior.evaluation.reproduce import LEAK_FREE, LIST_LENGTH, PAPER, find_top_indices
from mirprior.evaluation.reproduce.published import attach_published_misim, read_confirmed_pairs
from mirprior.models.baselines.popularity import Popularity
from mirprior.models.interface import fit_model
from mirprior.models.published.drmda import Drmda
from mirprior.sources.associations.example import read_printed_lists

OLD_RELEASE_PMID = 19_800_000
_TOP_PAIR_COUNT = 200
type Scores = Mapping[str, np.ndarray]
"""Score matrices, by the name of their column in a table."""


class _CaseStudy(NamedTuple):
    disease: str
    setting: str
    training: Dataset
    scores: Scores
    withheld: np.ndarray | bool = False
    """The pairs that confirm a candidate, in addition to those in the two databases."""
    excluded_mirnas: np.ndarray | bool = False


def compute_scores(data: Dataset) -> Scores:
    return {
        PAPER: fit_model(Drmda(), attach_published_misim(data)).scores,
        LEAK_FREE: fit_model(Drmda(), data).scores,
        "popularity": fit_model(Popularity(), data).scores,
    }


def run_case_studies(data: Dataset, scores: Scores) -> list[pd.DataFrame]:
    """Return a summary table, followed by a table of each study's lists."""
    rows, lists = zip(*map(_run_case_study, _build_case_studies(data, scores)), strict=True)
    confirmed = "Confirmed means listed by dbDEMC or miR2Disease, or by the part of HMDD 2.0 that was withheld."
    release = t"HMDD 1 is not available. The rows of HMDD 2.0 with a PMID below {OLD_RELEASE_PMID:,} approximate it."
    notes = [Note("evaluation.confirmation", confirmed), Note("evaluation.old_release", release)]
    summary = attach_metadata(pd.DataFrame(rows), "paper", f"Case studies: confirmed of the top {LIST_LENGTH}", notes)
    return [summary, *lists]


def _build_case_studies(data: Dataset, scores: Scores) -> Iterator[_CaseStudy]:
    for disease in ("Colon Neoplasms", "Lymphoma", "Prostate Neoplasms"):
        yield _CaseStudy(disease, "all known pairs", data, scores)

    lung_pairs = data.matrix & (np.array(data.diseases) == "Lung Neoplasms")
    without_lung = data.drop_pairs(lung_pairs)
    yield _CaseStudy("Lung Neoplasms", "as a new disease", without_lung, compute_scores(without_lung), lung_pairs)

    release = load("hmdd-2.0").as_filed()
    old = release.select_before(OLD_RELEASE_PMID)
    later_pairs, later_mirnas = release.matrix & ~old.matrix, ~np.any(old.matrix, axis=1)
    yield _CaseStudy("Breast Neoplasms", "old release", old, compute_scores(old), later_pairs, later_mirnas)


def _run_case_study(study: _CaseStudy) -> tuple[dict[str, object], pd.DataFrame]:
    """Return the summary row of `study`, and the table of its lists."""
    training = study.training
    column = training.diseases.index(study.disease)
    is_confirmed = (read_confirmed_pairs(training) | study.withheld)[:, column]
    excluded = training.matrix[:, column] | study.excluded_mirnas
    rankings = {name: find_top_indices(scores[:, column], excluded) for name, scores in study.scores.items()}
    published = read_printed_lists().query("paper == 'drmda' and disease == @study.disease")

    mirnas = np.array(training.mirnas, object)
    row = {
        "disease": study.disease,
        "setting": study.setting,
        "printed": (published["confirmed"] == "yes").sum(),
        **{name: is_confirmed[ranking].sum() for name, ranking in rankings.items()},
        "shared with the printed list": published["mirna"].isin(mirnas[rankings[PAPER]]).sum(),
    }
    labels = np.where(is_confirmed, mirnas + " (confirmed)", mirnas)
    lists = {name: labels[ranking] for name, ranking in rankings.items()}
    table = pd.DataFrame({"rank": range(1, LIST_LENGTH + 1), "printed": published["mirna"].tolist(), **lists})
    return row, attach_metadata(table, "paper", f"Top {LIST_LENGTH} for {study.disease}, {study.setting}")


def tabulate_top_pairs(data: Dataset, scores: Scores) -> pd.DataFrame:
    later = load("hmdd-3.2")
    is_reported = align_matrix(later, later.matrix, data)
    table = pd.DataFrame({"rank": range(1, _TOP_PAIR_COUNT + 1)})
    hits = []
    for name, model_scores in scores.items():
        pairs = np.unravel_index(find_top_indices(model_scores, data.matrix, _TOP_PAIR_COUNT), data.shape)
        table[name] = [f"{data.mirnas[row]}, {data.diseases[column]}" for row, column in zip(*pairs, strict=True)]
        hits.append(f"{name} {is_reported[pairs].sum()}")
    total, counts = (~data.matrix).sum(), "; ".join(hits)
    summary = t"The first {_TOP_PAIR_COUNT} of {total:,} unknown pairs. Of these, HMDD 3.2 reports: {counts}."
    hint = "The paper's own table is not available. For all pairs: `mirprior predict --data pairs-5430 --model drmda`"
    notes = [Note("evaluation.top_pairs", summary), Note("evaluation.table_unavailable", hint)]
    return attach_metadata(table, "paper", "All pairs (Table S1)", notes)
