import numpy as np
import pandas as pd
import pytest

import mirprior
from mirprior import InputError
from mirprior.base.errors import UnresolvedNameError
from mirprior.queries.search import search_names, tabulate_relatives
from mirprior.tables.io.files import Upload


@pytest.fixture(scope="module")
def prediction(findings):
    return mirprior.fit(findings)


@pytest.mark.parametrize("model", ["default", "nlpmmda", "popularity", "ridge"])
def test_rank_is_ordered_and_omits_known_pairs(dated, model):
    prediction = mirprior.fit(dated, model)
    table, column = prediction.rank("lung cancer", top=None), dated.diseases.index("Lung Neoplasms")
    assert table["rank"].tolist() == list(range(1, (~dated.known[:, column]).sum() + 1))
    assert table["score"].is_monotonic_decreasing and table["probability"].is_monotonic_decreasing
    assert table["probability"].between(0, 1, "neither").all() and not table["known"].any()
    rows = [dated.mirnas.index(name) for name in table["mirna"]]
    np.testing.assert_allclose(table["probability"], prediction.probabilities[rows, column], rtol=1e-5)
    assert table["type"].tolist() == [dated.types[index] for index in prediction.type_scores[rows, column].argmax(1)]
    assert table.loc[0, ["disease", "disease_id", "model"]].tolist() == ["Lung Neoplasms", "D008175", model]
    assert prediction.rank("lung cancer", specific=True)["specific"].is_monotonic_decreasing


def test_known_pairs_have_probability_one_and_papers_count_once(prediction):
    table = prediction.rank("lung cancer", include_known=True).set_index("mirna")
    assert table.loc["hsa-mir-16", ["known", "probability", "papers", "type"]].tolist() == [True, 1, 1, "tissue"]
    assert table.loc["hsa-mir-126", ["known", "papers"]].tolist() == [True, 1]  # By a narrower disease.
    narrower = prediction.rank("TNBC").set_index("mirna")
    assert narrower.loc["hsa-mir-10b", ["known", "indirect_papers"]].tolist() == [False, 1]
    assert "hsa-let-7" not in table.index


def test_rank_by_type_includes_a_pair_known_by_another_type(prediction):
    table = prediction.rank("lung cancer", type="target")
    assert set(table["type"]) == {"target"}
    assert "hsa-mir-16" in set(table["mirna"]) and "hsa-mir-21" not in set(table["mirna"])


def test_rank_among_a_list_scores_mirnas_that_the_data_lacks(real, findings):
    table = mirprior.fit(findings).rank("lung cancer", among=["miR-133b", "miR-10b-5p", "miR-21", "banana"])
    assert set(table["mirna"]) == {"hsa-mir-133b", "hsa-mir-10b"}
    assert all(text in " ".join(table.attrs["notes"]) for text in ("banana", "already known"))


@pytest.mark.parametrize("model", ["default", "nlpmmda"])
def test_cold_start_disease_is_scored_from_related_diseases(findings, model):
    table = mirprior.fit(findings, model).rank("Myocardial Ischemia")
    assert table["borrowed"].all() and table["borrowed_from"][0] == "Heart Failure"
    assert set(table["mirna"][:2]) == {"hsa-mir-1", "hsa-mir-133a"}


def test_invalid_queries_raise_input_errors(prediction, findings):
    with pytest.raises(UnresolvedNameError, match="Breast Neoplasms"):
        prediction.rank("brest cancer")
    with pytest.raises(UnresolvedNameError, match="ambiguous"):
        prediction.rank("GC")
    with pytest.raises(InputError, match="circulation"):
        prediction.rank("lung cancer", type="invalid")
    with pytest.raises(InputError, match="cannot score it from related diseases"):
        mirprior.fit(findings, "hdmp").rank("Gout")
    with pytest.raises(UnresolvedNameError, match="not human"):
        prediction.profile("mmu-miR-21")


TABLE = """,log2FoldChange,padj,status
hsa-miR-21-5p,2.50,0.01,a
hsa-miR-21-3p,-1,NA,b
miR-155,1,0.2,c
hsa-miR-126-3p,-1,0.01,d
miR-10b,1,0.01,e
miR-9,1,0.01,f
miR-1/16,1,0.5,g
banana,1,0.5,=1+1
"""


def test_triage_preserves_every_input_row(prediction):
    table = prediction.triage(Upload("input.csv", TABLE.encode()), "lung cancer")
    assert table.iloc[:, :4].to_csv(index=False, lineterminator="\n") == TABLE
    assert table["mirprior_status"].tolist() == [*["known"] * 4, "predicted", "unscored", "known", "unresolved"]
    assert table["agreement"].tolist() == [
        "agrees",
        "not significant",
        "not significant",
        "agrees",
        "unknown",
        "unknown",
        "not significant",
        "unknown",
    ]
    assert table["resolved_mirna"][6] == "hsa-mir-1; hsa-mir-16"
    assert table["finding"][3] == "in your table; narrower diseases: Carcinoma, Non-Small-Cell Lung"
    assert "not checked" in table["note"][5]
    assert table["significant"].tolist() == [True, False, False, True, True, True, False, False]
    assert table["log2_fold_change"].tolist() == [2.5, -1, 1, -1, 1, 1, 1, 1]
    assert table["rank"][4] == prediction.rank("lung cancer").set_index("mirna")["rank"]["hsa-mir-10b"]


def test_triage_gives_nan_for_an_unscored_mirna(findings):
    row = mirprior.fit(findings, "nlpmmda").triage(["miR-9"], "lung cancer").iloc[0]
    assert row["status"] == "unscored"
    assert row[["rank", "score", "probability"]].isna().all()


def test_triage_keeps_a_dataframes_values_and_index(prediction):
    frame = pd.DataFrame({"logFC": [0.1 + 0.2]}, index=pd.Index(["miR-21"], name="id"))
    assert prediction.triage(frame, "lung cancer").loc[0, ["id", "logFC", "agreement"]].tolist() == [
        "miR-21",
        0.1 + 0.2,
        "agrees",
    ]


def test_explain_shows_papers_of_both_directions(prediction):
    table = prediction.explain("miR-155", "lung cancer")
    papers = table.query("section == 'paper'")
    assert set(zip(papers["direction"], papers["link"], strict=True)) == {
        ("up", "https://pubmed.ncbi.nlm.nih.gov/104/"),
        ("down", "https://pubmed.ncbi.nlm.nih.gov/105/"),
    }
    assert "blood 1 up, 1 down" in table.attrs["notes"][1]


@pytest.mark.parametrize(
    ("mirna", "disease"),
    [("miR-155", "NSCLC"), ("miR-10b", "heart failure"), ("miR-1", "Myocardial Ischemia")],
)
def test_explain_contributions_sum_to_the_score(prediction, mirna, disease):
    table = prediction.explain(mirna, disease)
    assert table["contribution"].sum() == pytest.approx(table["score"][0], abs=1e-3)


def test_explain_shows_indirect_papers(prediction):
    assert 109 in prediction.explain("miR-10b", "TNBC").query("section == 'indirect paper'")["pmid"].tolist()


def test_profile_lists_known_then_predicted_diseases(prediction):
    table = prediction.profile("miR-21")
    assert table[["disease", "known", "papers"]].to_numpy().tolist()[::3] == [
        ["Lung Neoplasms", True, 3],
        ["Heart Failure", False, 0],
    ]
    assert "circulating marker it is reported for 1 disease," in " ".join(table.attrs["notes"])
    assert not prediction.profile("miR-9")["known"].any()


def test_enrichment_counts_match_a_worked_example():
    names = [f"miR-{number}" for number in range(101, 111)]
    data = pd.DataFrame(
        {"mirna": [*names[:4], "miR-500", names[0], *names[4:8]], "disease": ["asthma"] * 5 + ["gout"] * 5}
    )
    table = mirprior.enrich([*names[:3], "hsa-miR-101-3p"], names, data)
    counts = table[["overlap", "disease_size", "list_size", "background_size"]]
    assert counts.to_numpy().tolist() == [[3, 4, 3, 10], [1, 5, 3, 10]]
    assert table["fold_enrichment"].tolist() == pytest.approx([2.5, 2 / 3])
    results = pd.DataFrame({"mirna": names, "padj": [0.01] * 3 + [0.5] * 6 + [np.nan]})
    assert mirprior.enrich(results, data=data)["weighted_p"].equals(table["weighted_p"])


def test_search_completes_names_and_relatives_include_parents(prediction):
    def get_first_hit(text):
        return search_names(prediction.index, text)["name"][0]

    assert list(map(get_first_hit, ["lung canc", "NSCLC", "mir-15", "brest cancer"])) == [
        "Lung Neoplasms", "Carcinoma, Non-Small-Cell Lung", "hsa-mir-155", "Breast Neoplasms",
    ]  # fmt: skip
    assert (
        "Lung Diseases"
        in tabulate_relatives(prediction.index, "lung cancer").query("relation == 'parent'")["disease"].tolist()
    )


def test_withdrawn_mirnas_show_their_evidence_but_are_never_recommended(real):
    prediction = mirprior.fit("hmdd-3.2", "popularity")
    assert not {"hsa-mir-720", "hsa-let-7", "hsa-mir-709"} & set(prediction.rank("asthma", top=None)["mirna"])
    assert prediction.profile("hsa-miR-720")["known"].all()
    assert prediction.triage(["hsa-miR-720"], "gout")["status"][0] == "unscored"
    row = prediction.rank("asthma", top=None, include_known=True).set_index("mirna").loc["hsa-mir-21"]
    assert (row["accession"], row["family"], row["mature"]) == ("MI0000077", "mir-21", "hsa-miR-21-5p; hsa-miR-21-3p")


@pytest.mark.parametrize("model", ["default", "popularity"])
def test_profile_probabilities_match_the_full_matrix(dated, model):
    prediction, row = mirprior.fit(dated, model), dated.matrix.sum(1).argmin()
    table = prediction.profile(dated.mirnas[row], top=None).set_index("disease").loc[list(dated.diseases)]
    assert table["probability"].tolist() == pytest.approx(prediction.probabilities[row], abs=1e-6)


def test_related_row_names_its_parent(prediction):
    row = prediction.triage(["miR-10b"], "TNBC").iloc[0]
    assert (row["status"], row["finding"]) == ("related", "not in your table; indirect evidence: Breast Neoplasms")


def test_direction_follows_the_majority_of_papers_on_the_sample():
    codes = ["tissue_expression_up"] * 5 + ["tissue_expression_down"] + ["circulation_biomarker_diagnosis_down"] * 2
    data = pd.DataFrame({"mirna": "miR-21", "disease": "Asthma", "type": codes, "pmid": range(101, 109)})
    prediction, input_table = mirprior.fit(data, "popularity"), pd.DataFrame({"mirna": ["miR-21"], "logFC": [2.0]})
    row = prediction.triage(input_table, "Asthma").iloc[0]
    assert (row["agreement"], row["direction_papers"]) == ("agrees", "tissue 5 up, 1 down; blood 2 down")
    assert prediction.triage(input_table, "Asthma", sample="blood")["agreement"][0] == "disagrees"


def test_typed_candidate_has_its_other_papers_and_reasons(prediction):
    row = prediction.rank("lung cancer", type="target").set_index("mirna").loc["hsa-mir-16"]
    table = prediction.explain("miR-16", "lung cancer", type="target")
    assert (row["papers"], row["known_types"]) == (1, "tissue")
    assert table.loc[0, ["known", "rank", "probability"]].tolist() == [False, row["rank"], row["probability"]]
    assert {"paper", "reason"} <= set(table["section"])
    assert table.query("section == 'paper'")["code"].tolist() == ["tissue_expression_down"]


def test_precision_note_matches_the_type_and_order(dated):
    prediction = mirprior.fit(dated)

    def get_precision_notes(**options):
        notes = prediction.rank("Glioma", **options).attrs["notes"]
        return [note for note in notes if note.code in ("forecast.precision", "forecast.no_precision")]

    known = prediction.index.count_known_mirnas("D005910")
    precisions = [
        prediction.calibration.get_precision(known, *variant)
        for variant in ((None, False), ("target", False), (None, True))
    ]
    assert len({measured.precision for measured in precisions}) > 1
    for measured, options in zip(precisions, [{}, {"type": "target"}, {"specific": True}], strict=True):
        (note,) = get_precision_notes(**options)
        assert f"{measured.precision:.0%} of the top ten" in note
    assert get_precision_notes(among=["miR-150"]) == get_precision_notes(show="known") == []


def test_cold_start_ranking_names_no_source_that_its_model_ignores(findings):
    assert set(mirprior.fit(findings, "popularity").rank("Myocardial Ischemia")["borrowed_from"]) == {""}


def test_broad_disease_includes_evidence_on_narrower_ones(prediction):
    table = prediction.rank("Heart Diseases", include_known=True)
    assert set(table["mirna"][table["known"]]) == {"hsa-mir-1", "hsa-mir-133a"}
    assert not table["borrowed"].any()
    assert "miR-21" in table.set_index("mirna")["pubmed_search"]["hsa-mir-21"]


ENRICHED = pd.DataFrame(
    {
        "mirna": [f"miR-{101 + number}" for number in range(10)],
        "disease": ["NSCLC"] * 3 + ["gout"] * 6 + ["lung cancer"],
    }
)


@pytest.mark.parametrize(
    ("options", "list_size"),
    [
        ({}, 5),
        ({"min_fold_change": 2}, 4),
        ({"direction": "up"}, 3),
        ({"direction": "down", "min_fold_change": 2}, 1),
        ({"alpha": 0.002}, 3),
    ],
)
def test_enrichment_applies_thresholds_and_counts_narrower_diseases(options, list_size):
    results = ENRICHED[["mirna"]].assign(
        logFC=[1, 2, 3, -2, -0.5, 3, 0, 0, 0, 0], FDR=[0.001] * 3 + [0.01] * 2 + [0.5] * 5
    )
    table = mirprior.enrich(results, data=ENRICHED, **options).set_index("disease")
    assert set(table["list_size"]) == {list_size}
    if "down" not in options.values():
        assert table.loc["Lung Neoplasms", ["overlap", "disease_size"]].tolist() == [3, 4]


def test_enrichment_uses_no_unfiltered_list_or_filtered_background():
    names = ENRICHED[["mirna"]]
    with pytest.raises(InputError, match="No row"):
        mirprior.enrich(names.assign(padj=0.3), data=ENRICHED)
    with pytest.raises(InputError, match="`p_column`"):
        mirprior.enrich(names.assign(logFC=1.0), data=ENRICHED)
    hits = mirprior.enrich(names[:3].assign(padj=0.001), data=ENRICHED)
    assert hits.loc[0, ["overlap", "disease_size", "list_size", "background_size"]].tolist() == [3, 3, 3, 10]


def test_rodent_table_is_mapped_but_a_rodent_row_of_a_human_table_is_not(real, findings):
    prediction = mirprior.fit(findings, "popularity")
    mouse = prediction.triage(["mmu-miR-21a-5p", "mmu-miR-322-5p", "mmu-miR-709"], "lung cancer")
    assert mouse["resolved_mirna"].tolist() == ["hsa-mir-21", "hsa-mir-424", ""]
    assert "mouse table" in " ".join(mouse.attrs["notes"])
    assert prediction.triage(["miR-322-5p"], "lung cancer", species="mouse")["resolved_mirna"][0] == "hsa-mir-424"
    human = prediction.triage(["miR-21", "Hsa-Mir-10-P1a_5p", "mmu-miR-15b-5p"], "lung cancer")
    assert human["resolved_mirna"].tolist() == ["hsa-mir-21", "hsa-mir-10a", ""]
    assert "hsa-mir-15b" in human["note"][2]


def test_disease_without_evidence_first_suggests_its_studied_parent(dated):
    prediction = mirprior.fit(dated, "popularity")
    for table in (
        prediction.rank("TNBC"),
        prediction.triage(["miR-101"], "TNBC"),
        prediction.explain("miR-101", "TNBC"),
    ):
        assert "Did you mean Breast Neoplasms" in table.attrs["notes"][0]
    assert "Did you mean" not in " ".join(prediction.rank("breast cancer").attrs["notes"])


def test_malformed_name_is_unresolved_with_a_suggestion(prediction):
    row = prediction.triage(["miR-21-DICER1"], "lung cancer").iloc[0]
    assert (row["status"], row["note"]) == ("unresolved", "not a miRNA name; did you mean hsa-miR-21?")


def test_unseen_mirnas_have_distinct_ranks_and_no_probability(real, findings):
    prediction = mirprior.fit(findings)
    names = [mirna.name for mirna in list(prediction.index.unseen_mirnas)[::20]]
    disease = prediction.data.diseases[0]
    table = prediction.triage(names, disease).sort_values("score", ascending=False)
    assert table["probability"].isna().all()
    assert table["rank"].is_monotonic_increasing
    assert table["rank"].nunique() == table["score"].nunique() > 1
    assert prediction.triage(names[:1], disease)["rank"][0] == table["rank"][0]
    assert prediction.profile(names[0], top=3)["score"].notna().sum() == 3
