import io
import shutil

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mirprior
from mirprior.queries.definitions import ShortlistQuery
from mirprior.queries.shortlist.rule import apply_rule

TABLE = """mirna,baseMean,log2FoldChange,padj
hsa-miR-146b-3p,900,4.0,1e-9
hsa-miR-146b-5p,20,3.0,1e-10
hsa-miR-21-5p,9000,2.0,1e-8
hsa-miR-222-3p,500,-2.0,1e-12
hsa-miR-4454,300,2.0,1e-20
hsa-miR-221-3p,800,2.5,0.93
hsa-miR-31-5p,700,0.3,0.001
hsa-miR-551b-3p,2,3.0,0.001
hsa-miR-375-3p,100,3.0,NA
hsa-miR-720,100,3.0,0.001
<b>banana</b>,100,3.0,0.001
"""


def read_table(text=TABLE):
    return pd.read_csv(io.StringIO(text))


@pytest.fixture
def thyroid(real):
    """A prediction on few records, so that fitting is fast, with the real biology."""
    findings = pd.DataFrame(
        {
            "mirna": [
                "hsa-mir-21",
                "hsa-mir-21",
                "hsa-mir-155",
                "hsa-mir-424",
                "hsa-mir-126",
                "hsa-mir-146b",
                "hsa-mir-222",
            ],
            "disease": ["Thyroid Cancer, Papillary", *["Heart Failure"] * 2, *["Lung Neoplasms"] * 4],
            "type": "circulation",
            "pmid": range(101, 108),
        }
    )
    return mirprior.fit(mirprior.load(findings), "popularity")


def test_each_filter_removes_its_rows_and_patient_agreement_sets_the_order(thyroid):
    result = thyroid.shortlist(read_table(), "thyroid cancer")
    assert result["mature"].tolist() == ["hsa-miR-146b-3p", "hsa-miR-4454", "hsa-miR-222-3p"]
    assert result["agreement"].tolist() == ["agrees", "not measured", "disagrees"]
    assert [step["removed"] for step in result.attrs["filter_steps"]] == [2, 2, 1, 1, 1, 1]
    assert result["patient_log2_fold_change"].isna().tolist() == [False, True, False]
    first = result.iloc[0]
    assert (first["log2_fold_change"], first["adjusted_p"], first["arm"]) == (4, 1e-9, "3p")
    for fragment in ("16.0-fold higher in our data", "hairpin that is also 24.7-fold higher", "502 tumours, 59 normal"):
        assert fragment in first["why"]
    assert "in contrast" in result["why"][2]


@pytest.mark.parametrize(
    ("option", "added_mirna"),
    [
        ({"include_known": True}, "hsa-mir-21"),
        ({"alpha": 0.95}, "hsa-mir-221"),
        ({"min_fold_change": 1.1}, "hsa-mir-31"),
        ({"min_abundance": 1}, "hsa-mir-551b"),
    ],
)
def test_each_threshold_is_a_parameter(thyroid, option, added_mirna):
    baseline = set(thyroid.shortlist(read_table(), "thyroid cancer")["mirna"])
    assert set(thyroid.shortlist(read_table(), "thyroid cancer", **option)["mirna"]) == baseline | {added_mirna}


def test_raw_p_values_are_adjusted(thyroid):
    raw = read_table("mirna,logFC,pvalue\nmiR-146b-5p,3,0.001\nmiR-222-3p,3,0.04\nmiR-221-3p,3,0.9\nmiR-31-5p,3,0.9\n")
    assert thyroid.shortlist(raw, "thyroid cancer")["adjusted_p"].tolist() == [0.004]


def test_label_selects_the_mature_mirna_that_it_denotes(thyroid):
    labels = ["hsa-miR-16-2-3p", "hsa-miR-140", "miR-222", "MIMAT0004749"]
    result = thyroid.shortlist(labels, "heart failure", min_abundance=0)
    assert set(result["mature"]) == {"hsa-miR-16-2-3p", "hsa-miR-140-5p", "hsa-miR-222-3p", "hsa-miR-424-3p"}


def test_without_a_table_all_mirnas_are_filtered(thyroid):
    result = thyroid.shortlist(disease="thyroid cancer", top=None)
    assert set(result["patients"]) == {"up", "down", "not measured"}
    assert result["patients"][:10].isin(["up", "down"]).all()
    assert "hsa-mir-146b" in result["mirna"].tolist()
    assert not result["mirna"].isin(["hsa-mir-21", "hsa-mir-122", "hsa-mir-302b"]).any()

    markers = thyroid.shortlist(disease="heart failure", type="circulation", top=30)
    assert (markers["blood_rpm"] >= 1).all()
    assert markers["why"].str.contains("plasma|serum").all()


def test_mouse_table_gets_mouse_reagents(thyroid):
    mouse = read_table("mirna,log2FC,padj\nmmu-miR-322-5p,2,0.001\nmmu-miR-709,2,0.001\n")
    result = thyroid.shortlist(mouse, "heart failure")
    assert result[["mirna", "mature", "human_mature", "sequence"]].to_numpy().tolist() == [
        ["hsa-mir-424", "mmu-miR-322-5p", "hsa-miR-424-5p", "CAGCAGCAAUUCAUGUUUUGGA"]
    ]
    assert thyroid.rank("heart failure", among=mouse, reagents=True)["mature"].tolist() == ["mmu-miR-322-5p"]


def test_reagents_have_a_row_for_each_arm(thyroid):
    def get_arms(label):
        return thyroid.rank("heart failure", among=[label], reagents=True)[["arm", "arm_role"]].to_numpy().tolist()

    assert get_arms("hsa-mir-222") == [["3p", "dominant"], ["5p", "minor"]]
    assert {role for _, role in get_arms("hsa-mir-126")} == {"co-dominant"}
    assert get_arms("hsa-miR-146b-3p") == [["3p", "measured, minor"], ["5p", "dominant"]]


def test_report_and_workbook_have_cards_and_an_order_sheet(thyroid, tmp_path):
    result = thyroid.shortlist(read_table(), "thyroid cancer")
    for name in ("list.html", "list.xlsx"):
        mirprior.export(result, tmp_path / name)
    page = (tmp_path / "list.html").read_text()
    assert page.count('<article class="mirna-card">') == 3
    assert all(fragment in page for fragment in ("Order sheet", "References", "de Rie", *result["sequence"]))
    assert "<b>banana" not in page
    header, *rows = openpyxl.load_workbook(tmp_path / "list.xlsx")["Order"].values
    assert [row[header.index("sequence")] for row in rows] == result["sequence"].tolist()


def test_empty_shortlist_names_the_parameters_to_relax(thyroid, tmp_path):
    result = thyroid.shortlist(read_table(), "thyroid cancer", alpha=1e-30)
    assert result.empty
    assert any(note.code == "shortlist.too_few" and "alpha" in note.parameters for note in result.attrs["notes"])
    for name in ("list.html", "list.xlsx", "list.csv"):
        mirprior.export(result, tmp_path / name)


def test_missing_sources_give_a_result_and_a_note(thyroid, real, tmp_path, monkeypatch):
    shutil.copytree(real / "mirbase-22", tmp_path / "mirbase-22")
    monkeypatch.setenv("MIRPRIOR_DATA", str(tmp_path))
    result = thyroid.shortlist(read_table(), "thyroid cancer")
    assert set(result["patients"]) == {"not measured"}
    assert len(result) == 3
    assert any("mirprior data fetch tcga" in note for note in result.attrs["notes"])


def test_shortlist_works_without_any_public_source(findings, tmp_path):
    result = mirprior.fit(findings, "popularity").shortlist(disease="heart failure")
    assert "hsa-mir-21" in result["mirna"].tolist()
    assert any("mirprior data fetch" in note for note in result.attrs["notes"])
    mirprior.export(result, tmp_path / "list.html")


def test_explain_and_profile_start_with_papers_and_biology(thyroid):
    explained = thyroid.explain("miR-21-3p", "thyroid cancer")
    assert explained["section"].unique().tolist() == ["pair", "paper", "biology"]
    biology = explained[explained["section"] == "biology"].groupby("topic")["sentence"].first()
    assert "hsa-miR-21-3p is the minor arm" in biology["arm"]
    assert "502 tumours" in biology["patients"]

    metadata = thyroid.profile("miR-122").attrs
    assert "hepatocyte" in " ".join(note for note in metadata["notes"] if note.severity == "notice")


def test_explain_ends_with_the_reasons_and_their_total(small):
    prediction = mirprior.fit(small)
    explained = prediction.explain(prediction.rank("Glioma")["mirna"][0], "Glioma")
    assert explained["section"].unique().tolist()[-2:] == ["reason", "total"]
    assert explained["total"].iloc[-1] == pytest.approx(explained["score"][0], abs=1e-3)


def complete_candidates(candidates):
    """Add the remaining columns, with a distinct molecule for each row."""
    return candidates.assign(
        molecule=candidates.index,
        is_hairpin_known=candidates["is_known"],
        agreeing_fraction=0,
        is_superseded=False,
        is_unverified=False,
        is_cross_species=False,
    )


CANDIDATES = st.fixed_dictionaries(
    {
        "mirna": st.sampled_from(["", "a", "b", "c", "d", "e"]),
        "is_known": st.booleans(),
        "score": st.floats(-3, 3),
        "patients": st.sampled_from(["up", "down", "mixed", "unchanged", "too low", "not measured"]),
        "max_rpm": st.sampled_from([np.nan, 1, 100]),
        "patient_rpm": st.sampled_from([np.nan, 1, 100]),
        "blood_paper_count": st.sampled_from([0, 1]),
        "marker_paper_count": st.just(0),
        "in_mirgenedb": st.booleans(),
        "log2_fold_change": st.sampled_from([np.nan, -3, -1, 0.5, 2, np.inf]),
        "tested_p": st.sampled_from([np.nan, 0, 0.001, 0.01, 0.05]),
        "abundance": st.sampled_from([1, 10, 50, 500]),
    }
)


@given(st.lists(CANDIDATES, min_size=1, max_size=30))
def test_rule_matches_a_reference_loop(rows):
    candidates = complete_candidates(pd.DataFrame(rows))
    candidates["direction"] = np.sign(candidates["log2_fold_change"].fillna(0))
    passed, steps = apply_rule(candidates, ShortlistQuery(source="table", disease="any"))
    expected = {
        row["mirna"]
        for row in rows
        if row["mirna"] and not row["is_known"]
        if row["tested_p"] < 0.05 and abs(row["log2_fold_change"]) >= 1 and row["abundance"] >= 10
    }
    assert sorted(passed["mirna"]) == sorted(expected)
    assert sum(step.removed for step in steps) + len(passed) == len(rows)
    assert (passed["agreement"] == "agrees").is_monotonic_decreasing
    assert (passed["agreement"] == "disagrees").is_monotonic_increasing


def test_mirna_neither_in_mirgenedb_nor_detected_in_patients_is_last():
    candidates = pd.DataFrame(
        {
            "mirna": ["undetected", "never counted", "scarce but real"],
            "max_rpm": [70, 70, 6],
            "patient_rpm": [0, np.nan, 0],
            "in_mirgenedb": [False, False, True],
            "score": [3, 2, 1],
        }
    ).assign(
        is_known=False, patients="not measured", blood_paper_count=0, marker_paper_count=0, direction=1, abundance=100
    )
    passed, _ = apply_rule(complete_candidates(candidates), ShortlistQuery(source="table", disease="any"))
    assert passed["mirna"].tolist() == ["never counted", "scarce but real", "undetected"]
