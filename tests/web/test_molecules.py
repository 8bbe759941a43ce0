"""Pages and their links preserve the molecule that the user named."""

import base64

import pandas as pd
import pytest
from bs4 import BeautifulSoup
from fastapi.testclient import TestClient

import mirprior
from mirprior.data.pool import mark_retracted
from mirprior.web.app import create_app
from mirprior.web.service import Service

FINDINGS = [
    ("hsa-mir-21", "Lung Neoplasms", 101),
    ("hsa-mir-155", "Lung Neoplasms", 102),
    ("hsa-mir-16", "Glioma", 103),
    ("hsa-mir-208a", "Heart Failure", 104),
    ("hsa-mir-208", "Glioma", 30_000_000),
    ("hsa-mir-208", "Lung Neoplasms", 30_000_001),
]


@pytest.fixture
def get_page(real):
    data = mirprior.load(pd.DataFrame(FINDINGS, columns=["mirna", "disease", "pmid"]))
    service = Service(mark_retracted(data, [30_000_000]), ["findings.csv"], "popularity")
    with TestClient(create_app(service), base_url="http://localhost") as client:
        client.get("/api/disease?name=glioma")

        def request_page(url, **form):
            response = client.post(url, data=form) if form else client.get(url)
            assert response.status_code == 200, response.text
            return BeautifulSoup(response.text, "html.parser")

        yield request_page


def get_reagents(page):
    return [item.find(["b", "a"]).text for item in page.select(".reagents li")]


def test_star_arm_is_preserved_across_links(get_page):
    mirna_page = get_page("/search?q=miR-21*")
    pair_page = get_page(mirna_page.find("a", string="Lung Neoplasms")["href"])
    for page in (mirna_page, pair_page, get_page(pair_page.select_one("h1 a")["href"])):
        assert get_reagents(page) == ["hsa-miR-21-3p", "hsa-miR-21-5p"]
        assert "hsa-miR-21-3p is the minor arm" in page.text
    assert "hsa-miR-21-5p is the dominant arm" in get_page(pair_page.select_one(".reagents a")["href"]).text


@pytest.mark.parametrize(
    ("label", "expected"),
    [("000101_mmu-miR-155-5p", "mmu-miR-155-5p"), ("miR-16-1*", "hsa-miR-16-1-3p"), ("hsa-miR-107-5p", "5p")],
)
def test_triage_row_and_shortlist_card_link_to_the_named_reagent(get_page, label, expected):
    form = {"names": label, "disease": "glioma", "include_known": "true", "min_abundance": "0"}
    triage = get_page("/triage/result", **form)
    shared = get_page(triage.select_one("#share-link")["href"])
    links = [page.select_one("a.label") for page in (triage, shared)]
    for link in (*links, get_page("/shortlist/result", **form).select_one("#shortlist h2 a")):
        assert get_reagents(get_page(link["href"]))[0] == expected


def test_species_is_shared_with_unprefixed_names(get_page):
    triage = get_page("/triage/result", names="miR-503*,miR-322-5p", disease="glioma", species="mouse")
    content = base64.b64decode(triage.select_one("#share-file")["href"].partition(",")[2]).decode()
    for page in (
        get_page(triage.select_one("#share-link")["href"]),
        get_page("/triage/result", names=content, disease="glioma"),
    ):
        assert "mmu-miR-503-3p" in page.select_one("a.label")["href"]


def test_each_mirna_of_a_probe_links_to_its_arm(get_page):
    triage = get_page("/triage/result", names="hsa-miR-215-3p/192-5p", disease="glioma")
    links = {link.text: link["href"].rpartition("=")[2] for link in triage.select("[popover] a")}
    assert links == {"hsa-mir-215": "hsa-miR-215-3p", "hsa-mir-192": "hsa-miR-192-5p"}


def test_retracted_family_paper_does_not_affect_the_verdict(get_page):
    assert get_page("/pair?mirna=miR-208a&disease=glioma").select_one(".verdict b").text == "Not in this evidence."
    verdict = get_page("/pair?mirna=miR-208a&disease=lung+cancer").select_one(".verdict b").text
    assert verdict == "May not be new: 1 paper on its family."
