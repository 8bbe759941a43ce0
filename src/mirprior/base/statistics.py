"""Multiple-testing correction."""

import numpy as np
lazy from scipy.stats import false_discovery_control


def adjust_p_values(p_values: np.ndarray) -> np.ndarray:
    """Return the Benjamini-Hochberg adjustment of `p_values`. A NaN is not counted as a test, and stays NaN."""
    adjusted, is_tested = p_values.astype(float), ~np.isnan(p_values)
    adjusted[is_tested] = false_discovery_control(adjusted[is_tested])
    return adjusted
