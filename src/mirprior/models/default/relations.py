"""The relations that are independent of the evidence: between miRNAs, and between diseases and MeSH terms.

Each entry depends only on the names that it relates, never on the other names on the axes.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from scipy import sparse

from mirprior.base import limits
from mirprior.data.dataset import Dataset
from mirprior.models.default.arrays import build_indicator
from mirprior.names.disease_key import tokenise_name
from mirprior.names.mirbase import Mirna
from mirprior.similarity.family import build_family_adjacency, build_seed_adjacency
from mirprior.similarity.semantic import build_ancestor_matrix

_CLUSTER_SPAN = 50_000
"""In bases. It spans the whole large cluster on chromosome 14, without chaining through intermediate miRNAs."""
_ANCESTOR_DECAY = 0.5
"""Wang 2010: an ancestor contributes half as much as its highest-contributing child."""
_tokenise = lru_cache(maxsize=limits.MAX_DISEASES)(tokenise_name)
"""Cached, since every fit and every scorer tokenises the same names."""


class Relations:
    def __init__(self, data: Dataset) -> None:
        mirnas, diseases = data.mirna_records, data.disease_records
        self.family = build_family_adjacency(mirnas).astype(np.float32)
        self.seed = build_seed_adjacency(mirnas).astype(np.float32)
        self.cluster = _build_cluster_matrix(mirnas)

        lineages = [disease.lineage for disease in diseases]
        self.term_contributions = build_ancestor_matrix(lineages, _ANCESTOR_DECAY).astype(np.float32)
        self.terms = self.term_contributions.sign()
        """(diseases, MeSH terms): each disease and its ancestors."""
        words = [dict.fromkeys(_tokenise(disease.name), 0) for disease in diseases]
        self.words = build_ancestor_matrix(words).astype(np.float32)
        """(diseases, words of their names)."""
        self.subtree = build_subtree_matrix(data)
        """(diseases, diseases): each row marks a disease and the narrower diseases whose evidence propagates to it."""


def _build_cluster_matrix(mirnas: Sequence[Mirna]) -> sparse.csr_array:
    loci = sorted((*locus, row) for row, mirna in enumerate(mirnas) for locus in mirna.loci)
    pairs = []
    for index, (strand, start, row) in enumerate(loci):
        for other_index in range(index + 1, len(loci)):
            other_strand, other_start, other_row = loci[other_index]
            if other_strand != strand or other_start - start > _CLUSTER_SPAN:
                break
            if other_row != row:
                pairs += [(row, other_row), (other_row, row)]
    rows, other_rows = np.array(pairs, int).reshape(-1, 2).T
    return build_indicator(rows, other_rows, (len(mirnas), len(mirnas)))


def build_subtree_matrix(data: Dataset) -> sparse.csr_array:
    pairs = [
        (column, member)
        for column, disease in enumerate(data.disease_records)
        for member in (column, *data.narrower_columns.get(disease.key, ()))
    ]
    columns, members = np.array(pairs, int).reshape(-1, 2).T
    return build_indicator(columns, members, (data.shape[1], data.shape[1]))
