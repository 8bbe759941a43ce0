"""Comparison of a candidate with the table's other rows of the same molecule or hairpin."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

MIN_SUPPORT = 2 / 3
"""The fraction of a molecule's abundance, or of its rows, that must change in the direction of the selected row."""


def add_molecule_columns(candidates: pd.DataFrame) -> pd.DataFrame:
    """Add `molecule`, `mature_arm`, `arm_is_assumed` and `is_superseded`, and pool `is_known` by molecule."""
    molecules, arms, assumed_flags = [], [], []
    for reagent, mirna in zip(candidates["reagent"], candidates["mirna"], strict=True):
        arms.append(reagent.arm if reagent else "")
        molecules.append(reagent.mature.sequence if reagent and reagent.mature else f"{mirna} {arms[-1]}")
        assumed_flags.append(bool(reagent and reagent.is_assumed))
    molecule, is_assumed = pd.Series(molecules, dtype=object), pd.Series(assumed_flags, dtype=bool)
    is_cross_species = candidates.get("is_cross_species", pd.Series(False, candidates.index))
    molecule = molecule.where(~is_cross_species, "cross-species")
    return candidates.assign(
        is_cross_species=is_cross_species,
        molecule=molecule,
        mature_arm=arms,
        arm_is_assumed=is_assumed,
        is_superseded=is_assumed & molecule.isin(molecule[~is_assumed]),
        is_hairpin_known=candidates["is_known"],
        is_known=candidates["is_known"].groupby(molecule).transform("any"),
    )


def measure_support(candidates: pd.DataFrame, is_changed: pd.Series) -> pd.DataFrame:
    """For each row, compare the rows of its molecule, such as isomiRs or repeated probes.

    `row_count` counts those with a result, and `agreeing_row_count` those that are `is_changed` in this row's
    direction. `support` is their fraction of the abundance, or of the rows if the table has no abundance.
    """
    values = candidates.reindex(columns=["log2_fold_change", "abundance"])
    has_result = (candidates["direction"] != 0) | values["log2_fold_change"].notna()
    counts = (has_result & ~candidates["is_superseded"]).astype(int)
    by_molecule, by_direction = candidates["molecule"], [candidates["molecule"], candidates["direction"]]
    weights = counts * values["abundance"].fillna(0)
    weights = weights.where(weights.groupby(by_molecule).transform("sum") > 0, counts)
    total = weights.groupby(by_molecule).transform("sum")
    return pd.DataFrame(
        {
            "row_count": counts.groupby(by_molecule).transform("sum"),
            "agreeing_row_count": (counts * is_changed).groupby(by_direction).transform("sum"),
            "support": ((weights * is_changed).groupby(by_direction).transform("sum") / total.replace(0, np.nan)),
        }
    ).fillna({"support": 1})


def find_opposed_arm(candidate: Mapping[str, Any], candidates: pd.DataFrame, alpha: float) -> pd.Series | None:
    """Return the row that names another mature miRNA of the hairpin, if it has a significant opposite change."""
    if "tested_p" not in candidates:
        return None
    opposed = candidates[
        (candidates["mirna"] == candidate["mirna"])
        & (candidates["molecule"] != candidate["molecule"])
        & ~candidates["is_cross_species"]
        & ~candidates["arm_is_assumed"]
        & (candidates["direction"] * candidate["direction"] < 0)
        & (candidates["tested_p"] < alpha)
    ]
    return None if opposed.empty else opposed.sort_values("tested_p").iloc[0]
