"""A query first searches PubMed for its disease, and the findings make pairs known without reaching the model."""

import io
import json
import os
import shutil
import socket
import sqlite3
import time
from contextlib import closing
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from fastapi.testclient import TestClient

import mirprior
from mirprior.literature import search, update
from mirprior.literature.extract import read_records
from mirprior.literature.pubmed import eutils
from mirprior.literature.pubmed.date_ranges import FIRST_DAY, DateRange
from mirprior.literature.pubmed.record import Record
from mirprior.literature.pubmed.search_terms import MIRNA_QUERY, build_disease_query
from mirprior.literature.store.reader import get_store_path, open_store
from mirprior.literature.store.writer import open_writer
from mirprior.names.disease_errors import require_disease
from mirprior.names.mesh_file import get_vocabulary
from mirprior.prediction import fitting
from mirprior.sources.associations.retractions import load_retracted_pmids
from mirprior.web.app import create_app
from mirprior.web.service import Service

TODAY = date.today()
CRC = "colorectal cancer"
EMPTY_RESULT = b'{"esearchresult": {"count": "0", "idlist": []}}'


@pytest.fixture
def server(real, pubmed):
    """The loopback PubMed, with a writable data directory that links to the real sources."""
    directory = Path(os.environ["MIRPRIOR_DATA"])
    directory.mkdir()
    for source in real.iterdir():
        if source.name != "literature":
            (directory / source.name).symlink_to(source)
    pubmed.add_paper(41_000_001, 900, "miR-184 inhibits colorectal cancer by targeting IGF-1R.")
    pubmed.add_paper(41_000_002, 800, "miR-6862 promotes colonic tumours.")
    pubmed.add_paper(41_000_003, 700, "miR-6859 promotes asthma.")
    return pubmed


@pytest.fixture
def prediction(server):
    return mirprior.fit(model="popularity")


def add_real_papers(server, real):
    stream = io.BytesIO((real / "pubmed/update_2021.xml.gz").read_bytes())
    records = [entry for entry in read_records(stream, "update") if isinstance(entry, Record)]
    for record in records:
        publication_type = "Review" if "Review" in record.publication_types else "Journal Article"
        server.add_paper(record.pmid, 60, record.title, abstract=record.abstract, publication_type=publication_type)


def get_coverage(table):
    [note] = [note for note in table.attrs["notes"] if note.code == "data.coverage"]
    return note


def send_empty_result(handler, _):
    handler.send_body(EMPTY_RESULT)


def test_published_pair_leaves_the_shortlist_and_no_request_has_the_users_names(server, run, tmp_path):
    (path := tmp_path / "secret.csv").write_text("miRNA,logFC,FDR\nhsa-miR-184,3,1e-5\nhsa-miR-508-3p,3,1e-5\n")
    arguments = ["shortlist", path, "--disease", "CRC", "--model", "popularity", "--min-abundance", 0]
    before = run(*arguments, "--no-update")
    assert "hsa-miR-184 " in before.stdout and "curated sources" in " ".join(before.stdout.split())
    assert "no report" not in " ".join(before.stdout.split()) and "lack about a quarter" in before.stderr
    assert server.requests == []

    after = run(*arguments)
    assert "hsa-miR-184 " not in after.stdout
    assert "hsa-mir-184 (PMID 41000001)" in after.stderr and "never your miRNAs" in after.stderr
    assert f"searched for this disease up to {TODAY.day} {TODAY:%B %Y}" in after.stderr
    sent = json.dumps([fields | {"time": 0} for fields in server.requests]).lower()
    assert not any(text in sent for text in ("184", "508", "secret", "crc"))
    assert sorted(server.get_fetched_pmids()) == [41_000_001, 41_000_002]

    server.requests.clear()
    assert run(*arguments).stdout == after.stdout
    assert "hsa-mir-6862" in run("rank", "colon cancer", "--model", "popularity", "--only-known", "--all").stdout
    assert server.requests == []


def test_every_query_of_an_existing_prediction_reads_the_findings(server, prediction):
    assert not prediction.explain("miR-184", CRC, no_update=True)["known"][0]
    explanation = prediction.explain("miR-184", CRC)
    assert explanation["known"][0] and explanation.query("pmid == 41000001")["title"].item().startswith("miR-184")
    assert prediction.triage(["miR-6862"], CRC)["status"].item() == "known"
    assert "hsa-mir-6862" not in prediction.rank("asthma", None, no_update=True)["mirna"].tolist()
    assert "Colonic Neoplasms" in prediction.profile("miR-6862").query("known")["disease"].tolist()
    pair = prediction.to_frame().query("mirna == 'hsa-mir-184' and disease_id == 'D015179'")
    assert pair[["known", "probability"]].to_numpy().tolist() == [[True, 1]]
    assert explanation.attrs["provenance"]["evidence_ends"] == f"{TODAY:%Y-%m}"
    other = prediction.rank("asthma", no_update=True)
    assert other.attrs["provenance"]["evidence_ends"] == "2023-03" and "not searched" in get_coverage(other)


def test_partial_update_changes_no_score_and_needs_no_fit(server, real, monkeypatch):
    def rank_all():
        diseases = ("sepsis", "glioma", CRC, "Meckel diverticulum")
        return [mirprior.fit().rank(name, None, no_update=True).set_index("mirna") for name in diseases]

    add_real_papers(server, real)
    before, data = rank_all(), mirprior.load()
    server.entry_dates[retracted_pmid := int(data.records.pmid.max())] = TODAY
    server.words[retracted_pmid], server.retracted = set(), {retracted_pmid}
    update.update(TODAY - timedelta(days=90))
    monkeypatch.setattr(fitting, "run_validation", None)
    monkeypatch.setattr(fitting.Fitter, "_fit", None)

    assert mirprior.load().fingerprint == data.fingerprint
    after = rank_all()
    assert sum(map(len, after)) < sum(map(len, before))
    for old, new in zip(before, after, strict=True):
        columns = ["score", "probability", "p_tissue", "p_target"]
        shared = new.index.intersection(old.index)
        pd.testing.assert_frame_equal(new.loc[shared, columns], old.loc[shared, columns], atol=1e-3)
    assert after[0].attrs["provenance"]["evidence_ends"] == "2018-10"
    assert f"read only from {TODAY - timedelta(days=90)} to {TODAY}" in get_coverage(after[0])


def test_disease_that_only_a_search_has_is_ranked_from_related_ones(server):
    server.add_paper(41_000_004, 5, "miR-21 is upregulated in Meckel diverticulum.")
    prediction = mirprior.fit()
    before = prediction.rank("Meckel diverticulum", None, no_update=True)
    after = prediction.rank("Meckel diverticulum", None)
    assert after["mirna"].tolist() == [name for name in before["mirna"] if name != "hsa-mir-21"]
    assert "make 1 miRNA known" in " ".join(after.attrs["notes"])
    assert after["borrowed"].all() and prediction.explain("miR-155", "Meckel diverticulum")["rank"][0] >= 1
    assert "Meckel Diverticulum" in prediction.profile("miR-21").query("known")["disease"].tolist()


def test_small_update_of_a_complete_store_keeps_the_training_data(server, prediction):
    for pmid in range(100):
        server.add_paper(42_000_000 + pmid, 100, "A paper.")
    update.update()
    fingerprint = mirprior.load().fingerprint
    assert fingerprint != prediction.data.fingerprint
    assert prediction.explain("miR-6859", "asthma")["known"][0]  # It was fitted before the snapshot.
    server.add_paper(43_000_000, 0, "miR-6860 promotes asthma.")
    update.update()
    assert mirprior.load().fingerprint == fingerprint
    assert mirprior.fit(model="popularity").explain("miR-6860", "asthma")["known"][0]
    for pmid in range(10):
        server.add_paper(44_000_000 + pmid, 0, "A paper.")
    update.update()
    assert 43_000_000 in mirprior.load().records.pmid


def test_search_is_repeated_after_30_days_for_new_papers_and_retractions(server, prediction):
    prediction.rank(CRC)
    with closing(sqlite3.connect(get_store_path())) as database, database:
        database.execute("UPDATE disease_spans SET last_day = ?", [str(TODAY - timedelta(days=31))])
    server.add_paper(41_000_005, 3, "miR-6860 promotes colorectal carcinoma.")
    server.retracted = {41_000_001}
    server.requests.clear()
    known = prediction.rank(CRC, None, only_known=True)["mirna"].tolist()
    assert "hsa-mir-6860" in known and "hsa-mir-184" not in known
    assert server.get_fetched_pmids() == [41_000_005]


def test_public_retraction_list_marks_findings_and_mentions(server, prediction):
    finding_pmid, mention_pmid = np.setdiff1d(load_retracted_pmids(), prediction.data.all_records.pmid)[-2:].tolist()
    server.add_paper(finding_pmid, 50, "miR-6860 promotes colorectal cancer.")
    server.add_paper(mention_pmid, 50, "miR-6860 in colorectal cancer.", publication_type="Review")
    explanation = prediction.explain("miR-6860", CRC)
    papers = explanation[explanation["pmid"].isin([finding_pmid, mention_pmid])]
    assert papers["retracted"].tolist() == [True, True] and not explanation["known"][0]
    assert "apart from 1 retracted paper" in prediction.shortlist(["miR-6860"], CRC, min_abundance=0)["why"][0]
    assert "papers.mentions" not in [note.code for note in explanation.attrs["notes"]]


def test_interrupted_search_answers_from_the_store_and_resumes(server, prediction, monkeypatch, caplog):
    def fetch_once(client, pmids):
        if server.get_fetched_pmids():
            raise KeyboardInterrupt
        return fetch_records(client, pmids)

    fetch_records = eutils.PubMedClient.fetch_records
    monkeypatch.setattr(update, "BATCH_SIZE", 1)
    with monkeypatch.context() as patch:
        patch.setattr(eutils.PubMedClient, "fetch_records", fetch_once)
        assert "not searched" in get_coverage(prediction.rank(CRC))
    assert "interrupted" in caplog.text
    assert "was searched" in get_coverage(prediction.rank(CRC))
    assert server.get_fetched_pmids() == [41_000_002, 41_000_001]


@pytest.mark.parametrize("is_listening", [False, True])
def test_dead_network_is_tried_once_an_hour(server, prediction, monkeypatch, is_listening):
    monkeypatch.setattr(eutils, "PROBE_TIMEOUT_SECONDS", 0.1)
    attempts, open_response = [], eutils.open_response
    monkeypatch.setattr(eutils, "open_response", lambda *a, **k: attempts.append(1) or open_response(*a, **k))
    with socket.socket() as silent, monkeypatch.context() as patch:
        silent.bind(("127.0.0.1", 0))
        if is_listening:
            silent.listen()
        patch.setenv("MIRPRIOR_PUBMED_URL", f"http://127.0.0.1:{silent.getsockname()[1]}/")
        for disease in (CRC, "asthma"):
            note = get_coverage(prediction.rank(disease))
            assert "not searched" in note and "The last search failed" in note
    assert len(attempts) == 1
    later = time.time() + search.NETWORK_RETRY_DELAY.total_seconds() + 1
    monkeypatch.setattr(time, "time", lambda: later)
    note = get_coverage(prediction.rank(CRC))
    assert "was searched" in note and "failed" not in note


def test_unavailable_store_answers_without_a_request(server, prediction, caplog, monkeypatch):
    with open_writer(get_store_path()):
        assert "not searched" in get_coverage(prediction.rank(CRC))
    assert "Another update" in caplog.text
    shutil.rmtree(get_store_path().parent)
    get_store_path().parent.write_text("")
    assert "not searched" in get_coverage(prediction.rank(CRC))
    assert "Cannot write" in caplog.text and server.requests == []


def test_broad_heading_is_referred_to_the_full_update(server, prediction, monkeypatch):
    monkeypatch.setattr(update, "MAX_DISEASE_PAPERS", 1)
    assert "too broad" in get_coverage(prediction.rank(CRC))
    request_count = len(server.requests)
    assert "mirprior data update" in get_coverage(prediction.rank(CRC))
    assert len(server.requests) == request_count and server.get_fetched_pmids() == []
    assert "was searched" in get_coverage(prediction.rank("asthma"))
    update.update()
    assert "too broad" not in get_coverage(prediction.rank(CRC))


def test_only_a_vocabulary_disease_on_current_is_searched(server, findings):
    own = pd.DataFrame({"mirna": ["miR-21"], "disease": ["Project Falcon phenotype"]})
    mirprior.fit(["current", own], "popularity").rank("Project Falcon phenotype")
    mirprior.fit("hmdd-3.2", "popularity").rank(CRC)
    mirprior.fit(findings, "popularity").rank("lung cancer")
    assert server.requests == []


def test_invalid_query_fails_before_any_request(server, prediction):
    for run_query in (
        lambda: prediction.shortlist("missing.csv", CRC),
        lambda: prediction.rank(CRC, type="blood"),
        lambda: prediction.explain("miR-xyz", CRC),
    ):
        with pytest.raises(mirprior.InputError):
            run_query()
    assert server.requests == []


def test_empty_responses_change_nothing(pubmed):
    pubmed.add_paper(1, 200)
    pubmed.retracted = {1}
    before = update.update(TODAY - timedelta(days=300))
    for disease in (None, "lung cancer"):
        pubmed.faults["esearch"] = [send_empty_result] * 9
        with pytest.raises(mirprior.InputError, match="no paper on miRNAs"):
            update.update(disease=disease)
    assert open_store().state == before and open_store().read_retracted_pmids().tolist() == [1]


def test_oversized_record_is_skipped_once(pubmed, caplog):
    pubmed.add_paper(1, 5, abstract="A long abstract. " * 4000)
    pubmed.add_paper(2, 5)
    update.update()
    assert "Skipped 1 record" in caplog.text and open_store().read_findings()["pmid"].tolist() == ["2"]
    update.update()
    assert pubmed.get_fetched_pmids() == [2, 1]


@pytest.mark.parametrize(("term", "is_accepted"), [("asthmas", True), ("miR", False)])
def test_only_a_disease_term_may_be_unknown_to_pubmed(pubmed, term, is_accepted):
    def report_unknown_term(handler, body):
        response = json.loads(body)
        response["esearchresult"]["errorlist"] = {"phrasesnotfound": [term]}
        handler.send_body(json.dumps(response).encode())

    pubmed.add_paper(1, 5, "miR-21 promotes asthma.")
    pubmed.faults["esearch"] = [None, report_unknown_term]
    if is_accepted:
        assert update.update(disease="asthma").papers == 1
    else:
        with pytest.raises(mirprior.InputError, match="ignored a search term"):
            update.update(disease="asthma")


@pytest.mark.parametrize(
    ("disease", "title"),
    [("leukemia", "acute leukaemias"), ("stomach cancer", "gastric tumours"), ("D004938", "oesophageal cancer"),
     ("dementia", "Alzheimer's disease"), ("NSCLC", "non-small cell lung cancer"), ("anemia", "anaemia")],
)  # fmt: skip
def test_search_matches_spellings_synonyms_and_descendants(pubmed, disease, title):
    pubmed.add_paper(1, 5, f"miR-21 in {title}")
    pubmed.add_paper(2, 5, "miR-21 in psoriasis")
    update.update(disease=disease)
    assert pubmed.get_fetched_pmids() == [1]
    assert build_disease_query(get_vocabulary(), require_disease(disease).key).startswith(f"({MIRNA_QUERY}) AND (")


def test_store_of_format_1_migrates_with_nothing_fetched_again(pubmed):
    get_store_path().parent.mkdir(parents=True)
    shutil.copy(Path(__file__).parents[1] / "stored/0.2.0/pubmed-1.sqlite", get_store_path())
    fingerprint, glioma = mirprior.load("pubmed").fingerprint, require_disease("glioma")
    assert open_store().read_covered_ranges(glioma) == [DateRange(FIRST_DAY, date(2025, 6, 1))]
    for pmid in (41_000_001, 41_000_002, 41_000_009):
        pubmed.add_paper(pmid, (TODAY - date(2025, 5, 30)).days, "miR-155 promotes glioma.")
    update.update(disease="glioma")
    assert pubmed.get_fetched_pmids() == [41_000_005, 41_000_009]  # The first was missing.
    assert open_store().read_covered_ranges(glioma) == [DateRange(FIRST_DAY, TODAY)]
    assert mirprior.load("pubmed").fingerprint == fingerprint


def test_web_app_searches_in_the_background(server):
    def send_when_released(handler, body):
        server.released.wait(60)
        handler.send_body(body)

    server.faults["efetch"] = [send_when_released]
    with TestClient(create_app(Service(mirprior.load(), model="popularity")), "http://localhost") as client:
        assert client.get("/api/mirna?name=miR-21").status_code == 200
        assert "never your miRNAs" in client.get("/triage").text
        pending = client.get(url := "/pair?mirna=miR-184&disease=colorectal+cancer")
        assert pending.status_code == 202 and "Searching PubMed for Colorectal Neoplasms" in pending.text
        stored = client.get(BeautifulSoup(pending.text, "html.parser").select_one("main a.button")["href"])
        assert "Already reported" not in stored.text and "PubMed was not searched" in stored.text
        server.released.set()
        assert client.get(f"/api{url}").json()[0]["known"]
        assert "Already reported in 1 paper" in (page := client.get(url).text) and "PubMed was searched" in page
    server.requests.clear()
    service = Service(mirprior.load(), model="popularity", no_update=True)
    with TestClient(create_app(service), "http://localhost") as client:
        assert client.get("/api/disease?name=asthma").status_code == 200 and server.requests == []
