"""The invariances of the features."""

import numpy as np
import pandas as pd
import pytest

import mirprior
from mirprior.models.default.block import Block
from mirprior.models.default.context import FeatureContext
from mirprior.models.default.features.groups import FeatureSet
from mirprior.models.default.labels import build_classifiers
from mirprior.models.default.relations import Relations
from mirprior.names.diseases import build_disease
from mirprior.names.mirbase import Mirna

CUT = 20_000_900
LATER_DISEASES = ["Heart Diseases", "Small Cell Lung Carcinoma", "Acute Heart Failure", "Asthma"]


def compute_features(data, mirnas, diseases, is_dated=True):
    """Return the features of the pair, type and causality MLPs by name, each of shape (`diseases`, `mirnas`)."""
    context = FeatureContext(data, Relations(data), is_dated)
    block = Block(context, np.array([data.diseases.index(name) for name in diseases]))
    features = FeatureSet(context, in_training=np.zeros(data.shape[0], bool))
    by_name = dict(zip(features.names, features.compute(block), strict=True))
    assert len(by_name) == len(features.names)
    for task, classifier in build_classifiers(context, data.types).items():
        for label, values in enumerate(map(np.copy, classifier.iter_features(block))):
            by_name |= {
                f"{task} {label} {name}": row for name, row in zip(classifier.feature_names, values, strict=True)
            }
    rows = [data.mirnas.index(name) for name in mirnas]
    return {name: values.reshape(len(diseases), -1)[:, rows] for name, values in by_name.items()}


def assert_features_close(actual, expected):
    assert actual.keys() == expected.keys()
    for name, values in expected.items():
        np.testing.assert_allclose(actual[name], values, atol=2e-4, err_msg=name)


@pytest.fixture(scope="module")
def rows(made_up):
    return made_up(rows=900, mirnas=150)


@pytest.fixture(scope="module")
def data(rows, relation_annotator):
    return relation_annotator(mirprior.load(rows))


@pytest.mark.parametrize("is_dated", [True, False])
def test_rows_and_names_after_the_cut_change_no_feature(made_up, relation_annotator, rows, data, is_dated):
    later = made_up(rows=300, mirnas=290, seed=1)
    later["pmid"] += CUT
    later.loc[::3, "disease"] = np.resize(LATER_DISEASES, 100)
    truncated = relation_annotator(mirprior.load(pd.concat([rows, later]))).select_before(CUT)
    assert truncated.shape[0] > data.shape[0] + 50
    assert truncated.shape[1] == data.shape[1] + len(LATER_DISEASES)
    expected = compute_features(data, data.mirnas, data.diseases, is_dated)
    assert all(np.ptp(expected[name]) > 0.1 for name in ("family", "cluster", "seed_peers", "similar_diseases"))
    assert_features_close(compute_features(truncated, data.mirnas, data.diseases, is_dated), expected)


def test_features_of_an_unseen_name_are_independent_of_other_unseen_names(relation_annotator, data):
    mirnas = [Mirna(f"hsa-mir-{number}", f"hsa-mir-{number}") for number in range(300, 380)]
    diseases = [build_disease(name) for name in LATER_DISEASES]
    alone = relation_annotator(data.extend_axes(mirnas[-1:], diseases[:1]))
    together = relation_annotator(data.extend_axes(mirnas, diseases))
    assert_features_close(
        compute_features(together, alone.mirnas, alone.diseases), compute_features(alone, alone.mirnas, alone.diseases)
    )


def build_screen(rows):
    pairs = pd.MultiIndex.from_product([rows["mirna"].unique(), ["Asthma", "Psoriasis"]], names=["mirna", "disease"])
    return pairs.to_frame(index=False).assign(pmid=40_000_000, type="target gene")


def duplicate_under_broader_disease(rows):
    """Duplicate rows under the broader disease, but only where that adds no link."""
    narrow = rows[rows["disease"] == "Carcinoma, Non-Small-Cell Lung"]
    linked = narrow["mirna"].isin(rows.loc[rows["disease"] == "Lung Neoplasms", "mirna"])
    return narrow[linked].assign(disease="Lung Neoplasms", type="other", causality="")


@pytest.mark.parametrize(
    "build_rows",
    [lambda rows: rows[["mirna", "disease"]], lambda rows: rows[::2], duplicate_under_broader_disease, build_screen],
    ids=["the same pairs undated", "repeated rows", "a paper annotated twice", "a screen on other diseases"],
)
def test_rows_that_add_no_counted_paper_change_no_feature(relation_annotator, rows, data, build_rows):
    augmented = relation_annotator(mirprior.load(pd.concat([rows, build_rows(rows)]).astype({"pmid": "Int64"})))
    assert len(augmented.records) > len(data.records)
    assert_features_close(
        compute_features(augmented, data.mirnas, data.diseases), compute_features(data, data.mirnas, data.diseases)
    )


def test_broad_disease_includes_the_counts_of_narrower_diseases(data):
    extended = data.extend_axes(diseases=[build_disease("Neoplasms")])
    context = FeatureContext(extended, Relations(extended), is_dated=True)
    np.testing.assert_array_equal(context.propagated.links.toarray().T, extended.known)
    features = compute_features(extended, data.mirnas[:1], ["Neoplasms", "Breast Neoplasms"])
    for name in ("disease_known_links", "disease_papers", "disease_recent_papers"):
        assert features[name][0] > features[name][1]
