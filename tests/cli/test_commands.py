import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest

import mirprior
from mirprior.queries import definitions
from mirprior.queries.registry import get_spec

COMMAND = [sys.executable, "-m", "mirprior"]
RANK = ["rank", "lung cancer", "--data", "example"]


def test_rank_on_the_example_needs_no_files(run):
    process = run(*RANK, "--top", 3)
    assert len(process.stdout.splitlines()) == 4
    assert all(part in process.stderr for part in ("demonstration", "D008175", "model default", "precision at 10"))
    assert {"rank", "mirna", "score", "probability", "type", "known"} <= run(*RANK, "--format", "json")[0].keys()


def test_resolve_reports_each_name_status(run):
    rows = run("resolve", "disease", "HCC", "GC", "brest cancer", "--format", "json")
    assert [(row["status"], row["id"]) for row in rows] == [
        ("resolved", "D006528"),
        ("ambiguous", None),
        ("unknown", None),
    ]


def test_predict_as_a_table_and_as_a_saved_prediction(run, tmp_path):
    for name in ("all.csv", "all.npz"):
        run("predict", "--data", "example", "--output", tmp_path / name)
    assert len(pd.read_csv(tmp_path / "all.csv")) == 115 * 5
    assert run("rank", "lung cancer", "--from", tmp_path / "all.npz").stdout == run(*RANK).stdout


def test_added_association_is_excluded_from_the_ranking(run, tmp_path):
    top_mirna = run(*RANK, "--format", "json")[0]["mirna"]
    (tmp_path / "added.csv").write_text(f"mirna,disease\n{top_mirna},lung tumour\n")
    assert top_mirna not in [row["mirna"] for row in run(*RANK, "--add", tmp_path / "added.csv", "--format", "json")]


def test_evaluate_sweeps_and_records(run, tmp_path):
    arguments = ["evaluate", "--data", "example", "--model", "ridge", "--set", "penalty=1,10", "--format", "json"]
    rows = run(*arguments, "--record", tmp_path / "run.json")
    assert {row["model"] for row in rows} == {"ridge:penalty=1", "ridge:penalty=10", "popularity"}
    assert run("evaluate", "--replay", tmp_path / "run.json", "--format", "json") == rows


@pytest.mark.parametrize(
    ("arguments", "expected_hint"),
    [
        (["rank", "lung cancer"], "hmdd-3.2/alldata.xlsx"),
        (["rank", "GC", "--data", "example"], "Stomach Neoplasms"),
        (["rank", "brest cancer", "--data", "example"], "Breast Neoplasms"),
        (["rank", "asthma", "--data", "hmdd3"], "hmdd-3.2"),
        (["rank", "asthma", "--data", "."], "Cannot read"),
        ([*RANK, "--model", "best"], "nlpmmda"),
        ([*RANK, "-o", "out.docx"], ".xlsx"),
        ([*RANK, "-o", "no/such/out.tsv"], "directory that exists"),
        (
            ["triage", "list.txt", "--disease", "asthma", "--data", "example", "-o", "./list.txt"],
            "is an input",
        ),
        (["evaluate", "--data", "example", "--set", "nope=1"], "mirprior models"),
        (["triage", "list.txt", "--disease", "asthma", "--disease=gout", "--data", "example"], "twice"),
        (["rank", "asthma", "--from", "saved.npz", "--seed", "1"], "seed"),
        ([*RANK, "--include-known", "--only-known"], "only one"),
        ([*RANK, "--top", "0"], "from 1 up"),
        (["data", "fetch", "nope"], "mirbase-22"),
        (["data", "fetch", "--all", "tcga"], "either --all or"),
        (["data", "fetch", "--all"], "MIRPRIOR_OFFLINE"),
    ],
)
def test_input_error_prints_one_message_and_exits_with_status_2(run, tmp_path, arguments, expected_hint):
    (tmp_path / "list.txt").write_text("miR-21\n")
    process = run(*arguments, expect=2, cwd=tmp_path)
    assert process.stdout == ""
    assert process.stderr.startswith("Error: ") and expected_hint in process.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["miR-21\n"]


@pytest.mark.parametrize(
    ("arguments", "heavy_modules"),
    [(["--help"], ["numpy", "pandas"]), (RANK, ["scipy", "sklearn", "matplotlib", "requests"])],
)
def test_help_and_cached_query_import_no_heavy_module(run, arguments, heavy_modules):
    run(*arguments)
    imported = run(*arguments, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}).stderr.split()
    assert "click" in imported and not set(heavy_modules) & set(imported)


def test_two_processes_share_a_cache(tmp_path):
    environment = os.environ | {"MIRPRIOR_CACHE": str(tmp_path)}
    processes = [subprocess.Popen([*COMMAND, *RANK], env=environment, stdout=subprocess.PIPE) for _ in range(2)]
    first, second = (process.communicate()[0] for process in processes)
    assert first == second and b"hsa-" in first
    assert not list(tmp_path.rglob(".partial*"))


def test_broken_pipe_prints_no_error():
    with subprocess.Popen(
        [*COMMAND, "predict", "--data", "example"], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        process.stdout.close()
        assert len(process.stderr.read().splitlines()) == 1  # The title.


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_full_disk_is_reported_without_a_traceback():
    with Path("/dev/full").open("w") as device:
        process = subprocess.run([*COMMAND, *RANK], stdout=device, stderr=subprocess.PIPE, text=True)
    assert process.returncode == 2
    assert "No space left" in process.stderr and "Traceback" not in process.stderr and "Exception" not in process.stderr


@pytest.mark.skipif(os.name != "posix", reason="needs process groups")
@pytest.mark.parametrize("jobs", ["1", "2"])
def test_ctrl_c_leaves_no_output_and_no_traceback(tmp_path, jobs):
    arguments = [
        "evaluate",
        "--data",
        "example",
        "--model",
        "drmda",
        "--repeats",
        "40",
        "--jobs",
        jobs,
        "-o",
        tmp_path / "out.tsv",
    ]
    environment = os.environ | {"MIRPRIOR_CACHE": str(tmp_path / "cache")}
    process = subprocess.Popen(
        [*COMMAND, *arguments], env=environment, stderr=subprocess.PIPE, text=True, process_group=0,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )  # fmt: skip
    while process.poll() is None and len(list(tmp_path.rglob("fold-*.npz"))) < 215:
        time.sleep(0.05)
    os.killpg(process.pid, signal.SIGINT)
    assert "Traceback" not in process.communicate()[1]
    assert process.returncode == 130
    assert not (tmp_path / "out.tsv").exists()


def test_disease_argument_needs_no_quotes(run):
    quoted, unquoted = (
        run("rank", *arguments, "--data", "example") for arguments in (["lung cancer"], ["lung", "cancer"])
    )
    assert unquoted.stdout == quoted.stdout != ""


@pytest.mark.parametrize(
    "query",
    [
        definitions.RankQuery(disease="lung cancer", top=None, show="known", sort="papers", contains="mir-1", skip=2),
        definitions.RankQuery(disease="Lymphoma", top=4, type="target", order="specific", reasons=True),
        definitions.ProfileQuery(mirna="miR-195", top=1),
        definitions.ExplainQuery(mirna="miR-195", disease="Lymphoma", order="specific"),
    ],
)
def test_query_arguments_reproduce_the_python_result(run, query):
    expected = mirprior.fit("example").run_query(query).to_json(orient="records", double_precision=15)
    assert (
        run(get_spec(query).name, *query.to_arguments(), "--data", "example", "--format", "json")
        == json.loads(expected)
        != []
    )


@pytest.mark.skipif(os.name != "posix", reason="needs SIGTERM")
def test_sigterm_leaves_no_partial_file(tmp_path):
    script = """
import os, signal, sys
import mirprior.cli, mirprior.report.export
sys.modules["mirprior.report.export"].write_result = lambda *_: os.kill(os.getpid(), signal.SIGTERM)
mirprior.cli.main()
"""
    process = subprocess.run([sys.executable, "-c", script, *RANK, "-o", tmp_path / "out.tsv"], capture_output=True)
    assert (process.returncode, list(tmp_path.iterdir())) == (143, [])
