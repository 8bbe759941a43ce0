"""Atomic file writes, and the pickle-free container for stored arrays."""

import json
import secrets
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from mirprior.base.errors import FileAccessError, FormatError

PARTIAL_PREFIX = ".partial-"
_partial_paths: set[Path] = set()


@contextmanager
def write_atomically(path: Path) -> Iterator[Path]:
    """Yield a temporary path that replaces `path` only if the block raises no exception."""
    if path.is_char_device() or path.is_fifo():
        yield path
        return
    target = path.resolve()
    partial = target.with_name(f"{PARTIAL_PREFIX}{secrets.token_hex(6)}{target.suffix}")
    _partial_paths.add(partial)
    try:
        yield partial
        if target.is_file():
            partial.chmod(target.stat().st_mode)
        partial.replace(target)
    except OSError as error:
        raise FileAccessError(t"Cannot write {path}: {error.strerror or error}. Choose another path.") from error
    finally:
        if partial.exists():
            partial.unlink()
        _partial_paths.discard(partial)


def remove_partial_files() -> None:
    """Remove the temporary files of `write_atomically` in every thread, before an exit that does not unwind them."""
    for path in list(_partial_paths):
        with suppress(OSError):
            path.unlink()


class Bundle(NamedTuple):
    """A JSON value and named arrays. On disk it is a NumPy .npz file, whose CRCs detect corruption."""

    meta: Any
    arrays: Mapping[str, np.ndarray] = {}

    def get_group(self, prefix: str) -> dict[str, np.ndarray]:
        """Return the arrays whose names are `prefix`, a dot and a suffix, by suffix."""
        return {name[len(prefix) + 1 :]: array for name, array in self.arrays.items() if name.startswith(f"{prefix}.")}


def write_bundle(path: Path, bundle: Bundle) -> None:
    meta = np.frombuffer(json.dumps(bundle.meta).encode(), np.uint8)
    # The central directory of a zip file has no checksum, so the array names are also stored as a member.
    members: dict[str, Any] = {"meta": meta, "members": np.array(list(bundle.arrays), str), **bundle.arrays}
    with write_atomically(path) as partial, partial.open("wb") as stream:
        np.savez(stream, **members)


def read_bundle(path: Path) -> Bundle:
    try:
        with path.open("rb") as stream, np.lib.npyio.NpzFile(stream) as archive:
            arrays = {name: archive[name] for name in archive["members"].tolist()}
            return Bundle(json.loads(archive["meta"].tobytes()), arrays)
    except OSError as error:
        raise FileAccessError(t"Cannot read {path}: {error.strerror or error}. Check the path.") from error
    except (zipfile.BadZipFile, zlib.error, ValueError, KeyError, EOFError, RuntimeError) as error:
        raise FormatError(t"{path} is damaged or was not saved by mirprior. Save it again.") from error
