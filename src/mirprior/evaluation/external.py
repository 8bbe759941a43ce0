"""The pairs of another data set, aligned to the axes of the training data."""

import numpy as np
import pandas as pd

from mirprior.data.catalog import DataSource, load
from mirprior.data.dataset import Dataset
from mirprior.evaluation.protocols import ExternalPairs, get_rankable_pairs
from mirprior.sources.benchmarks import huang_2019

HUANG = "huang-2019"


def load_external_pairs(data: Dataset, test: DataSource, ignore: DataSource | None = None) -> ExternalPairs:
    """Return the pairs of `test`. One is rankable if both data sets have its names, and `ignore` does not have it."""
    rankable = get_rankable_pairs(data)
    if isinstance(test, str) and test == HUANG:
        known = data.propagate_labels(_read_huang_pairs(data))
    else:
        other = load(test)
        known = _align_and_propagate(other, other.matrix, data)
        rankable &= _align_and_propagate(other, get_rankable_pairs(other.as_filed()), data)
    if ignore is not None:
        ignored = load(ignore)
        rankable &= ~_align_and_propagate(ignored, ignored.matrix, data)
    return ExternalPairs(known, rankable)


def align_matrix(other: Dataset, matrix: np.ndarray, data: Dataset) -> np.ndarray:
    """Return `matrix`, which has the axes of `other`, on the axes of `data`. Names are matched by resolved key."""
    pooled = pd.DataFrame(matrix, *_get_keys(other)).groupby(level=0).any().T.groupby(level=0).any().T
    mirnas, diseases = _get_keys(data)
    return pooled.reindex(index=mirnas, columns=diseases, fill_value=False).to_numpy(bool)


def _get_keys(data: Dataset) -> tuple[list[str], list[str]]:
    return [mirna.key for mirna in data.mirna_records], [disease.key for disease in data.disease_records]


def _align_and_propagate(other: Dataset, matrix: np.ndarray, data: Dataset) -> np.ndarray:
    """Align `matrix`, and propagate it as in `data`. A narrower disease counts even if only `other` has it."""
    keys = {disease.key for disease in data.disease_records}
    union = data.extend_axes(diseases=[disease for disease in other.disease_records if disease.key not in keys])
    return union.propagate_labels(align_matrix(other, matrix, union))[:, : data.shape[1]]


def _read_huang_pairs(data: Dataset) -> np.ndarray:
    """Return the benchmark of Huang et al. 2019, by its authors' mapping of HMDD 2.0 names and their miRNA names."""
    new_mirnas = huang_2019.SOURCE.read()
    return np.array([[mirna in new_mirnas.get(disease, ()) for disease in data.diseases] for mirna in data.mirnas])
