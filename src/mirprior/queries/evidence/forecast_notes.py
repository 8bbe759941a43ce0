"""The notes on what a probability means, and on the measured precision of a ranking."""

import numpy as np

from mirprior.base.notes import Note
from mirprior.base.text import format_count
from mirprior.calibration.probabilities import PrecisionAt10

MIN_VALIDATION_DISEASES = 5
"""A precision that was measured on fewer is not shown."""
UNSEEN_MIRNA_NOTE = Note(
    "forecast.unseen_mirna",
    "A miRNA that the data never mentions is ranked by its related miRNAs and its age in miRBase. "
    "That is a weak guide, so it has no probability.",
)
_BANDS = {"none": "that had no evidence yet", "100+": "with 100 or more known miRNAs"}


def _format_horizon(years: float) -> str:
    return "within a year" if years < 0.75 else f"within about {format_count(round(years), 'year')}"


def describe_probability(years: float, is_cold_start: bool = False, evidence_type: str | None = None) -> Note:
    """Return the definition of a probability that was calibrated over a horizon of `years`."""
    if np.isnan(years):
        return Note(
            "forecast.undated_probability",
            "Too few of the data's links are dated to test a forecast, "
            "so the probability is the chance that the pair is in a held-out 20% of them.",
        )
    condition = ", if the disease comes to be studied" if is_cold_start else ""
    event = f"a paper reports the pair{f' by {evidence_type} evidence' if evidence_type else ''}"
    text = (
        t"A predicted pair is one that the evidence lacks. The probability is the chance that {event} "
        t"{_format_horizon(years)} of the fitted evidence's end{condition}, and not that the link is real."
    )
    return Note("forecast.probability", text, horizon_years=years)


def describe_precision(measured: PrecisionAt10) -> Note:
    if measured.disease_count < MIN_VALIDATION_DISEASES:
        return Note("forecast.no_precision", "No precision at 10 was measured for such a list, so trust it little.")
    years = measured.horizon_years
    outcome = "were links that had been held out" if np.isnan(years) else f"were reported {_format_horizon(years)}"
    band = _BANDS.get(measured.band, f"with {measured.band} known miRNAs")
    return Note(
        "forecast.precision",
        t"Tested on {measured.disease_count:,} diseases {band}, {measured.precision:.0%} of the top ten of such a list "
        t"{outcome} (precision at 10; popularity: {measured.popularity_precision:.0%}).",
    )
