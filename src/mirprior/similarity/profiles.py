"""Similarities that are derived from associations. Compute them from training data only."""

import numpy as np
from scipy import sparse

_MAX_GATHER_WIDTH = 2000
"""For longer rows of similarities, fancy indexing is slower than a loop: three times slower at 7,000."""


def compute_gip_kernel(profiles: np.ndarray, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
    """Return `rows` of the Gaussian interaction profile kernel of binary `profiles`: exp(-|a - b|^2 / mean |a|^2)."""
    profiles = profiles.astype(np.float32)  # Counts are exact in single precision.
    squared_norms = profiles.sum(1, dtype=float)
    # -|a - b|^2 = 2 a.b - |a|^2 - |b|^2, in place, since the array may be large.
    exponent = (profiles[rows] @ profiles.T).astype(float)
    exponent *= 2
    exponent -= squared_norms
    exponent -= squared_norms[rows, None]
    exponent /= squared_norms.mean() or 1
    return np.exp(exponent, out=exponent)


def compute_best_matches(profiles: np.ndarray, similarity: np.ndarray) -> np.ndarray:
    """Return a profiles x items array of each item's maximum `similarity` to any item in the profile."""
    matches = np.zeros((len(profiles), similarity.shape[1]), similarity.dtype)
    for maxima, profile in zip(matches, profiles, strict=True):
        if len(maxima) <= _MAX_GATHER_WIDTH:
            maxima[:] = similarity[profile].max(0, initial=0)
        else:
            for item in np.flatnonzero(profile):
                np.maximum(maxima, similarity[item], out=maxima)
    return matches


def compute_functional_similarity(matrix: np.ndarray, matches: np.ndarray) -> np.ndarray:
    """Return MISIM (Wang 2010): the best-match average of semantic similarity between two miRNAs' diseases.

    `matches` is `compute_best_matches(matrix, semantic)`. The result is NaN for a miRNA with no disease.
    """
    degrees = matrix.sum(1)
    match_sums = sparse.csr_array(matrix).astype(matches.dtype) @ matches.T
    return mask_undefined(degrees == 0, (match_sums + match_sums.T) / np.maximum(degrees[:, None] + degrees, 1))


def compute_functional_row(matrix: np.ndarray, row: int, matches: np.ndarray, semantic: np.ndarray) -> np.ndarray:
    """Return one `row` of `compute_functional_similarity`. `matches` must be current for all other rows."""
    diseases = matrix[row]
    if not diseases.any():
        return np.full(len(matrix), np.nan)
    degrees = matrix.sum(1)
    match_sums = matrix @ semantic[diseases].max(0) + matches[:, diseases].sum(1)
    similarity = np.where(degrees == 0, np.nan, match_sums / (degrees + degrees[row]))
    similarity[row] = 1
    return similarity


def mask_undefined(items: np.ndarray, similarity: np.ndarray) -> np.ndarray:
    """Set the rows and columns `items` of `similarity` to NaN in place, and return it."""
    similarity[items] = similarity[:, items] = np.nan
    return similarity


def fill_with_identity(similarity: np.ndarray) -> np.ndarray:
    """Return a copy of `similarity` with 0 for each NaN, and 1 on the diagonal."""
    filled = np.where(np.isnan(similarity), 0, similarity)
    np.fill_diagonal(filled, 1)
    return filled


def fill_with_gip(similarity: np.ndarray, profiles: np.ndarray) -> np.ndarray:
    """Return `similarity`, with the GIP kernel of `profiles` for each item whose diagonal element is NaN."""
    undefined = np.flatnonzero(np.isnan(similarity.diagonal()))
    if len(undefined):
        similarity = similarity.copy()
        similarity[undefined] = compute_gip_kernel(profiles, undefined)
        similarity[:, undefined] = similarity[undefined].T
    return similarity


def average_with_gip(similarity: np.ndarray, profiles: np.ndarray) -> np.ndarray:
    """Return the mean of `similarity` and the GIP kernel of `profiles`, or the kernel where `similarity` is NaN."""
    kernel = compute_gip_kernel(profiles)
    return np.where(np.isnan(similarity), kernel, (similarity + kernel) / 2)


def normalise_by_degree(weights: np.ndarray) -> np.ndarray:
    """Return each of `weights` divided by the square roots of its row sum and its column sum."""
    scaled = weights * compute_inverse_sqrt(weights.sum(1))[:, None]
    scaled *= compute_inverse_sqrt(weights.sum(0))
    return scaled


def compute_inverse_sqrt(sums: np.ndarray) -> np.ndarray:
    """Return 1 / sqrt(`sums`), with 1 for a sum of 0, so that a row of zeros stays zero when it is scaled."""
    return 1 / np.sqrt(np.where(sums > 0, sums, 1))
