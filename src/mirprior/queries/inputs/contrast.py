"""Detection of a table's contrasts, and of a reversed one, in which the control is the numerator."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from mirprior.base.notes import Note, Option
from mirprior.tables.headers import split_header
from mirprior.tables.results import Results

_MAX_P_VALUE = 0.05
_MIN_OPPOSED_FRACTION = 2 / 3
_CONTROL = (
    r"\b(normals?|controls?|ctrl|healthy|non ?(tumou?r|cancer)(ous)?|adjacent|sham|wt"
    r"|wild ?type|[hn]c|nt|con|n(?! vs a\b))\b"
)
_CONTROL_AS_NUMERATOR = re.compile(rf"{_CONTROL} (vs|versus|over) (?!.*{_CONTROL})")
_CONTRAST_HEADER = re.compile(r"(contrast|comparison)s?( name| id)?")
_GROUP_HEADER = re.compile(
    r"(group|condition|treatment|dose|time ?point|time|hour|day|week|stage|subtype|coef|coefficient|cluster"
    r"|cell ?(type|line)|tissue|region|cohort|study|data ?set)s?( \w{1,5})?"
)
"""Such a column separates contrasts only if one label has several of its values. Otherwise it may describe miRNAs."""
_CONTRAST_CELL = re.compile(r"[\s_.](vs|versus)[\s_.]", re.IGNORECASE)
_MAX_CONTRAST_LENGTH = 60


class Contrasts(NamedTuple):
    header: str
    names: list[str]


def find_contrasts(results: Results) -> Contrasts:
    """Return the column that gives each row's contrast, with its distinct values. Both are empty if there is none."""
    first_row = results.user_columns.iloc[0].tolist() if len(results.user_columns) else []
    for index, (header, first_cell) in enumerate(zip(map(str, results.user_columns.columns), first_row, strict=False)):
        words = split_header(header)
        is_contrast_column = bool(_CONTRAST_HEADER.fullmatch(words))
        if _GROUP_HEADER.fullmatch(words):
            pairs = set(zip(results.labels, map(str, results.user_columns.iloc[:, index]), strict=True))
            is_contrast_column = len(pairs) > len(set(results.labels))
        if is_contrast_column or _is_contrast(str(first_cell)):
            cells = (str(cell).strip() for cell in results.user_columns.iloc[:, index].dropna())
            names = list(filter(None, dict.fromkeys(cells)))
            if is_contrast_column or all(map(_is_contrast, names)):
                return Contrasts(header, names)
    return Contrasts("", [])


def _is_contrast(text: str) -> bool:
    return len(text) <= _MAX_CONTRAST_LENGTH and bool(_CONTRAST_CELL.search(text))


def has_control_numerator(header: str) -> bool:
    return bool(_CONTROL_AS_NUMERATOR.search(split_header(header)))


def warn_if_reversed(
    mirnas: Sequence[str], directions: np.ndarray, expected: np.ndarray, reference: str, is_reversed: bool = False
) -> Note | None:
    """Return a warning if a one-sided sign test finds `directions` opposed to `expected`.

    Both arrays hold 1, -1 or 0 for each row. Each of the `mirnas` counts once. `reference` names the source of
    `expected`, and `is_reversed` says that the user has already reversed the table.
    """
    signs = np.sign(pd.Series(directions * expected).groupby(np.asarray(mirnas)).sum())
    opposed_count, count = int((signs < 0).sum()), int((signs != 0).sum())
    if opposed_count < _MIN_OPPOSED_FRACTION * count:
        return None
    if sum(math.comb(count, extreme) for extreme in range(opposed_count, count + 1)) / 2**count > _MAX_P_VALUE:
        return None
    hint = t"If yours means higher in the controls, use {Option('reverse', True)}."
    if is_reversed:
        hint = t"If yours already did, leave out {Option('reverse')}."
    text = (
        t"The contrast looks reversed: {opposed_count:,} of {count:,} changed miRNAs go the other way in {reference}. "
        t"A positive change must mean higher in the disease. {hint}"
    )
    return Note("contrast.looks_reversed", text, "warning")
