"""The default model's shared array operations. Its evidence matrices have shape (diseases, miRNAs)."""

import numpy as np
from scipy import sparse

type Matrix = np.ndarray | sparse.csr_array

_BLOCK_CELL_COUNT = 250_000
"""The features of a block then take about 60 MB."""


def get_block_size(mirna_count: int) -> int:
    """Return the number of diseases in a block."""
    return max(_BLOCK_CELL_COUNT // mirna_count, 1)


def split_into_blocks(columns: np.ndarray, mirna_count: int) -> list[np.ndarray]:
    size = get_block_size(mirna_count)
    return [columns[start : start + size] for start in range(0, len(columns), size)]


def build_indicator(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    """Return a matrix with 1 at each (row, column), including a duplicated one."""
    return sparse.csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape=shape).sign()


def to_dense(matrix: Matrix) -> np.ndarray:
    return matrix if isinstance(matrix, np.ndarray) else matrix.toarray()


def scale_rows(matrix: sparse.csr_array, weights: np.ndarray) -> sparse.csr_array:
    return sparse.csr_array(matrix * weights.astype(np.float32)[:, None])


def clear_diagonal(matrix: np.ndarray) -> np.ndarray:
    """Zero the diagonal of `matrix` in place, so that no miRNA is its own neighbour, and return `matrix`."""
    np.fill_diagonal(matrix, 0)
    return matrix
