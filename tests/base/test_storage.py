import os
import signal
import subprocess
import sys

import numpy as np
import pytest

from mirprior.base import cache
from mirprior.base.errors import FileAccessError, InputError
from mirprior.base.files import Bundle, read_bundle, write_atomically, write_bundle


@pytest.fixture
def cache_directory(tmp_path, monkeypatch):
    monkeypatch.setenv("MIRPRIOR_CACHE", str(tmp_path))
    return tmp_path


def create_compute_spy():
    calls = []
    return calls, lambda: calls.append(1) or Bundle({"a": 1}, {"x": np.arange(1000)})


def test_value_is_computed_once_per_key_and_code_version(cache_directory, monkeypatch):
    calls, compute = create_compute_spy()
    for key in (1, 1, 2):
        assert cache.get_or_compute("test", key, compute).meta == {"a": 1}
    assert len(calls) == 2
    monkeypatch.setattr(cache, "compute_code_version", lambda: "newer")
    cache.get_or_compute("test", 1, compute)
    assert len(calls) == 3


@pytest.mark.parametrize("corruption", ["empty", "truncated", "flipped", "text"])
def test_corrupt_entry_is_recomputed(cache_directory, corruption):
    calls, compute = create_compute_spy()
    cache.get_or_compute("test", 1, compute)
    (path,) = cache_directory.rglob("*.npz")
    content = path.read_bytes()
    flipped = content[:4000] + bytes([content[4000] ^ 1]) + content[4001:]
    path.write_bytes({"empty": b"", "truncated": content[:-50], "flipped": flipped, "text": b"hello"}[corruption])
    assert cache.get_or_compute("test", 1, compute).arrays["x"].tolist() == list(range(1000))
    assert len(calls) == 2


def test_corrupt_byte_raises_input_error_or_has_no_effect(tmp_path):
    path = tmp_path / "one.npz"
    write_bundle(path, Bundle([1], {"x": np.arange(3)}))
    content = path.read_bytes()
    for offset in range(len(content)):
        path.write_bytes(content[:offset] + bytes([content[offset] ^ 0x48]) + content[offset + 1 :])
        try:
            bundle = read_bundle(path)
        except InputError:
            continue
        assert (bundle.meta, bundle.arrays["x"].tolist()) == ([1], [0, 1, 2])


def test_unwritable_cache_logs_a_warning_and_returns_the_value(cache_directory, monkeypatch, caplog):
    (cache_directory / "file").touch()
    monkeypatch.setenv("MIRPRIOR_CACHE", str(cache_directory / "file"))
    assert cache.get_or_compute("test", 1, create_compute_spy()[1]).meta == {"a": 1}
    assert "MIRPRIOR_CACHE" in caplog.text


def test_least_recently_used_entries_are_evicted(cache_directory, monkeypatch):
    monkeypatch.setattr(cache, "MAX_CACHE_BYTES", 20_000)
    for key in range(4):
        cache.get_or_compute("test", key, create_compute_spy()[1])
        for path in cache_directory.rglob("*.npz"):
            os.utime(path, (0, path.stat().st_mtime - 10))
    assert [bool(cache.read_entry("test", key)) for key in range(4)] == [False, False, True, True]


def test_failed_write_preserves_the_existing_file(tmp_path):
    path = tmp_path / "out.tsv"
    path.write_text("old")
    with pytest.raises(FileAccessError, match="No space left"), write_atomically(path) as partial:
        partial.write_text("partial")
        raise OSError(28, "No space left on device")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.skipif(os.name != "posix", reason="needs SIGKILL")
def test_sigkill_during_a_write_preserves_the_existing_file(tmp_path):
    path = tmp_path / "out.tsv"
    path.write_text("old")
    script = """
import os, pathlib, sys
from mirprior.base.errors import FileAccessError, InputError
from mirprior.base.files import write_atomically
with write_atomically(pathlib.Path(sys.argv[1])) as partial:
    partial.write_text("partial")
    os.kill(os.getpid(), 9)
"""
    assert subprocess.run([sys.executable, "-c", script, path]).returncode == -signal.SIGKILL
    assert path.read_text() == "old"
