"""The record from which an evaluation is replayed. A record is untrusted input, so it cannot cause an import."""

import json
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from mirprior.base.errors import FileAccessError, FormatError, InputError, ParameterError
from mirprior.base.notes import Note, Option
from mirprior.evaluation.fold_files import write_json
from mirprior.evaluation.results import Evaluation
from mirprior.evaluation.runner import evaluate
from mirprior.evaluation.split import IN_MEMORY
from mirprior.models.custom import is_class_path
from mirprior.models.registry import BASELINE, parse_model_spec

FORMAT_VERSION = 2


class _Arguments(BaseModel):
    """The arguments of `evaluate`. The defaults are for format 1, which had no baseline and no propagation."""

    model_config = ConfigDict(strict=True)

    data: str | list[str]
    models: dict[str, str] | list[str]
    protocol: str
    folds: int | None
    repeats: int
    seed: int
    cut: int | list[int] | None
    test: str | list[str] | None
    ignore: str | list[str] | None
    exact: bool
    scores: dict[str, str] | list[str]
    baseline: str = BASELINE
    as_filed: bool = True


def write_record(evaluation: Evaluation, path: Path) -> None:
    write_json({"format_version": FORMAT_VERSION, **evaluation.record}, path)


def replay_record(
    path: Path,
    jobs: int | None = None,
    scheduler: str | None = None,
    *,
    trusted: Collection[str] = (),
    baseline: str | None = None,
) -> Evaluation:
    """Rerun the evaluation that is recorded at `path`, with a note for each change in the data, code or scores.

    A `package.module:Class` in the record is imported only if it is also in `trusted`.
    """
    record, arguments = _read_record(path)
    _require_replayable(arguments, path, trusted)
    if record["format_version"] == 1 and isinstance(record.get("cut"), int):  # Its default cut followed another rule.
        arguments.cut = record["cut"]
    if baseline is not None:
        arguments.baseline = baseline
    evaluation = evaluate(**arguments.model_dump(), jobs=jobs, scheduler=scheduler)
    return replace(evaluation, notes=(*_describe_changes(record, evaluation.record, path), *evaluation.notes))


def _describe_changes(recorded: dict[str, Any], current: dict[str, Any], path: Path) -> Iterator[Note]:
    if recorded["format_version"] == 1:  # Its hashes used another algorithm, so all would differ.
        yield Note(
            "evaluation.record_format_1",
            t"{path.name} is from mirprior 0.1, so its folds are made as they were then, with "
            t"{Option('as_filed', True)}. The figures may still differ: retracted papers and rows about a whole miRNA "
            t"family no longer count, more names are understood, and `default` has been retrained.",
        )
        return
    parts = [part for part in ("data", "test", "code") if recorded.get(f"{part}_sha256") != current[f"{part}_sha256"]]
    for key, part in (("models_sha256", "code of the model"), ("scores_sha256", "score file of")):
        if isinstance(hashes := recorded.get(key), dict):
            parts += [f"{part} {name}" for name, sha256 in current[key].items() if hashes.get(name, sha256) != sha256]
    for part in parts:
        yield Note("evaluation.changed", t"The {part} is not what it was in {path.name}, so the figures may differ.")


def _read_record(path: Path) -> tuple[dict[str, Any], _Arguments]:
    try:
        record = json.loads(path.read_bytes())
        if record["format_version"] <= FORMAT_VERSION:
            return record, _Arguments.model_validate(record["arguments"])
    except OSError as error:
        raise FileAccessError(t"Cannot read {path}: {error.strerror}. Check the path.") from error
    except (ValidationError, ValueError, KeyError, TypeError, RecursionError) as error:
        raise FormatError(t"{path} is not the record of an evaluation. Make one with {Option('record')}.") from error
    raise FormatError(t"{path} was written by a later mirprior. Upgrade to replay it.")


def _require_replayable(arguments: _Arguments, path: Path, trusted: Collection[str]) -> None:
    models = list(arguments.models.values()) if isinstance(arguments.models, dict) else arguments.models
    for value in (models, arguments.data, arguments.test, arguments.ignore):
        if IN_MEMORY in (value if isinstance(value, list) else [value]):
            raise InputError(
                t"{path} records a run on Python objects, which it does not hold. "
                t"Run that program again, or give its data as files and its models as package.module:Class."
            )

    trusted_classes = {parse_model_spec(model).name for model in trusted}
    for model in filter(is_class_path, (*models, arguments.baseline)):
        if (name := parse_model_spec(model).name) not in trusted_classes:
            option = Option("trusted", name, flag="--model")
            raise ParameterError(t"{path} would run the Python code of {name}. If you trust that code, add: {option}")
    for model in trusted:
        if not is_class_path(model):
            option = Option("trusted", model, flag="--model")
            raise ParameterError(t"{path} names its own models. Leave out {option}, or leave out {Option('replay')}.")
