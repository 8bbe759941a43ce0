"""Semantic similarity of diseases, from their ancestors in MeSH."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy import sparse

from mirprior.similarity.incidence import build_incidence_matrix
from mirprior.similarity.profiles import mask_undefined

type Lineage = Mapping[str, int]
"""The shortest distance from a disease to itself and to each ancestor. Empty for a disease outside the hierarchy."""


def build_ancestor_matrix(lineages: Sequence[Lineage], decay: float = 1.0) -> sparse.csr_array:
    """Return a diseases x terms matrix, whose values are `decay` to the power of the distance."""
    return build_incidence_matrix([{term: decay ** lineage[term] for term in lineage} for lineage in lineages])


def compute_wang_similarity(lineages: Sequence[Lineage], decay: float = 0.5) -> np.ndarray:
    """Return the similarity of Wang 2010: an ancestor contributes `decay` times the maximum of its children."""
    return _compute_overlap(build_ancestor_matrix(lineages, decay), build_ancestor_matrix(lineages))


def compute_xuan_similarity(lineages: Sequence[Lineage]) -> np.ndarray:
    """Return the similarity of Xuan 2013: a term contributes -log of the fraction of `lineages` that contain it."""
    has_term = build_ancestor_matrix(lineages)
    fractions = np.maximum(has_term.sum(0), 1) / max(sum(map(bool, lineages)), 1)
    return _compute_overlap(sparse.csr_array(has_term * -np.log(fractions)), has_term)


def _compute_overlap(contributions: sparse.csr_array, has_term: sparse.csr_array) -> np.ndarray:
    """Return, for each pair of diseases, the `contributions` of their common terms divided by those of all terms."""
    directed = contributions @ has_term.T
    overlap = sparse.coo_array(directed + directed.T)  # Most pairs of diseases share no term.
    totals = contributions.sum(1)
    overlap.data /= totals[overlap.row] + totals[overlap.col]
    similarity = overlap.toarray()
    np.fill_diagonal(similarity, 1)
    return mask_undefined(has_term.sum(1) == 0, similarity)
