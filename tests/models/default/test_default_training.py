import numpy as np
import pytest

from mirprior.models.default import windows
from mirprior.models.default.context import FeatureContext
from mirprior.models.default.features.groups import FeatureSet
from mirprior.models.default.mlp import Mlp
from mirprior.models.default.relations import Relations
from mirprior.models.default.trainer import Examples, compute_gradients
from mirprior.models.default.windows import generate_windows, sample_examples


@pytest.fixture
def mlp():
    rng = np.random.default_rng(0)
    return Mlp(*(rng.normal(size=shape) for shape in (4, 1, (3, 4), 3, 3)))


def test_baseline_equals_the_score_with_trailing_features_zeroed(mlp):
    features = np.random.default_rng(0).normal(size=(4, 3000))
    scores, baseline = mlp.predict_with_baseline(features, split=3)
    np.testing.assert_allclose(scores, mlp.predict(features))
    np.testing.assert_allclose(baseline, mlp.predict(features * [[1], [1], [1], [0]]))


def test_gradients_match_finite_differences(mlp):
    rng = np.random.default_rng(1)
    targets = np.array([1.0, 0, 0, 1, 1, 0])
    batch = Examples(rng.normal(size=(6, 4)), targets, rng.uniform(1, 3, 6), np.array([2, 4]))
    group_weights = np.array([2.0, 0.5])

    def compute_loss():
        units = np.maximum(batch.features @ mlp.hidden.T + mlp.hidden_bias, 0)
        scores = batch.features @ mlp.linear + mlp.bias + units @ mlp.output
        np.testing.assert_allclose(mlp.predict(batch.features.T), scores)
        total = batch.weights @ (np.logaddexp(0, scores) - targets * scores)
        for weight, group in zip(group_weights, (np.s_[:2], np.s_[2:]), strict=True):
            log_softmax = scores[group] - np.log(batch.weights[group] @ np.exp(scores[group]))
            total -= weight * targets[group] @ log_softmax
        return total

    for array, gradient in zip(mlp, compute_gradients(mlp, batch, np.zeros(6), group_weights), strict=True):
        for index in np.ndindex(array.shape):
            before = compute_loss()
            array[index] += 1e-7
            assert (compute_loss() - before) / 1e-7 == pytest.approx(gradient[index], abs=1e-4)
            array[index] -= 1e-7


def test_attributions_sum_to_the_difference_from_the_baseline(mlp):
    features = np.random.default_rng(1).normal(size=4)
    change = mlp.predict(features[:, None]) - mlp.select_features([0, 1]).predict(features[:2, None])
    assert mlp.compute_attributions(features, 2).sum() == pytest.approx(change[0])


@pytest.mark.parametrize("name", ["small", "dated"])
def test_window_candidates_exclude_observed_pairs(request, name):
    data = request.getfixturevalue(name)
    assert data.is_dated == (name == "dated")
    propagated_positive_count = 0
    for window in generate_windows(data, data.is_dated, np.random.default_rng(0)):
        assert window.positives.any()
        assert not (window.observed.known & window.candidates).any()
        assert not (window.positives & ~window.candidates).any()
        assert not (window.positives & ~data.known).any()
        propagated_positive_count += (window.positives & ~data.matrix).sum()
    assert propagated_positive_count


def test_sample_weights_sum_to_the_candidate_count(dated, monkeypatch):
    monkeypatch.setattr(windows, "_BASE_NEGATIVES", 50)
    monkeypatch.setattr(windows, "_NEGATIVES_PER_POSITIVE", 0)
    monkeypatch.setattr(windows, "_HARD_NEGATIVE_PROBABILITY", 3)
    rng = np.random.default_rng(0)
    window = next(generate_windows(dated, True, rng))
    context = FeatureContext(window.observed, Relations(dated), is_dated=True)
    features = FeatureSet(context, in_training=np.ones(dated.shape[0], bool))
    samples = [sample for _ in range(30) for sample in sample_examples(window, context, features, rng)]
    assert all(sample.targets.sum() == window.positives.sum() for sample in samples)
    assert all(len(sample.targets) < 0.8 * window.candidates.sum() for sample in samples)
    assert np.mean([sample.weights.sum() for sample in samples]) == pytest.approx(window.candidates.sum(), rel=0.02)


def test_subsampled_inactive_diseases_are_reweighted(dated, monkeypatch):
    monkeypatch.setattr(windows, "_MAX_INACTIVE_PAIRS", 3 * dated.shape[0])
    rng = np.random.default_rng(0)
    window = next(generate_windows(dated, True, rng))
    window.positives[:, 2:] = False
    context = FeatureContext(window.observed, Relations(dated), is_dated=True)
    features = FeatureSet(context, in_training=np.ones(dated.shape[0], bool))
    samples = [sample for _ in range(100) for sample in sample_examples(window, context, features, rng)]
    assert all(sample.targets.sum() == window.positives.sum() > 0 for sample in samples)
    assert np.mean([len(sample.group_sizes) for sample in samples]) < 0.6 * dated.shape[1]
    assert np.mean([sample.weights.sum() for sample in samples]) == pytest.approx(window.candidates.sum(), rel=0.1)


def test_large_window_subsamples_whole_diseases(dated, monkeypatch):
    rng = np.random.default_rng(0)
    window = next(generate_windows(dated, True, rng))
    positive_counts = window.positives.sum(0)
    monkeypatch.setattr(windows, "_MAX_POSITIVES", positive_counts.sum() / 2)
    context = FeatureContext(window.observed, Relations(dated), is_dated=True)
    (sample,) = sample_examples(window, context, FeatureSet(context, in_training=np.ones(dated.shape[0], bool)), rng)
    assert 0 < sample.targets.sum() < positive_counts.sum()
    assert set(np.add.reduceat(sample.targets, sample.group_starts, dtype=int)) <= set(positive_counts)
