"""Downloading public files from the mirror, the publisher or a copy. A file is accepted by its hash alone."""

import hashlib
import logging
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

lazy import requests
lazy from tqdm import tqdm

from mirprior.base.environment import get_data_directory, get_mirror_url, is_offline
from mirprior.base.errors import FileAccessError, FormatError, UnavailableError
from mirprior.base.files import write_atomically
from mirprior.base.notes import Option
lazy from mirprior.base import http

log = logging.getLogger(__name__)

SHORT_TIMEOUT_SECONDS = 4.0
"""The connect and read timeout while another URL is available and no byte of the file has arrived."""
LONG_TIMEOUT_SECONDS = 10.0
"""The same for the last URL."""
STALL_TIMEOUT_SECONDS = 30.0
"""The timeout of further attempts, after a body has begun to arrive and stalled."""
BACKOFF_SECONDS = (1.0, 4.0)
HOST_FAILURE_TTL_SECONDS = 300.0


class SourceFile(NamedTuple):
    name: str
    """Its path relative to the data directory, and to the mirror."""
    sha256: str
    urls: Sequence[str]
    """The publisher's URL first, and then those of copies."""
    is_confirmed: bool = True
    """False if the hash is a third party's report. A user-supplied copy is then read even if its hash differs."""

    @property
    def path(self) -> Path:
        return get_data_directory() / self.name


class DownloadError(UnavailableError):
    """No URL delivered a file. `cause` lists the failures, and `hints` has their fixes."""

    def __init__(self, cause: str, hints: Sequence[str] = ()) -> None:
        super().__init__(" ".join([f"{cause}.", *hints]), cause=cause)
        self.cause = cause
        self.hints = hints


class _HostFailure(NamedTuple):
    error: "http.RequestError"  # noqa: UP037  NamedTuple evaluates annotations, which would import requests.
    timestamp: float
    is_final: bool
    """False if only the short timeout expired, so that the host may just be slow."""


_host_failures: dict[str, _HostFailure] = {}


def download_all(files: Sequence[SourceFile]) -> None:
    """Download `files` in order. At the first failure, raise an `UnavailableError` that lists those still missing."""
    for index, file in enumerate(files):
        try:
            download_file(file)
        except DownloadError as error:
            reason = error.cause if is_offline() else f"the download of {file.name} failed ({error.cause})"
            summary = " ".join([f"Data files are missing and {reason}.", *error.hints])
            instructions = format_manual_instructions(files[index:])
            raise UnavailableError(t"{summary}\n{Option('data', 'example')} needs no files. {instructions}") from None


def format_manual_instructions(files: Sequence[SourceFile]) -> str:
    """Return the other ways to obtain `files`, with the name and a URL of each."""
    listing = "".join(f"\n  {file.name}\n    {file.urls[-1]}" for file in files)
    return (
        "Set MIRPRIOR_MIRROR to the URL of a copy of a data directory, or MIRPRIOR_DATA to a directory that has the "
        f"files, or save each file below under that name in {get_data_directory()}.{listing}"
    )


def download_file(file: SourceFile) -> None:
    """Save `file` from the first URL that delivers it, or raise `DownloadError`.

    A host that exceeded the short timeout is tried last, with the long timeout. A host that exceeded the long one,
    or reset every attempt, is skipped. Both hold for `HOST_FAILURE_TTL_SECONDS`.
    """
    if is_offline():
        raise DownloadError("MIRPRIOR_OFFLINE is set")
    mirror_urls = [f"{mirror}/{quote(file.name)}"] if (mirror := get_mirror_url()) else []
    pending = list(dict.fromkeys([*mirror_urls, *file.urls]))
    errors: dict[str, http.RequestError] = {}
    while pending:
        responsive = [url for url in pending if not _get_host_failure(url)]
        url = (responsive or pending)[0]
        pending.remove(url)
        if (host_failure := _get_host_failure(url)) and host_failure.is_final:
            errors[url] = host_failure.error
            continue
        has_fallback = len(responsive) > 1
        try:
            content = _fetch_content(url, file, SHORT_TIMEOUT_SECONDS if has_fallback else LONG_TIMEOUT_SECONDS)
        except http.RequestError as error:
            errors[url] = error
            may_be_slow = has_fallback and error.failure is http.Failure.TIMEOUT
            if error.failure in (http.Failure.TIMEOUT, http.Failure.RESET):
                _host_failures[_get_origin(url)] = _HostFailure(error, time.monotonic(), is_final=not may_be_slow)
            if may_be_slow:
                pending.append(url)
        else:
            _save_content(file, content)
            return
    causes = (f"MIRPRIOR_MIRROR: {error}" if url in mirror_urls else str(error) for url, error in errors.items())
    hints = dict.fromkeys(error.hint for error in errors.values() if error.hint)
    raise DownloadError("; ".join(dict.fromkeys(causes)), list(hints))


def _get_origin(url: str) -> str:
    """Return the scheme and authority. Unlike `urlsplit`, this accepts a malformed mirror URL."""
    return "/".join(url.split("/")[:3])


def _get_host_failure(url: str) -> _HostFailure | None:
    failure = _host_failures.get(_get_origin(url))
    return failure if failure and time.monotonic() - failure.timestamp < HOST_FAILURE_TTL_SECONDS else None


def _fetch_content(url: str, file: SourceFile, timeout: float) -> bytes:
    """Return the verified content of `file`. `timeout` applies until an attempt has received part of the body."""
    # Some static servers label a .gz file with Content-Encoding: gzip, but the hash is of the compressed bytes.
    is_compressed = file.name.endswith(".gz")
    headers = {"Accept-Encoding": "identity"} if is_compressed else {}

    def try_download() -> bytes:
        nonlocal timeout
        content = bytearray()
        with http.open_response(session, "GET", url, headers=headers, timeout=timeout) as response:
            http.check_status(response)
            try:
                with tqdm(desc=file.name, unit="B", unit_scale=True, leave=False, disable=None) as progress:
                    for chunk in http.iter_body(response, decode_content=not is_compressed):
                        content += chunk
                        progress.update(len(chunk))
            except http.RequestError as error:
                if content and error.failure is http.Failure.TIMEOUT:
                    timeout = STALL_TIMEOUT_SECONDS
                    error.failure = http.Failure.TRANSIENT
                raise
        if hashlib.sha256(content).hexdigest() != file.sha256:
            hint = "A mirror's copy must be the publisher's file, byte for byte." if get_mirror_url() else ""
            raise http.RequestError("the server sent another file", http.Failure.PERMANENT, hint)
        return bytes(content)

    with requests.Session() as session:
        return http.call_with_retries(try_download, BACKOFF_SECONDS)


def _save_content(file: SourceFile, content: bytes) -> None:
    try:
        file.path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise FileAccessError(
            t"Cannot write in {get_data_directory()}: {error.strerror}. Set MIRPRIOR_DATA."
        ) from error
    with write_atomically(file.path) as partial:
        partial.write_bytes(content)


def verify_hash(file: SourceFile) -> str:
    """Return the SHA-256 of the local copy of `file`. Raise `FormatError` if it differs from a confirmed hash."""
    try:
        actual_hash = hashlib.sha256(file.path.read_bytes()).hexdigest()
    except OSError as error:
        raise FileAccessError(t"Cannot read {file.path}: {error.strerror}. Check its permissions.") from error
    if actual_hash != file.sha256:
        if file.is_confirmed:
            raise FormatError(
                t"{file.path} is not the expected file: it is truncated, edited or of another release. "
                t"Move it away to have it downloaded again, or read it as your table with {Option('data', 'FILE')}."
            )
        log.warning("%s differs from the copy on record, and is read as it is.", file.path)
    return actual_hash
