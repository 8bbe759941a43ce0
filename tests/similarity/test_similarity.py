import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import mirprior
from mirprior.names.diseases import build_disease
from mirprior.names.mirbase import MatureMirna, Mirna
from mirprior.similarity import family, profiles
from mirprior.similarity.semantic import compute_wang_similarity, compute_xuan_similarity

LINEAGES = st.lists(st.dictionaries(st.sampled_from("abcde"), st.integers(1, 3)), min_size=2, max_size=5).map(
    lambda ancestors: [{f"disease{index}": 0, **lineage} for index, lineage in enumerate(ancestors)]
)


def test_wang_similarity_of_siblings_is_one_third():
    assert compute_wang_similarity([{"a": 0, "root": 1}, {"b": 0, "root": 1}])[0, 1] == pytest.approx(1 / 3)


def test_similarity_is_nan_outside_the_hierarchy():
    assert np.isnan(compute_wang_similarity([{"a": 0}, {}])[1]).all()


@given(LINEAGES)
def test_semantic_similarities_equal_the_reference_loops(lineages):
    def compute_information(term, _):
        return -math.log(sum(term in lineage for lineage in lineages) / len(lineages))

    weight_functions = {
        compute_wang_similarity: lambda _, distance: 0.5**distance,
        compute_xuan_similarity: compute_information,
    }
    for compute_similarity, get_weight in weight_functions.items():
        weights = [{term: get_weight(term, distance) for term, distance in lineage.items()} for lineage in lineages]
        expected = [
            [sum(a[key] + b[key] for key in a if key in b) / (sum(a.values()) + sum(b.values())) for b in weights]
            for a in weights
        ]
        np.testing.assert_allclose(compute_similarity(lineages), expected, atol=1e-12)


@given(arrays(bool, (5, 4)).filter(np.any))
def test_gip_kernel_equals_the_reference_loop(matrix):
    expected = [[math.exp(-(a != b).sum() / matrix.sum(1).mean()) for b in matrix] for a in matrix]
    np.testing.assert_allclose(profiles.compute_gip_kernel(matrix), expected)


@given(arrays(bool, (5, 4)), st.integers(0, 99))
def test_functional_similarity_and_gip_fill_equal_the_reference_loops(matrix, seed):
    noise = np.random.default_rng(seed).random((4, 4))
    semantic = profiles.fill_with_identity((noise + noise.T) / 2)

    def average_best_matches(a, b):
        block = semantic[np.ix_(a, b)]
        return (block.max(0).sum() + block.max(1).sum()) / sum(block.shape) if block.size else np.nan

    expected = np.array([[average_best_matches(a, b) for b in matrix] for a in matrix])
    actual = profiles.compute_functional_similarity(matrix, profiles.compute_best_matches(matrix, semantic))
    np.testing.assert_allclose(actual, expected)
    filled = np.where(np.isnan(expected), profiles.compute_gip_kernel(matrix), expected)
    np.testing.assert_allclose(profiles.fill_with_gip(actual, matrix), filled)


def test_adjacency_by_family_cluster_and_seed():
    def create_mirna(name, start, seed):
        return Mirna(name, name, loci=(("chr1+", start),), mature=(MatureMirna("", "", f"U{seed}AAA", ""),))

    mirnas = [
        create_mirna("hsa-mir-1a", 0, "ACGUACG"),
        create_mirna("hsa-mir-1b", 50_000, "CCCCCCC"),
        create_mirna("hsa-mir-2", 55_000, "ACGUACG"),
    ]
    edges = [
        np.argwhere(np.triu(build_adjacency(mirnas).toarray())).tolist()
        for build_adjacency in (
            family.build_family_adjacency,
            family.build_cluster_adjacency,
            family.build_seed_adjacency,
        )
    ]
    assert edges == [[[0, 1]], [[1, 2]], [[0, 2]]]


def test_wang_similarity_correlates_with_the_published_matrix(real, monkeypatch):
    data = mirprior.load("pairs-5430")
    monkeypatch.setenv("MIRPRIOR_MESH", str(real / "mesh/mtrees2015.bin"))
    actual = compute_wang_similarity(
        [disease.lineage if disease.mesh_id else {} for disease in map(build_disease, data.diseases)]
    )
    is_defined = np.triu(~np.isnan(actual + data.semantic_similarity[0]), 1)
    assert is_defined.sum() > 50_000
    assert np.corrcoef(actual[is_defined], data.semantic_similarity[0][is_defined])[0, 1] >= 0.88
