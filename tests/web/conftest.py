"""Test servers, and a browser that fails a test on any script error or cross-origin request."""

import shutil
import socket
import threading
from contextlib import contextmanager

import numpy as np
import pandas as pd
import pytest
import uvicorn
from playwright.sync_api import expect, sync_playwright

import mirprior
from mirprior.web.app import create_app
from mirprior.web.service import Service

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
OFFLINE_FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
TIMEOUT_MS = 60_000
expect.set_options(timeout=TIMEOUT_MS)


@pytest.fixture(scope="session")
def study_file(made_up, tmp_path_factory):
    """Enough miRNAs for three pages, and a few that tests name. Five papers relate mir-126 to NSCLC."""
    rows = [("hsa-mir-126", "Lung Neoplasms", "target gene", 21_000_000 + 1_500_000 * step) for step in range(5)]
    rows += [
        ("hsa-mir-21", "Breast Neoplasms", "tissue_expression_up", 22_000_001),
        ("hsa-mir-21", "Lung Adenocarcinoma", "genetics_knock down_promote", 25_600_001),
        ("hsa-let-7a", "Glioma", "target gene", 22_000_002),
        ("hsa-let-7", "Lung Neoplasms", "other", 22_000_003),
    ]
    table = made_up(rows=600, mirnas=130).query("mirna != 'hsa-mir-126'")
    table = pd.concat([table, pd.DataFrame(rows, columns=["mirna", "disease", "type", "pmid"])])
    path = tmp_path_factory.mktemp("study") / "study.csv"
    table.to_csv(path, index=False)
    return path


@pytest.fixture(scope="session")
def results_file(tmp_path_factory):
    """2,000 rows as from DESeq2. Row 1,500 has an extreme p-value."""
    rng = np.random.default_rng(0)
    changes = rng.normal(0, 2, 2000).round(2)
    p_values = 10.0 ** -(abs(changes) * rng.random(2000))
    p_values[1500] = 1e-280
    names = [f"hsa-miR-{101 + row // 2}-{3 + 2 * (row % 2)}p" for row in range(2000)]
    path = tmp_path_factory.mktemp("results") / "deseq2.csv"
    pd.DataFrame({"miRNA": names, "log2FoldChange": changes, "padj": p_values}).to_csv(path, index=False)
    return path


@pytest.fixture(scope="session")
def serve_data():
    """A context manager that serves data on a free loopback port, in this process so that a test can block a fit."""

    @contextmanager
    def run_server(data, sources=("study.csv",)):
        with socket.create_server(("127.0.0.1", 0)) as listener:
            app = create_app(Service(data, sources))
            server = uvicorn.Server(uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=1))
            thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
            thread.start()
            try:
                yield f"http://127.0.0.1:{listener.getsockname()[1]}"
            finally:
                server.should_exit = True
                thread.join(30)

    return run_server


@pytest.fixture(scope="session")
def server_url(serve_data, study_file):
    with serve_data(mirprior.load(study_file)) as server_url:
        yield server_url


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("needs chromium on the PATH")
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE_FLAGS) as browser,
    ):
        yield browser


@pytest.fixture
def open_page(browser, server_url):
    errors, contexts = [], []

    def record_external_request(request):
        if not request.url.startswith(("http://127.0.0.", "data:")):
            errors.append(request.url)

    def record_console_error(message):
        if message.type == "error" and "the server responded with a status of 4" not in message.text:
            errors.append(message.text)

    def create_page(**options):
        contexts.append(browser.new_context(base_url=server_url, **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(TIMEOUT_MS)
        page.on("request", record_external_request)
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", record_console_error)
        assert page.request.get("/api/disease?name=glioma&top=1", timeout=TIMEOUT_MS).ok  # Waits for the fit.
        return page

    yield create_page
    for context in contexts:
        context.close()
    assert not errors


@pytest.fixture
def page(open_page):
    return open_page()


@pytest.fixture
def submit_triage(page):
    """A function that fills in the form with a file or with text, and submits it."""

    def submit_form(source, disease="lung cancer", base_url=""):
        page.goto(f"{base_url}/triage")
        page.locator("#disease").fill(disease)
        if isinstance(source, str):
            page.locator("#names").fill(source)
        else:
            page.locator("#file").set_input_files(source)
        page.get_by_role("button", name="Triage").click()
        expect(page.locator("#count, .alert")).to_be_visible()

    return submit_form


@pytest.fixture
def click_download(page):
    """A function that clicks a control and returns the download."""

    def download_file(control):
        with page.expect_download() as download_info:
            control.click()
        return download_info.value

    return download_file
