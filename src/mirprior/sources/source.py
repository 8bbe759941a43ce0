"""The declaration of a source, and the functions that fetch its files."""

import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from enum import IntEnum
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from mirprior.base.environment import get_data_directory, is_offline
from mirprior.base.errors import InputError
from mirprior.base.notes import Note
from mirprior.sources.download import SourceFile as SourceFile
from mirprior.sources.download import download_all, download_file, verify_hash

log = logging.getLogger(__name__)

GITHUB_URL = "https://raw.githubusercontent.com"
"""The URL of a public copy continues with the repository, a commit hash and the path."""
HMDD_TERMS = "HMDD is reported to be free for academic use only; ask the Cui lab about any other use."


class SourcePriority(IntEnum):
    """The precedence of a source. Where sources have records of the same paper, the lowest value is used."""

    USER = 0
    CURATED = 1
    CURATED_EARLIER = 2
    MERGED = 3
    MINED = 4
    USER_MINED = 5
    """Mined from a user-supplied file of PubMed records."""
    UNTRAINED = 6
    """Mined from a stored paper outside the training snapshot. Only queries see it, and it is never saved."""


class Benchmark(NamedTuple):
    """A published benchmark, with its published axes, names and order."""

    mirnas: Sequence[str]
    diseases: Sequence[str]
    types: tuple[str, ...]
    indices: tuple[np.ndarray, ...]
    """The index of each association's miRNA and disease, and of its type if `types` is not empty."""
    semantic_similarity: np.ndarray
    """Shape (1 or 2, diseases, diseases)."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Source[Content]:
    name: str
    """The identifier that users type: `hmdd-3.2`."""
    title: str
    """The name in results: "HMDD 3.2"."""
    source_type: Literal["associations", "benchmark", "reference"]
    """Determines what `reader` returns: standard association rows, a `Benchmark`, or any type, respectively."""
    description: str
    credit: str
    terms: str
    files: tuple[SourceFile, ...]
    reader: Callable[[Path], Content]
    """Called with the directory that contains `files`."""
    row_counter: Callable[[Path], Mapping[str, int]] | None = None
    """For a `reader` that repairs or excludes rows: returns the row count of each outcome."""
    end_date: date | None = None
    """The last date that its evidence covers."""
    priority: SourcePriority = SourcePriority.CURATED
    base_sources: tuple[str, ...] = ()
    """The names of the sources that it supplements, which are loaded with it."""
    is_default: bool = False
    """Whether its associations are part of the default data set, `current`."""
    notes: tuple[Note, ...] = ()
    """Shown with every result that uses it."""

    @property
    def directory(self) -> Path:
        return self.files[0].path.parent if self.files else get_data_directory()

    @property
    def is_present(self) -> bool:
        return all(file.path.is_file() for file in self.files)

    def fetch(self) -> list[str]:
        return fetch_sources([self])

    def read(self) -> Content:
        self.fetch()
        return self.reader(self.directory)


def fetch_sources(sources: Iterable[Source]) -> list[str]:
    """Download the missing files of `sources`, verify every file, and return their hashes."""
    files: list[SourceFile] = []
    for source in dict.fromkeys(sources):
        files += source.files
        _log_download(source)
    download_all([file for file in files if not file.path.is_file()])
    return [verify_hash(file) for file in files]


def fetch_available(sources: Iterable[Source]) -> list[tuple[SourceFile, InputError]]:
    """Download and verify each file of `sources`, continuing after a failure. Return the failures."""
    failures = []
    for source in sources:
        _log_download(source)
        for file in source.files:
            try:
                if not file.path.is_file():
                    download_file(file)
                verify_hash(file)
            except InputError as error:
                failures.append((file, error))
    return failures


def _log_download(source: Source) -> None:
    if not source.is_present and not is_offline():
        log.warning("Downloading %s. %s", source.credit, source.terms)
