"""A disposable disk cache. A missing, corrupt or unwritable entry is recomputed, and never changes a result."""

import logging
import os
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path

from mirprior.base.environment import get_cache_directory
from mirprior.base.errors import InputError
from mirprior.base.files import PARTIAL_PREFIX, Bundle, read_bundle, write_bundle

log = logging.getLogger(__name__)

MAX_CACHE_BYTES = 2_000_000_000
_MAX_PARTIAL_AGE_SECONDS = 3600
_UNCACHED_LAYERS = ("cli", "web", "report")
"""Nothing that they compute is cached. Every other part of the package is in the code version."""


def compute_digest(*parts: object) -> str:
    """Return the SHA-256 of `parts`. A part that is not bytes is hashed by its repr."""
    encoded = (part if isinstance(part, bytes) else repr(part).encode() for part in parts)
    return sha256(b"".join(sha256(part).digest() for part in encoded)).hexdigest()


@cache
def compute_code_version() -> str:
    """Return a digest of all the code and bundled files that a cached value can depend on."""
    package = Path(__file__).parent.parent
    paths = (path for path in package.rglob("*.*") if path.relative_to(package).parts[0] not in _UNCACHED_LAYERS)
    return compute_digest(*(path.read_bytes() for path in sorted(paths) if path.suffix != ".pyc" and path.is_file()))


def get_or_compute(namespace: str, key: object, compute: Callable[[], Bundle]) -> Bundle:
    """Return the entry for `key` and the code version. On a cache miss, store and return the result of `compute`."""
    return read_entry(namespace, key) or write_entry(namespace, key, compute())


def _get_entry_path(namespace: str, key: object) -> Path:
    return get_cache_directory() / "entries" / f"{namespace}-{compute_digest(key, compute_code_version())[:32]}.npz"


def read_entry(namespace: str, key: object) -> Bundle | None:
    path = _get_entry_path(namespace, key)
    with suppress(OSError):
        os.utime(path)
    with suppress(InputError):
        return read_bundle(path)
    return None


@cache
def _warn_unwritable(directory: Path) -> None:
    log.warning("Cannot write the cache in %s, so nothing is cached. Set MIRPRIOR_CACHE to another path.", directory)


def write_entry(namespace: str, key: object, bundle: Bundle) -> Bundle:
    path = _get_entry_path(namespace, key)
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_bundle(path, bundle)
    except OSError, InputError:
        _warn_unwritable(get_cache_directory())
    else:
        with suppress(OSError):  # Another process may be evicting concurrently.
            _evict_entries(path)
    return bundle


def _evict_entries(newest_path: Path) -> None:
    """Remove the least recently used entries beyond `MAX_CACHE_BYTES`, and the partial files of killed processes."""
    entries = [(path.stat(), path) for path in newest_path.parent.glob("*.npz")]
    total_bytes = 0
    for stat, path in sorted(entries, key=lambda entry: -entry[0].st_mtime):
        if not path.name.startswith(PARTIAL_PREFIX):
            total_bytes += stat.st_size
            if total_bytes > MAX_CACHE_BYTES and path != newest_path:
                path.unlink()
        elif time.time() - stat.st_mtime > _MAX_PARTIAL_AGE_SECONDS:
            path.unlink()
