"""The types of evidence in a result."""

from collections.abc import Sequence

import numpy as np

from mirprior.base.errors import ParameterError
from mirprior.base.notes import Option
from mirprior.data.dataset import Dataset
from mirprior.data.evidence import NO_TYPE, Evidence

CIRCULATION = "circulation"
"""The evidence type of papers on blood."""


def validate_type(data: Dataset, evidence_type: str | None) -> str | None:
    """Return `evidence_type` as `data` spells it, or raise ParameterError if `data` has no such type."""
    if not evidence_type:
        return None
    if (name := evidence_type.strip().lower()) not in data.types:
        option = Option("type")
        hint = t"Give {option} one of: {', '.join(data.types)}." if data.types else t"It has no types; omit {option}."
        raise ParameterError(t"{data.name} has no evidence of type {evidence_type!r}. {hint}")
    return name


def is_of_type(evidence: Evidence, evidence_type: str, types: Sequence[str]) -> np.ndarray:
    """Return whether each record has `evidence_type`, which need not be one of the data's `types`."""
    return evidence.type == types.index(evidence_type) if evidence_type in types else np.zeros(len(evidence), bool)


def build_type_mask(evidence: Evidence, groups: np.ndarray, group_count: int, types: Sequence[str]) -> np.ndarray:
    """Return whether each group has evidence of each type, in shape (groups, types).

    `groups` holds each record's group index, such as its miRNA.
    """
    mask, is_typed = np.zeros((group_count, len(types)), bool), evidence.type != NO_TYPE
    mask[groups[is_typed], evidence.type[is_typed]] = True
    return mask


def join_type_names(types: Sequence[str], mask: np.ndarray) -> np.ndarray:
    """Return the names of the `types` that are set in each row of `mask`."""
    names = ["; ".join(name for bit, name in enumerate(types) if bits >> bit & 1) for bits in range(2 ** len(types))]
    return np.array(names, object)[mask @ 2 ** np.arange(len(types))]


def select_best_types(scores: np.ndarray, is_reported: np.ndarray, is_known: np.ndarray) -> np.ndarray:
    """Return the index of each pair's highest-scoring type, or -1. A known pair is limited to its reported types."""
    if not scores.shape[-1]:
        return np.full(scores.shape[:-1], -1)
    is_allowed = (is_reported | ~is_known[..., None]) & ~np.isnan(scores)
    return np.where(is_allowed.any(-1), np.where(is_allowed, scores, -np.inf).argmax(-1), -1)


def get_type_names(types: Sequence[str], indices: np.ndarray) -> np.ndarray:
    return np.array([*types, ""], object)[indices]
