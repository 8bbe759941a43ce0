"""The papers' inputs other than the associations: the published MISIM, and the lists that confirm a case study."""

from dataclasses import replace

import numpy as np

from mirprior.base.environment import get_data_directory
from mirprior.data.benchmarks import build_benchmark_dataset
from mirprior.data.dataset import Dataset
from mirprior.evaluation.external import align_matrix
from mirprior.similarity.profiles import mask_undefined
from mirprior.sources.benchmarks import case_studies
from mirprior.sources.benchmarks import misim as published_misim
from mirprior.sources.reference import mirbase
from mirprior.sources.source import Benchmark


def attach_published_misim(data: Dataset) -> Dataset:
    """Return `data` with the published MISIM, which was computed from known associations and leaks held-out labels."""
    if data.name == "pairs-5430":
        values = np.loadtxt(get_data_directory() / "pairs-5430/misim.txt")
        is_covered = np.loadtxt(get_data_directory() / "pairs-5430/misim_mask.txt").sum(1) > 1
    else:
        published = published_misim.SOURCE.read()
        indices = published.index.get_indexer(data.mirnas)
        values = published.to_numpy()[np.ix_(indices, indices)]
        is_covered = indices >= 0
    misim = (values + values.T) / 2
    np.fill_diagonal(misim, 1)
    return replace(data, misim=mask_undefined(~is_covered, misim))


def read_confirmed_pairs(data: Dataset) -> np.ndarray:
    """Return the mask of the pairs in dbDEMC or miR2Disease, on the axes of `data`.

    The lists are read as a benchmark, so that an obsolete name such as hsa-mir-92 means its hairpin, not a family.
    """
    pairs = case_studies.SOURCE.read()
    rows, mirnas = pairs["mirna"].factorize()
    columns, diseases = pairs["disease"].factorize()
    no_similarity = np.full((1, len(diseases), len(diseases)), np.nan)
    benchmark = Benchmark(list(mirnas), list(diseases), (), (rows, columns), no_similarity)
    confirmed = build_benchmark_dataset(case_studies.SOURCE.title, benchmark, mirbase.load_local_mirbase())
    return align_matrix(confirmed, confirmed.matrix, data)
