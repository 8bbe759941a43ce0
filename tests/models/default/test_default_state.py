"""Stored weights are matched to the features by name."""

import numpy as np
import pandas as pd
import pytest

import mirprior
from mirprior.models.default import Default, label_features, scoring
from mirprior.models.default.features.base import MirnaFeature
from mirprior.models.default.features.groups import FEATURE_GROUPS
from mirprior.models.interface import OutdatedStateError


@pytest.fixture(scope="module")
def fit(dated):
    return Default().fit(dated)


def score_all_pairs(data, state):
    return Default().build_scorer(data, state).score_block(*map(np.arange, data.shape))


def test_reordering_features_changes_no_score_or_reason(dated, fit, monkeypatch):
    reasons = Default().build_scorer(dated, fit.state).explain_score(3, 4)
    build_features = FEATURE_GROUPS["recency"]
    monkeypatch.setitem(FEATURE_GROUPS, "recency", lambda context: reversed([*build_features(context)]))
    monkeypatch.setattr(label_features, "NAMES", label_features.NAMES[::-1])
    reordered = score_all_pairs(dated, fit.state)
    for field in ("scores", "specific", "type_scores", "causal"):
        np.testing.assert_allclose(getattr(reordered, field), getattr(fit, field), atol=1e-4)
    reordered_reasons = Default().build_scorer(dated, fit.state).explain_score(3, 4)
    assert {reason.name: reason.contribution for reason in reordered_reasons} == pytest.approx(
        {reason.name: reason.contribution for reason in reasons}, abs=1e-4
    )


def test_removed_pair_feature_invalidates_the_state(dated, fit, monkeypatch):
    build_features = FEATURE_GROUPS["kin"]
    monkeypatch.setitem(
        FEATURE_GROUPS,
        "kin",
        lambda context: (feature for feature in build_features(context) if feature.name != "cluster"),
    )
    with pytest.raises(OutdatedStateError, match="cluster"):
        Default().build_scorer(dated, fit.state)


def test_removed_label_feature_invalidates_the_state(dated, fit, monkeypatch):
    monkeypatch.setattr(label_features, "NAMES", label_features.NAMES[:-1])
    with pytest.raises(OutdatedStateError, match="lookalikes"):
        Default().build_scorer(dated, fit.state)


def test_new_feature_group_is_trained_on_and_invalidates_the_state(dated, fit, monkeypatch):
    def build_name_features(context):
        yield MirnaFeature("name_length", np.array([len(name) for name in context.data.mirnas]))

    monkeypatch.setitem(FEATURE_GROUPS, "names", build_name_features)
    with pytest.raises(OutdatedStateError, match="name_length"):
        Default().build_scorer(dated, fit.state)
    assert "name_length" in Default().train(dated)["pairs_inputs"]
    assert "name_length" not in Default(omit="names").train(dated)["pairs_inputs"]


def test_state_without_feature_names_is_rejected_before_computing_features(dated, fit, monkeypatch):
    unnamed_state = {name: array for name, array in fit.state.items() if array.dtype.kind != "U"}
    monkeypatch.delattr(scoring, "FeatureContext")
    with pytest.raises(OutdatedStateError, match="without the names"):
        Default().build_scorer(dated, unnamed_state)


def test_state_has_no_object_arrays(fit):
    assert not any(array.dtype.hasobject for array in fit.state.values())


@pytest.mark.parametrize("trained_columns", [["mirna", "disease", "pmid"], slice(None)], ids=["untyped", "typed"])
def test_types_absent_from_training_are_scored(made_up, trained_columns):
    rows = made_up(rows=900, mirnas=150)
    state = Default().train(mirprior.load(rows.loc[:, trained_columns]))
    data = mirprior.load(pd.concat([rows, rows[:3].assign(type="epigenetics")]))
    fit = score_all_pairs(data, state)
    by_type = dict(zip(data.types, fit.type_scores.mean((0, 1)), strict=True))
    assert 0 < by_type["epigenetics"] < by_type["target"] / 2
    assert 0.1 < fit.causal.mean() < 0.6
