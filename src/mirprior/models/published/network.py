"""The associations and similarities that the published methods use, derived from the training data's known pairs.

Models are tested on known pairs, and popularity counts them. In a benchmark they equal the directly annotated pairs.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np

from mirprior.data.dataset import Dataset
from mirprior.data.evidence import NO_TYPE
from mirprior.models.interface import Fit
from mirprior.similarity.family import build_cluster_adjacency, build_family_adjacency
from mirprior.similarity.profiles import (
    compute_best_matches,
    compute_functional_row,
    compute_functional_similarity,
    fill_with_gip,
    fill_with_identity,
)
from mirprior.similarity.semantic import compute_wang_similarity, compute_xuan_similarity

Columns = np.ndarray | slice
ALL_COLUMNS = slice(None)
_MAX_DOUBLE_PRECISION_PAIRS = 5_000_000
"""Above this count, single precision halves the time and the memory, and keeps five significant digits."""


class StaticSimilarities:
    """The similarities that do not depend on associations. A benchmark keeps its published semantic similarities."""

    def __init__(self, data: Dataset) -> None:
        self.misim = data.misim
        self._published = data.semantic_similarity
        self._lineages = [disease.lineage if disease.in_hierarchy else {} for disease in data.disease_records]
        self._mirnas = data.mirna_records

    @cached_property
    def semantic(self) -> np.ndarray:
        """Semantic similarity 1."""
        return compute_wang_similarity(self._lineages) if self._published is None else self._published[0]

    @property
    def second_semantic(self) -> np.ndarray:
        """Semantic similarity 2. A benchmark that published only one similarity uses it for both."""
        return compute_xuan_similarity(self._lineages) if self._published is None else self._published[-1]

    @cached_property
    def mean_semantic(self) -> np.ndarray:
        return (self.semantic + self.second_semantic) / 2

    @cached_property
    def filled_semantic(self) -> np.ndarray:
        return fill_with_identity(self.semantic)

    @cached_property
    def family_and_cluster(self) -> tuple[np.ndarray, np.ndarray]:
        """Two (miRNAs, miRNAs) indicator matrices: same family, and same cluster."""
        return build_family_adjacency(self._mirnas).toarray(), build_cluster_adjacency(self._mirnas).toarray()


class Network:
    def __init__(self, static: StaticSimilarities, matrix: np.ndarray, layers: np.ndarray) -> None:
        self.static = static
        self.matrix = matrix
        """(miRNAs, diseases)."""
        self.layers = layers
        """(types + 1, miRNAs, diseases). The last layer holds the untyped evidence."""

    @staticmethod
    def from_dataset(data: Dataset) -> Network:
        untyped = data.propagate_labels(data.build_matrix(data.records.type == NO_TYPE))
        layers = np.concatenate([np.moveaxis(data.known_tensor, 2, 0), untyped[None]])
        return Network(StaticSimilarities(data), data.known, layers)

    @property
    def tensor(self) -> np.ndarray:
        """(miRNAs, diseases, types)."""
        return np.moveaxis(self.layers[:-1], 0, 2)

    @property
    def dtype(self) -> type[np.floating]:
        return np.float32 if self.matrix.size > _MAX_DOUBLE_PRECISION_PAIRS else np.float64

    @cached_property
    def functional(self) -> np.ndarray:
        """The functional similarity of the miRNAs: the published MISIM if the data has it, or else computed."""
        return self._compute_functional() if self.static.misim is None else self.static.misim

    def _compute_functional(self) -> np.ndarray:
        # Bypass the cached properties: they are large, and only leave-one-out reuses them.
        semantic = fill_with_identity(self.static.semantic.astype(self.dtype, copy=False))
        return compute_functional_similarity(self.matrix, compute_best_matches(self.matrix, semantic))

    @cached_property
    def disease_matches(self) -> np.ndarray:
        """For each miRNA and disease, the highest semantic similarity to a disease of that miRNA."""
        return compute_best_matches(self.matrix, self.static.filled_semantic)

    def compute_mirna_similarity(self) -> np.ndarray:
        """Return the functional similarity, integrated with GIP."""
        return fill_with_gip(self.functional, self.matrix)

    def compute_disease_similarity(self) -> np.ndarray:
        """Return the mean of both semantic similarities, integrated with GIP."""
        return fill_with_gip(self.static.mean_semantic, self.matrix.T)


class LeaveOneOutNetwork(Network):
    """The network of the data without one pair, derived incrementally from the `full` network."""

    def __init__(self, full: Network, mirna: int, disease: int) -> None:
        super().__init__(full.static, full.matrix.copy(), full.layers.copy())
        self.matrix[mirna, disease] = self.layers[:, mirna, disease] = False
        self._full = full
        self._mirna = mirna

    def _compute_functional(self) -> np.ndarray:
        """Recompute only the row and the column of the miRNA whose pair was removed."""
        row = compute_functional_row(self.matrix, self._mirna, self._full.disease_matches, self.static.filled_semantic)
        similarity = self._full.functional.copy()
        similarity[self._mirna] = similarity[:, self._mirna] = row
        return similarity


class ClosedForm(ABC):
    """A model that needs no training, and so can score a single disease, which makes leave-one-out cheap."""

    @abstractmethod
    def score(self, network: Network, columns: Columns) -> Fit:
        """Return the scores of all miRNAs for the diseases in `columns`."""

    def fit(self, data: Dataset) -> Fit:
        return self.score(Network.from_dataset(data), ALL_COLUMNS)

    def score_leave_one_out(self, data: Dataset, pairs: Iterable[tuple[int, int]]) -> Iterator[Fit]:
        """Yield each pair's disease column, equal to that of a refit on `data.as_filed()` without the pair."""
        full = Network.from_dataset(data.as_filed())
        for mirna, disease in pairs:
            yield self.score(LeaveOneOutNetwork(full, mirna, disease), np.array([disease]))
