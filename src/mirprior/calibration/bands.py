"""Bands of diseases by their count of known miRNAs, within which precision at 10 is measured."""

import numpy as np

TOP_K = 10
STUDY_BANDS = {"none": 0, "1-4": 1, "5-19": 5, "20-99": 20, "100+": 100}
"""The minimum count of known miRNAs of each band."""


def get_band_index(known_counts: np.ndarray | int) -> np.ndarray:
    return np.searchsorted(list(STUDY_BANDS.values()), known_counts, side="right") - 1
