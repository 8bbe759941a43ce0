"""The two case studies in NLPMMDA's paper."""

import numpy as np
import pandas as pd

from mirprior.base.notes import Note
from mirprior.base.result import attach_metadata
from mirprior.calibration.validation import get_type_scores
from mirprior.data.catalog import load
from mirprior.data.dataset import Dataset
from mirprior.evaluation.external import align_matrix
from mirprior.evaluation.reproduce import LEAK_FREE, LIST_LENGTH, PAPER, find_top_indices
from mirprior.models.baselines.popularity import Popularity
from mirprior.models.interface import Model, fit_model
from mirprior.models.published.nlpmmda import Nlpmmda
from mirprior.models.published.rbmmmda import Rbmmmda
from mirprior.sources.associations.example import read_printed_lists

PAPER_LIST = f"NLPMMDA, {PAPER}"
OVERLAP_COLUMN = "in the printed top 50"
_PUBLISHED_CONFIRMED_COUNTS = {
    "Lung Neoplasms": {"printed list": 44, "RBMMMDA": 33},
    "Breast Neoplasms": {"printed list": 37, "RBMMMDA": 17},
}


def score_types(model: Model, data: Dataset) -> np.ndarray:
    return get_type_scores(fit_model(model, data))


def find_top_triples(scores: np.ndarray, data: Dataset, disease: str) -> list[tuple[int, int]]:
    """Return the (miRNA, type) indices of the 50 highest `scores` that are not known for `disease`."""
    column = data.diseases.index(disease)
    indices = find_top_indices(scores[:, column], excluded=data.tensor[:, column])
    return [divmod(int(index), len(data.types)) for index in indices]


def run_case_studies(data: Dataset, leaky: Dataset) -> list[pd.DataFrame]:
    """Return a summary table, followed by a table of each disease's lists. `leaky` has the published MISIM."""
    later = load("hmdd-3.2")
    reported = [align_matrix(later, later.tensor[:, :, later.types.index(name)], data) for name in data.types]
    scores = {
        PAPER_LIST: score_types(Nlpmmda(), leaky),
        f"NLPMMDA, {LEAK_FREE}": score_types(Nlpmmda(), data),
        "RBMMMDA": score_types(Rbmmmda(), data),
        "popularity": score_types(Popularity(), data),
    }
    rows, lists = [], []
    for disease, confirmed_counts in _PUBLISHED_CONFIRMED_COUNTS.items():
        column = data.diseases.index(disease)
        published = _read_published_triples(data, disease)
        rankings = {"printed list": published} | {
            name: find_top_triples(scores[name], data, disease) for name in scores
        }
        table = pd.DataFrame({"rank": range(1, LIST_LENGTH + 1)})
        for name, ranking in rankings.items():
            table[name] = [f"{data.mirnas[mirna]} {data.types[type_index]}" for mirna, type_index in ranking]
            hit_count = sum(reported[type_index][mirna, column] for mirna, type_index in ranking)
            rows.append((disease, name, len(set(ranking) & set(published)), confirmed_counts.get(name), hit_count))
        lists.append(attach_metadata(table, "paper", f"Top {LIST_LENGTH} for {disease}"))
    columns = ["disease", "list", OVERLAP_COLUMN, "printed as confirmed", "in HMDD 3.2 with that type"]
    summary = pd.DataFrame(rows, columns=columns).astype({"printed as confirmed": "Int64"})
    message = "The authors confirmed by reading papers. HMDD 3.2 is a stricter test, applied here to every list alike."
    note = Note("evaluation.confirmation", message)
    return [attach_metadata(summary, "paper", "Case studies (Tables 3 and 4)", [note]), *lists]


def _read_published_triples(data: Dataset, disease: str) -> list[tuple[int, int]]:
    published = read_printed_lists().query("paper == 'nlpmmda' and disease == @disease")
    return [(data.mirnas.index(row.mirna), data.types.index(row.type)) for row in published.itertuples()]
