import hashlib
import os
import threading
import time
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import mirprior
from mirprior import InputError
from mirprior.sources import download
from mirprior.sources.associations import hmdd_2
from mirprior.sources.download import SourceFile

BODY = b"a line of data\n" * 5000


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.paths.append(self.path)
        if self.path == "/slow":
            time.sleep(1)
            return
        status = {"/missing": 404, "/busy": 429}.get(self.path, 200)
        if self.path == "/busy-once" and len(self.server.paths) == 1:
            status = 503
        body = b"<html>Please sign in</html>" if self.path == "/page" else BODY
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[:100] if self.path == "/truncated" else body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("MIRPRIOR_DATA", str(tmp_path))
    monkeypatch.setenv("MIRPRIOR_OFFLINE", "0")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("MIRPRIOR_MIRROR", raising=False)
    monkeypatch.setattr(download, "LONG_TIMEOUT_SECONDS", 0.5)
    monkeypatch.setattr(download, "STALL_TIMEOUT_SECONDS", 0.5)
    monkeypatch.setattr(download, "_host_failures", {})
    monkeypatch.setattr(download, "BACKOFF_SECONDS", (0, 0))
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.paths = []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def build_source(server, *paths, scheme="http"):
    urls = [f"{scheme}://127.0.0.1:{server.server_port}{path}" for path in paths]
    return replace(hmdd_2.SOURCE, files=(SourceFile("hmdd-2.0/file", hashlib.sha256(BODY).hexdigest(), urls),))


@pytest.mark.parametrize(
    ("path", "cause", "attempt_count"),
    [
        ("/page", "another file", 1),
        ("/missing", "404", 1),
        ("/busy", "429", 3),
        ("/truncated", "truncated", 3),
        ("/slow", "timed out", 1),
    ],
)
def test_failed_download_reports_its_cause_and_leaves_no_file(server, tmp_path, path, cause, attempt_count):
    with pytest.raises(InputError, match=cause) as failure:
        build_source(server, path).fetch()
    assert all(part in str(failure.value) for part in ("hmdd-2.0/file", path, str(tmp_path), "MIRPRIOR_MIRROR"))
    assert len(server.paths) == attempt_count
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_tls_failure_is_reported(server, monkeypatch):
    monkeypatch.setattr(Handler, "handle", lambda self: (self.request.recv(9999), self.wfile.write(b"plain text" * 9)))
    with pytest.raises(InputError, match="TLS"):
        build_source(server, "/complete", scheme="https").fetch()


@pytest.mark.parametrize("paths", [["/busy-once"], ["/page", "/truncated", "/complete"]])
def test_download_retries_and_falls_back_to_the_next_url(server, caplog, paths):
    source = build_source(server, *paths)
    source.fetch()
    assert source.files[0].path.read_bytes() == BODY
    assert "academic use" in caplog.text


@pytest.mark.skipif(os.name != "posix", reason="needs file modes")
def test_downloaded_file_has_the_default_mode(server, tmp_path):
    source = build_source(server, "/complete")
    source.fetch()
    (tmp_path / "reference").touch()
    assert source.files[0].path.stat().st_mode == (tmp_path / "reference").stat().st_mode


def test_offline_mode_sends_no_request(server, monkeypatch):
    monkeypatch.setenv("MIRPRIOR_OFFLINE", "1")
    with pytest.raises(InputError, match="MIRPRIOR_OFFLINE"):
        build_source(server, "/complete").fetch()
    assert not server.paths


def test_file_with_another_hash_is_rejected_and_kept(server):
    source = build_source(server, "/complete")
    source.directory.mkdir()
    source.files[0].path.write_bytes(BODY[:-1])
    with pytest.raises(InputError, match="not the expected file"):
        source.fetch()
    assert source.files[0].path.read_bytes() == BODY[:-1]


def test_hmdd_4_loads_in_its_reported_layout(real, tmp_path, monkeypatch):
    for name in ("mirbase-22", "hmdd-3.2", "retractions"):
        (tmp_path / name).symlink_to(real / name)
    (tmp_path / "hmdd-4.0").mkdir()
    rows = "code\tPMID\tmiRNA\tdisease\tdescription\nexosome\t1\thsa-mir-21\u00a0\tAsthma\tOne.\n"
    rows += "circRNA target\t2\thsa-mir-1\tGout\tTwo.\nvirus_miRNA\t3\tebv-mir-BART1\tLymphoma\tThree.\n"
    (tmp_path / "hmdd-4.0/alldata_v4.txt").write_text(rows, encoding="utf-8-sig")
    monkeypatch.setenv("MIRPRIOR_DATA", str(tmp_path))
    data = mirprior.load("hmdd-4.0")
    added = data.evidence.query("source == 'HMDD 4.0'")
    assert added["type"].tolist() == ["circulation", "target", "other"]
    assert added["mirna"].tolist() == ["hsa-mir-21", "hsa-mir-1", "ebv-mir-bart1"]
    assert len(data.evidence) == len(mirprior.load("hmdd-3.2").evidence) + 3
