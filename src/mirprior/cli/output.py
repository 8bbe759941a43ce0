"""Output: results go to stdout or to files, and messages to stderr."""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

import pandas as pd

from mirprior.base.environment import get_mesh_path
from mirprior.base.result import get_metadata
from mirprior.cli.streams import require_stdout, write_stderr
from mirprior.report.export import check_destination, export, infer_format, write_result
from mirprior.report.metadata import render_flags
from mirprior.report.text import replace_control_characters
from mirprior.sources.registry import SOURCES


def print_message(text: str) -> None:
    write_stderr(replace_control_characters(text))


def check_outputs(paths: Iterable[Path], inputs: Iterable[str | Path | None]) -> None:
    """Raise, before any work is done, if one of `paths` cannot be written or is an input."""
    protected = [Path(path).expanduser() for path in (*inputs, get_mesh_path()) if path]
    protected += [file.path for source in SOURCES.values() for file in source.files]
    for path in paths:
        check_destination(path, protected)


class Destination:
    """The files in `paths`, or stdout if there are none. They are validated before the result is computed."""

    def __init__(
        self,
        output_format: str | None,
        paths: Sequence[Path],
        inputs: Iterable[str | Path | None] = (),
        plot: str | None = None,
    ) -> None:
        self._output_format, self._plot = output_format, plot
        self._formats_by_path = {path: infer_format(path, output_format) for path in paths}
        check_outputs(paths, inputs)
        if not paths:
            require_stdout()

    def write_result(self, table: pd.DataFrame) -> None:
        metadata = get_metadata(table := render_flags(table))
        for line in [metadata["title"], *(note for note in metadata["notes"] if note.severity != "info")]:
            print_message(line)
        for path, output_format in self._formats_by_path.items():
            export(table, path, form=output_format, plot=self._plot)
            print_message(f"Wrote {path}")
        if not self._formats_by_path:
            write_result(table, sys.stdout.buffer, self._output_format or "table")
            sys.stdout.buffer.flush()
        for note in metadata["notes"]:
            if note.severity == "info":
                print_message(note)
