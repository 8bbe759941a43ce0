"""The optimised sums, compared with reference implementations."""

import numpy as np
import pytest
from scipy import sparse

from mirprior.models.default.block import Block
from mirprior.models.default.context import NORM_SMOOTHING, FeatureContext
from mirprior.models.default.features.base import DiseaseNeighbourhood, LogRatio, MirnaNeighbourhood
from mirprior.models.default.label_features import LabelKernel
from mirprior.models.default.relations import Relations
from mirprior.names.disease_key import tokenise_name
from mirprior.similarity.semantic import build_ancestor_matrix, compute_wang_similarity, compute_xuan_similarity


@pytest.fixture(scope="module")
def context(small):
    return FeatureContext(small, Relations(small), is_dated=False)


@pytest.mark.parametrize("side", ["mirna", "disease"])
def test_neighbourhood_feature_equals_a_reference_loop(small, context, side):
    mirnas, diseases = small.shape
    probabilities = context.direct.get_probabilities(np.arange(diseases)).T
    rng = np.random.default_rng(0)
    if side == "mirna":
        weights = rng.random((mirnas, mirnas), np.float32)
        feature = MirnaNeighbourhood("test", weights, context.direct.raw, LogRatio(0.3))
    else:
        weights = rng.random((diseases, diseases), np.float32)
        feature = DiseaseNeighbourhood("test", lambda block: weights[block.columns], context.direct.raw, LogRatio(0.3))
    values = feature.compute(Block(context, np.arange(diseases))).reshape(diseases, mirnas)
    for row, column in np.ndindex(small.shape):
        neighbours = np.s_[:, column] if side == "mirna" else np.s_[row]
        weight = weights[:, row] if side == "mirna" else weights[column]
        observed, expected = small.matrix[neighbours], probabilities[neighbours]
        reference = np.log((weight @ observed + 0.3) / (weight @ expected + 0.3))
        assert values[column, row] == pytest.approx(reference, abs=1e-3)
        residuals = feature.compute_residuals(Block(context, np.array([column])), row)
        np.testing.assert_allclose(residuals, weight * (observed - expected), atol=1e-3)


def test_expected_degrees_approximate_observed_degrees(small, context):
    columns = np.arange(small.shape[1])
    np.testing.assert_allclose(context.direct.get_probabilities(columns).sum(0), small.matrix.sum(1), atol=0.5)
    np.testing.assert_allclose(context.direct.get_probabilities(columns).sum(1), small.matrix.sum(0), atol=0.5)
    np.testing.assert_allclose(context.propagated.get_probabilities(columns).sum(1), small.known.sum(0), atol=0.5)


def test_mirna_correlations_equal_those_of_dense_profiles(context):
    profiles = context.direct.standardised.compute_residuals(slice(None))
    profiles /= np.sqrt((profiles**2).sum(0) + NORM_SMOOTHING)
    np.testing.assert_allclose(context.compute_mirna_correlations(), profiles.T @ profiles, atol=1e-5)


def test_degree_kernel_sum_equals_the_full_matrix_product(context):
    all_neighbours = sparse.csr_array(1 - np.eye(context.data.shape[0]))
    reference = context.propagated.links @ context.apply_degree_kernel(all_neighbours)
    np.testing.assert_allclose(context.sum_over_degree_kernel(context.propagated.links), reference.toarray(), atol=1e-4)


def compute_word_cosine(names):
    """Return the cosine between the IDF-weighted word vectors of `names`."""
    has_word = build_ancestor_matrix([dict.fromkeys(name, 0) for name in names]).toarray()
    weights = has_word * np.log(len(names) / has_word.sum(0))
    weights /= np.linalg.norm(weights, axis=1, keepdims=True)
    return weights @ weights.T


def test_disease_similarity_rows_equal_the_full_matrices(small, context):
    lineages = [disease.lineage for disease in small.disease_records]
    names = compute_word_cosine([tokenise_name(name) for name in small.diseases])
    expected = (compute_wang_similarity(lineages) + compute_xuan_similarity(lineages) + names) / 2.5
    columns = np.array([7, 2, 3])
    np.testing.assert_allclose(context.disease_similarity.compute_rows(columns), expected[columns], atol=1e-4)


def test_label_kernel_excludes_the_label_of_the_scored_pair(dated):
    """The classifier trains on known pairs, so a pair's label must not leak into its kernel feature."""
    block = Block(FeatureContext(dated, Relations(dated), is_dated=True), np.array([5]))
    mirnas = dated.shape[0]
    label = np.random.default_rng(0).random((60, mirnas)) < 0.1
    values = []
    for has_label in (False, True):
        label[5, 3] = has_label
        values.append(LabelKernel(sparse.csr_array(label, dtype=np.float32), np.ones(mirnas, bool)).compute(block))
    assert abs(values[1][3] - values[0][3]) < 0.1 * values[0].std()
