import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import threading
from contextlib import closing, contextmanager
from datetime import date, timedelta
from itertools import count, pairwise
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mirprior import InputError
from mirprior.cli import literature as command
from mirprior.literature.extraction import extractor
from mirprior.literature.pubmed import date_ranges, eutils
from mirprior.literature.store.reader import get_store_path, open_store
from mirprior.literature.store.writer import open_writer
from mirprior.literature.update import update

TODAY = date.today()
API_KEY = "0123456789abcdef"
UPDATE_SCRIPT = (
    "from mirprior.literature import update; from mirprior.literature.pubmed import eutils; "
    "eutils.INTERVAL_SECONDS = 0; update.BATCH_SIZE = 2; update.update()"
)
LUNG_CANCER_ID = "D008175"


def get_past_date(days):
    return TODAY - timedelta(days=days)


def read_stored_pmids():
    return sorted(open_store().read_papers(range(1, 100))["pmid"])


def add_papers(pubmed, paper_count=6):
    for pmid in range(1, paper_count + 1):
        pubmed.add_paper(pmid, days_ago=100 * (paper_count - pmid))


def make_responder(body, status=200, **headers):
    return lambda handler, _: handler.send_body(body, status, headers)


def send_truncated(handler, body):
    handler.send_body(body[: len(body) // 2], headers={"Content-Length": len(body)})


def send_truncated_with_matching_length(handler, body):
    handler.send_body(body[: len(body) // 2])


def block_until_released(handler, _):
    handler.server.released.wait(60)


def test_store_queries_return_the_updated_content(pubmed):
    pubmed.add_paper(1, 900, "miR-21-5p is upregulated in lung cancer.", abstract="We also measured miR-155.")
    pubmed.add_paper(2, 20, "miR-155 promotes lung cancer.", publication_type="Retracted Publication")
    pubmed.add_paper(3, 0, "How microRNAs are made.")
    assert open_store() is None
    state = update()
    store = open_store()
    assert state == store.state
    assert state[1:] == (date_ranges.FIRST_DAY, TODAY, True, 3)
    assert store.read_findings()[["mirna", "disease", "pmid", "direction"]].to_numpy().tolist() == [
        ["hsa-mir-21-5p", LUNG_CANCER_ID, "1", "up"],
        ["hsa-mir-155", LUNG_CANCER_ID, "2", ""],
    ]
    assert store.read_mentions([LUNG_CANCER_ID], "hsa-mir-155")[
        ["pmid", "level", "sentence", "retracted"]
    ].to_numpy().tolist() == [
        [2, "finding", "miR-155 promotes lung cancer.", True],
        [1, "mention", "We also measured miR-155.", False],
    ]
    assert len(store.read_mentions([LUNG_CANCER_ID])) == 3
    assert store.read_mentions(["D001249"]).empty
    assert store.read_papers([3, 99]).to_numpy().tolist() == [[3, "How microRNAs are made.", 2024]]
    assert store.read_evidence_types().empty  # Without HMDD, there is no type classifier.


def test_second_update_fetches_only_new_papers_and_refreshes_retractions(pubmed):
    add_papers(pubmed)
    pubmed.retracted = {1}
    first = update()
    assert update() == first
    pubmed.requests.clear()
    pubmed.add_paper(7, days_ago=3)
    pubmed.retracted = {2}
    assert update().token != first.token
    assert pubmed.get_fetched_pmids() == [7]
    assert open_store().read_retracted_pmids().tolist() == [2]


def test_since_limits_the_date_range_and_marks_the_store_incomplete(pubmed):
    add_papers(pubmed)
    assert update(get_past_date(150))[1:] == (get_past_date(150), TODAY, False, 2)
    assert update().is_complete
    assert pubmed.get_fetched_pmids() == [6, 5, 4, 3, 2, 1]
    with pytest.raises(InputError, match=r"in the future\. Give `since`"):
        update(get_past_date(-1))


def test_search_over_the_result_limit_is_partitioned_newest_first(pubmed):
    for pmid in range(1, 10_101):
        pubmed.add_paper(pmid, days_ago=(10_100 - pmid) // 2, title="A paper.")
    pubmed.retracted = set(pubmed.papers)
    assert update().papers == 10_100
    assert pubmed.get_fetched_pmids() == sorted(pubmed.papers, reverse=True)
    assert len(open_store().read_retracted_pmids()) == 10_100


def test_day_over_the_result_limit_is_not_marked_as_covered(pubmed, monkeypatch):
    monkeypatch.setattr(eutils, "MAX_SEARCH_RESULTS", 2)
    for pmid in (1, 2, 3):
        pubmed.add_paper(pmid, days_ago=10)
    with pytest.raises(InputError, match="only 2 of its 3"):
        update()
    assert open_store().state.first_day == get_past_date(9)


FAULTS = [
    ("esearch", make_responder(b'{"error":"API rate limit exceeded","api-key":"%s"}' % API_KEY.encode(), 429)),
    ("esearch", make_responder(b'{"esearchresult":{"ERROR":"Search Backend failed"}}')),
    ("esearch", make_responder(b"<html>Down for maintenance</html>")),
    ("esearch", send_truncated_with_matching_length),
    ("efetch", make_responder(b"<eFetchResult><ERROR>Bad key %s</ERROR></eFetchResult>" % API_KEY.encode())),
    ("efetch", make_responder(b"", 502)),
    ("efetch", make_responder(b"")),
    (
        "efetch",
        make_responder(b'<!DOCTYPE PubmedArticleSet [<!ENTITY a "b">]><PubmedArticleSet>&a;</PubmedArticleSet>'),
    ),
    ("efetch", send_truncated),
    ("efetch", send_truncated_with_matching_length),
    ("efetch", block_until_released),
]


@pytest.mark.parametrize(("utility", "fault"), FAULTS)
def test_transient_error_is_retried_and_reported_without_the_api_key(pubmed, monkeypatch, caplog, utility, fault):
    monkeypatch.setenv("NCBI_API_KEY", API_KEY)
    monkeypatch.setattr(eutils, "INTERVAL_WITH_KEY_SECONDS", 0.0)
    if fault is block_until_released:
        monkeypatch.setattr(eutils, "TIMEOUT_SECONDS", (5.0, 0.5))
    caplog.set_level("DEBUG")
    add_papers(pubmed)
    pubmed.faults[utility] = [fault] * 4  # Three attempts in the first run, and one in the second.
    with pytest.raises(InputError, match="PubMed could not be read") as error_info:
        update()
    assert open_store() is None
    assert update().papers == 6
    assert API_KEY not in str(error_info.value) + caplog.text
    assert API_KEY.encode() not in get_store_path().read_bytes()
    assert {fields["api_key"] for fields in pubmed.requests} == {API_KEY}


def test_client_respects_rate_limit_and_retry_after(pubmed, monkeypatch):
    monkeypatch.setattr(eutils, "INTERVAL_SECONDS", 0.1)
    add_papers(pubmed)
    pubmed.faults["esearch"] = [make_responder(b"{}", 429, **{"Retry-After": 1})]
    update()
    intervals = [later["time"] - earlier["time"] for earlier, later in pairwise(pubmed.requests)]
    assert intervals[0] >= 1
    assert min(intervals) >= 0.1
    assert {fields["tool"] for fields in pubmed.requests} == {"mirprior"}


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (make_responder(b'{"error":"API key invalid"}', 400), "NCBI_API_KEY"),
        (make_responder(b"", 404), "MIRPRIOR_PUBMED_URL"),
        (make_responder(b"", 307, Location="/elsewhere"), "status 307"),
    ],
)
def test_permanent_error_is_not_retried(pubmed, fault, message):
    pubmed.faults["esearch"] = [fault]
    with pytest.raises(InputError, match=message):
        update()
    assert len(pubmed.requests) == 1


def test_ignored_search_term_aborts_the_update(pubmed):
    def report_ignored_term(handler, body):
        response = json.loads(body)
        response["esearchresult"]["errorlist"] = {"phrasesnotfound": ["miR"], "fieldsnotfound": []}
        handler.send_body(json.dumps(response).encode())

    add_papers(pubmed)
    pubmed.faults["esearch"] = [None, report_ignored_term]
    with pytest.raises(InputError, match="ignored a search term"):
        update()
    assert open_store() is None


def test_missing_records_are_logged_and_requested_again(pubmed, caplog):
    add_papers(pubmed)
    pubmed.omitted = {2}
    assert update().papers == 5
    assert "listed 1 records that it did not send" in caplog.text
    pubmed.omitted = set()
    assert update().papers == 6


def test_running_update_allows_reads_blocks_writers_and_resumes_after_a_kill(pubmed):
    add_papers(pubmed)
    request_received = threading.Event()
    pubmed.faults["efetch"] = [
        None,
        lambda handler, body: (request_received.set(), block_until_released(handler, body)),
    ]
    with subprocess.Popen([sys.executable, "-c", UPDATE_SCRIPT]) as process:
        try:
            assert request_received.wait(60)
            pmids = read_stored_pmids()
            assert pmids in ([6], [5, 6])
            assert not open_store().state.is_complete
            with pytest.raises(InputError, match="Another update"):
                update()
        finally:
            process.kill()
    pubmed.requests.clear()
    assert update().is_complete
    assert pubmed.get_fetched_pmids() == list(range(pmids[0] - 1, 0, -1))


@pytest.mark.parametrize("batch_count", [1, 2, 5, 11])
def test_interrupted_update_reports_a_range_with_most_stored_papers(pubmed, monkeypatch, capsys, batch_count):
    def fetch_until_interrupted(client, pmids):
        if next(calls) == batch_count:
            raise KeyboardInterrupt
        return fetch_records(client, pmids)

    add_papers(pubmed, paper_count=40)
    calls = count()
    fetch_records = eutils.PubMedClient.fetch_records
    monkeypatch.setattr(eutils.PubMedClient, "fetch_records", fetch_until_interrupted)
    monkeypatch.setattr("mirprior.literature.update.BATCH_SIZE", 2)
    monkeypatch.setattr(command, "is_offline", lambda: True)  # So that miRBase is not fetched.
    with pytest.raises(SystemExit, match="130"):
        command.update_pubmed([])
    stderr = capsys.readouterr().err
    state = open_store().state
    covered_pmids = {pmid for pmid, day in pubmed.entry_dates.items() if state.first_day <= day <= state.last_day}
    assert covered_pmids <= set(read_stored_pmids())
    assert len(covered_pmids) >= state.papers / 2 > 0
    assert f"has {state.papers} papers, and covers {state.first_day} to {TODAY}" in stderr
    assert "again to resume" in stderr


def test_state_reports_the_longest_covered_range(pubmed):
    add_papers(pubmed)
    with open_writer(get_store_path()) as writer:
        writer.mark_covered(date_ranges.DateRange(date_ranges.FIRST_DAY, get_past_date(300)))
    assert update(get_past_date(5))[1:4] == (date_ranges.FIRST_DAY, get_past_date(300), True)


def test_reader_rolls_back_a_killed_transaction(pubmed):
    add_papers(pubmed)
    before = update()
    script = (
        "import os, sqlite3, sys; database = sqlite3.connect(sys.argv[1]); database.execute('PRAGMA cache_size = 1');"
        "database.execute('DELETE FROM state'); database.execute('UPDATE papers SET title = zeroblob(99999)');"
        "os._exit(0)"
    )
    subprocess.run([sys.executable, "-c", script, get_store_path()], check=True)
    assert Path(f"{get_store_path()}-journal").exists()
    assert open_store().state == before


@pytest.mark.skipif(os.name != "posix", reason="needs a limit on the size of files")
def test_full_disk_preserves_the_store(pubmed):
    add_papers(pubmed)
    before = update()
    pubmed.add_paper(7, 0, abstract="A long abstract. " * 2000)
    size = get_store_path().stat().st_size
    script = f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({size}, {size})); {UPDATE_SCRIPT}"
    process = subprocess.run([sys.executable, "-B", "-c", script], capture_output=True, text=True)
    assert "Free some disk space" in process.stderr
    assert open_store().state == before
    assert update().papers == 7


@contextmanager
def drop_privileges():
    """File permissions do not apply to root."""
    user_id = os.geteuid()
    os.seteuid(user_id or 65534)
    try:
        yield
    finally:
        os.seteuid(user_id)


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
def test_read_only_directory_allows_queries_and_rejects_an_update(pubmed, monkeypatch):
    add_papers(pubmed)
    before = update()
    with tempfile.TemporaryDirectory() as directory:
        shutil.copytree(get_store_path().parent, Path(directory) / "literature")
        for path in [Path(directory), *Path(directory).rglob("*")]:
            path.chmod(0o555)
        monkeypatch.setenv("MIRPRIOR_DATA", directory)
        pubmed.add_paper(7, 0)
        with drop_privileges():
            assert len(open_store().read_findings()) == 6
            with pytest.raises(InputError, match="permissions"):
                update()
            assert open_store().state == before


def test_new_rules_version_extracts_the_stored_text_again(pubmed, monkeypatch):
    add_papers(pubmed)
    before = update()
    pubmed.requests.clear()
    monkeypatch.setattr(extractor, "RULES_VERSION", extractor.RULES_VERSION + 1)
    monkeypatch.setattr(extractor, "find_directions", lambda *_: {0: "down"})
    assert update().token != before.token
    assert open_store().read_findings()["direction"].tolist() == ["down"] * 6
    assert pubmed.get_fetched_pmids() == []


def test_newer_format_and_damaged_file_raise_with_a_hint(pubmed):
    add_papers(pubmed)
    update()
    with closing(sqlite3.connect(get_store_path())) as database:
        database.execute("PRAGMA user_version = 99")
    for action in (open_store, update):
        with pytest.raises(InputError, match="Upgrade mirprior"):
            action()
    get_store_path().write_text("Something else entirely. " * 50)
    with pytest.raises(InputError, match="damaged"):
        open_store()


def test_offline_forbids_the_update(pubmed, monkeypatch, run):
    monkeypatch.setenv("MIRPRIOR_OFFLINE", "1")
    assert "MIRPRIOR_OFFLINE" in run("data", "update", expect=2).stderr
    assert pubmed.requests == []


def test_store_reader_imports_no_heavy_dependency():
    script = "import sys, mirprior.literature.store.reader, mirprior.literature.pubmed.formats; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not {"lxml", "requests", "scipy", "sklearn", "tqdm"}.intersection(modules)


def test_recorded_responses_are_parsed(real, pubmed):
    replies = real / "pubmed" / "replies"
    pubmed.faults["esearch"] = [None, make_responder((replies / "esearch_a.json").read_bytes())]
    with pytest.raises(InputError, match="ignored a search term"):
        update()
    pubmed.faults["esearch"] = [make_responder((replies / "esearch_c.json").read_bytes())]
    pubmed.faults["efetch"] = [make_responder((replies / "pubmed4.xml").read_bytes())]
    pubmed.add_paper(27797938, days_ago=5)
    update()
    assert open_store().read_retracted_pmids().tolist() == [17427195, 29373119, 32150788]
    [(_, title, year)] = open_store().read_papers([27797938]).to_numpy()
    assert "at the TERT gene region" in title
    assert year == 2017


@pytest.mark.skipif(not os.environ.get("MIRPRIOR_TEST_LIVE"), reason="set MIRPRIOR_TEST_LIVE=1 to contact PubMed")
def test_live_service_returns_recent_papers(monkeypatch, tmp_path):
    monkeypatch.delenv("MIRPRIOR_OFFLINE")
    monkeypatch.delenv("MIRPRIOR_PUBMED_URL")
    monkeypatch.setenv("MIRPRIOR_DATA", str(tmp_path))
    assert update(get_past_date(7)).papers > 50
    assert len(open_store().read_findings()) > 10
    assert len(open_store().read_retracted_pmids()) > 10_000


_DATE_RANGES = st.tuples(st.integers(0, 40), st.integers(0, 15)).map(
    lambda offsets: date_ranges.DateRange(get_past_date(offsets[0] + offsets[1]), get_past_date(offsets[0]))
)


@given(_DATE_RANGES, st.lists(_DATE_RANGES, max_size=5))
def test_gaps_are_the_days_that_are_not_covered(requested, covered):
    def list_days(ranges):
        return [day for first, last in ranges for day in range(last.toordinal(), first.toordinal() - 1, -1)]

    expected = [day for day in list_days([requested]) if day not in list_days(covered)]
    assert list_days(date_ranges.find_gaps(requested, covered)) == expected


def test_update_command_fits_the_model_without_hmdd(real, pubmed, run):
    directory = get_store_path().parent.parent
    directory.mkdir()
    for name in ("mirbase-22", "retractions"):
        (directory / name).symlink_to(real / name)
    for pmid, (mirna, disease) in enumerate([(21, "glioma"), (155, "glioma"), (21, "asthma"), (126, "asthma")], 1):
        pubmed.add_paper(pmid, days_ago=pmid, title=f"miR-{mirna} promotes {disease}.")
    stderr = run("data", "update", "--since", get_past_date(30)).stderr
    assert f"has 4 papers, and covers {get_past_date(30)} to {TODAY}" in stderr
    assert "disclaimer" in stderr
    assert "nothing was fitted" not in stderr
    assert "hsa-mir-126" in run("rank", "glioma", "--data", "pubmed").stdout
    pubmed.add_paper(5, days_ago=0, title="miR-21 and miR-155 promote sepsis.")
    pubmed.retracted = {4}
    stderr = run("data", "update").stderr
    assert "New papers: 1. Findings: 6 (+2). Retracted papers: 1 (+1)." in stderr
    assert sorted(path.name for path in directory.iterdir()) == ["literature", "mirbase-22", "retractions"]
