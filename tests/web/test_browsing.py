"""The search, disease and pair pages in Chromium."""

import shlex
import threading

import pandas as pd
import pytest
from playwright.sync_api import expect

import mirprior
from mirprior.prediction import fitting

LUNG_CANCER_URL = "/disease?name=lung+cancer"


def get_mirna_names(page):
    return page.locator("#ranking .mirna").all_text_contents()


def click_and_wait(page, control):
    with page.expect_navigation():
        control.click()


def apply_filters(page):
    click_and_wait(page, page.get_by_role("button", name="Apply"))


def test_back_navigation_restores_controls_that_match_the_rows(page):
    page.goto(LUNG_CANCER_URL)
    rows = get_mirna_names(page)
    page.get_by_label("Show").select_option("known")
    page.get_by_label("Name has").fill("mir-12")
    apply_filters(page)
    assert get_mirna_names(page) != rows
    page.go_back()
    expect(page.get_by_label("Show")).to_have_value("predicted")
    expect(page.get_by_label("Name has")).to_have_value("")
    assert get_mirna_names(page) == rows


def test_page_command_returns_the_displayed_rows(page, run, study_file):
    page.goto(f"{LUNG_CANCER_URL}&show=all&sort=papers")
    page.get_by_label("Name has").fill("mir-1")
    apply_filters(page)
    for _ in range(2):
        click_and_wait(page, page.get_by_role("link", name="Next"))
    arguments = shlex.split(page.locator("#command").inner_text())[1:]
    rows = run(*arguments, "--format", "json", cwd=study_file.parent)
    assert [row["mirna"] for row in rows] == get_mirna_names(page) != []


def test_download_has_the_selected_rows_and_describes_its_filter(page, click_download):
    page.goto(f"{LUNG_CANCER_URL}&contains=mir-1&sort=specific")
    page.get_by_label("How many rows").fill("30")
    download = click_download(page.get_by_role("button", name="TSV"))
    assert download.suggested_filename == "mirprior-rank-lung-neoplasms.tsv"
    names = pd.read_csv(download.path(), sep="\t")["mirna"].tolist()
    assert len(names) == 30 and names[:25] == get_mirna_names(page)
    svg = page.request.get("/api/disease?name=lung+cancer&contains=mir-1&top=30&format=svg").text()
    assert "named like" in svg and svg.count("<!-- hsa-mir-") == 30


def test_empty_ranking_has_no_plot_button_and_its_plot_url_shows_an_error(page):
    page.goto(f"{LUNG_CANCER_URL}&contains=nothing")
    expect(page.get_by_role("button", name="Plot")).to_have_count(0)
    page.goto("/api/disease?name=lung+cancer&contains=nothing&format=png")
    expect(page.get_by_role("alert")).to_contain_text("no plot")
    click_and_wait(page, page.get_by_role("link", name="Back to the result"))
    expect(page.get_by_label("Name has")).to_have_value("nothing")


@pytest.mark.parametrize(
    ("parameter", "expected"), [("type=target", "for target evidence"), ("order=specific", "specific")]
)
def test_pair_page_shows_the_rank_from_the_ranking_and_the_reasons(page, parameter, expected):
    page.goto(f"{LUNG_CANCER_URL}&{parameter}")
    row = page.locator("#ranking tbody tr").nth(6)
    probability = row.locator("td").nth(2).inner_text()
    click_and_wait(page, row.locator(".mirna"))
    expect(page.locator("#rank")).to_have_text("7")
    expect(page.locator("#probability")).to_have_text(probability)
    expect(page.locator(".verdict")).to_contain_text(expected)
    expect(page.locator("#reasons")).to_contain_text("Popularity")


def test_indirect_paper_count_matches_between_ranking_and_pair_page(page):
    page.goto("/disease?name=lung+adenocarcinoma&contains=mir-126")
    expect(page.locator("#ranking .indirect")).to_have_text("5")
    click_and_wait(page, page.locator("#ranking .mirna"))
    expect(page.get_by_text("Indirect papers (5)")).to_be_visible()
    expect(page.locator("#indirect-papers .paper")).to_have_count(5)
    page.locator("h1").get_by_role("button", name="related").click()
    expect(page.locator("#term-related")).to_be_visible()


def test_keyboard_selects_a_suggestion_unless_the_text_has_changed(page):
    for suffix, heading in (("", "Lung Diseases"), (" adenocarcinoma", "Adenocarcinoma")):
        page.goto("/")
        page.get_by_role("combobox").fill("lung")
        expect(page.get_by_role("option").first).to_contain_text("Lung Diseases")
        page.route("**/api/search*", lambda route: None)  # Later suggestion requests never complete.
        page.keyboard.press("ArrowDown")
        page.keyboard.type(suffix)
        page.keyboard.press("Enter")
        expect(page.locator("h1")).to_contain_text(heading)
        page.unroute_all(behavior="ignoreErrors")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("mmu-miR-21a-5p", "not human"),
        ("miR-17-92", "a cluster"),
        ("hsa.miR.21.5p", "read as hsa-mir-21"),
        ("mri-21", "hsa-mir-21"),
        ("gliomma", "Glioma"),
    ],
)
def test_search_reports_the_resolution_and_preserves_the_text(page, text, expected):
    page.goto("/")
    page.get_by_role("combobox").fill(text)
    with page.expect_navigation():
        page.keyboard.press("Enter")
    expect(page.locator("main")).to_contain_text(expected)
    expect(page.locator("#q")).to_have_value(text)


@pytest.mark.parametrize("text", ["miR-21-5p", "miR21"])
def test_name_filter_resolves_a_mirna_name(page, text):
    page.goto("/disease?name=glioma")
    page.get_by_label("Name has").fill(text)
    apply_filters(page)
    assert get_mirna_names(page) == ["hsa-mir-21"]
    assert page.evaluate("[...document.forms].every((form) => typeof form.contains == 'function')") is True


def test_changing_one_parameter_preserves_the_others(page):
    page.goto(f"{LUNG_CANCER_URL}&type=target")
    click_and_wait(page, page.get_by_role("link", name="miRNA", exact=True))
    page.get_by_label("Show").select_option("all")
    apply_filters(page)
    assert get_mirna_names(page) == sorted(get_mirna_names(page))
    click_and_wait(page, page.get_by_role("complementary").get_by_role("link", name="Adenocarcinoma").first)
    expect(page.get_by_label("Evidence").last).to_have_value("target")
    expect(page.locator("[aria-sort]")).to_have_text("miRNA")

    page.goto("/pair?mirna=let-7&disease=glioma&type=tissue")
    click_and_wait(page, page.get_by_role("link", name="hsa-let-7a"))
    expect(page.locator("h1")).to_contain_text("hsa-let-7a and Glioma")
    expect(page.locator(".verdict")).to_contain_text("tissue")


def test_search_text_is_preserved_while_polling_for_a_fit(page, monkeypatch):
    release, fit_model = threading.Event(), fitting.fit_model
    monkeypatch.setattr(fitting, "fit_model", lambda *args: release.wait(120) and fit_model(*args))
    try:
        page.goto(f"{LUNG_CANCER_URL}&model=hgimda")
        page.locator("#q").fill("heart fail")
        with page.expect_response(lambda response: "hgimda" in response.url and response.status == 202):
            expect(page.locator("progress")).to_be_visible()
    finally:
        release.set()
    expect(page.locator("#ranking")).to_be_visible()
    expect(page.locator("#q")).to_have_value("heart fail")
    expect(page.locator("#q")).to_be_focused()


def test_cold_start_error_links_to_the_default_model(page):
    page.goto("/disease?name=gout&model=rwrmda")
    page.get_by_role("link", name="Use the model “default”").click()
    expect(page.locator("#ranking tbody tr")).to_have_count(25)


def test_accuracy_page_with_too_few_pairs_links_to_the_data_page(page, serve_data):
    pairs = pd.DataFrame({"mirna": ["mir-21", "mir-22", "mir-23a"], "disease": ["Glioma", "Glioma", "Gout"]})
    with serve_data(mirprior.load(pairs)) as base_url:
        page.goto(f"{base_url}/accuracy")
        expect(page.locator(".verdict")).to_contain_text("too few diseases")
        page.get_by_role("link", name="See which data is in use").click()
        expect(page.locator("#in-use")).to_contain_text("study.csv")


def test_command_uses_double_quotes_for_a_windows_client(open_page):
    page = open_page(user_agent="Mozilla/5.0 (Windows NT 10.0; Win64; x64)")
    page.goto("/disease?name=Carcinoma,+Non-Small-Cell+Lung")
    expect(page.locator("#command")).to_contain_text('mirprior rank "Carcinoma, Non-Small-Cell Lung" --top 25')


def test_mobile_viewport_shows_the_warning_and_the_download_buttons(open_page):
    page = open_page(viewport={"width": 375, "height": 667})
    page.goto("/disease?name=gout")
    expect(page.locator(".warning").get_by_text("borrowed")).to_be_in_viewport(ratio=1)
    page.get_by_role("link", name="Download").click()
    button = page.get_by_role("button", name="Excel")
    expect(button).to_be_in_viewport(ratio=1)
    assert button.bounding_box()["height"] >= 44
    page.goto("/pair?mirna=mir-21&disease=lung+cancer")
    box = page.locator(".paper").bounding_box()
    assert box["x"] + box["width"] <= 375
