"""On real data, no candidate is an already reported pair."""

import numpy as np
import pandas as pd
import pytest

import mirprior
from mirprior.base.errors import UnresolvedNameError
from mirprior.sources.associations import retractions


def test_no_candidate_of_any_disease_has_a_non_retracted_paper(real):
    prediction = mirprior.fit(model="popularity")
    data, evidence = prediction.data, prediction.data.evidence
    non_retracted = evidence[~evidence["pmid"].isin(retractions.SOURCE.read())]
    mirnas_by_disease = non_retracted.groupby("disease")["mirna"].agg(set)
    reported = {}
    for disease in data.disease_records:
        for key in disease.lineage:
            reported.setdefault(key, set()).update(mirnas_by_disease.get(disease.name, ()))
    assert len(reported) > data.shape[1]  # Some headings have papers only under narrower ones.
    for disease in data.disease_records:
        table = prediction.rank(disease.name, top=None)
        assert len(table) and reported[disease.key].isdisjoint(table["mirna"]), disease.name
    unlisted_keys = sorted(reported.keys() - prediction.index.column_by_key.keys())
    for key in unlisted_keys[::25]:
        assert reported[key].isdisjoint(prediction.rank(key, top=None)["mirna"]), key


def test_narrower_family_and_retracted_papers_are_shown(real):
    prediction = mirprior.fit("hmdd-3.2", "popularity")
    papers = prediction.explain("miR-145", "liver cancer").query("section == 'paper'")
    assert (papers["disease"] == "Carcinoma, Hepatocellular").sum() >= 20
    assert prediction.triage(["miR-29c"], "leiomyoma")["status"][0] == "known"
    family = prediction.explain("miR-29b", "lung cancer").query("section == 'family paper'")
    assert set(family["mirna"]) == {"hsa-mir-29"}
    with pytest.raises(UnresolvedNameError, match="hsa-mir-365a, hsa-mir-365b"):
        prediction.profile("hsa-miR-365")
    assert prediction.triage(["miR-29", "miR-30", "miR-34"], "lung cancer")["status"].eq("unresolved").all()
    assert "not specific" not in " ".join(prediction.profile("miR-208b").attrs["notes"])
    assert "Genital Diseases" not in set(prediction.profile("miR-208b")["disease"])
    assert "Genital Diseases" in set(prediction.profile("miR-208b", top=None)["disease"])
    assert "not specific" in " ".join(prediction.profile("miR-21").attrs["notes"])

    data = prediction.data
    retracted = data.all_records.take(data.all_records.retracted)
    index = np.flatnonzero(~data.known[retracted.mirna, retracted.disease])[0]
    table = prediction.explain(data.mirnas[retracted.mirna[index]], data.diseases[retracted.disease[index]])
    assert not table["known"][0]
    assert table.query("section == 'paper'")["retracted"].tolist() == [True] * (table["section"] == "paper").sum() != []


def test_probabilities_are_stable_under_pooling_and_another_seed(real):
    data, generator = mirprior.load("hmdd-3.2"), np.random.default_rng(0)
    before = mirprior.fit(data).rank("lung cancer", top=10).set_index("mirna")["probability"]
    lung = data.disease_records[data.diseases.index("Lung Neoplasms")]
    others = [disease.name for disease in data.disease_records if lung.key not in disease.lineage]
    screen = pd.DataFrame(
        {"mirna": generator.choice(data.mirnas, 2000), "disease": generator.choice(others, 2000), "pmid": 30_500_000}
    )
    undated = data.evidence.query("not retracted")[["mirna", "disease"]].drop_duplicates()
    cases = {
        "undated": mirprior.fit([data, undated]),
        "screen": mirprior.fit([data, screen]),
        "releases": mirprior.fit(["hmdd-3.2", "hmdd-2.0"]),
        "seed": mirprior.fit(data, seed=1),
    }
    for name, prediction in cases.items():
        after = prediction.rank("lung cancer", top=None).set_index("mirna")["probability"]
        assert (after - before).dropna().abs().max() < 0.03, name
        assert after.index.isin(before.index).sum() >= 9


def test_disease_missing_from_the_later_source_warns_of_its_end_date(real):
    prediction = mirprior.fit(model="popularity")
    for table in (
        prediction.rank("sepsis"),
        prediction.triage(["miR-155"], "AKI"),
        prediction.explain("miR-21", "heart failure"),
    ):
        assert "end in October 2018 for this disease" in table.attrs["notes"][0]
        assert set(table["evidence_ends"]) == {"2018-10"}
        assert "March 2023" not in " ".join(table.attrs["notes"])
    assert set(prediction.rank("asthma")["evidence_ends"]) == {"2023-03"}
    assert "miR-451+OR" in prediction.explain("miR-451a", "asthma")["pubmed_search"][0]
