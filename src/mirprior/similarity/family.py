"""Adjacency matrices of related miRNAs: by family, by seed sequence, or by genomic cluster."""

import re
from collections.abc import Hashable, Iterable, Sequence
from itertools import pairwise

from scipy import sparse

from mirprior.names.mirbase import Locus, Mirna
from mirprior.similarity.incidence import build_incidence_matrix

_MAX_CLUSTER_GAP = 10_000
"""miRBase's definition: hairpins at most this many bases apart on one strand."""
_SEED = slice(1, 8)
"""Nucleotides 2 to 8 of a mature miRNA, which determine its targets."""
_MEMBER_SUFFIX = re.compile(r"(?<=\d)[a-z]+(-\d+)?$")
"""The `b-1` of mir-29b-1."""


def _build_adjacency(groups_by_item: Iterable[Iterable[Hashable]]) -> sparse.csr_array:
    """Return an items x items matrix, with 1 where two different items have a group in common."""
    membership = build_incidence_matrix([dict.fromkeys(groups, 1) for groups in groups_by_item])
    upper_triangle = sparse.triu(membership @ membership.T, 1).sign()
    return sparse.csr_array(upper_triangle + upper_triangle.T)


def build_family_adjacency(mirnas: Sequence[Mirna]) -> sparse.csr_array:
    """Link the `mirnas` that share a miRBase family, or a number, which the nomenclature gives to paralogues."""
    return _build_adjacency(filter(None, [mirna.family, _MEMBER_SUFFIX.sub("", mirna.key)]) for mirna in mirnas)


def build_seed_adjacency(mirnas: Sequence[Mirna]) -> sparse.csr_array:
    return _build_adjacency([mature.sequence[_SEED] for mature in mirna.mature] for mirna in mirnas)


def build_cluster_adjacency(mirnas: Sequence[Mirna]) -> sparse.csr_array:
    loci = sorted({locus for mirna in mirnas for locus in mirna.loci})
    cluster_starts: dict[Locus, Locus] = {locus: locus for locus in loci}
    for (previous_strand, previous_start), (strand, start) in pairwise(loci):
        if strand == previous_strand and start - previous_start <= _MAX_CLUSTER_GAP:
            cluster_starts[strand, start] = cluster_starts[strand, previous_start]
    return _build_adjacency([cluster_starts[locus] for locus in mirna.loci] for mirna in mirnas)
