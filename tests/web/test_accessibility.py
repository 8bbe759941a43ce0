"""Every page passes axe-core in light and dark mode, and fits a mobile viewport."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

PAGES = [
    "/",
    "/search?q=miR-17-92",
    "/disease?name=lung+cancer&show=all&contains=mir-10",
    "/disease?name=gout&contains=mir-10",
    "/disease?name=GC",
    "/mirna?name=mir-21",
    "/pair?mirna=mir-21&disease=lung+cancer&type=circulation",
    "/shortlist?disease=glioma&top=2",
    "/triage",
    "/accuracy",
    "/data",
]


def assert_accessible(page):
    """Dark mode and a mobile viewport change only colour and layout, so only those rules are run again."""
    violations = Axe().run(page).response["violations"]
    page.emulate_media(color_scheme="dark")
    page.set_viewport_size({"width": 375, "height": 700})
    rules = ["color-contrast", "link-in-text-block", "scrollable-region-focusable"]
    violations += page.evaluate("async (rules) => (await axe.run({runOnly: rules})).violations", rules)
    assert [(violation["id"], violation["nodes"][0]["html"]) for violation in violations] == []
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    expect(page.get_by_role("region", name="Evidence")).to_contain_text("The evidence ends")


@pytest.mark.parametrize("path", PAGES)
def test_page_is_accessible(page, path):
    page.goto(path)
    expect(page.locator("progress")).to_have_count(0)
    assert_accessible(page)


@pytest.mark.parametrize("step", ["error", "triage", "shortlist"])
def test_workspace_page_is_accessible(page, submit_triage, step):
    rows = "".join(f"miR-{number},{number % 7 - 3},{number % 5 / 50}\n" for number in range(101, 121))
    submit_triage(f"miRNA,logFC,FDR\n{rows}U6,0,1\n", "GC" if step == "error" else "glioma")
    if step == "shortlist":
        page.get_by_role("button", name="Shortlist for the bench").click()
        expect(page.locator("h1")).to_contain_text("Shortlist")
    assert_accessible(page)
