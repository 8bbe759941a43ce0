"""A row's agreement names the papers' sample, and its note gives the cause and a remedy."""

import pandas as pd
import pytest

import mirprior

MIXED = ["mmu-miR-21a-5p", "mmu-miR-155-5p", "miR-1246", "miR-498", "U6"]


@pytest.mark.parametrize(
    ("change", "sample", "expected"),
    [
        (-2.5, "auto", "other way in blood papers"),
        (2.5, "auto", "same way in blood papers"),
        (-2.5, "blood", "disagrees"),
        (-2.5, "tissue", "unknown"),
    ],
)
def test_blood_papers_alone_give_a_qualified_agreement_unless_sample_is_blood(change, sample, expected):
    code = "circulation_biomarker_diagnosis_up"
    data = pd.DataFrame({"mirna": ["miR-375"], "disease": "Asthma", "type": code, "pmid": 101})
    table = pd.DataFrame({"mirna": ["miR-375", "banana"], "logFC": change})
    result = mirprior.fit(data, "popularity").triage(table, "Asthma", sample=sample)
    assert result["agreement"].tolist() == [expected, "unknown"]


def test_following_the_hint_for_a_mixed_species_list_resolves_it(real, findings):
    prediction = mirprior.fit(findings, "popularity")
    hint = "and start each human name with hsa-"
    assert f"set the species to mouse, {hint}" in prediction.triage(MIXED, "lung cancer")["note"][0]
    assert f"give `species='mouse'`, {hint}" in " ".join(prediction.shortlist(MIXED, "lung cancer").attrs["notes"])
    assert "start its name with hsa-" in prediction.triage(MIXED, "lung cancer", species="mouse")["note"][2]

    prefixed = [f"hsa-{label}" if label.startswith("miR") else label for label in MIXED]
    resolved = prediction.triage(prefixed, "lung cancer", species="mouse")["resolved_mirna"]
    assert resolved.tolist() == ["hsa-mir-21", "hsa-mir-155", "hsa-mir-1246", "hsa-mir-498", ""]
    shortlist = prediction.shortlist(prefixed, "lung cancer", species="mouse", include_known=True, min_abundance=0)
    species = shortlist.set_index("input")["species"]
    assert (species["mmu-miR-155-5p"], species["hsa-miR-1246"]) == ("mouse", "human")


def test_unresolved_label_note_gives_only_its_cause(real, findings):
    result = mirprior.fit(findings, "popularity").triage(["miR-2100", "hsa-mri-149-5p"], "lung cancer", species="mouse")
    assert result["note"].tolist() == [
        "not a mouse miRNA in miRBase 22",
        "not a miRNA name; did you mean hsa-miR-149-5p?",
    ]


def test_rodent_label_note_names_missing_mirbase_as_the_cause(findings):
    result = mirprior.fit(findings, "popularity").triage(["miR-2100"], "lung cancer", species="mouse")
    assert result["note"][0] == "not human (mmu), and cannot be mapped without miRBase"
