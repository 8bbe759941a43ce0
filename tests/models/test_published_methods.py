"""Each method, compared with a direct reference implementation of its equations."""

import numpy as np
import pytest

import mirprior
from mirprior.evaluation.reproduce.nlpmmda_cases import find_top_triples
from mirprior.evaluation.reproduce.published import attach_published_misim
from mirprior.models.published.autoencoder import SparseAutoencoder, Weights
from mirprior.models.published.network import Network
from mirprior.models.published.nlpmmda import Nlpmmda
from mirprior.models.registry import build_model
from mirprior.similarity.profiles import (
    compute_best_matches,
    compute_gip_kernel,
    fill_with_gip,
    fill_with_identity,
    normalise_by_degree,
)
from mirprior.sources.associations.example import read_printed_lists


def find_fixed_point(step, start):
    while np.abs((updated := step(start)) - start).max() > 1e-13:
        start = updated
    return updated


@pytest.mark.parametrize(("lm", "ld"), [(0.2, 0.2), (0.1, 0.4)])
def test_nlpmmda_solution_equals_the_published_iteration(small, lm, ld):
    data = small.drop_pairs(np.arange(small.matrix.size).reshape(small.shape) < 24)  # Two rows fall back on GIP.
    network, scores = Network.from_dataset(data), Nlpmmda(lm, ld).fit(data).type_scores
    diseases, queries = (
        normalise_by_degree(fill_with_gip(network.static.semantic, data.known.T)),
        np.eye(data.shape[1]),
    )
    for type_index in range(len(data.types)):
        labels = data.known_tensor[:, :, type_index].astype(float)
        mirnas, links = normalise_by_degree(fill_with_gip(network.functional, labels)), normalise_by_degree(labels)

        def propagate(on_mirnas, labels=labels, mirnas=mirnas, links=links):
            first = (1 - 2 * ld) / (1 - ld) * queries + ld / (1 - ld) * links.T @ on_mirnas  # Equation 11
            on_diseases = find_fixed_point(lambda f: (1 - ld) * first + ld * diseases @ f, first)  # 10
            second = (1 - 2 * lm) / (1 - lm) * labels + lm / (1 - lm) * links @ on_diseases  # 13
            return find_fixed_point(lambda f: (1 - lm) * second + lm * mirnas @ f, second)  # 12

        np.testing.assert_allclose(scores[:, :, type_index], find_fixed_point(propagate, labels), rtol=0, atol=1e-8)


@pytest.mark.parametrize("disease", ["Lung Neoplasms", "Breast Neoplasms"])
def test_nlpmmda_recovers_the_published_top_50(real, disease):
    data = attach_published_misim(mirprior.load("typed-2.0"))
    predicted = {
        (data.mirnas[row], data.types[type_index])
        for row, type_index in find_top_triples(Nlpmmda().fit(data).type_scores, data, disease)
    }
    printed = read_printed_lists().query("paper == 'nlpmmda' and disease == @disease")
    assert len(predicted & set(zip(printed["mirna"], printed["type"], strict=True))) >= 28


def test_autoencoder_gradients_match_finite_differences():
    rng = np.random.default_rng(0)
    inputs, weights = (
        rng.random((7, 5)),
        Weights(*(rng.normal(size=shape) for shape in ((5, 3), 3, (3, 5), 5))),
    )

    def compute_loss():
        codes = 1 / (1 + np.exp(-inputs @ weights.encoder - weights.encoder_bias))
        outputs, mean = 1 / (1 + np.exp(-codes @ weights.decoder - weights.decoder_bias)), codes.mean(0)
        divergence = 0.05 * np.log(0.05 / mean) + 0.95 * np.log(0.95 / (1 - mean))
        decay = (weights.encoder**2).sum() + (weights.decoder**2).sum()
        return ((outputs - inputs) ** 2).sum(1).mean() / 2 + 0.01 * decay / 2 + 5 * divergence.sum()

    for array, gradient in zip(
        weights, SparseAutoencoder(3, 0.05, 5, 0.01).compute_gradients(weights, inputs), strict=True
    ):
        for index in np.ndindex(array.shape):
            array[index] += 1e-6
            above = compute_loss()
            array[index] -= 2e-6
            assert (above - compute_loss()) / 2e-6 == pytest.approx(gradient[index], abs=1e-6)
            array[index] += 1e-6


def test_hgimda_and_rwrmda_equal_their_iterations(small):
    network, known = Network.from_dataset(small), small.known.astype(float)
    mirnas, diseases = (
        normalise_by_degree(network.compute_mirna_similarity()),
        normalise_by_degree(network.compute_disease_similarity()),
    )
    np.testing.assert_allclose(
        build_model("hgimda").fit(small).scores,
        find_fixed_point(lambda f: 0.4 * mirnas @ f @ diseases + 0.6 * known, known),
        atol=1e-9,
    )
    walk, seeds = network.functional / network.functional.sum(0), known / known.sum(0)
    np.testing.assert_allclose(
        build_model("rwrmda").fit(small).scores,
        find_fixed_point(lambda p: 0.1 * walk @ p + 0.9 * seeds, seeds),
        atol=1e-9,
    )


def test_hgimda_can_average_each_similarity_with_gip(small):
    network, known = Network.from_dataset(small), small.known.astype(float)
    mirnas = normalise_by_degree((network.functional + compute_gip_kernel(known)) / 2)
    diseases = normalise_by_degree((network.static.mean_semantic + compute_gip_kernel(known.T)) / 2)
    expected = find_fixed_point(lambda f: 0.4 * mirnas @ f @ diseases + 0.6 * known, known)
    np.testing.assert_allclose(build_model("hgimda:integration=mean").fit(small).scores, expected, atol=1e-9)


def test_nlpmmda_in_single_precision_keeps_five_digits(dated, monkeypatch):
    exact = Nlpmmda().fit(dated)
    monkeypatch.setattr("mirprior.models.published.network._MAX_DOUBLE_PRECISION_PAIRS", 0)
    single = Nlpmmda().fit(dated)
    assert single.type_scores.dtype == np.float32
    np.testing.assert_allclose(single.type_scores, exact.type_scores, rtol=1e-5)


@pytest.mark.parametrize("items", [5, 2500])
def test_best_matches_in_short_and_long_rows(items):
    rng = np.random.default_rng(0)
    profiles, similarity = rng.random((20, 6)) < 0.2, rng.random((6, items))
    assert np.array_equal(compute_best_matches(profiles, similarity), (profiles[:, :, None] * similarity).max(1))


def test_rlsmda_equals_its_formula(small):
    network = Network.from_dataset(small)
    mirnas, diseases = (
        similarity @ np.linalg.inv(similarity + np.eye(len(similarity)))
        for similarity in (network.functional, fill_with_identity(network.static.semantic))
    )
    np.testing.assert_allclose(
        build_model("rlsmda").fit(small).scores,
        0.9 * mirnas @ small.known + 0.1 * small.known @ diseases,
        atol=1e-9,
    )


def test_ridge_equals_one_regression_per_row(small):
    def regress_rows(known):
        predictors = [np.delete(known, row, 0) for row in range(len(known))]
        return np.array(
            [
                np.linalg.solve(others @ others.T + 100 * np.eye(len(others)), others @ target) @ others
                for target, others in zip(known, predictors, strict=True)
            ]
        )

    known = small.known.astype(float)
    np.testing.assert_allclose(
        build_model("ridge").fit(small).scores, (regress_rows(known) + regress_rows(known.T).T) / 2, atol=1e-10
    )


def test_wbsmda_equals_a_reference_loop(small):
    network, scores = Network.from_dataset(small), build_model("wbsmda").fit(small).scores

    def compute_ratio(similarities, linked, index):
        others = np.arange(len(linked)) != index
        return similarities[linked & others].max(initial=0) / max(similarities[~linked & others].max(initial=0), 1e-6)

    mirnas, diseases = network.compute_mirna_similarity(), network.compute_disease_similarity()
    for row, column in np.ndindex(small.shape):
        expected = compute_ratio(mirnas[row], small.known[:, column], row) * compute_ratio(
            diseases[column], small.known[row], column
        )
        assert scores[row, column] == pytest.approx(expected)


def test_hdmp_equals_a_reference_loop(made_up):
    table = made_up(rows=200)
    data = mirprior.load(
        table.assign(mirna=table["mirna"].str.replace(r"([1-3])$", lambda end: "0" + " abc"[int(end[1])], regex=True))
    )
    network, scores = Network.from_dataset(data), build_model("hdmp:neighbours=5").fit(data).scores
    family = network.static.family_and_cluster[0] > 0
    assert family.any()
    for row, column in np.ndindex(data.shape):
        similarity = np.where(np.arange(len(scores)) == row, 0, network.functional[row])
        boost = data.known[[row, *np.flatnonzero(family[row])], column].mean() / 4
        nearest = np.flatnonzero(similarity >= np.sort(similarity)[-5] - 1e-12)
        neighbours = nearest[data.known[nearest, column]]
        expected = sum(similarity[neighbour] * (1 + boost * family[row, neighbour]) for neighbour in neighbours)
        assert scores[row, column] == pytest.approx(expected)
