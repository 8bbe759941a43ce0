"""A result as a LaTeX table, to `\\input` in a paper."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TextIO

import pandas as pd
from pylatexenc.latexencode import unicode_to_latex

from mirprior.base.result import get_metadata
from mirprior.base.text import format_count
from mirprior.evaluation.metrics import METRIC_LABELS
from mirprior.report.cells import format_cell, is_number_column, list_visible_columns
from mirprior.report.metadata import to_result_table
lazy from mirprior.evaluation.results import MIN_INTERVAL_DISEASES

_MAX_PAGE_ROWS = 40
_MAX_UNWRAPPED_LENGTH = 45
"""A column with more characters in a cell is set as a paragraph."""
_SHRINK_TO_FIT = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
_KEY_HEADERS = {
    "data": "Data",
    "protocol": "Protocol",
    "known_mirnas": "Known miRNAs",
    "cut": "Cut (PMID)",
    "seed": "Seed",
    "fold": "Fold",
    "model": "Model",
}
"""The columns of an evaluation that identify a row, with their headers."""


class _LatexTable(NamedTuple):
    """Every string is LaTeX source."""

    caption: str
    alignments: list[str]
    header: list[str]
    rows: list[list[str]]


def write_latex(table: pd.DataFrame, stream: TextIO) -> None:
    """Write an evaluation as models by metrics, with mean and standard deviation, and any other result row by row."""
    table = to_result_table(table)
    caption, alignments, header, rows = _tabulate_metrics(table) if _is_evaluation(table) else _tabulate_rows(table)
    caption_line = rf"\caption{{{caption}}}\label{{{_build_label(table)}}}"
    columns = "".join(alignments)
    head = [r"\toprule", _format_row(header), r"\midrule"]
    body = [*map(_format_row, rows), r"\bottomrule"]
    if len(rows) > _MAX_PAGE_ROWS:
        preamble = [r"% Needs \usepackage{booktabs,longtable}", rf"\begin{{longtable}}{{{columns}}}"]
        lines = [
            *preamble,
            rf"{caption_line} \\",
            *head,
            r"\endfirsthead",
            *head,
            r"\endhead",
            *body,
            r"\end{longtable}",
        ]
    else:
        preamble = [r"% Needs \usepackage{booktabs,graphicx}", r"\begin{table}", r"\centering\small"]
        lines = [*preamble, caption_line, _SHRINK_TO_FIT, rf"\begin{{tabular}}{{{columns}}}", *head, *body]
        lines += [r"\end{tabular}}", r"\end{table}"]
    stream.write("\n".join(lines) + "\n")


def _build_label(table: pd.DataFrame) -> str:
    """Return a label such as `tab:evaluation-pairs-5430-pairs`, which differs between the tables of one paper."""
    metadata = get_metadata(table)
    parts = [str(metadata["provenance"].get(name) or "") for name in ("data_name", "protocol", "disease", "mirna")]
    return "tab:" + "-".join(re.findall("[a-z0-9]+", " ".join([metadata["result_type"], *parts]).lower()))


def _escape_text(text: object) -> str:
    """Return `text` as LaTeX on one line, since an empty line would end the cell's paragraph."""
    line = "".join(character if character.isprintable() else " " for character in str(text))
    return unicode_to_latex(line, unknown_char_policy="unihex", unknown_char_warning=False)


def _format_row(cells: Iterable[str]) -> str:
    line = " & ".join(cells)
    if line.lstrip().startswith(("[", "*", "(")):  # LaTeX would parse it as an argument of the preceding command.
        line = "{}" + line
    return line + r" \\"


def _tabulate_rows(table: pd.DataFrame) -> _LatexTable:
    """Return the columns that a terminal displays, since a page is about as wide."""
    table = table[list_visible_columns(table)]
    columns = [values for _, values in table.items()]
    rows = [
        list(map(_escape_text, map(format_cell, row, table.columns, strict=True))) for row in zip(*columns, strict=True)
    ]
    caption = _escape_text(get_metadata(table)["title"])
    return _LatexTable(caption, list(map(_choose_alignment, columns)), list(map(_escape_text, table.columns)), rows)


def _choose_alignment(column: pd.Series) -> str:
    if is_number_column(column):
        return "r"
    is_long = any(len(str(value)) > _MAX_UNWRAPPED_LENGTH for value in column)
    return r"p{0.35\linewidth}" if is_long else "l"


def _is_evaluation(table: pd.DataFrame) -> bool:
    if table.empty or not {"model", "metric", "value"} <= set(table.columns):
        return False
    return not table.duplicated([name for name in (*_KEY_HEADERS, "metric") if name in table]).any()


def _tabulate_metrics(table: pd.DataFrame) -> _LatexTable:
    if "known_mirnas" in table and (table["known_mirnas"] == "all").any():
        table = table[table["known_mirnas"] == "all"]
    settings = [name for name in _KEY_HEADERS if name != "model" and name in table and table[name].nunique() > 1]
    metrics = list(table["metric"].unique())
    best = table.groupby([*settings, "metric"], dropna=False)["value"].transform("max")

    cells: dict[tuple, dict[str, str]] = {}
    for row, best_value in zip(table.to_dict("records"), best, strict=True):
        key = tuple(row[name] for name in (*settings, "model"))
        cells.setdefault(key, {})[row["metric"]] = _format_metric(row, best_value)
    rows = [[*map(_escape_text, key), *(row.get(metric, "--") for metric in metrics)] for key, row in cells.items()]
    key_headers = [_KEY_HEADERS[name] for name in (*settings, "model")]
    header = [*key_headers, *(_escape_text(METRIC_LABELS.get(metric, metric)) for metric in metrics)]
    return _LatexTable(_build_caption(table), ["l"] * len(header), header, rows)


def _format_metric(row: dict, best_value: float) -> str:
    text = f"{row['value']:.3f}"
    if text == f"{best_value:.3f}":
        text = rf"\mathbf{{{text}}}"
    if row.get("low", 0) > 0:
        text += r"^{\uparrow}"
    elif row.get("high", 0) < 0:
        text += r"^{\downarrow}"
    if pd.notna(row.get("sd")):
        text += rf" \pm {row['sd']:.3f}"
    return f"${text}$"


def _build_caption(table: pd.DataFrame) -> str:
    sentences = [_escape_text(get_metadata(table)["title"]) + "."]
    if "seeds" in (provenance := get_metadata(table)["provenance"]):
        sentences += _describe_protocol(provenance)
    bands = _list_unique_values(table, "known_mirnas")
    if len(bands) == 1 and bands[0] != "all":
        sentences.append(f"Diseases with this many known miRNAs in training: {bands[0]}.")
    if "sd" in table and table["sd"].notna().any():
        sentences.append(r"Mean $\pm$ standard deviation over all folds and repeats.")
    sentences.append("The best is in bold.")
    if {"low", "high"} <= set(table.columns):
        sentences += _describe_intervals(table)
    return " ".join(sentences)


def _describe_intervals(table: pd.DataFrame) -> list[str]:
    """Return the caption's sentences on the arrows, and on rows that have no interval."""
    comparisons = table[table["model"] != table["baseline"]] if "baseline" in table else table
    is_missing = comparisons["low"].isna()
    too_few = f"fewer than {MIN_INTERVAL_DISEASES} test diseases"
    if is_missing.any() and is_missing.all():
        return [f"No difference is tested: there is no valid interval with {too_few}."]
    baseline = " or ".join(_list_unique_values(table, "baseline")) or "the baseline"
    sentences = [
        rf"An arrow marks a value above or below that of {baseline}, "
        r"by a paired 95\% randomisation interval over diseases."
    ]
    if is_missing.any():
        sentences.append(f"A value from {too_few} has no interval, and so no arrow.")
    return sentences


def _describe_protocol(provenance: Mapping[str, Any]) -> list[str]:
    """Return the caption's sentences on how the folds were built, and on which pairs are known."""
    repeats = format_count(len(provenance["seeds"]), "repeat")
    if provenance["protocol"] == "leave-one-out":
        sentences = [f"Exact leave-one-out; a model that is named with its folds has {repeats} of those."]
    else:
        sentences = [f"{format_count(provenance['folds'], 'fold')}, {repeats}."]
    cuts = "; ".join(f"{cut:,}" for cut in provenance["cuts"])
    if provenance["protocol"] == "rolling":
        sentences.append(f"Trained before each of these PMIDs, and tested up to the next: {cuts}.")
    elif cuts:
        sentences.append(f"Trained before PMID {cuts}.")
    if provenance["includes_narrower"]:
        sentences.append("A pair is known if it is reported for the disease or for a narrower one.")
    else:
        sentences.append("A pair is known only if it is annotated directly to the disease.")
    return sentences


def _list_unique_values(table: pd.DataFrame, column: str) -> Sequence[str]:
    return list(map(_escape_text, table[column].unique())) if column in table else []
