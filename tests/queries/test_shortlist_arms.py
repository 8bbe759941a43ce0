"""A row's statistics are attributed only to the arm that they were measured on."""

import pandas as pd
import pytest

import mirprior


@pytest.fixture
def shortlist(real, findings):
    prediction = mirprior.fit(findings, "popularity")

    def build_shortlist(*rows):
        table = pd.DataFrame(rows, columns=["mirna", "log2FoldChange", "padj"]).assign(baseMean=100)
        return prediction.shortlist(table, "lung cancer", include_known=True)

    return build_shortlist


@pytest.mark.parametrize(
    ("label", "subject"),
    [
        ("hsa-miR-582", "hsa-miR-582 (arm assumed: hsa-miR-582-5p)"),
        ("miR-222", "miR-222 (arm assumed: hsa-miR-222-3p)"),
        ("mmu-miR-155", "mmu-miR-155 (arm assumed: mmu-miR-155-5p)"),
        ("miR-582-3p", "hsa-miR-582-3p"),
        ("hsa-miR-21*", "hsa-miR-21-3p"),
        ("MIMAT0004749", "hsa-miR-424-3p"),
        ("Hsa-Mir-21_5p", "hsa-miR-21-5p"),
        ("miR-1246", "hsa-miR-1246"),
    ],
)
def test_why_states_an_assumed_arm(shortlist, label, subject):
    assert shortlist((label, 3, 0.001))["why"][0].startswith(f"{subject} is 8.0-fold higher in our data")


def test_explicit_arm_row_supersedes_a_row_with_that_arm_assumed(shortlist):
    hairpin_row = ("hsa-miR-582", 3, 1e-9)
    result = shortlist(hairpin_row, ("hsa-miR-582-5p", -0.2, 0.84))
    assert result.empty
    assert "1 whose assumed arm has a row of its own (hsa-miR-582)" in " ".join(result.attrs["notes"])
    assert shortlist(hairpin_row, ("hsa-miR-582-5p", -2, 0.01))["log2_fold_change"].tolist() == [-2]
    assert shortlist(hairpin_row, ("hsa-miR-582-3p", -0.2, 0.84))["log2_fold_change"].tolist() == [3]


@pytest.mark.parametrize(("change", "p_value", "is_mentioned"), [(1, 0.02, True), (1, 0.2, False), (-1, 0.02, False)])
def test_why_names_the_other_arm_only_for_a_significant_opposite_change(shortlist, change, p_value, is_mentioned):
    why = shortlist(("miR-187-5p", -2, 0.001), ("miR-187-3p", change, p_value))["why"][0]
    assert ("other arm" in why) == is_mentioned
    assert ("while the other arm, miR-187-3p, is 2.0-fold higher (adjusted p = 0.02" in why) == is_mentioned


def test_arm_that_mirbase_lacks_has_no_sequence(shortlist, findings, tmp_path):
    result = shortlist(("hsa-miR-107-5p", 2, 0.001))
    assert result.loc[0, ["arm", "mature", "sequence", "targets", "mouse"]].tolist() == ["5p", "", "", "", ""]
    assert result["why"][0].startswith("hsa-miR-107-5p (no sequence: miRBase 22 lists no 5p product")
    mirprior.export(result, tmp_path / "list.html")
    assert "AGCAGCAUUGUACAGGGCUAUCA" not in (tmp_path / "list.html").read_text()

    prediction = mirprior.fit(findings)
    assert (
        "No sequence" in prediction.explain("hsa-miR-107-5p", "lung cancer").query("topic == 'arm'")["sentence"].item()
    )
    ranking = prediction.rank("lung cancer", among=["hsa-miR-107-5p"], reagents=True)
    assert ranking.loc[0, ["arm", "sequence", "arm_role"]].tolist() == ["5p", "", "measured, not in miRBase 22"]


def test_identical_sequences_give_one_row(shortlist):
    names = ["hsa-miR-519b-5p", "hsa-miR-519c-5p", "hsa-miR-522-5p", "hsa-miR-523-5p"]
    (row,) = shortlist(*((name, 2.7, 0.0001) for name in names)).itertuples()
    assert set(names) < {row.mature, *row.same_sequence.split("; ")}
    assert all(name in row.why for name in names)


def test_sequence_known_under_another_name_is_not_new(real):
    findings = pd.DataFrame({"mirna": ["hsa-mir-199a", "hsa-mir-21"], "disease": ["Asthma", "Glioma"], "pmid": [1, 2]})
    prediction = mirprior.fit(findings, "popularity")
    assert prediction.shortlist(["hsa-miR-199a-3p", "hsa-miR-199b-3p"], "asthma").empty
    both = prediction.shortlist(["hsa-miR-199b-3p", "hsa-miR-199a-3p"], "asthma", include_known=True)
    assert both[["mature", "status"]].to_numpy().tolist() == [["hsa-miR-199a-3p", "known"]]
    why = prediction.shortlist(["hsa-miR-199b-3p"], "asthma")["why"].item()
    assert "may not be new" in why
    assert "the hairpin of the identical hsa-miR-199a-3p is reported" in why


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([(9100, 0.1, 0.92), (35, -2.5, 0.001)], None),
        ([(410, 2.4, 0.001), (390, -2.3, 0.001)], None),
        ([(9100, 2, 0.001), (35, -2.5, 0.001)], "(adjusted p = 0.001; changed so in 1 of its 2 rows)"),
        ([(9100, 2, 0.001), (35, 2.5, 0.002)], "4.0-fold higher in our data (adjusted p = 0.001);"),
        ([(9100, 2, 0.001), (0, None, None)], "4.0-fold higher in our data (adjusted p = 0.001);"),
    ],
)
def test_rows_of_one_sequence_must_agree(real, findings, rows, expected):
    table = pd.DataFrame(rows, columns=["baseMean", "log2FoldChange", "padj"]).assign(mirna="hsa-miR-675-3p")
    result = mirprior.fit(findings, "popularity").shortlist(table, "lung cancer")
    if expected is None:
        assert result.empty
        assert "other rows of the same sequence contradict (hsa-miR-675-3p)" in " ".join(result.attrs["notes"])
    else:
        assert expected in result["why"].item()
