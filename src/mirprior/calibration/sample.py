"""The diseases on which a model is validated and calibrated: all of them, unless the data is large."""

import numpy as np

from mirprior.data.dataset import Dataset

_MAX_PAIRS = 4_000_000
"""Nearly twice the size of `current`. A curve with 14 weights gains nothing from more."""
_MAX_TRIPLES = 2_000_000


def is_sampled(data: Dataset) -> bool:
    return data.matrix.size >= _MAX_PAIRS


def sample_diseases(data: Dataset) -> np.ndarray:
    """Return the columns of the sampled diseases, in ascending order."""
    return np.sort(_sample_systematically(data.known.sum(0), 1 + data.matrix.size // _MAX_PAIRS))


def subsample_for_types(data: Dataset, columns: np.ndarray) -> np.ndarray:
    """Return the indices into `columns` of enough diseases to fit the curve of the triples."""
    triple_count = data.shape[0] * len(columns) * len(data.types)
    return _sample_systematically(data.known[:, columns].sum(0), 1 + triple_count // _MAX_TRIPLES)


def _sample_systematically(known_counts: np.ndarray, step: int) -> np.ndarray:
    """Return every `step`-th index in descending order of `known_counts`, so that each band keeps its proportion."""
    return np.argsort(-known_counts, kind="stable")[::step]


def select_fold(mask: np.ndarray, fold_index: int, fold_count: int, seed: int) -> np.ndarray:
    """Return one random fold of the true cells of `mask`. Seed 0 and 5 folds give the reference folds."""
    shuffled = np.random.default_rng(seed).permutation(np.flatnonzero(mask))
    fold = np.zeros(mask.shape, bool)
    fold.flat[shuffled[fold_index::fold_count]] = True
    return fold


def stack_types(triples: np.ndarray) -> np.ndarray:
    """Reshape (miRNAs, diseases, types) to (items, diseases), where an item is a (miRNA, type) pair."""
    mirna_count, disease_count, type_count = triples.shape
    return np.moveaxis(triples, 2, 0).reshape(type_count * mirna_count, disease_count)


def compute_known_types(data: Dataset, columns: np.ndarray) -> np.ndarray:
    """Return `data.known_tensor[:, columns]`, without building the tensor for all diseases."""
    bits = _pack_known_types(data, columns).T
    known = np.empty((*bits.shape, len(data.types)), bool)
    for type_index in range(len(data.types)):
        known[..., type_index] = bits & (1 << type_index)
    return known


def count_diseases_by_type(data: Dataset) -> np.ndarray:
    """Return `data.known_tensor.sum(1)`, without building the tensor."""
    bits = _pack_known_types(data, np.arange(data.shape[1]))
    counts = [np.count_nonzero(bits & (1 << type_index), axis=0) for type_index in range(len(data.types))]
    return np.array(counts, int).reshape(len(data.types), data.shape[0]).T


def _pack_known_types(data: Dataset, columns: np.ndarray) -> np.ndarray:
    """Return (`columns`, miRNAs), with a bit for each known type."""
    records = data.records
    direct = np.zeros(data.shape[::-1], np.uint8)
    for type_index in range(len(data.types)):
        has_type = records.type == type_index
        direct[records.disease[has_type], records.mirna[has_type]] |= 1 << type_index
    known = direct[columns]
    for index, column in enumerate(columns):
        if descendants := data.narrower_columns.get(data.disease_records[column].key):
            known[index] |= np.bitwise_or.reduce(direct[descendants])
    return known
