"""Each statement in a shortlist's row holds for that row's mature miRNA."""

import io
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

import mirprior
from mirprior.base.errors import InputError
from mirprior.biology.lookup import Biology
from mirprior.names.diseases import build_disease

FINDINGS = """mirna,disease,type,pmid,sentence
hsa-mir-371a,Testicular Neoplasms,circulation,101,Serum miR-371a-3p is a marker.
hsa-mir-371a,Testicular Neoplasms,tissue,102,miR-371a-3p is raised beside miR-21-5p.
hsa-mir-371a,Testicular Neoplasms,tissue,103,miR-371a-5p is raised.
hsa-mir-208a,Myocardial Infarction,circulation,104,Plasma miR-208a rises.
hsa-mir-21,Myocardial Infarction,tissue,105,miR-21 rises.
hsa-mir-21,Myocardial Infarction,tissue,106,miR-21 drives fibrosis.
hsa-mir-21,Myocardial Infarction,,107,miR-21-3p rises.
hsa-mir-29,Myocardial Infarction,tissue,108,A family falls.
hsa-mir-155,Myocardial Ischemia,tissue,109,miR-155 rises.
hsa-miR-126-5p,Myocardial Infarction,tissue,110,
hsa-mir-29a,Lung Neoplasms,tissue,111,
"""
THYROID_TABLE = Path(__file__).parents[2] / "docs/thyroid.csv"
MOUSE = ["mmu-miR-337-3p", "mmu-miR-155-5p"]


@pytest.fixture
def prediction(real):
    return mirprior.fit(mirprior.load(pd.read_csv(io.StringIO(FINDINGS))), "popularity")


def shortlist_by_mirna(prediction, disease, source=None, **options):
    return prediction.shortlist(source, disease, top=None, **options).set_index("mirna")


def join_notes(result):
    return " ".join(result.attrs["notes"])


def test_unspecified_arm_is_that_of_the_papers(prediction):
    marker = shortlist_by_mirna(prediction, "testicular cancer", ["hsa-mir-371a"], include_known=True).loc[
        "hsa-mir-371a"
    ]
    assert (marker["mature"], marker["pmids"]) == ("hsa-miR-371a-3p", "102; 101")
    assert "the 5p arm named in 1 and this arm in 2" in marker["why"]

    heart = shortlist_by_mirna(prediction, "myocardial infarction", include_known=True)
    assert heart["mature"]["hsa-mir-21"] == "hsa-miR-21-5p"  # An unsuffixed name counts for the arm that had it.
    assert heart["mature"]["hsa-mir-126"] == "hsa-miR-126-5p"  # The evidence label overrides the atlases.


def test_measured_arm_excludes_papers_on_the_other_arm(prediction):
    row = shortlist_by_mirna(prediction, "myocardial infarction", ["hsa-miR-126-3p"], include_known=True).iloc[0]
    assert (row["mature"], row["pmids"]) == ("hsa-miR-126-3p", "")
    assert "the 5p arm named in 1 and this arm in none" in row["why"]


def test_paper_on_blood_overrides_low_levels_in_healthy_donors(prediction):
    for disease, mature in (("testicular cancer", "hsa-miR-371a-3p"), ("myocardial infarction", "hsa-miR-208a-3p")):
        first = prediction.shortlist(disease=disease, type="circulation", include_known=True).iloc[0]
        assert (first["mature"], first["status"]) == (mature, "known")
        assert first["blood_rpm"] < 1
        assert "reported in blood by 1 paper" in first["why"]
    assert "hsa-mir-208a" in shortlist_by_mirna(prediction, "heart failure", type="circulation").index
    assert "hsa-mir-208a" not in shortlist_by_mirna(prediction, "heart failure").index


def test_with_a_type_only_that_type_makes_a_mirna_known(prediction):
    markers = shortlist_by_mirna(prediction, "myocardial infarction", type="circulation")
    assert "hsa-mir-208a" not in markers.index
    assert markers["status"]["hsa-mir-21"] == "other-evidence"
    assert "not by circulation evidence, unless in the 1 paper of unknown type" in markers["why"]["hsa-mir-21"]
    assert "2 have other evidence" in join_notes(markers)


def test_related_evidence_qualifies_novelty(prediction):
    why = shortlist_by_mirna(prediction, "myocardial infarction", ["miR-155", "miR-29a", "miR-1"])["why"]
    assert "may not be new" in why["hsa-mir-155"]
    assert "the broader Myocardial Ischemia" in why["hsa-mir-155"]
    assert "may not be new" in why["hsa-mir-29a"]
    assert "and is not in the evidence for" in why["hsa-mir-1"]


def test_atlas_clause_names_only_the_unsampled_organ(prediction):
    result = shortlist_by_mirna(prediction, "heart failure", ["miR-1"])
    assert "bladder" not in result["why"].item()
    assert "which have no heart muscle" in result["why"].item()
    assert "no healthy brain" in join_notes(shortlist_by_mirna(prediction, "epilepsy", ["miR-1"]))
    assert "atlases have no" not in join_notes(shortlist_by_mirna(prediction, "asthma", ["miR-1"]))
    assert "too few reads to tell" in join_notes(prediction.profile("miR-208a"))


def test_cohort_without_tumours_has_a_note_and_no_statement(prediction):
    explained = prediction.explain("miR-21", "GBM")
    assert "TCGA-GBM has no tumours" in join_notes(explained)
    assert "normal tissue" not in join_notes(explained)
    assert "patients" not in explained["topic"].tolist()


def test_human_targets_are_omitted_for_a_rodent_with_a_different_seed(prediction, tmp_path):
    result = shortlist_by_mirna(prediction, "heart failure", MOUSE)
    different_seed, same_seed = result.loc["hsa-mir-337"], result.loc["hsa-mir-155"]
    assert different_seed["why"].startswith("The human orthologue of mmu-miR-337-3p, hsa-miR-337-3p (different seed),")
    assert different_seed["targets"] == ""
    assert "targets" in same_seed["why"]
    mirprior.export(result.reset_index(), tmp_path / "list.html")
    page = (tmp_path / "list.html").read_text()
    assert "CSNK2A1" not in page
    assert "the seed differs" in page


def test_without_mirbase_only_a_rodent_shortlist_is_rejected(findings):
    prediction = mirprior.fit(findings, "popularity")
    with pytest.raises(InputError, match="mirprior data fetch mirbase"):
        prediction.shortlist(MOUSE, "heart failure")
    triaged = prediction.triage(MOUSE, "heart failure")
    assert len(triaged) == len(MOUSE)
    assert "without miRBase" in join_notes(triaged)

    human = prediction.shortlist(["hsa-miR-21-3p"], "heart failure")
    assert human[human.attrs["summary_columns"]]["mirna"].item() == "hsa-mir-21"
    assert human["why"].item().startswith("hsa-miR-21-3p")


def test_notes_why_and_plot_distinguish_patient_statuses(prediction):
    labels = ["hsa-miR-210-3p", "hsa-miR-7704", "hsa-miR-3607-3p", "hsa-miR-450a-5p", "hsa-miR-302b-3p"]
    result = shortlist_by_mirna(prediction, "KIRC", labels, min_abundance=0)
    assert "1 changed, 1 not clearly changed, 1 too scarce to compare, 1 never measured" in join_notes(result)
    assert "withdrawn from miRBase: 1 name (hsa-miR-3607-3p)" in join_notes(result)
    assert "less than 1.5-fold" in result["why"]["hsa-mir-450a"]
    assert "too scarce" in result["why"]["hsa-mir-302b"]
    plotted = mirprior.plot(result.reset_index()).axes[0].lines[-1].get_xdata()
    assert pd.notna(plotted).sum() == 2


def test_evidence_end_is_that_of_the_disease(real):
    result = mirprior.fit(model="popularity").shortlist(disease="sepsis", top=1)
    ends = result["evidence_ends"].item()
    assert ends < "2020"
    assert f"evidence to {ends}" in result["why"].item()
    assert "2023" not in join_notes(result)


@pytest.mark.parametrize(
    "edit",
    [
        lambda result: result.merge(pd.DataFrame({"mirna": ["hsa-mir-210", "other"], "extra": [1, 2]}), how="outer"),
        lambda result: result[["mature", "sequence"]],
        lambda result: result.drop(columns=["why", "rank", "patient_log2_fold_change", "disease", "disease_id"]),
    ],
    ids=["merged", "two columns", "some dropped"],
)
def test_edited_shortlist_keeps_its_cards_and_order_sheet(prediction, tmp_path, edit):
    result = prediction.shortlist(["hsa-miR-210-3p"], "KIRC")
    for name in ("list.html", "list.xlsx"):
        mirprior.export(edit(result), tmp_path / name)
    assert (tmp_path / "list.html").read_text().count('<article class="mirna-card">') == 1
    header, *rows = openpyxl.load_workbook(tmp_path / "list.xlsx")["Order"].values
    assert [row[header.index("sequence")] for row in rows] == result["sequence"].tolist()


def test_concatenated_shortlists_keep_each_disease(prediction, tmp_path):
    concatenated = pd.concat([prediction.shortlist(["hsa-miR-210-3p"], disease) for disease in ("KIRC", "HCC")])
    mirprior.export(concatenated, tmp_path / "list.html")
    page = (tmp_path / "list.html").read_text()
    assert "In clear cell renal cell carcinoma" in page
    assert "In hepatocellular carcinoma" in page


def test_explain_describes_the_arm_of_the_papers(prediction):
    explained = prediction.explain("miR-371a", "testicular cancer")
    assert explained["mature"][0] == "hsa-miR-371a-3p"
    assert explained.query("section == 'biology'")["sentence"].iloc[0].startswith("hsa-miR-371a-3p")


def test_why_names_every_cohort_that_was_compared(prediction):
    result = prediction.shortlist(disease="kidney cancer", top=None).query("patient_cohort != ''")
    assert len(result) > 20
    for code in ("KICH", "KIRC", "KIRP"):
        assert result["why"].str.contains(f"TCGA-{code}").all()
    assert not result["why"][:5].str.contains("not clearly changed").any()
    assert result["why"].str.contains("but not clearly changed in TCGA-KIRC").any()


def test_cold_start_note_is_a_warning(real):
    prediction = mirprior.fit(mirprior.load(pd.read_csv(io.StringIO(FINDINGS))))
    metadata = prediction.shortlist(disease="tonsillitis").attrs
    (note,) = [note for note in prediction.rank("tonsillitis").attrs["notes"] if note.code == "forecast.cold_start"]
    assert note in [note for note in metadata["notes"] if note.severity == "warning"]
    assert "borrowed" not in join_notes(prediction.shortlist(disease="myocardial infarction"))


def test_without_any_source_no_note_refers_to_one():
    result = mirprior.fit("example", "popularity").shortlist(THYROID_TABLE, "thyroid cancer")
    assert "that cannot be checked without miRBase" in join_notes(result)
    assert "0 with no present human miRNA" in join_notes(result)
    assert len(result) > 1
    for fragment in ("Patients are those", "being expressed", "being in MirGeneDB", "TCGA's patients"):
        assert fragment not in join_notes(result)


@pytest.mark.parametrize(
    "labels", [("miR-219a-1-3p", "miR-219a-2-3p", "miR-219a-5p"), ("miR-16-1-3p", "miR-16-2-3p", "miR-16-5p")]
)
def test_arm_fractions_of_a_hairpin_sum_to_one(real, labels):
    biology, mirna = Biology(), mirprior.resolve_mirnas(labels[0])["name"].item()
    fractions = {mature.name: biology.compute_arm_fraction(mirna, mature) for mature in biology.get_matures(mirna)}
    assert set(fractions) == {f"hsa-{label}" for label in labels}
    assert sum(fractions.values()) == pytest.approx(1)


def test_rodent_label_is_explained_with_the_rodent_reagent(prediction):
    explained = prediction.explain("mmu-miR-337-3p", "heart failure")
    assert explained.loc[0, ["mirna", "mature"]].tolist() == ["hsa-mir-337", "mmu-miR-337-3p"]
    sentences = " ".join(explained.query("section == 'biology'")["sentence"])
    assert "human orthologue, hsa-miR-337-3p (different seed)" in sentences
    assert "CSNK2A1" not in sentences


def test_disease_genes_follow_the_mesh_file(real, tmp_path, monkeypatch):
    def get_genes():
        return set(Biology(build_disease("Asthma")).targets.disease_genes)

    assert "CFTR" not in get_genes()
    (tmp_path / "mesh.txt").write_text("Asthma;C08.1\nCystic Fibrosis;C08.1.1\n")
    monkeypatch.setenv("MIRPRIOR_MESH", str(tmp_path / "mesh.txt"))
    assert "CFTR" in get_genes()
