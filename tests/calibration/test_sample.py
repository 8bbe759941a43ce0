"""Large data is calibrated on a sample of its diseases. These tests lower the limit to sample small data."""

import numpy as np
import pandas as pd
import pytest

import mirprior
from mirprior.calibration import sample
from mirprior.models.default import arrays


@pytest.fixture
def large(dated, monkeypatch):
    monkeypatch.setattr(sample, "_MAX_PAIRS", dated.matrix.size // 2 + 1)
    monkeypatch.setattr(arrays, "_BLOCK_CELL_COUNT", 4 * dated.shape[0])
    return dated


def test_small_data_is_not_sampled(dated):
    assert sample.sample_diseases(dated).tolist() == list(range(dated.shape[1]))


def test_sample_has_every_second_disease_in_descending_order_of_degree(large):
    degrees = large.known.sum(0)
    assert sorted(degrees[sample.sample_diseases(large)], reverse=True) == sorted(degrees, reverse=True)[::2]


def test_known_types_match_the_full_tensor(dated):
    assert (dated.known_tensor != dated.tensor).any()
    columns = np.arange(dated.shape[1])[::-1]
    assert np.array_equal(sample.compute_known_types(dated, columns), dated.known_tensor[:, columns])
    assert np.array_equal(sample.count_diseases_by_type(dated), dated.known_tensor.sum(1))


@pytest.mark.parametrize("model", ["default", "ridge"])
def test_probabilities_agree_across_queries_and_a_saved_prediction(large, model, tmp_path):
    prediction = mirprior.fit(large, model, cache=False)
    ranking = prediction.rank("Glioma", top=None)
    assert prediction.has_fit == (model != "default")

    mirprior.Prediction(large, model, cache=False).save(tmp_path / "saved.npz")
    saved = mirprior.load_prediction(tmp_path / "saved.npz")
    pd.testing.assert_frame_equal(saved.rank("Glioma", top=None), ranking, check_exact=True)
    best, probability = ranking.loc[0, ["mirna", "probability"]]
    assert prediction.profile(best, top=None).set_index("disease")["probability"]["Glioma"] == pytest.approx(
        probability
    )
    cell = large.mirnas.index(best), large.diseases.index("Glioma")
    assert prediction.probabilities[cell] == pytest.approx(probability)
