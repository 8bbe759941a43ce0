"""Export of a result to a file, in the format that its suffix specifies."""

import io
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Any, BinaryIO

import pandas as pd

from mirprior.base.errors import FileAccessError, ParameterError
from mirprior.base.files import write_atomically
from mirprior.base.result import get_metadata
from mirprior.base.text import replace_surrogates
from mirprior.report.metadata import drop_metadata, to_result_table
from mirprior.report.text import write_aligned, write_delimited, write_json
lazy from mirprior.evaluation.results import Evaluation
lazy from mirprior.report.latex import write_latex
lazy from mirprior.report.page import render_report
lazy from mirprior.report.plots import render_plot
lazy from mirprior.report.workbook import write_workbook

IMAGE_FORMATS = ("svg", "png", "pdf")
FORMATS = ("tsv", "csv", "json", "xlsx", "html", "tex", *IMAGE_FORMATS)
_STREAMED_FORMATS = ("tsv", "csv", "table")
"""Their text stream replaces lone surrogates as it encodes."""
_OTHER_SUFFIXES = {"txt": "tsv", "htm": "html", "table": "table"}


def infer_format(path: Path, default_format: str | None = None) -> str:
    suffix = path.suffix.lower().lstrip(".")
    if suffix in FORMATS:
        return suffix
    if default_format not in (None, "table", *FORMATS):
        raise ParameterError(t"There is no format {default_format!r}. Choose from: table, {', '.join(FORMATS)}.")
    if output_format := default_format or _OTHER_SUFFIXES.get(suffix):
        return output_format
    raise ParameterError(t"Cannot infer a format from {path.name!r}. Use one of the suffixes .{', .'.join(FORMATS)}.")


def check_destination(path: Path, inputs: Iterable[Path]) -> None:
    """Raise `FileAccessError` if `path` is a directory, has no parent directory, or is one of `inputs`."""
    try:
        if path.is_dir() or not path.resolve().parent.is_dir():
            raise FileAccessError(t"Cannot write {path}: it must be a file in a directory that exists.")
        if path.is_file() and any(source.is_file() and path.samefile(source) for source in inputs):
            raise FileAccessError(t"{path} is an input, and would be overwritten. Give the output another name.")
    except OSError as error:
        raise FileAccessError(t"Cannot write {path}: {error.strerror}. Choose another path.") from error


def export(
    table: pd.DataFrame | Evaluation, path: str | PathLike[str], *, form: str | None = None, plot: str | None = None
) -> None:
    """Write a result to a file. The write is atomic: after an error, an existing file is unchanged.

    Parameters
    ----------
    table : pandas.DataFrame or Evaluation
        The result. It may have been filtered, sorted, merged or given more columns.
    path : str or path-like
        The output file. Its suffix selects the format: .tsv, .csv, .json, .xlsx, .html, .tex, .svg, .png or .pdf.
        If `form` is omitted, .txt is TSV, .htm is HTML and .table is aligned text.
    form : str, optional
        The format, if the suffix of `path` is none of those nine: one of them without its dot, or "table".
    plot : str, optional
        For an image, the name of the plot, as for `mirprior.plot`. The default is the result's main plot.

    Raises
    ------
    InputError
        If the format cannot be inferred, `path` cannot be written or is an input of the result, the result has no
        such plot, or it exceeds the limits of a workbook.
    """
    table, path = to_result_table(table), Path(path)
    output_format = infer_format(path, form)
    check_destination(path, map(Path, get_metadata(table).get("input_paths", ())))
    with write_atomically(path) as partial_path, partial_path.open("wb") as stream:
        write_result(table, stream, output_format, plot)


def write_result(table: pd.DataFrame, stream: BinaryIO, output_format: str, plot: str | None = None) -> None:
    """Write `table` to `stream`. The writers of workbooks, HTML and images are slow to import, so they are lazy."""
    table = to_result_table(table)
    if output_format not in _STREAMED_FORMATS:
        table = _sanitize_table(table)
    if output_format == "xlsx":
        write_workbook(table, stream)
    elif output_format == "html":
        stream.write(render_report(get_metadata(table)["title"], [table]).encode(errors="replace"))
    elif output_format in IMAGE_FORMATS:
        stream.write(render_plot(table, plot, output_format))
    else:
        text = io.TextIOWrapper(stream, "utf-8", errors="replace", newline="")
        if output_format == "table":
            write_aligned(table, text)
        elif output_format == "json":
            write_json(table, text)
        elif output_format == "tex":
            write_latex(table, text)
        else:
            write_delimited(table, text, "\t" if output_format == "tsv" else ",")
        text.detach()


def _sanitize_table(table: pd.DataFrame) -> pd.DataFrame:
    """Return a copy of `table` with no lone surrogate in its cells or `attrs`."""
    sanitized = drop_metadata(table)
    for index, (_, column) in enumerate(sanitized.items()):
        if not pd.api.types.is_numeric_dtype(column):
            text = "".join(value for value in column.tolist() if isinstance(value, str))
            if text != replace_surrogates(text):
                sanitized.isetitem(index, column.map(_sanitize_value))
    sanitized.attrs = _sanitize_value(table.attrs)
    return sanitized


def _sanitize_value(value: Any) -> Any:
    if type(value) is str:
        return replace_surrogates(value)
    if type(value) is dict:
        return {_sanitize_value(key): _sanitize_value(item) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(map(_sanitize_value, value))
    return value
