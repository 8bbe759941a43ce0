"""Every verdict and figure states its scope, at every viewport width."""

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

import mirprior
from mirprior.calibration.validation import get_test_years, run_validation
from mirprior.data.training import select_training_subset
from mirprior.models.registry import build_model
from mirprior.web.rendering import render_type_cells


@pytest.mark.parametrize("width", [375, 1280])
def test_parent_disease_papers_appear_in_the_row_and_the_verdict(open_page, width):
    page = open_page(viewport={"width": width, "height": 1200})
    page.goto("/disease?name=lung+adenocarcinoma&contains=mir-126")
    expect(page.locator("#ranking").get_by_text("5 papers under Lung Neoplasms")).to_be_in_viewport(ratio=1)
    page.locator("#ranking .mirna").click()
    expect(page.locator(".verdict b").first).to_have_text("May not be new: 5 papers under Lung Neoplasms.")
    expect(page.locator("#reasons tr").last).to_contain_text("calibrated to the probability")


def test_ranking_by_type_defines_unreported_and_probability(page):
    page.goto("/disease?name=lung+cancer&type=circulation&contains=mir-126")
    expect(page.locator("#by-type")).to_contain_text("means not by circulation evidence")
    expect(page.locator("#ranking th").nth(2)).to_contain_text("by circulation")
    expect(page.locator("#ranking .caveat")).to_have_text("reported by other evidence")
    page.locator("#ranking .mirna").click()
    expect(page.locator(".verdict")).to_contain_text("reports it by circulation evidence")
    page.goto("/pair?mirna=mir-126&disease=glioma")
    expect(page.locator(".verdict b").first).to_have_text("Not in this evidence.")
    expect(page.locator(".verdict")).to_contain_text("reports it by any evidence")


def test_likeliest_type_is_bold_regardless_of_the_requested_type():
    row = {"known_types": "tissue", "type": "circulation", "p_circulation": 0.02, "p_target": 0.13, "p_tissue": 1}
    cells = BeautifulSoup(render_type_cells(row, ["circulation", "target", "tissue"]), "html.parser")
    assert [cell.text for cell in cells.select(".likeliest")] == ["13%"]


def test_accuracy_page_shows_the_held_out_years(page, serve_data, made_up, findings):
    table = made_up(rows=600, mirnas=130)
    data = mirprior.load(table.assign(pmid=19_500_000 + 20_000 * (table["pmid"] - table["pmid"].min())))
    validation = run_validation(build_model("popularity", 0), select_training_subset(data), 0)
    test_years = validation.full_data.paper_years[len(validation.training_data.paper_years) :]
    with serve_data(data) as base_url:
        page.goto(f"{base_url}/accuracy")
        expect(page.locator("#tested-on")).to_contain_text(f"about {int(test_years[0])} to {int(test_years[-1])}")
        page.close()
    assert get_test_years(findings) == []


def test_slow_biology_page_shows_a_notice(page):
    page.goto("/disease?name=glioma")
    page.route("**/pair?*", lambda route: route.fulfill(status=204))  # No navigation, as during a slow response.
    page.locator("#ranking .mirna").first.click()
    expect(page.locator("#slow-page-notice")).to_contain_text("downloads and reads the biology sources")


def test_banner_follows_a_result_that_arrives_without_navigation(real, page, serve_data):
    with serve_data(mirprior.load(), ["current"]) as url:
        page.goto(f"{url}/triage?disease=sepsis&model=popularity")
        expect(page.locator(".evidence")).to_contain_text("March 2023")
        page.locator("textarea").fill("miR-21")
        page.get_by_role("button", name="Triage", exact=True).click()
        expect(page.locator(".evidence")).to_contain_text("October 2018 for this disease")
