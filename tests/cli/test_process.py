"""Signals, closed streams, and file names that are not UTF-8."""

import os
import signal
import subprocess
import sys

import pytest

from mirprior.report.export import FORMATS

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and descriptors")
RANK = ["rank", "lung cancer", "--data", "example"]
BLOCKED_FIT = """
import signal, threading
from mirprior.prediction import fitting
from mirprior.base.environment import get_cache_directory
from mirprior.base.files import write_atomically

def block_fit(*_):
    with write_atomically(get_cache_directory() / "entry.npz") as partial:
        partial.touch()
        print("fitting", flush=True)
        while True:
            threading.Event().wait(%s)

signal.signal(signal.SIGINT, signal.default_int_handler)
fitting.compute_score_thresholds = block_fit
"""
LIBRARY_CALL = """
import mirprior
try:
    mirprior.fit("example").rank("lung cancer")
except KeyboardInterrupt:
    raise SystemExit(7)
"""
CLI_CALL = "import mirprior.cli; mirprior.cli.main()"


@pytest.mark.parametrize(
    ("call", "wait_seconds", "signal_number", "expected_status"),
    [
        (CLI_CALL, 0.01, signal.SIGINT, 130),
        (CLI_CALL, None, signal.SIGTERM, 143),
        (LIBRARY_CALL, 0.01, signal.SIGINT, 7),
    ],
    ids=["ctrl-c", "sigterm-in-native-call", "library"],
)
def test_signal_stops_a_blocked_fit(tmp_path, call, wait_seconds, signal_number, expected_status):
    command = [sys.executable, "-c", BLOCKED_FIT % wait_seconds + call, *RANK]
    environment = os.environ | {"MIRPRIOR_CACHE": str(tmp_path)}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            assert process.stdout.readline() == b"fitting\n"
            process.send_signal(signal_number)
            assert b"Traceback" not in process.communicate(timeout=60)[1]
        finally:
            process.kill()
    assert process.returncode == expected_status
    assert not list(tmp_path.rglob(".partial-*"))


def test_closed_stdout_is_an_error_unless_there_is_an_output_file(run, tmp_path):
    assert "output is closed" in run(*RANK, expect=2, preexec_fn=lambda: os.close(1)).stderr
    run(*RANK, "-o", tmp_path / "out.csv", preexec_fn=lambda: os.close(1))
    assert (tmp_path / "out.csv").read_text().startswith("rank,")


def test_closed_stderr_puts_no_note_in_the_result(run):
    assert run(*RANK, "--format", "csv", preexec_fn=lambda: os.close(2)).stdout == run(*RANK, "--format", "csv").stdout
    assert run(*RANK, "--top", 0, expect=2, preexec_fn=lambda: os.close(2)).stdout == ""


@pytest.mark.skipif(sys.platform != "linux", reason="needs a file system that accepts any bytes")
def test_file_name_that_is_not_utf_8_works_in_every_format_in_the_c_locale(run, tmp_path):
    table_name, findings_name = os.fsdecode(b"caf\xe9.csv"), os.fsdecode(b"d\xe9.csv")
    (tmp_path / table_name).write_text("mirna,log2FC,padj\nmiR-21,2,0.01\nmiR-155,-1,0.02\n")
    (tmp_path / findings_name).write_text("mirna,disease\nmiR-21,lung cancer\n")
    outputs = [f"--output=out.{suffix}" for suffix in FORMATS]
    arguments = ["triage", table_name, "--disease", "lung cancer", "--data", "example", "--add", findings_name]
    run(*arguments, *outputs, cwd=tmp_path, env=os.environ | {"LC_ALL": "C"})
    assert all((tmp_path / f"out.{suffix}").stat().st_size for suffix in FORMATS)
    assert "caf?.csv" in (tmp_path / "out.html").read_text()
    assert run("resolve", "mirna", table_name, "--format", "json")[0]["input"] == "caf?.csv"
