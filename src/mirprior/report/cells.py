"""The cells, columns and sections that a terminal or a report displays. A user may have edited the table."""

import re
from collections.abc import Hashable

import numpy as np
import pandas as pd

from mirprior.base.result import get_metadata
from mirprior.report.metadata import drop_metadata
from mirprior.tables.codes import EVIDENCE_TYPES

_PROBABILITY_COLUMNS = {"probability", "causal", *(f"p_{evidence_type}" for evidence_type in EVIDENCE_TYPES)}
_DECIMALS = {
    "score": 2,
    "specific": 2,
    "contribution": 2,
    "total": 2,
    "log2_fold_change": 2,
    "z_score": 1,
    "patient_log2_fold_change": 2,
}
"""Further digits of a model's scores vary with the seed and the processor."""
_P_VALUE_COLUMNS = ("adjusted_p", "p_value", "patient_adjusted_p", "weighted_p", "weighted_fdr")
_LONG_NUMBER = re.compile(r"-?\d+\.\d{8,}([eE][-+]?[0-2]?\d{1,2})?")
"""A full-precision number in a text cell, as R writes it. It is rounded for display only."""
_SECTIONED_RESULT_TYPES = ("explain", "check")


def format_cell(value: object, column: Hashable = None) -> str:
    if isinstance(value, str):
        return _format_text(value)
    if not pd.api.types.is_scalar(value):
        return str(value)
    if pd.isna(value):
        return ""
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if not isinstance(value, float | np.floating):
        return str(value)
    magnitude = abs(float(value))
    if column in _PROBABILITY_COLUMNS:
        return "<0.01" if magnitude < 0.005 else f"{value:.2f}"
    if column in _DECIMALS and 0.005 <= magnitude < 1000:
        return f"{value:.{_DECIMALS[str(column)]}f}"
    if 0 < magnitude < 0.0005 or column in _P_VALUE_COLUMNS:
        return f"{value:.2g}"
    return f"{value:.3f}" if magnitude < 1000 else f"{value:.0f}"


def _format_text(text: str) -> str:
    if not _LONG_NUMBER.fullmatch(text):
        return text
    number = float(text)
    return f"{number:.4g}" if abs(number) < 1000 else f"{number:.0f}"


def is_number_column(values: pd.Series) -> bool:
    return pd.api.types.is_numeric_dtype(values) and not pd.api.types.is_bool_dtype(values)


def list_visible_columns(table: pd.DataFrame, with_details: bool = False) -> list[Hashable]:
    """Return the summary columns and any that the user added, or every column if the user removed some."""
    metadata = get_metadata(table)
    original_columns = metadata["original_columns"]
    if not original_columns or not set(original_columns) <= set(table.columns):
        return list(table.columns)
    default = [*metadata["summary_columns"], *(metadata.get("detail_columns", ()) if with_details else ())]
    added = table.columns.difference(original_columns, sort=False)
    return list(dict.fromkeys([*default, *added]))


def split_sections(table: pd.DataFrame, with_details: bool = False) -> list[tuple[str, pd.DataFrame]]:
    """Return each section's heading and rows, without its empty columns. Most results are one unnamed section."""
    visible = table[list_visible_columns(table, with_details)]
    if get_metadata(table)["result_type"] not in _SECTIONED_RESULT_TYPES or "section" not in visible or table.empty:
        return [("", visible)]
    parts = []
    for name, rows in drop_metadata(visible).groupby("section", sort=False):
        has_values = rows.map(format_cell).ne("").any()
        if "retracted" in rows and not rows["retracted"].any():
            has_values["retracted"] = False
        parts.append((name, rows.loc[:, has_values].drop(columns="section")))
    return parts


def format_methods(table: pd.DataFrame) -> str:
    """Return text for the Methods section of a paper, or an empty string if `table` has no such provenance."""
    provenance = get_metadata(table)["provenance"]
    evidence = provenance.get("data", "")
    if provenance.get("evidence_ends"):
        evidence += f", with evidence to {provenance['evidence_ends']}"
    if "background" in provenance:
        return (
            f"Over-representation of disease-associated miRNAs ({evidence}) was tested with {provenance['software']} "
            f"against {provenance['background']}, by a one-sided conditional logistic test (saddlepoint "
            "approximation) of list membership on the square root of each miRNA's paper count for the disease, "
            "adjusted for its total numbers of papers and diseases, with Benjamini-Hochberg correction."
        )
    if "seed" not in provenance:
        return ""
    subject = f" for {provenance['disease']}" if provenance.get("disease") else ""
    mesh_id = f" (MeSH {provenance['disease_id']})" if provenance.get("disease_id") else ""
    sentence = (
        f"miRNA-disease associations{subject}{mesh_id} were looked up and prioritised with {provenance['software']} "
        f"(model {provenance['model']}, seed {provenance['seed']}) on {evidence}. miRNAs were pooled by hairpin."
    )
    if steps := get_metadata(table).get("filter_steps"):
        sentence += f" These were removed in turn: {'; '.join(step['reason'] for step in steps)}."
    return sentence
