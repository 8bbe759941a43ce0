"""The HTTP policy of every client: error classification, bounded reads and retries.

No message quotes a URL, a response or a library's exception, which may hold an API key or proxy credentials.
"""

import socket
import ssl
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from enum import Enum, auto
from http.client import responses
from typing import Any

import requests
from urllib3 import exceptions as urllib3_errors

from mirprior.base import limits

_TRANSIENT_STATUSES = (408, 429, 500, 502, 503, 504)
_MAX_RETRY_AFTER_SECONDS = 120
_CHUNK_BYTES = 65_536
_TRANSPORT_ERRORS = (OSError, ValueError, urllib3_errors.HTTPError)
_PROXY_HINT = "Check HTTPS_PROXY, HTTP_PROXY and ALL_PROXY, and the system's proxy settings."
_NETWORK_HINT = "Check the network connection and the firewall, or set HTTPS_PROXY."


class Failure(Enum):
    PERMANENT = auto()
    TRANSIENT = auto()
    """The server responded with a transient status, or with a truncated or invalid body."""
    RESET = auto()
    """The connection was closed before the response headers."""
    TIMEOUT = auto()
    UNREACHABLE = auto()
    """No connection was established."""


RETRYABLE = frozenset({Failure.TRANSIENT, Failure.RESET})


class RequestError(Exception):
    """A failed request. The message is the cause, and `hint` is the fix, if one is known."""

    def __init__(self, cause: str, failure: Failure, hint: str = "", retry_after_seconds: float = 0) -> None:
        super().__init__(cause)
        self.failure = failure
        self.hint = hint
        self.retry_after_seconds = retry_after_seconds


def call_with_retries[Result](
    operation: Callable[[], Result], backoff_seconds: Sequence[float], retry_on: Collection[Failure] = RETRYABLE
) -> Result:
    """Call `operation`, and retry it once after each delay in `backoff_seconds` for a failure in `retry_on`.

    The operation includes reading and validating the body, which urllib3's `Retry` does not cover.
    """
    for delay in backoff_seconds:
        try:
            return operation()
        except RequestError as error:
            if error.failure not in retry_on:
                raise
            time.sleep(max(delay, error.retry_after_seconds))
    return operation()


@contextmanager
def open_response(session: requests.Session, method: str, url: str, **options: Any) -> Iterator[requests.Response]:
    """Yield a streamed response, or raise `RequestError`. `options` are those of `Session.request`."""
    try:
        response = session.request(method, url, stream=True, **options)
    except _TRANSPORT_ERRORS as error:
        raise _classify_error(error) from None
    with response:
        yield response


def check_status(response: requests.Response, extra_transient_statuses: Collection[int] = ()) -> None:
    """Raise `RequestError` unless the status is 200."""
    status = response.status_code
    if status == requests.codes.ok:
        return
    if status == requests.codes.proxy_authentication_required:
        raise _create_proxy_authentication_error()
    cause = f"the server responded with status {status} {responses.get(status, '')}".rstrip()
    if status not in _TRANSIENT_STATUSES and status not in extra_transient_statuses:
        raise RequestError(cause, Failure.PERMANENT)
    retry_after = response.headers.get("Retry-After", "")
    delay = min(float(retry_after), _MAX_RETRY_AFTER_SECONDS) if retry_after.isdecimal() else 0
    raise RequestError(cause, Failure.TRANSIENT, retry_after_seconds=delay)


def iter_body(response: requests.Response, decode_content: bool = True) -> Iterator[bytes]:
    """Yield the body as it arrives, up to `limits.MAX_FILE_BYTES`. `decode_content` applies Content-Encoding."""
    byte_count = 0
    try:
        while chunk := response.raw.read1(_CHUNK_BYTES, decode_content=decode_content):
            byte_count += len(chunk)
            if byte_count > limits.MAX_FILE_BYTES:
                raise RequestError(f"the response exceeds {limits.MAX_FILE_BYTES:,} bytes", Failure.PERMANENT)
            yield chunk
    except urllib3_errors.ReadTimeoutError:
        raise RequestError("the response timed out", Failure.TIMEOUT) from None
    except _TRANSPORT_ERRORS:
        raise RequestError("the response was truncated", Failure.TRANSIENT) from None


def _classify_error(error: BaseException) -> RequestError:
    """Classify an error that was raised before the response headers, by its chain of causes."""
    chain = [error]
    while (parent := chain[-1].__cause__ or chain[-1].__context__) and parent not in chain:
        chain.append(parent)

    def has_cause(*error_types: type[BaseException]) -> bool:
        return any(isinstance(cause, error_types) for cause in chain)

    if isinstance(error, requests.exceptions.InvalidSchema) and "SOCKS" in str(error):
        hint = "Run `pip install PySocks`, or unset the socks:// URL in ALL_PROXY, HTTPS_PROXY or HTTP_PROXY."
        return RequestError("a SOCKS proxy is set, but the PySocks package is not installed", Failure.PERMANENT, hint)
    if has_cause(requests.exceptions.InvalidProxyURL, urllib3_errors.ProxySchemeUnknown):
        return RequestError("the proxy URL is not valid", Failure.PERMANENT, _PROXY_HINT)
    # urllib3 can report a reset as a proxy error or a TLS error, so this test precedes those.
    if has_cause(ConnectionResetError, ConnectionAbortedError, BrokenPipeError, ssl.SSLEOFError):
        return RequestError("the connection was reset before a response", Failure.RESET, _NETWORK_HINT)
    if has_cause(urllib3_errors.ProxyError) or any(type(cause).__module__ == "socks" for cause in chain):
        if "Tunnel connection failed: 407" in str(error):
            return _create_proxy_authentication_error()
        if "Tunnel connection failed" in str(error):
            return RequestError("the proxy did not open a tunnel to the server", Failure.UNREACHABLE, _PROXY_HINT)
        failure = Failure.TIMEOUT if has_cause(TimeoutError) else Failure.UNREACHABLE
        return RequestError("the connection to the proxy failed", failure, _PROXY_HINT)
    if has_cause(ssl.SSLCertVerificationError):
        hint = "Check the system clock. If your network inspects TLS, set REQUESTS_CA_BUNDLE to its CA certificate."
        return RequestError("the server's TLS certificate was not accepted", Failure.PERMANENT, hint)
    if has_cause(requests.exceptions.SSLError):
        return RequestError("the TLS handshake failed", Failure.PERMANENT, _PROXY_HINT)
    if has_cause(socket.gaierror):
        return RequestError("the DNS lookup of the server failed", Failure.UNREACHABLE, _NETWORK_HINT)
    if has_cause(ConnectionRefusedError):
        return RequestError("the connection was refused", Failure.UNREACHABLE, _NETWORK_HINT)
    if has_cause(requests.Timeout, TimeoutError):
        return RequestError("the request timed out", Failure.TIMEOUT, _NETWORK_HINT)
    if has_cause(urllib3_errors.NewConnectionError):
        return RequestError("the network or the server is unreachable", Failure.UNREACHABLE, _NETWORK_HINT)
    if isinstance(error, ValueError):
        return RequestError("the server's URL or the proxy URL is not valid", Failure.PERMANENT)
    if "CA certificate bundle" in str(error):
        hint = "Correct REQUESTS_CA_BUNDLE or CURL_CA_BUNDLE, or unset it."
        return RequestError("the TLS CA bundle does not exist", Failure.PERMANENT, hint)
    return RequestError("the server sent no valid HTTP response", Failure.TRANSIENT)


def _create_proxy_authentication_error() -> RequestError:
    hint = "Put valid credentials in HTTPS_PROXY and HTTP_PROXY, as http://USER:PASSWORD@HOST:PORT."
    return RequestError("the proxy requires authentication (status 407)", Failure.PERMANENT, hint)
