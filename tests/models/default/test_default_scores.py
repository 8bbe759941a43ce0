import numpy as np
import pandas as pd
import pytest

import mirprior
from mirprior.models.default import Default
from mirprior.names.diseases import build_disease
from mirprior.names.mirbase import Mirna


@pytest.fixture(scope="module")
def state(dated, relation_annotator):
    return Default().train(relation_annotator(dated))


@pytest.fixture(scope="module")
def data(dated, relation_annotator):
    """Includes a broad disease with only propagated evidence, and a disease with no evidence."""
    return relation_annotator(dated).extend_axes(
        diseases=[build_disease("Heart Diseases"), build_disease("Kidney Neoplasms")]
    )


def score_all_pairs(data, state):
    return Default().build_scorer(data, state).score_block(*map(np.arange, data.shape))


def test_reasons_sum_to_the_score_and_name_existing_links(data, state):
    fit, scorer = score_all_pairs(data, state), Default().build_scorer(data, state)
    categories = set()
    for row, column in np.argwhere(~data.known)[::23]:
        reasons = scorer.explain_score(row, column)
        score = fit.scores[row, column]
        assert sum(reason.contribution for reason in reasons) == pytest.approx(score, abs=1e-3)
        assert reasons[0].contribution == pytest.approx(score - fit.specific[row, column], abs=1e-3)
        for reason in reasons:
            categories.add(reason.kind)
            if reason.kind == "disease":
                assert data.matrix[row, data.diseases.index(reason.name)]
            if reason.kind == "mirna":
                assert data.known[data.mirnas.index(reason.name), column]
    assert categories == {"popularity", "disease", "mirna", "other"}


def test_cold_start_applies_only_without_links_and_uses_only_related_diseases(data, state):
    scorer = Default().build_scorer(data, state)
    assert not scorer.compute_source_weights(data.diseases.index("Heart Diseases")).any()
    column = data.diseases.index("Kidney Neoplasms")
    is_source = scorer.compute_source_weights(column) > 0
    is_cancer = np.array(["D009369" in disease.lineage for disease in data.disease_records])
    np.testing.assert_array_equal(is_source, is_cancer & data.matrix.any(0))
    specific = score_all_pairs(data, state).specific[:, column]
    has_source_link = data.matrix[:, is_source].any(1)
    assert specific[has_source_link].min() > specific[~has_source_link].max()


def test_score_is_independent_of_other_unseen_names(data, state):
    mirnas = [Mirna(f"hsa-mir-{number}", f"hsa-mir-{number}") for number in range(900, 990)]
    alone = score_all_pairs(data.extend_axes(mirnas[:1]), state)
    together = score_all_pairs(data.extend_axes(mirnas, [build_disease("Neoplasms"), build_disease("Asthma")]), state)
    shared = tuple(map(slice, alone.scores.shape))
    for field in ("scores", "specific", "type_scores", "causal"):
        np.testing.assert_allclose(getattr(together, field)[shared], getattr(alone, field), atol=1e-3)


def test_single_cell_score_equals_the_full_matrix_entry(data, state):
    cell = Default().build_scorer(data, state).score_block(np.array([7]), np.array([3]))
    full = score_all_pairs(data, state)
    for field in ("scores", "specific", "type_scores", "causal"):
        np.testing.assert_allclose(getattr(cell, field)[0, 0], getattr(full, field)[7, 3], atol=1e-4)


def test_default_outperforms_popularity_on_planted_patterns(dated):
    for protocol in ("time", "new-disease"):
        result = mirprior.evaluate(dated, "default", protocol)
        assert result.get_value("default", "map") > 1.2 * result.get_value("popularity", "map")


def test_labels_are_learned_when_the_latest_papers_are_unlabelled(made_up):
    later = made_up(rows=1500, mirnas=150, seed=1)[["mirna", "disease", "pmid"]]
    later["pmid"] += 1_000_000
    data = mirprior.load(pd.concat([made_up(rows=900, mirnas=150), later]))
    fit = Default().fit(data)
    planted = np.array([(int(name[-3:]) - 100) % 3 for name in data.mirnas])
    assert fit.causal[planted == 2].mean() > fit.causal[planted != 2].mean() + 0.2
    probabilities = fit.type_scores * (1 + np.exp(-fit.scores))[:, :, None]
    for number, evidence_type in enumerate(["circulation", "tissue", "target"]):
        assert probabilities[planted == number, :, data.types.index(evidence_type)].mean() > 0.6
        assert probabilities[planted != number, :, data.types.index(evidence_type)].mean() < 0.3
