"""The stored PubMed update is used by every query."""

from datetime import date, timedelta

import pytest

import mirprior
from mirprior.literature.pubmed.date_ranges import FIRST_DAY, DateRange
from mirprior.literature.pubmed.record import RETRACTED, Record
from mirprior.literature.store.reader import get_store_path
from mirprior.literature.store.writer import open_writer

FINDING = Record(
    41_000_001,
    2025,
    "miR-6859 suppresses hepatocellular carcinoma by targeting PTEN",
    "miR-6859 was downregulated in hepatocellular carcinoma tissues, and it targets PTEN.",
)
REVIEW = Record(41_000_002, 2025, "miR-6860 in hepatocellular carcinoma", "We review miR-6860.", ("Review",))
RETRACTED_FINDING = Record(
    41_000_003, 2025, "miR-6861 promotes hepatocellular carcinoma", "miR-6861 was raised.", (RETRACTED,)
)
OTHER_FINDING = Record(41_000_004, 2025, "miR-6860 promotes asthma", "miR-6860 was raised in asthma.")


def write_store(records, first_day=FIRST_DAY, last_day=None, retracted=()):
    with open_writer(get_store_path()) as writer:
        writer.add_records(records)
        writer.mark_covered(DateRange(first_day, last_day or date.today()))
        writer.set_retracted(set(retracted))
        writer.advance_snapshot()


@pytest.fixture
def data_directory(tmp_path, monkeypatch):
    monkeypatch.setenv("MIRPRIOR_DATA", str(tmp_path))
    return tmp_path


def test_mined_findings_load_without_curated_data(data_directory):
    with pytest.raises(mirprior.InputError, match="data update"):
        mirprior.load("pubmed")
    write_store([FINDING, REVIEW, RETRACTED_FINDING, OTHER_FINDING])
    prediction = mirprior.fit("pubmed", "popularity")
    table = prediction.rank("liver cancer", include_known=True).set_index("mirna")
    assert table[["known", "mined_papers", "mentions", "retracted_papers"]].T.to_dict("list") == {
        "hsa-mir-6859": [True, 1, 0, 0],
        "hsa-mir-6860": [False, 0, 1, 0],
        "hsa-mir-6861": [False, 0, 0, 1],
    }
    assert "data update" not in " ".join(table.attrs["notes"])
    assert "named with the disease in 1 abstract" in prediction.shortlist(["miR-6860"], "HCC")["why"][0]
    mention = prediction.explain("miR-6860", "liver cancer").query("section == 'mention'")
    assert mention[["pmid", "title"]].to_numpy().tolist() == [[REVIEW.pmid, REVIEW.title]]


def test_old_or_partial_update_has_a_note(data_directory):
    write_store([FINDING, OTHER_FINDING], date(2024, 1, 1), date.today() - timedelta(days=200))
    notes = " ".join(mirprior.fit("pubmed", "popularity").rank("HCC").attrs["notes"])
    assert "only from 2024-01-01" in notes
    assert "may have been reported" in notes


def test_saved_search_is_added_as_mined(findings, tmp_path):
    (tmp_path / "search.txt").write_text(f"PMID- {FINDING.pmid}\nTI  - {FINDING.title}\nAB  - {FINDING.abstract}\n")
    added = mirprior.load([findings, tmp_path / "search.txt"]).evidence.iloc[-1]
    assert added[["mirna", "disease_id", "source"]].tolist() == ["hsa-mir-6859", "D006528", "search.txt (mined)"]
    prediction = mirprior.fit([findings, tmp_path / "search.txt"], "popularity")
    assert prediction.rank("HCC", top=None, include_known=True).set_index("mirna")["mined_papers"]["hsa-mir-6859"] == 1
    assert prediction.profile("miR-6859").query("known")["mined_papers"].min() == 1
    assert "as mined from abstracts" in prediction.shortlist(["miR-6859"], "HCC", include_known=True)["why"][0]


def test_only_a_complete_update_changes_the_end_date(real, tmp_path, monkeypatch):
    for name in ("hmdd-3.2", "mirbase-22"):
        (tmp_path / name).symlink_to(real / name)
    monkeypatch.setenv("MIRPRIOR_DATA", str(tmp_path))
    curated_end = mirprior.load("hmdd-3.2").end_date
    write_store([FINDING], date(2024, 1, 1))
    assert mirprior.load(["hmdd-3.2", "pubmed"]).end_date == curated_end
    write_store([OTHER_FINDING], curated_end)
    assert mirprior.load(["hmdd-3.2", "pubmed"]).end_date == curated_end
    write_store([])
    assert mirprior.load(["hmdd-3.2", "pubmed"]).end_date == date.today()


def test_mined_findings_join_current_and_never_supersede_curated_records(real, tmp_path, monkeypatch):
    original = mirprior.load().evidence
    is_untyped = (original["source"] == "miRExplorer") & (original["disease_id"] == "D006528") & ~original["retracted"]
    curated_pmid, retracted_pmid = (
        original[is_untyped & (original["mirna"] == "hsa-mir-21")]["pmid"].unique()[:2].tolist()
    )
    title = "miR-21 and miR-6862 promote hepatocellular carcinoma by targeting PTEN"
    curated_record = Record(
        curated_pmid, 2020, title, "A luciferase assay showed that miR-21 directly targets the 3'-UTR of PTEN."
    )
    for name in ("hmdd-3.2", "mirexplorer", "mirbase-22", "retractions"):
        (tmp_path / name).symlink_to(real / name)
    monkeypatch.setenv("MIRPRIOR_DATA", str(tmp_path))
    write_store([FINDING, curated_record], retracted=[retracted_pmid])

    prediction = mirprior.fit(model="popularity")
    updated = prediction.data.evidence
    assert updated.query("source == 'PubMed (mined)'")["pmid"].tolist() == [FINDING.pmid]
    assert len(updated) == len(original) + 1
    assert prediction.data.end_date == date.today()
    papers = prediction.explain("miR-21", "HCC").query("section == 'paper'").drop_duplicates("pmid").set_index("pmid")
    assert papers.loc[curated_pmid, ["title", "year", "code", "source"]].tolist() == [
        title,
        2020,
        "target (mined)",
        "miRExplorer",
    ]
    assert papers.loc[retracted_pmid, "retracted"]
    assert "mined" in " ".join(prediction.explain("miR-6859", "liver cancer").attrs["notes"])
    assert "PubMed" not in mirprior.load("hmdd-3.2").name
