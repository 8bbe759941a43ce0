from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mirprior
from mirprior.data.build import build_dataset
from mirprior.data.families import find_named_members
from mirprior.data.pool import mark_retracted, pool_datasets
from mirprior.data.training import select_public_subset, select_training_subset
from mirprior.names.mirbase import Family
from mirprior.sources.source import SourcePriority
from mirprior.tables.associations import build_standard_rows

LUNG, NSCLC = "Lung Neoplasms", "Carcinoma, Non-Small-Cell Lung"


def build_source(name, priority, *rows):
    mirnas, diseases, pmids, directions = zip(*rows, strict=True)
    table = build_standard_rows(name, mirna=mirnas, disease=diseases, pmid=pmids, direction=directions)
    return build_dataset(name, table, None, priority=priority)


def mark_public(data):
    priorities = np.full(len(data.all_records), SourcePriority.CURATED)
    return replace(data, all_records=replace(data.all_records, priority=priorities))


@given(st.permutations(range(3)))
def test_best_priority_record_is_kept_in_any_order(order):
    parts = [
        build_source("user", SourcePriority.USER, ("miR-1", LUNG, "1", "down")),
        build_source(
            "curated",
            SourcePriority.CURATED,
            ("miR-1", LUNG, "1", "up"),
            ("miR-2", LUNG, "1", "up"),
            ("miR-3", NSCLC, "2", "up"),
        ),
        build_source(
            "merged",
            SourcePriority.MERGED,
            ("miR-2", LUNG, "1", ""),
            ("miR-3", LUNG, "2", ""),
            ("miR-2", NSCLC, "1", ""),
            ("miR-4", LUNG, "", ""),
        ),
    ]
    evidence = pool_datasets([parts[index] for index in order]).evidence
    assert set(evidence[["mirna", "disease", "source"]].itertuples(index=False, name=None)) == {
        ("hsa-mir-1", LUNG, "user"),
        ("hsa-mir-2", LUNG, "curated"),
        ("hsa-mir-3", NSCLC, "curated"),
        ("hsa-mir-2", NSCLC, "merged"),  # Its disease is narrower than that of the curated record.
        ("hsa-mir-4", LUNG, "merged"),
    }
    assert len(evidence) == 5


def test_disease_name_does_not_depend_on_pooling_order():
    curated = build_source("curated", SourcePriority.CURATED, ("miR-1", "Heart Failure, Acute", "1", ""))
    user = build_source("user", SourcePriority.USER, ("miR-2", "Acute heart failure", "2", ""))
    assert pool_datasets([user, curated]).diseases == pool_datasets([curated, user]).diseases == curated.diseases


def test_retracted_paper_is_listed_and_not_counted(findings):
    data = mark_retracted(findings, np.array([106]))
    assert data.evidence.query("retracted")["pmid"].tolist() == [106]
    assert not data.known[data.mirnas.index("hsa-mir-126")].any()
    assert 106 not in data.records.pmid


@given(st.integers(0, 1000))
def test_known_matches_a_reference_loop(made_up, seed):
    data = mirprior.load(made_up(rows=40, seed=seed))
    expected = np.zeros(data.shape, bool)
    for row, annotated_column in zip(data.records.mirna, data.records.disease, strict=True):
        for column, disease in enumerate(data.disease_records):
            expected[row, column] |= disease.key in data.disease_records[annotated_column].lineage
    assert (data.known == expected).all()
    assert (data.as_filed().known == data.matrix).all()


def test_undated_rows_and_screens_are_not_trained_on(made_up, dated):
    table = made_up(rows=900, mirnas=150)
    undated = table.drop(columns="pmid").assign(disease="Gout")
    screen = pd.DataFrame(
        {"mirna": [f"miR-{5000 + number}" for number in range(500)], "disease": "Asthma", "pmid": 30_000_000}
    )
    for added in (undated, screen):
        pooled = mirprior.load([dated, added])
        assert pooled.is_dated
        assert select_training_subset(pooled).fingerprint == select_training_subset(dated).fingerprint


def test_user_rows_never_change_the_public_subset(made_up, dated):
    public = mark_public(dated)
    pooled = mirprior.load([public, pd.concat([made_up(rows=900, mirnas=150)[:50], made_up(seed=3, mirnas=400)])])
    assert pooled.all_records.superseded.sum() >= 50
    assert "supersede the curated records" in pooled.notes[0]
    assert pooled.notes[0].code == "data.superseded_papers"
    assert select_public_subset(pooled).fingerprint == public.fingerprint
    assert select_training_subset(pooled).fingerprint == select_training_subset(public).fingerprint


@pytest.mark.parametrize(
    ("sentence", "letters"),
    [
        ("miR-29c is lost", "c"),
        ("miR-29a, -29b and -29c", "abc"),
        ("the family (29a, 29c)", "ac"),
        ("miR\N{EN DASH}29b/c were low", "bc"),
        ("miR-29b-3p and a target", "b"),
        ("miR-29s, miR-129a and miR-29", ""),
    ],
)
def test_family_members_are_found_in_a_sentence(sentence, letters):
    family = Family([f"hsa-mir-29{letter}" for letter in "abc"])
    assert find_named_members("hsa-mir-29", family, sentence) == [f"hsa-mir-29{letter}" for letter in letters]


def test_family_row_is_assigned_to_the_matching_member(real):
    rows = [
        ("hsa-mir-29", 28_000_000, "The family is lost.", "hsa-mir-29"),
        ("hsa-mir-29", 28_000_001, "miR-29c is lost.", "hsa-mir-29c"),
        ("hsa-mir-146", 16_000_000, "miR-146 is raised.", "hsa-mir-146a"),
        ("hsa-mir-146", 28_000_002, "miR-146 is raised.", "hsa-mir-146"),
        ("hsa-mir-499", 28_000_003, "miR-499 is raised.", "hsa-mir-499a"),
        ("hsa-mir-365-1", 28_000_004, "", "hsa-mir-365a"),
    ]
    table = pd.DataFrame(rows, columns=["mirna", "pmid", "description", "expected"]).assign(disease="Leiomyoma")
    assert mirprior.load(table.drop(columns="expected")).evidence["mirna"].tolist() == table["expected"].tolist()


def test_current_and_overlapping_releases(real):
    data, release = mirprior.load(), mirprior.load("hmdd-3.2")
    assert (str(data.end_date), data.notes) == ("2023-03-31", ())
    assert len(data.evidence) > 2.2 * len(release.evidence)
    assert set(release.diseases) <= set(data.diseases)
    assert mirprior.load(["hmdd-3.2", "current", "hmdd-3.2"]).fingerprint == data.fingerprint
    assert len(mirprior.load(["hmdd-3.2", "hmdd-2.0"]).evidence) < len(release.evidence) + 600
