"""An external model's scores for the exported folds, validated and measured like those of any model."""

import json
import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from mirprior.base.cache import compute_digest
from mirprior.base.errors import FileAccessError, FormatError, ParameterError
from mirprior.evaluation.fold_files import FILES, MANIFEST, SCORE_FILE, get_axes, hash_folds
from mirprior.evaluation.metrics import ItemMetrics
from mirprior.evaluation.protocols import TYPE_PROTOCOLS, Fold
from mirprior.evaluation.split import SplitSpec
from mirprior.evaluation.tasks import measure_fold

_SUFFIXES = (".tsv", ".csv", ".gz")
_SCORE_HINT = f"Add a column `score` to the exported {SCORE_FILE} files."


def measure_score_files(path: Path, split: SplitSpec) -> list[ItemMetrics]:
    """Return the metrics of each fold. Each file at or in `path` has the exported columns and `score`."""
    fold_count = split.splitter.fold_count * split.repeats
    required = ["mirna", "disease", "score"]
    if split.protocol in TYPE_PROTOCOLS:
        required.append("type")
    if fold_count > 1:
        required.append("fold")

    _require_same_folds(path, split)
    tables = _read_directory(path) if path.is_dir() else {path: _read_table(path)}
    for file, table in tables.items():
        for column in required:
            if column not in table:
                raise FormatError(t"{file} has no column {column!r}. {_SCORE_HINT}")
        table["fold"] = table.get("fold", "0")
    rows = pd.concat(tables.values(), ignore_index=True)
    indices = pd.to_numeric(rows["fold"], errors="coerce")
    if len(invalid := rows["fold"][~indices.isin(range(fold_count))]):
        raise FormatError(t"{path} has a fold {invalid.iloc[0]!r}. The folds are numbered 0 to {fold_count - 1}.")

    metrics = []
    for index, fold in enumerate(split.iter_folds()):
        scores = _build_score_array(rows[indices == index], fold, f"{path.resolve().name}, fold {index}")
        metrics.append(measure_fold(scores, fold, split.protocol))
    return metrics


def hash_scores(path: Path) -> str:
    """Hash the files that `measure_score_files` reads from `path`."""
    return compute_digest(
        *(compute_digest(file.read_bytes()) for file in (_list_score_files(path) if path.is_dir() else [path]))
    )


def _require_same_folds(directory: Path, split: SplitSpec) -> None:
    """Reject scores for other folds than those of `split`: their model may have trained on its held-out pairs."""
    if not (path := directory / MANIFEST).is_file():
        return
    try:
        manifest = json.loads(path.read_bytes())
        exported_hash, options = manifest["folds_sha256"], manifest["options"]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise FormatError(t"{path} is not a manifest of folds. Export the folds again.") from error
    if exported_hash != hash_folds(split.iter_folds()):
        raise ParameterError(
            t"{directory} holds other folds than these. Give the options that they were exported with "
            t"(`mirprior evaluate {options}`), or export them again if the data has changed since."
        )


def _get_file_pattern(file: Path) -> str:
    """Return the name of `file` in the form of the keys of `FILES`."""
    return re.sub(r"^fold-\d+-", "fold-N-", file.name.removesuffix(".gz"))


def _list_score_files(directory: Path) -> list[Path]:
    files = [file for file in directory.iterdir() if file.suffix in _SUFFIXES and not file.name.startswith(".")]
    return sorted(file for file in files if _get_file_pattern(file) not in FILES.keys() - {SCORE_FILE})


def _read_directory(directory: Path) -> dict[Path, pd.DataFrame]:
    """Return the tables in `directory`, except the unmodified exported ones. An unscored fold is rejected later."""
    tables = {file: _read_table(file) for file in _list_score_files(directory)}
    tables = {file: rows for file, rows in tables.items() if "score" in rows or _get_file_pattern(file) != SCORE_FILE}
    if not tables:
        raise FormatError(t"No file in {directory} has scores. {_SCORE_HINT}")
    return tables


def _read_table(file: Path) -> pd.DataFrame:
    try:
        has_tabs = pd.read_csv(file, sep="\t", nrows=0).shape[1] > 1
        table = pd.read_csv(file, sep="\t" if has_tabs else ",", dtype=object, keep_default_na=False)
    except (OSError, ValueError, EOFError) as error:
        error_type = FileAccessError if isinstance(error, OSError) else FormatError
        raise error_type(t"Cannot read {file} as scores: {str(error).strip()}. Save it as UTF-8 TSV or CSV.") from error
    table = table.rename(columns=lambda name: name.strip().lower())
    if table.columns.has_duplicates:
        raise FormatError(t"{file} has two columns named {table.columns[table.columns.duplicated()][0]!r}. Keep one.")
    return table


def _build_score_array(rows: pd.DataFrame, fold: Fold, location: str) -> np.ndarray:
    """Return the scores in `rows` in the shape of `fold.test`. `location` is the prefix of an error message."""
    axes = get_axes(fold.training, fold.test)
    names = rows[list(axes)]

    def build_error(cell_names: Iterable[str], problem: str) -> FormatError:
        cell = ", ".join(map(str, cell_names))
        return FormatError(t"{location}: ({cell}) {problem}. Give each exported row one finite score.")

    indices = tuple(pd.Index(axis).get_indexer(names[column]) for column, axis in axes.items())
    values = pd.to_numeric(rows["score"], errors="coerce").to_numpy(float)
    checks = {
        "is not in the data": (np.array(indices) < 0).any(0),
        "is repeated": names.duplicated().to_numpy(),
        "has no finite score": ~np.isfinite(values) & fold.is_ranked[indices],
    }
    for problem, is_invalid in checks.items():
        if is_invalid.any():
            raise build_error(names[is_invalid].iloc[0], problem)

    scores = np.full(fold.test.shape, np.nan)
    scores[indices] = values
    if len(missing := np.argwhere(fold.is_ranked & np.isnan(scores))):
        cell = missing[0].tolist()
        raise build_error([axis[index] for axis, index in zip(axes.values(), cell, strict=True)], "is missing")
    return scores
