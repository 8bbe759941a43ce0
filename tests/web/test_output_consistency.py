"""Under any filters, the page, the download, the endpoint and the page's command return the same rows."""

import io
import json
import shlex

import pandas as pd
import pytest
from bs4 import BeautifulSoup
from click.testing import CliRunner
from fastapi.testclient import TestClient
from hypothesis import given, settings
from hypothesis import strategies as st

import mirprior
from mirprior.cli.app import app
from mirprior.web.app import create_app
from mirprior.web.pages import ROWS_PER_PAGE
from mirprior.web.service import Service

NAME_FILTERS = st.sampled_from(["", "", "mir-1", "miR21", "-12", " MIR-2 ", "it's $x", "hsa-miR-126-3p"])
TABLE = "miRNA,logFC,other,FDR\nU6,0,0,1\n" + "".join(
    f"miR-{number},{number % 7 - 3},{number % 3},{number % 9 / 100}\n" for number in [21, *range(101, 140)]
)


@pytest.fixture(scope="module")
def client(study_file):
    (study_file.parent / "mine.csv").write_text(TABLE)
    service = Service(mirprior.load(study_file), [str(study_file)])
    with pytest.MonkeyPatch.context() as patch, TestClient(create_app(service), base_url="http://localhost") as client:
        patch.chdir(study_file.parent)
        for model in ("default", "ridge"):
            assert client.get("/api/disease", params={"name": "glioma", "model": model}).status_code == 200
        yield client


def parse_page(response):
    assert response.status_code == 200, response.text
    return BeautifulSoup(response.text, "html.parser")


def run_page_command(page):
    result = CliRunner().invoke(app, [*shlex.split(page.select_one("#command").text)[1:], "--format", "json"])
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


@settings(max_examples=30)
@given(
    st.fixed_dictionaries(
        {
            "name": st.sampled_from(["lung cancer", "Carcinoma, Non-Small-Cell Lung", "gout"]),
            "show": st.sampled_from(["predicted", "known", "all"]),
            "type": st.sampled_from(["", "target", "tissue"]),
            "order": st.sampled_from(["score", "specific"]),
            "sort": st.sampled_from(["rank", "mirna", "probability", "specific", "papers", "indirect_papers"]),
            "model": st.sampled_from(["default", "ridge"]),
            "name_has": NAME_FILTERS,
        }
    ).filter(lambda filters: filters["model"] == "default" or filters["name"] != "gout"),
    st.integers(0, 2),
)
def test_ranking_is_identical_in_every_output(client, filters, page_offset):
    page, skipped_count = parse_page(client.get("/disease", params=filters)), 0
    for _ in range(page_offset):
        if next_link := page.select_one("[rel=next]"):
            page, skipped_count = parse_page(client.get(next_link["href"])), skipped_count + ROWS_PER_PAGE
    page_rows = [(row.td.text, row.a.text) for row in page.select("#ranking tbody tr:has(.mirna)")]

    endpoint_rows = client.get(page.select_one("#as-json")["href"]).json()
    assert [(str(row["rank"]), row["mirna"]) for row in endpoint_rows] == page_rows
    assert run_page_command(page) == endpoint_rows
    if page_rows:
        form = {field["name"]: field["value"] for field in page.select("form[action='/api/disease'] input")}
        download = pd.read_csv(
            io.BytesIO(client.get("/api/disease", params=form | {"format": "csv"}).content), dtype=str
        )
        assert list(zip(download["rank"], download["mirna"], strict=True))[skipped_count:][:ROWS_PER_PAGE] == page_rows


@settings(max_examples=20)
@given(
    st.fixed_dictionaries(
        {
            "significant": st.booleans(),
            "unreported": st.booleans(),
            "alpha": st.sampled_from([0.05, 0.02]),
            "sort": st.sampled_from(["input", "p_value", "up", "down", "rank", "papers"]),
            "change_column": st.sampled_from(["", "other", "none"]),
            "name_has": NAME_FILTERS,
        }
    )
)
def test_triage_is_identical_in_every_output(client, filters):
    request = {"data": {"disease": "lung cancer", **filters}, "files": {"file": ("mine.csv", TABLE)}}
    page = parse_page(client.post("/triage/result", **request, headers={"X-Requested-With": "fetch"}))
    page_rows = [label.text for label in page.select("#triage .label")]

    endpoint_rows = client.post("/api/triage", **request).json()
    assert [row["miRNA"] for row in endpoint_rows] == page_rows
    assert run_page_command(page) == endpoint_rows
    if page_rows:
        download = client.post(page.select_one("[formaction$='format=csv']")["formaction"], **request)
        assert pd.read_csv(io.BytesIO(download.content))["miRNA"].tolist() == page_rows
