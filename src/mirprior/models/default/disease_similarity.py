"""Disease similarity by MeSH and by name, computed by rows so that no (diseases, diseases) array is allocated.

The MeSH similarities follow `mirprior.similarity.semantic`, except that term frequencies count only studied diseases.
"""

import numpy as np
from scipy import sparse

from mirprior.models.default.arrays import scale_rows
from mirprior.models.default.relations import Relations

_NORMALISER = 2.5
"""The sum of the three similarities of two nearly identical diseases."""
_EPSILON = 1e-6
"""Prevents division by zero for a disease whose terms all occur in every disease."""


class DiseaseSimilarity:
    def __init__(self, relations: Relations, studied: np.ndarray) -> None:
        self._terms = relations.terms
        self._distance_weights = relations.term_contributions
        self._idf_weights = _apply_idf(relations.terms, studied)
        words = _apply_idf(relations.words, studied)
        self._word_vectors = scale_rows(words, 1 / np.sqrt((words * words).sum(1) + _EPSILON))

    def compute_rows(self, columns: np.ndarray) -> np.ndarray:
        """Return the (`columns`, all diseases) sum of semantic 1, semantic 2 and word cosine, scaled to [0, 1.2]."""
        similarity = self._compute_overlap(self._distance_weights, columns)
        similarity += self._compute_overlap(self._idf_weights, columns)
        similarity += self._word_vectors @ self._word_vectors[columns].T.toarray()
        similarity /= _NORMALISER
        return similarity.T

    def _compute_overlap(self, contributions: sparse.csr_array, columns: np.ndarray) -> np.ndarray:
        overlap = contributions @ self._terms[columns].T.toarray()
        overlap += self._terms @ contributions[columns].T.toarray()
        totals = contributions.sum(1) + np.float32(_EPSILON)
        overlap /= totals[:, None] + totals[columns]
        return overlap


def _apply_idf(has_term: sparse.csr_array, studied: np.ndarray) -> sparse.csr_array:
    """Weight each term by its inverse document frequency: -log of the fraction of `studied` diseases that have it."""
    disease_counts = np.maximum(has_term[studied].sum(0), 1)
    return sparse.csr_array(has_term * np.log(max(studied.sum(), 1) / disease_counts).astype(np.float32))
