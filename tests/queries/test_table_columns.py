"""Columns and headers that state the species, the molecule or the contrast are used, and never contradicted."""

import re

import pandas as pd
import pytest

import mirprior
from mirprior.queries.shortlist.cards import build_order_sheet


@pytest.fixture
def prediction(real, findings):
    return mirprior.fit(findings, "popularity")


def create_table(labels, **columns):
    return pd.DataFrame({"mirna": labels, "baseMean": 100, "log2FC": 2, "padj": 0.001, **columns})


def get_shortlist(prediction, table, **options):
    return prediction.shortlist(table, "heart failure", include_known=True, **options)


def get_notes(result):
    return " ".join(result.attrs["notes"])


@pytest.mark.parametrize(
    ("label", "column", "expected"),
    [
        ("hsa-miR-500", {"Accession": "MIMAT0002871"}, "hsa-miR-500a-3p"),
        ("hsa-miR-378", {"Accession": "MIMAT0000731"}, "hsa-miR-378a-5p"),
        ("hsa-miR-365", {"Accession": "MIMAT0000710"}, "hsa-miR-365a-3p"),
        ("hsa-miR-379", {"Sequence": "UAUGUAACAUGGUCCACUAACU"}, "hsa-miR-379-3p"),
        ("hsa-mir-675", {"Sequence": "tggtgcggagagggcccacag"}, "hsa-miR-675-5p"),
        ("hsa-miR-21-3p", {"Accession": "MIMAT0000076"}, "hsa-miR-21-3p"),
        ("miR-345-5p", {"Species": "Mus\N{NO-BREAK SPACE}musculus"}, "mmu-miR-345-5p"),
        ("miR-345-5p", {"organism": "Rat (Wistar)"}, "rno-miR-345-5p"),
        ("miR-503", {"Accession": "MIMAT0004790"}, "mmu-miR-503-3p"),
        ("miR-503-3p", {"Accession": "MIMAT0004790"}, "mmu-miR-503-3p"),
    ],
)
def test_another_column_specifies_the_molecule(prediction, label, column, expected):
    result = get_shortlist(prediction, create_table([label], **column))
    assert result.loc[0, ["mature", "order_note"]].tolist() == [expected, ""]


@pytest.mark.parametrize(
    "labels",
    [
        ["miR-345-5p", "miR-21a-5p", "miR-322-5p", "miR-1a-3p"],
        ["miR-155-5p", "miR-322-5p", "miR-345-5p", "miR-379-5p"],
        ["Mir345", "Mirlet7b", "Mir155"],
        [f"{species}-miR-{number}-5p" for species in ("mmu", "hsa") for number in (345, 155, 379)],
    ],
    ids=["rodent names with no prefix", "small rodent panel", "rodent gene symbols", "array for two species"],
)
def test_ambiguous_species_is_rejected_for_results_with_sequences(prediction, labels):
    table = create_table(labels)
    with pytest.raises(mirprior.InputError, match="Give `species`"):
        get_shortlist(prediction, table)
    with pytest.raises(mirprior.InputError, match="Give `species`"):
        prediction.rank("heart failure", among=table, reagents=True)
    assert "Check `species`" in get_notes(prediction.triage(table, "heart failure"))
    for species in ("mouse", "human"):
        assert set(get_shortlist(prediction, table, species=species)["species"]) == {species}


def test_human_probe_never_replaces_the_rodent_probe(prediction):
    table = create_table(["mmu-miR-345-5p", "hsa-miR-345-5p", "hsa-miR-1246"], padj=[0.01, 1e-9, 1e-9])
    result = get_shortlist(prediction, table, species="mouse")
    assert result[["mature", "adjusted_p"]].to_numpy().tolist() == [["mmu-miR-345-5p", 0.01]]
    assert "2 of a human probe" in get_notes(result)


def test_human_probe_is_kept_only_if_the_rodent_has_its_sequence(prediction):
    table = create_table(["rno-miR-21-5p", "hsa-miR-21-5p", "hsa-miR-551b-3p", "hsa-miR-490-3p"])
    result = get_shortlist(prediction, table, species="rat")
    assert dict(zip(result["mature"], result["order_note"], strict=True)) == {
        "rno-miR-21-5p": "",
        "hsa-miR-490-3p": "the human hsa-miR-490-3p, in a rat table",
    }


@pytest.mark.parametrize("cells", [["mouse", "rat"], "human, mouse, rat", "C57BL/6J"])
def test_ambiguous_species_column_is_rejected_only_without_prefixes(prediction, cells):
    with pytest.raises(mirprior.InputError, match="`Species` does not name one"):
        get_shortlist(prediction, create_table(["miR-155-5p", "miR-31-5p"], Species=cells))
    result = get_shortlist(prediction, create_table(["hsa-miR-155-5p", "hsa-miR-31-5p"], Species=cells))
    assert result["species"].tolist() == ["human", "human"]


@pytest.mark.parametrize(
    ("label", "column", "expected"),
    [
        ("miR-140", {"Sequence": "ACCACAGGGTAGAACCACGGA"}, "an isomiR of hsa-miR-140-3p"),
        ("hsa-miR-31", {"Accession": "MIMAT0000076"}, "MIMAT0000076 is not a mature miRNA of this hairpin"),
    ],
)
def test_column_that_differs_from_mirbase_is_noted(prediction, label, column, expected):
    assert expected in get_shortlist(prediction, create_table([label], **column))["order_note"][0]


def test_order_sheet_has_every_caveat_and_every_row(prediction, tmp_path):
    labels = ["hsa-miR-379-3p", "hsa-miR-345-5p 1|0", "hsa-mir-582", "hsa-miR-107-5p", "hsa-miR-1307-3"]
    result = get_shortlist(prediction, create_table(labels))
    sheet = build_order_sheet(result).set_axis(result["input"])
    assert (sheet.loc[labels, "sequence"] != "").tolist() == [True, True, True, False, False]
    expected = ["", "an isomiR of hsa-miR-345-5p", "arm assumed", "lists no 5p product", "write -3p"]
    for note, fragment in zip(sheet.loc[labels, "note"], expected, strict=True):
        assert fragment in note and bool(note) == bool(fragment)
    mirprior.export(result, tmp_path / "report.html")
    assert "<li>hsa-mir-582: arm assumed" in (tmp_path / "report.html").read_text()


def test_opposed_mature_of_the_same_arm_is_named(prediction):
    table = create_table(["hsa-miR-181a-3p", "hsa-miR-181a-2-3p"], log2FC=[2, -4], baseMean=[900, 800])
    result = get_shortlist(prediction, table)
    assert "while the related sequence, hsa-miR-181a-2-3p, is 16.0-fold lower" in result["why"][0]
    assert "another row (hsa-miR-181a-2-3p)" in get_notes(result)


def test_column_that_describes_the_mirnas_is_not_a_contrast(prediction):
    table = create_table(["hsa-miR-379-5p", "hsa-miR-17-5p"], cluster=["14q32", "13q31"], note=["up vs. 2020", "new"])
    assert len(get_shortlist(prediction, table)) == 2


@pytest.mark.parametrize(
    ("header", "values"),
    [("comparison", ["A", "B"]), ("set", ["Tumour_vs_Normal", "ATC vs PTC"]), ("Time (h)", [6, 24])],
)
def test_rows_of_several_contrasts_are_rejected(prediction, header, values):
    table = create_table(["hsa-miR-379-5p"] * 2, **{header: values})
    with pytest.raises(mirprior.InputError, match=re.escape(f"2 contrasts in `{header}`")):
        get_shortlist(prediction, table)
    assert len(get_shortlist(prediction, table[:1])) == 1
    assert len(prediction.triage(table, "heart failure")) == 2


@pytest.mark.parametrize(
    ("header", "has_warning"),
    [
        ("log2(Normal/Tumor)", True),
        ("log2(N/T)", True),
        ("logFC (non-tumor vs tumor)", True),
        ("log2(T/N)", False),
        ("log2FC (N/A = not detected)", False),
        ("logFC NC vs HCC", True),
        ("logFC_control_vs_HF", True),
        ("logFC_HF_vs_control", False),
        ("logFC", False),
    ],
)
def test_header_with_the_control_first_gives_a_warning(prediction, header, has_warning):
    table = create_table(["hsa-miR-379-5p"]).rename(columns={"log2FC": header})
    assert ("names the control first" in get_notes(get_shortlist(prediction, table))) == has_warning
    assert "names the control first" not in get_notes(get_shortlist(prediction, table, reverse=True))


@pytest.mark.parametrize(
    "text",
    [
        "miRNA Fold change adj. P value\nhsa-miR-21-5p 4 0.001\nhsa-miR-379-5p 0.25 0.002",
        "miRNA\tFold change (95% CI)\tFDR\nhsa-miR-21-5p\t4 (2.1-6.3)\t0.001\nhsa-miR-379-5p\t0.25 (0.1-0.4)\t0.002",
        "log2 fold change (MLE): group T vs N\nWald test p-value: group T vs N\nDataFrame with 2 rows and 3 columns\n"
        "  baseMean log2FoldChange padj\n  <numeric> <numeric> <numeric>\n"
        "hsa-miR-21-5p 90 2 0.001\nhsa-miR-379-5p 80 -2 0.002",
    ],
    ids=["headers of several words", "confidence intervals", "printed by R"],
)
def test_table_copied_from_a_paper_is_parsed(prediction, tmp_path, text):
    (tmp_path / "table.txt").write_text(text)
    result = get_shortlist(prediction, tmp_path / "table.txt").sort_values("adjusted_p")
    assert result[["log2_fold_change", "adjusted_p"]].to_numpy().tolist() == [[2, 0.001], [-2, 0.002]]


@pytest.mark.parametrize(
    "text",
    [
        "miRNA Fold change (95% CI) P value\nmiR-21-5p 2.3 (0.8-3.9) 0.21\nmiR-7-5p 4.5 (2.2-7.0) 0.002",
        "miRNA Tumor mean Normal mean Fold change P value\nmiR-21-5p 820 100 8.2 0.001\nmiR-7-5p 450 100 4.5 0.2",
    ],
)
def test_misaligned_table_is_rejected(prediction, tmp_path, text):
    (tmp_path / "table.txt").write_text(text)
    with pytest.raises(mirprior.InputError, match="do not line up"):
        prediction.triage(tmp_path / "table.txt", "heart failure")
