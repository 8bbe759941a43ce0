"""The protocols that hold evidence out.

Direct annotations are removed from the training data. The positives are then the pairs that are known in the full data
and not in the training data, so a pair that still propagates from a narrower disease is never tested.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mirprior.base.cache import compute_digest
from mirprior.base.errors import InputError, ParameterError
from mirprior.base.notes import Option
from mirprior.calibration.sample import select_fold
from mirprior.data.dataset import Dataset

PROTOCOLS = {
    "pairs": "folds of known pairs",
    "leave-one-out": "each known pair",
    "types": "the types of known pairs",
    "triples": "folds of (miRNA, disease, type) triples",
    "new-disease": "folds of whole diseases",
    "new-mirna": "folds of whole miRNAs",
    "time": "later papers",
    "rolling": "the papers after each of several cuts",
    "external": "the pairs of another data set",
}
TIME_PROTOCOLS = ("time", "rolling")
TYPE_PROTOCOLS = ("types", "triples")
DEFAULT_FOLDS = 5
REFERENCE_CUT = 27_500_000
"""About mid 2016: the cut at which results on HMDD 3.2 are compared."""

_MAX_CUTS = 100
"""Each cut needs a fit of every model, and with more a window would span only weeks of papers."""


class Fold(NamedTuple):
    training: Dataset
    test: np.ndarray
    """The mask of the positive pairs, or triples."""
    negatives: np.ndarray
    """The mask of the cells that they are ranked against: never a sample."""

    @property
    def is_ranked(self) -> np.ndarray:
        return self.test | self.negatives


class ExternalPairs(NamedTuple):
    """Another data set, on the axes of the training data."""

    known: np.ndarray
    rankable: np.ndarray


def get_rankable_pairs(data: Dataset) -> np.ndarray:
    """Return the mask of the pairs whose miRNA and disease each occur in some known pair."""
    return np.outer(data.known.any(1), data.known.any(0))


@dataclass(frozen=True, eq=False)
class Splitter:
    data: Dataset
    protocol: str
    folds: int = DEFAULT_FOLDS
    cut: int | tuple[int, ...] | None = None
    """A PMID for `time`; one or several for `rolling`."""
    external: ExternalPairs | None = None

    def __post_init__(self) -> None:
        data, protocol = self.data, self.protocol
        if protocol not in PROTOCOLS:
            raise ParameterError(t"There is no protocol named {protocol!r}. Choose from: {', '.join(PROTOCOLS)}.")
        if protocol in TYPE_PROTOCOLS and len(data.types) < 2:
            raise ParameterError(
                t"{data.name} has fewer than two types of evidence. Use typed data, such as typed-2.0."
            )
        if protocol in TIME_PROTOCOLS and not data.records.pmid.any():
            raise ParameterError(t"{data.name} has no PMIDs to order by time. Use data that has, such as hmdd-3.2.")
        if (protocol == "external") != (self.external is not None):
            raise ParameterError(t"The protocol `external` and a test set ({Option('test')}) go together. Give both.")
        if self.cut is not None and protocol not in TIME_PROTOCOLS:
            raise ParameterError(t"{Option('cut')} is for the protocols `time` and `rolling`. Omit it, or choose one.")
        if protocol == "time" and len(self.cuts) > 1:
            raise ParameterError(
                t"The protocol `time` has a single cut. For several, use {Option('protocol', 'rolling')}."
            )
        limit = self._partitioned_mask.sum() if self.is_random else _MAX_CUTS
        if (self.is_random or protocol == "rolling") and not 2 <= self.folds <= limit:
            raise ParameterError(
                t"Cannot make {self.folds} folds of {data.name}. Give {Option('folds')} from 2 to {limit}."
            )
        if protocol == "leave-one-out":  # As published, this protocol uses direct annotations only.
            object.__setattr__(self, "data", data.as_filed())

    @property
    def is_random(self) -> bool:
        return self.protocol not in (*TIME_PROTOCOLS, "external")

    @property
    def fold_count(self) -> int:
        """The count of folds in one repeat: `folds`, the count of cuts, or 1 for `external`."""
        return self.folds if self.is_random else len(self.cuts) or 1

    @property
    def cuts(self) -> list[int]:
        """For each temporal fold, the exclusive upper bound of its training PMIDs."""
        if self.protocol not in TIME_PROTOCOLS:
            return []
        if self.cut is not None:
            return np.unique(self.cut).tolist()
        if self.protocol == "rolling":  # Equal windows over the later half of the evidence.
            return sorted(set(map(self.data.compute_pmid_quantile, np.linspace(0.5, 1, self.folds, endpoint=False))))
        # The reference cut, unless it leaves under 50% of the evidence for training, or under 10% for the test.
        if self.data.compute_pmid_quantile(0.5) < REFERENCE_CUT < self.data.compute_pmid_quantile(0.9):
            return [REFERENCE_CUT]
        return [self.data.compute_pmid_quantile(0.75)]

    @property
    def test_hash(self) -> str | None:
        return None if self.external is None else compute_digest(*(mask.tobytes() for mask in self.external))

    def build_fold(self, index: int, seed: int) -> Fold:
        if self.external is not None:
            unknown = self.external.rankable & ~self.data.known
            fold = Fold(self.data, unknown & self.external.known, unknown & ~self.external.known)
        elif self.protocol in TIME_PROTOCOLS:
            fold = self._build_temporal_fold(index)
        else:
            fold = self._build_random_fold(select_fold(self._partitioned_mask, index, self.folds, seed))
        if not fold.test.any() or not fold.negatives.any():
            hint = "fewer folds" if self.is_random else "another cut or test set"
            raise InputError(
                t"The protocol `{self.protocol}` leaves no test pair, or no unknown pair to rank it against, in "
                t"{self.data.name}. Use more data, or {hint}."
            )
        return fold

    def get_query_mask(self, fold: Fold) -> np.ndarray:
        """Return the cells for an external model to score. Unranked ones are included where gaps would leak labels."""
        return fold.is_ranked if self.is_random else get_rankable_pairs(fold.training) & ~fold.training.known

    @property
    def _partitioned_mask(self) -> np.ndarray:
        """The pairs, triples, diseases or miRNAs that are partitioned into random folds."""
        match self.protocol:
            case "triples":
                return self.data.tensor
            case "types":
                return np.any(self.data.tensor, axis=2)
            case "new-disease":
                return np.any(self.data.matrix, axis=0, keepdims=True)
            case "new-mirna":
                return np.any(self.data.matrix, axis=1, keepdims=True)
        return self.data.matrix

    def _build_random_fold(self, held_out: np.ndarray) -> Fold:
        data = self.data
        if self.protocol == "triples":
            training = data.drop_pairs(held_out)
            return Fold(training, data.known_tensor & ~training.known_tensor, ~data.known_tensor)

        training = data.drop_pairs(np.broadcast_to(held_out, data.shape))
        ranked = ~training.known
        if self.protocol == "types":
            ranked &= data.known_tensor.any(2)
            return Fold(training, ranked[:, :, None] & data.known_tensor, ranked[:, :, None] & ~data.known_tensor)
        if self.protocol == "new-disease":  # A disease is not new while a narrower one has evidence.
            ranked &= held_out & ~training.known.any(0)
        elif self.protocol == "new-mirna":
            ranked &= held_out
        return Fold(training, ranked & data.known, ranked & ~data.known)

    def _build_temporal_fold(self, index: int) -> Fold:
        """Test on the pairs that are first reported between cut `index` and the next. Later pairs are not ranked."""
        cut, *later_cuts = self.cuts[index:]
        training = self.data.select_before(cut)
        before_next_cut = self.data.select_before(later_cuts[0]) if later_cuts else self.data
        ranked = get_rankable_pairs(training) & ~training.known
        return Fold(training, ranked & before_next_cut.known, ranked & ~self.data.known)
