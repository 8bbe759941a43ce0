import re
import threading
from datetime import date

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from fastapi.testclient import TestClient
from hypothesis import given
from hypothesis import strategies as st

import mirprior
from mirprior.data.pool import mark_retracted
from mirprior.literature.pubmed.date_ranges import FIRST_DAY, DateRange
from mirprior.literature.pubmed.record import Record
from mirprior.literature.store.reader import get_store_path
from mirprior.literature.store.writer import open_writer
from mirprior.prediction import fitting
from mirprior.web.app import create_app
from mirprior.web.service import Service
from mirprior.web.submission import MAX_UPLOAD_BYTES


def create_client(data, source="/home/me/mine.csv", model="default"):
    return TestClient(create_app(Service(data, [source], model)), base_url="http://localhost")


@pytest.fixture(scope="module")
def client(findings):
    with create_client(findings) as client:
        for path in ("/api/disease?name=HCC", "/api/accuracy"):
            assert client.get(path).status_code == 200
        yield client


VIEWS = [
    "disease?name=lung+cancer&show=all&sort=papers",
    "disease?name=Gout&type=target&order=specific",
    "mirna?name=miR-21",
    "pair?mirna=miR-21&disease=lung+cancer",
    "pair?mirna=miR-9&disease=Gout",
    "shortlist?disease=glioma",
    "accuracy",
    "data",
]


@pytest.mark.parametrize("view", VIEWS)
def test_view_has_a_page_a_command_and_a_documented_endpoint(client, view):
    page, rows = client.get(f"/{view}"), client.get(f"/api/{view}").json()
    assert page.status_code == 200 and '<code id="command">mirprior ' in page.text
    assert "<b>x</b>" not in page.text and "/home/me" not in page.text
    assert "default-src 'self'" in page.headers["content-security-policy"]
    assert isinstance(rows[0], dict)
    assert f"/api/{view.partition('?')[0]}" in client.get("/openapi.json").json()["paths"]


def test_endpoint_matches_the_library(client, findings):
    rows = client.get("/api/disease?name=lung+cancer").json()
    table = mirprior.fit(findings).rank("lung cancer")
    assert [row["mirna"] for row in rows] == table["mirna"].tolist()
    assert [row["probability"] for row in rows] == pytest.approx(table["probability"].tolist())


def test_search_redirects_or_lists_candidates(client):
    assert str(client.get("/search?q=lung+tumour").url).endswith("/disease?name=Lung+Neoplasms")
    assert "<h1>hsa-mir-21 " in client.get("/search?q=hsa.miR.21.5p").text
    assert all(name in client.get("/search?q=GC").text for name in ("Gonorrhea", "Stomach Neoplasms"))


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("/disease?name=GC", 404),
        ("/disease", 422),
        ("/disease?name=HCC&page=0", 422),
        ("/disease?name=HCC&page=9", 400),
        ("/disease?name=HCC&model=drmda:steps=99999999", 400),
        ("/api/disease?name=HCC&format=svg&plot=pie", 400),
        ("/api/triage?disease=HCC&names=", 400),
        ("/static/..%2fapp.py", 404),
        ("/docs", 404),
    ],
)
def test_invalid_request_returns_its_status(client, path, status):
    assert client.get(path).status_code == status


@given(
    st.sampled_from(["search", "api/search", "disease", "mirna", "pair", "triage/result", "triage", "shortlist"]),
    st.text(max_size=12),
)
def test_arbitrary_text_is_escaped_and_causes_no_server_error(client, path, text):
    for value in (text, f"<i>{text}"):
        response = client.get(
            f"/{path}",
            params=dict.fromkeys(["q", "name", "mirna", "names", "contains", "name_has", "sheet"], value)
            | {"disease": "HCC"},
        )
        assert response.status_code < 500
        assert path.startswith("api") or value == text or response.text.count(value) == 0


def test_upload_is_triaged_and_not_stored(client, tmp_path, monkeypatch):
    monkeypatch.setenv("MIRPRIOR_CACHE", str(tmp_path))
    upload = {
        "data": {"disease": "lung cancer"},
        "files": {"file": ("<u>.csv", "miRNA,note\nmiR-21,secret\n<b>x</b>,b\n")},
    }
    page = client.post("/triage/result", **upload)
    assert page.status_code == 200 and page.headers["cache-control"] == "no-store"
    assert "&lt;b&gt;x" in page.text and "<u>" not in page.text
    assert [row["status"] for row in client.post("/api/triage", **upload).json()] == ["known", "unresolved"]
    assert not list(tmp_path.rglob("*"))


def test_oversized_or_chunked_upload_is_rejected_before_reading(client):
    headers = {"content-length": str(MAX_UPLOAD_BYTES + 1)}
    assert client.post("/api/triage", content=b"x", headers=headers).status_code == 413
    assert client.post("/triage/result", content=iter([b"x"])).status_code == 411


def test_untrusted_host_header_is_rejected(client):
    assert client.get("/", headers={"host": "elsewhere.example"}).status_code == 400


def test_pending_fit_shows_progress_and_does_not_block_other_pages(client, monkeypatch, tmp_path):
    monkeypatch.setenv("MIRPRIOR_CACHE", str(tmp_path))
    release, fit_model = threading.Event(), fitting.fit_model
    monkeypatch.setattr(fitting, "fit_model", lambda *args: release.wait(60) and fit_model(*args))
    response = client.get("/disease?name=lung+cancer&model=hgimda")
    assert response.status_code == 202 and "<progress" in response.text
    assert [client.get(path).status_code for path in ("/", "/disease?name=heart+failure&show=known")] == [200, 200]
    release.set()
    assert client.get("/api/disease?name=lung+cancer&model=hgimda").status_code == 200


def test_type_grid_marks_only_reported_types():
    rows = [("mir-21", "Glioma", "epigenetics"), ("mir-22", "Glioma", "genetics"), ("mir-23a", "Gout", "target")]
    with create_client(mirprior.load(pd.DataFrame(rows, columns=["mirna", "disease", "type"]))) as client:
        client.get("/api/disease?name=Glioma")
        assert client.get("/disease?name=Glioma&show=known").text.count('reported">known') == 2


def test_file_with_pasted_list_is_rejected(client):
    form = {"disease": "glioma", "names": "miR-155"}
    page = client.post("/triage/result", data=form, files={"file": ("old.txt", "miR-21")})
    assert page.status_code == 400 and "only one of them" in page.text and "miR-155</textarea>" in page.text


def test_invalid_number_preserves_the_form_values(client):
    page = client.post("/triage/result", data={"disease": "glioma", "names": "miR-155", "alpha": "7"})
    assert page.status_code == 422 and "miR-155</textarea>" in page.text


def test_paper_shows_its_disease_code_year_and_retraction(made_up):
    rows = [("mir-21", "NSCLC", "genetics_GWAS", 26_000_000), ("mir-21", "Lung Neoplasms", "target gene", 23_500_000)]
    table = pd.concat([made_up(rows=60), pd.DataFrame(rows, columns=["mirna", "disease", "type", "pmid"])])
    with create_client(mark_retracted(mirprior.load(table), np.array([23_500_000]))) as client:
        client.get("/api/disease?name=Glioma")
        page = BeautifulSoup(client.get("/pair?mirna=mir-21&disease=lung+cancer").text, "html.parser")
    non_retracted, retracted = (" ".join(paper.text.split()) for paper in page.select("#papers .paper"))
    assert [year.text for year in page.select("#papers .year")] == ["2015", "2013"]
    assert "Non-Small-Cell Lung" in non_retracted and "GWAS" in non_retracted and "retracted" not in non_retracted
    assert "retracted" in retracted


def test_accuracy_page_matches_the_precision_note_of_a_ranking(dated):
    with create_client(dated) as client:
        client.get("/api/disease?name=Glioma")
        note = re.search(r"Tested on .*popularity: \d+%\)", client.get("/disease?name=Glioma").text)[0]
        page = client.get("/accuracy").text
    assert note in page and page.count("Precision at 10</b>") == 1


def test_data_page_lists_active_sources_separately(real):
    with create_client(mirprior.load("example"), "example") as client:
        page = BeautifulSoup(client.get("/data").text, "html.parser")
    in_use, on_disk = ([name.text for name in page.select(f"#{list_id} b")] for list_id in ("in-use", "on-disk"))
    assert "example" in in_use and "hmdd-3.2" in on_disk and not set(in_use) & set(on_disk)
    assert "evidence to 2018-03" in page.text and "mirprior data update" in page.text


def test_search_reports_a_former_name_and_an_orthologue(real):
    with create_client(mirprior.load("example")) as client:
        client.get("/api/disease?name=Glioma")
        assert "miR-422b is read as hsa-mir-378a (former name)" in client.get("/search?q=miR-422b").text
        assert "/mirna?name=hsa-mir-21" in client.get("/search?q=mmu-miR-21a-5p").text


def test_pubmed_store_content_appears_on_the_pages(tmp_path, monkeypatch):
    monkeypatch.setenv("MIRPRIOR_DATA", str(tmp_path))
    papers = [
        Record(41_000_001, 2025, "miR-21 promotes glioma", "miR-21 was raised in glioma."),
        Record(41_000_002, 2024, "miR-22 in <b>glioma</b>", "We review miR-22.", ("Review",)),
        Record(41_000_003, 2025, "miR-22 promotes asthma", "miR-22 was raised in asthma."),
    ]
    with open_writer(get_store_path()) as writer:
        writer.add_records(papers)
        writer.mark_covered(DateRange(FIRST_DAY, date(2025, 6, 1)))
    with create_client(mirprior.load("pubmed"), "pubmed", "popularity") as client:
        assert client.get("/api/disease?name=glioma").status_code == 200
        ranking, pair, data = (
            BeautifulSoup(client.get(path).text, "html.parser")
            for path in ("/disease?name=glioma", "/pair?mirna=mir-22&disease=glioma", "/data")
        )
    assert ranking.select_one("#ranking .detail").text == "1 mention"
    assert pair.select_one("#mentions .year").text == "2024" and papers[1].title in pair.select_one("#mentions").text
    assert "pubmed" in data.select_one("#in-use").text and "3 papers have been read" in data.text
