"""Sparse matrices whose columns are labels, such as ancestors or families."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy import sparse


def build_incidence_matrix[Label](rows: Sequence[Mapping[Label, float]]) -> sparse.csr_array:
    """Return the values of `rows` as a rows x labels matrix. Labels are in order of first occurrence."""
    column_by_label: dict[Label, int] = {}
    columns = [column_by_label.setdefault(label, len(column_by_label)) for row in rows for label in row]
    values = [value for row in rows for value in row.values()]
    row_offsets = np.cumsum([0, *map(len, rows)])
    return sparse.csr_array((values, columns, row_offsets), (len(rows), max(len(column_by_label), 1)), dtype=float)
