"""Network failures in both HTTP clients, and the mirror. Every server and proxy is on loopback."""

import gzip
import hashlib
import os
import socket
import ssl
import struct
import threading
from contextlib import ExitStack, suppress
from dataclasses import replace
from datetime import date
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import requests

from mirprior import InputError
from mirprior.biology.availability import ensure_available
from mirprior.data import catalog
from mirprior.literature.pubmed import eutils
from mirprior.literature.pubmed.date_ranges import DateRange
from mirprior.sources import download
from mirprior.sources.associations import hmdd_2
from mirprior.sources.download import SourceFile, download_all

BODY = b'{"esearchresult": {"count": "1", "idlist": ["7"]}}'
PASSWORD = "s3cret-password"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.paths.append(self.path)
        with suppress(ConnectionError):
            self.server.actions[min(len(self.server.paths), len(self.server.actions)) - 1](self)

    do_POST = do_CONNECT = do_GET

    def log_message(self, *_):
        pass


def send_body(handler, body=BODY, status=200, headers=()):
    handler.send_response(status)
    for name, value in {"Content-Length": len(body), **dict(headers)}.items():
        handler.send_header(name, value)
    handler.end_headers()
    handler.wfile.write(body)


def send_not_found(handler):
    send_body(handler, status=404)


def reset_connection(handler):
    handler.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    socket.close(handler.connection.detach())


def send_nothing(handler):
    handler.server.stopped.wait(60)


def send_late(handler):
    handler.server.stopped.wait(2 * download.SHORT_TIMEOUT_SECONDS)
    send_body(handler)


def send_with_gap(handler):
    send_body(handler, BODY[:5], headers={"Content-Length": len(BODY)})
    handler.server.stopped.wait(2 * download.SHORT_TIMEOUT_SECONDS)
    handler.wfile.write(BODY[5:])


@pytest.fixture(autouse=True)
def start_server(tmp_path, monkeypatch):
    """Yield a function that starts a server, which handles requests with `actions` in turn and repeats the last."""
    for name in [name for name in os.environ if name.lower().endswith("_proxy") or name == "MIRPRIOR_MIRROR"]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("no_proxy", "unused.invalid")  # With any proxy variable, the system's settings are ignored.
    monkeypatch.setenv("MIRPRIOR_DATA", str(tmp_path))
    monkeypatch.setenv("MIRPRIOR_OFFLINE", "0")
    monkeypatch.setattr(download, "SHORT_TIMEOUT_SECONDS", 0.3)
    monkeypatch.setattr(download, "_host_failures", {})
    monkeypatch.setattr(eutils, "INTERVAL_SECONDS", 0)
    for module in (download, eutils):
        monkeypatch.setattr(module, "BACKOFF_SECONDS", (0, 0))

    def start_with_actions(*actions):
        server = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        server.actions, server.paths, server.stopped = actions, [], threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        stack.callback(server.shutdown)
        stack.callback(server.stopped.set)
        return server

    with ExitStack() as stack:
        yield start_with_actions


def create_file(*urls, name="source/file", content=BODY):
    return SourceFile(name, hashlib.sha256(content).hexdigest(), urls)


def download_from(*urls):
    file = create_file(*urls)
    file.path.unlink(missing_ok=True)
    download_all([file])
    return file.path.read_bytes() == BODY


@pytest.fixture(params=["download", "pubmed"])
def send_request(request, monkeypatch):
    def search_pubmed(url):
        monkeypatch.setenv("MIRPRIOR_PUBMED_URL", url)
        with requests.Session() as session:
            return eutils.PubMedClient(session).search_pmids("miR", DateRange(date.today(), date.today())).pmids == [7]

    return download_from if request.param == "download" else search_pubmed


@pytest.mark.parametrize("action", [reset_connection, lambda handler: None])
def test_reset_before_headers_is_retried(start_server, send_request, action):
    server = start_server(action, send_body)
    assert send_request(server.url)
    assert len(server.paths) == 2


@pytest.mark.parametrize(
    ("error", "expected"),
    [
        (socket.gaierror(-2, "Name or service not known"), "DNS lookup.*Check the network"),
        (ConnectionRefusedError(), "refused.*firewall"),
        (OSError(101, "Network is unreachable"), "unreachable"),
        (TimeoutError(), "timed out"),
    ],
)
def test_connection_error_is_named(start_server, send_request, monkeypatch, error, expected):
    def fail(*_, **__):
        raise error

    monkeypatch.setattr("urllib3.util.connection.create_connection", fail)
    with pytest.raises(InputError, match=expected):
        send_request(start_server(send_body).url)


def test_certificate_error_is_named(start_server, send_request, monkeypatch):
    def fail(*_, **__):
        raise ssl.SSLCertVerificationError

    monkeypatch.setattr("urllib3.connection.ssl_wrap_socket", fail)
    with pytest.raises(InputError, match=r"TLS certificate.*REQUESTS_CA_BUNDLE"):
        send_request(start_server(send_body).url.replace("http", "https"))


@pytest.mark.parametrize(
    ("proxy_scheme", "is_listening", "scheme", "expected"),
    [
        ("socks5", True, "https", "PySocks package is not installed.*pip install PySocks"),
        ("htp", True, "https", "proxy URL is not valid"),
        ("http", False, "https", "connection to the proxy failed.*HTTPS_PROXY"),
        ("http", True, "https", "proxy requires authentication"),
        ("http", True, "http", "proxy requires authentication"),
    ],
)
def test_proxy_error_is_named_without_credentials(
    start_server, send_request, monkeypatch, caplog, proxy_scheme, is_listening, scheme, expected
):
    def require_pysocks(*_, **__):
        raise requests.exceptions.InvalidSchema("Missing dependencies for SOCKS support.")

    if hasattr(requests.adapters.SOCKSProxyManager, "pool_classes_by_scheme"):  # PySocks is installed.
        monkeypatch.setattr(requests.adapters, "SOCKSProxyManager", require_pysocks)
    caplog.set_level("DEBUG")
    proxy = start_server(lambda handler: send_body(handler, PASSWORD.encode(), 407))
    url = start_server(send_body).url.replace("http", scheme)
    if not is_listening:
        proxy.shutdown()
        proxy.server_close()
    monkeypatch.setenv("ALL_PROXY", f"{proxy_scheme}://user:{PASSWORD}@127.0.0.1:{proxy.server_port}")
    with pytest.raises(InputError, match=expected) as failure:
        send_request(url)
    assert PASSWORD not in str(failure.value) + caplog.text


def test_silent_host_is_tried_once_until_its_failure_expires(start_server, monkeypatch):
    publisher, copy = start_server(send_nothing, send_body), start_server(send_body)
    assert all(download_from(f"{publisher.url}/{number}", copy.url) for number in range(3))
    assert publisher.paths == ["/0"]
    monkeypatch.setattr(download, "HOST_FAILURE_TTL_SECONDS", 0)
    assert download_from(f"{publisher.url}/3", copy.url)
    assert publisher.paths == ["/0", "/3"]


@pytest.mark.parametrize(("action", "attempt_count"), [(send_nothing, 1), (reset_connection, 3)])
def test_only_host_is_skipped_after_it_fails(start_server, monkeypatch, action, attempt_count):
    monkeypatch.setattr(download, "LONG_TIMEOUT_SECONDS", 0.5)
    monkeypatch.setattr(download, "STALL_TIMEOUT_SECONDS", 0.5)
    server = start_server(action)
    for _ in range(3):
        with pytest.raises(InputError, match=r"timed out|reset"):
            download_from(server.url)
    assert len(server.paths) == attempt_count


def test_slow_host_gets_the_long_timeout_when_it_is_the_last(start_server):
    assert download_from(start_server(send_late).url)
    assert download_from(start_server(send_late).url, start_server(send_not_found).url)
    assert download_from(start_server(send_nothing).url, start_server(send_late).url)


def test_download_that_has_progressed_keeps_its_url(start_server, monkeypatch):
    monkeypatch.setattr(download, "SHORT_TIMEOUT_SECONDS", 0.8)
    copy = start_server(send_body)
    assert download_from(start_server(send_with_gap).url, copy.url)
    assert copy.paths == []


def test_mirror_is_tried_first_and_verified(start_server, monkeypatch):
    mirror, publisher = start_server(send_body, lambda handler: send_body(handler, b"other")), start_server(send_body)
    monkeypatch.setattr(download, "SHORT_TIMEOUT_SECONDS", 30)
    monkeypatch.setenv("MIRPRIOR_MIRROR", f"{mirror.url}/data/")
    assert download_from(publisher.url)
    assert (mirror.paths, publisher.paths) == (["/data/source/file"], [])
    assert download_from(publisher.url)
    assert len(publisher.paths) == 1


def test_invalid_mirror_is_named(start_server, monkeypatch):
    monkeypatch.setenv("MIRPRIOR_MIRROR", "/not/a/url")
    with pytest.raises(InputError, match=r"MIRPRIOR_MIRROR: .*URL is not valid"):
        download_from(start_server(send_not_found).url)


def test_gzip_file_with_content_encoding_stays_compressed(start_server):
    content = gzip.compress(BODY)
    server = start_server(lambda handler: send_body(handler, content, headers={"Content-Encoding": "gzip"}))
    file = create_file(server.url, name="file.gz", content=content)
    download_all([file])
    assert file.path.read_bytes() == content


def test_new_mirror_is_tried_at_once_for_an_optional_source(start_server, monkeypatch):
    source = replace(hmdd_2.SOURCE, files=(create_file(start_server(send_not_found).url),))
    assert not ensure_available(source)
    monkeypatch.setenv("MIRPRIOR_MIRROR", start_server(send_body).url)
    assert ensure_available(source)


def test_fetch_all_continues_after_a_failure(start_server, monkeypatch):
    server = start_server(send_not_found, send_body)
    files = (
        create_file(server.url, name="first"),
        create_file(server.url, name="second"),
        create_file(start_server(send_not_found).url, name="optional")._replace(is_confirmed=False),
    )
    monkeypatch.setattr(catalog, "SOURCES", {"source": replace(hmdd_2.SOURCE, files=files)})
    with pytest.raises(InputError, match=r"(?s)missing or damaged: 1.*404.*\n  first\n"):
        catalog.fetch_all_data()
    assert files[1].path.is_file()
    [note] = catalog.fetch_all_data()
    assert note.code == "data.not_fetched"
    assert "optional" in note and files[0].path.is_file() and len(server.paths) == 3
