"""A user's table, from upload to shortlist, in Chromium."""

import re
import subprocess
import sys
from contextlib import contextmanager

import openpyxl
import pandas as pd
import pytest
from playwright.sync_api import expect

LABELS = ["miR-21", "miR-155", "miR-424", "miR-204", "U6", "RNU48", "novel_1"]
TWO_CONTRASTS = (
    "miRNA,log2FC_drug,padj_drug,log2FC_tumour,padj_tumour\nmiR-21,1.5,0.9,-2,0.001\nmiR-126,1.1,0.01,-1,0.8\n"
)


def get_labels(page):
    return page.locator("#triage .label")


def test_long_table_is_filtered_sorted_and_downloaded(page, submit_triage, click_download, results_file):
    submit_triage(results_file)
    expect(page.locator("#count")).to_contain_text("2,000 of 2,000")
    expect(page.locator("#parse-report")).to_contain_text("adjusted p-value from padj")
    assert page.evaluate("document.documentElement.scrollHeight") < 2500

    page.get_by_label("Significant only").click()
    expect(page.locator("#command")).to_contain_text("--significant")
    page.get_by_label("Not known only").click()
    expect(page.locator("#command")).to_contain_text("--unreported")
    page.get_by_role("button", name="Adj. p").click()
    expect(page.locator("#command")).to_contain_text("--sort p_value")
    expect(page.locator(".tabulator-row").first).to_contain_text("1e-280")

    download = click_download(page.get_by_role("button", name="CSV"))
    rows = pd.read_csv(download.path())
    assert download.suggested_filename == "mirprior-triage-lung-neoplasms.csv"
    assert rows["padj"].is_monotonic_increasing and rows["padj"].max() < 0.05 and "known" not in set(rows["status"])
    expect(page.locator("#count")).to_contain_text(f"{len(rows):,} of 2,000")
    assert get_labels(page).all_text_contents()[:10] == rows["miRNA"][:10].tolist()


def test_selection_is_synchronised_between_volcano_and_table(page, submit_triage, results_file):
    submit_triage(results_file)
    page.locator('#volcano [data-row="1500"]').click()
    expect(page.locator(".tabulator-selected .label")).to_have_text("hsa-miR-851-3p")
    expect(page.locator(".tabulator-selected .label")).to_be_in_viewport()
    page.locator(".tabulator-row", has_text="hsa-miR-852-3p").locator('[tabulator-field="1"]').click()
    expect(page.locator("#marker text")).to_have_text("hsa-miR-852-3p")


def test_back_from_a_pair_or_shortlist_restores_the_triage(page, submit_triage, click_download, tmp_path):
    (tmp_path / "mine.csv").write_text("miRNA,logFC,FDR\nmiR-126-3p,-2,0.01\nbanana,1,0.5\nlet-7a,3,0.001\n")
    submit_triage(tmp_path / "mine.csv")
    page.get_by_label("Significant only").click()
    expect(get_labels(page)).to_have_count(2)
    page.get_by_role("link", name="miR-126-3p").click()
    expect(page.locator(".verdict")).to_contain_text("Already reported")
    page.go_back()
    expect(get_labels(page)).to_have_text(["miR-126-3p", "let-7a"])
    expect(page.get_by_label("Significant only")).to_be_checked()

    click_download(page.get_by_role("button", name="Excel")).save_as(tmp_path / "triage.xlsx")
    assert openpyxl.load_workbook(tmp_path / "triage.xlsx").active["D2"].value == "hsa-mir-126"
    page.get_by_role("button", name="Shortlist for the bench").click()
    expect(page.locator("#shortlist h2")).to_have_text([re.compile("let-7a")])
    page.go_back()
    expect(get_labels(page)).to_have_count(2)


def test_result_url_contains_no_list_and_shows_a_notice(page, submit_triage, open_page):
    submit_triage("miR-21\nmiR-126")
    page.reload()
    expect(get_labels(page)).to_have_count(2)
    new_page = open_page()
    new_page.goto(page.url)
    expect(new_page.get_by_text("This URL contains no list")).to_be_visible()
    expect(new_page.locator("#disease")).to_have_value("lung cancer")


def test_error_preserves_the_form_values(page, submit_triage, tmp_path):
    (tmp_path / "empty.csv").write_text("")
    submit_triage(tmp_path / "empty.csv")
    expect(page.get_by_role("alert")).to_contain_text("empty")
    expect(page.locator("#disease")).to_have_value("lung cancer")

    submit_triage("miR-21\nmiR-126", "gliomma")
    expect(page.locator("#names")).to_have_value("miR-21\nmiR-126")
    page.get_by_role("alert").get_by_role("button", name="Glioma", exact=True).click()
    expect(get_labels(page)).to_have_text(["miR-21", "miR-126"])


def test_ambiguous_contrast_can_be_selected_and_overridden(page, submit_triage, tmp_path):
    (tmp_path / "two.csv").write_text(TWO_CONTRASTS)
    submit_triage(tmp_path / "two.csv")
    expect(page.get_by_role("alert")).to_contain_text("“Change column”")
    page.get_by_label("Change column").select_option("log2FC_tumour")
    page.get_by_role("button", name="Triage").click()
    expect(page.locator(".tabulator-row").first).to_contain_text("-2.00")
    page.get_by_text("Correct how it was read").click()
    page.get_by_label("Change column").select_option("log2FC_drug")
    expect(page.locator(".tabulator-row").first).to_contain_text("+1.50")
    expect(page.locator("#command")).to_contain_text("--change-column log2FC_drug")


def test_list_pasted_after_back_navigation_replaces_the_file(page, submit_triage, tmp_path):
    (tmp_path / "old.txt").write_text("miR-101\nmiR-102\n")
    submit_triage(tmp_path / "old.txt")
    page.go_back()
    expect(page.locator("h1")).to_have_text("Triage your results")
    expect(page.locator("#file")).to_have_value(re.compile("old.txt"))
    page.locator("#names").fill("miR-21")
    page.get_by_role("button", name="Triage").click()
    expect(get_labels(page)).to_have_text(["miR-21"])


def test_share_link_returns_the_same_rows_before_and_after_sorting(page, submit_triage):
    submit_triage("\n".join(LABELS))
    expect(get_labels(page)).to_have_text(LABELS)
    page.goto(page.locator("#share-link").get_attribute("href"))
    expect(get_labels(page)).to_have_text(LABELS)
    page.get_by_label("Sort").select_option("papers")
    expect(page.locator("#command")).to_contain_text("--sort papers")
    expect(get_labels(page)).to_have_count(7)


@pytest.mark.parametrize(
    "table",
    [
        "miRNA,precursor,note\nUpregulated,,\nhsa-miR-21-5p,hsa-mir-21,patient P017\nmiR-424,hsa-mir-424,patent\n",
        "miRNA,logFC\nhsa-miR-21-5p,1\nP017,2\nmmu-miR-21 patient P017,1\nmiR-424,1\n* patient P017 relapsed,\n",
    ],
)
def test_shared_link_and_file_contain_no_free_text(page, submit_triage, click_download, table):
    submit_triage(table)
    link, file = page.locator("#share-link").get_attribute("href"), click_download(page.locator("#share-file")).path()
    for shared in (link, file.read_text()):
        assert "hsa-miR-21-5p" in shared and "miR-424" in shared
        assert not re.search("P017|pat|Upregulated", shared)


@contextmanager
def run_server_process(host, data):
    command = [sys.executable, "-m", "mirprior", "serve", "--data", data, "--host", host, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http://[\d.]+:\d+", server.stderr.readline())[0]
        finally:
            server.kill()


@pytest.mark.skipif(sys.platform != "linux", reason="needs a second loopback IP address")
def test_link_and_file_are_shared_between_two_servers(page, submit_triage, click_download, study_file, tmp_path):
    with run_server_process("127.0.0.2", study_file) as other_url:
        submit_triage("\n".join(LABELS), base_url=other_url)
        link = page.locator("#share-link").get_attribute("href")
        assert link.startswith(other_url)
        page.goto(link)
        expect(get_labels(page)).to_have_text(LABELS)

        names = [*LABELS, *(f"hsa-miR-{number}-5p" for number in range(101, 394))]
        submit_triage("\n".join(names))
        expect(page.locator("#share-link")).to_have_count(0)
        expect(page.get_by_text("There is no link, since")).to_be_visible()
        click_download(page.locator("#share-file")).save_as(tmp_path / "names.txt")
        submit_triage(tmp_path / "names.txt", base_url=other_url)
        assert pd.read_csv(click_download(page.get_by_role("button", name="CSV")).path()).iloc[:, 0].tolist() == names


def test_result_has_rows_and_workbook_without_javascript(open_page, tmp_path):
    (tmp_path / "mine.txt").write_text("miR-21\nmiR-126\n")
    page = open_page(java_script_enabled=False)
    page.goto("/triage?disease=glioma")
    page.locator("#file").set_input_files(tmp_path / "mine.txt")
    page.get_by_role("button", name="Triage").click()
    expect(get_labels(page)).to_have_text(["miR-21", "miR-126"])
    expect(page.get_by_role("link", name="Excel")).to_have_attribute("href", re.compile("^data:application/vnd"))


def test_ambiguous_sheets_are_listed_as_buttons(page, submit_triage, tmp_path):
    with pd.ExcelWriter(tmp_path / "two.xlsx") as workbook:
        for sheet, header, change in (("Tumour vs normal", "logFC", 2), ("Met, primary", "log2FoldChange", -3)):
            table = pd.DataFrame({"miRNA": ["miR-21", "miR-126"], header: change, "FDR": 0.01})
            table.to_excel(workbook, sheet_name=sheet, index=False)
    submit_triage(tmp_path / "two.xlsx")
    page.get_by_role("alert").get_by_role("button", name="Met, primary").click()
    expect(page.locator(".tabulator-row").first).to_contain_text("-3.00")


@pytest.mark.parametrize("width", [375, 1280])
def test_wide_last_row_is_not_clipped_and_its_note_is_visible(page, submit_triage, tmp_path, width):
    rows = [f"miR-{number},1,0.5" for number in range(101, 220)]
    (tmp_path / "late.csv").write_text("\n".join(["miRNA,logFC,FDR", *rows, "not_a_known_name,12.5,0.00023"]))
    page.set_viewport_size({"width": width, "height": 800})
    submit_triage(tmp_path / "late.csv")
    expect(page.locator(".tabulator-row").first).to_be_visible()
    page.locator('#volcano [data-row="119"]').click()
    row = page.locator(".tabulator-selected")
    expect(row).to_contain_text("0.00023")
    overflow = "elements => Math.max(...elements.map(element => element.scrollWidth - element.clientWidth))"
    assert row.locator(".tabulator-cell").evaluate_all(overflow) == 0
    if width == 1280:
        assert page.locator(".tabulator-tableholder").evaluate_all(overflow) == 0

    label = page.locator("#marker text").bounding_box()
    assert label["x"] + label["width"] <= width
    expect(page.locator("#volcano figcaption")).to_contain_text("unscored or unresolved")
    expect(row.get_by_role("button", name="note")).to_be_in_viewport(ratio=1)
    row.get_by_role("button", name="note").click()
    expect(page.locator("#note-119")).to_be_in_viewport(ratio=1)
