"""The two papers' tables and figures, compared with ours. The protocols that leak labels exist only in this package."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from mirprior.base.notes import Note

PAPER = "paper's likely protocol"
LEAK_FREE = "leak-free"
LIST_LENGTH = 50
"""The length of a case study's list, in both papers."""


class Reproduction(NamedTuple):
    title: str
    findings: list[Note]
    tables: list[pd.DataFrame]


def find_top_indices(scores: np.ndarray, excluded: np.ndarray, count: int = LIST_LENGTH) -> np.ndarray:
    """Return the flat indices of the `count` highest `scores` that are not `excluded`, in descending order of score."""
    return np.argsort(np.where(excluded, np.inf, -scores), axis=None, kind="stable")[:count]
