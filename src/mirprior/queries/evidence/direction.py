"""The reported direction of a miRNA's change: counts of papers up and down, separately for tissue and blood."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from mirprior.data.evidence import Evidence, count_distinct_papers
from mirprior.queries.evidence.types import CIRCULATION, is_of_type

COUNT_COLUMNS = ("tissue_up", "tissue_down", "blood_up", "blood_down")
_MIN_MAJORITY_RATIO = 2
"""A direction has the majority if it has at least this many times the papers of the other."""


def count_directions(evidence: Evidence, groups: np.ndarray, group_count: int, types: Sequence[str]) -> pd.DataFrame:
    """Return `COUNT_COLUMNS` for each group. `groups` holds each record's group index.

    A record with no PMID counts as one paper.
    """
    is_blood = is_of_type(evidence, CIRCULATION, types)
    paper_ids = np.where(evidence.pmid > 0, evidence.pmid, 2**31 + np.arange(len(evidence)))
    counts = {}
    for sample, is_sample in (("tissue", ~is_blood), ("blood", is_blood)):
        for direction, sign in (("up", 1), ("down", -1)):
            mask = is_sample & (evidence.direction == sign)
            counts[f"{sample}_{direction}"] = count_distinct_papers(groups[mask], paper_ids[mask], group_count)
    return pd.DataFrame(counts)


def get_majority_direction(counts: pd.DataFrame, sample: str) -> np.ndarray:
    """Return "up", "down", "mixed" or "" for each row of `counts`. The `sample` "auto" is tissue, or else blood."""
    if sample == "auto":
        in_tissue = get_majority_direction(counts, "tissue")
        return np.where(in_tissue == "", get_majority_direction(counts, "blood"), in_tissue)
    up, down = counts[f"{sample}_up"].to_numpy(), counts[f"{sample}_down"].to_numpy()
    cases = [up + down == 0, up >= _MIN_MAJORITY_RATIO * down, down >= _MIN_MAJORITY_RATIO * up]
    return np.select(cases, ["", "up", "down"], "mixed").astype(object)


def is_blood_only(counts: pd.DataFrame) -> np.ndarray:
    """Return whether each row of `counts` has papers on blood and none on tissue."""
    return (get_majority_direction(counts, "tissue") == "") & (get_majority_direction(counts, "blood") != "")


def format_directions(counts: pd.DataFrame) -> list[str]:
    """Return a phrase such as "tissue 5 up, 1 down; blood 2 down" for each row of `counts`."""
    return [_format_row(*row) for row in counts[list(COUNT_COLUMNS)].to_numpy().tolist()]


def _format_row(tissue_up: int, tissue_down: int, blood_up: int, blood_down: int) -> str:
    parts = []
    for sample, up, down in (("tissue", tissue_up, tissue_down), ("blood", blood_up, blood_down)):
        if phrases := [f"{count} {direction}" for direction, count in (("up", up), ("down", down)) if count]:
            parts.append(f"{sample} {', '.join(phrases)}")
    return "; ".join(parts)
