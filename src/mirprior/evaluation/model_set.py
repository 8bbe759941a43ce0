"""The models and score files that an evaluation compares, and their names."""

from collections.abc import Mapping, Sequence
from itertools import product
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from mirprior.base.errors import ParameterError
from mirprior.models import custom
from mirprior.models.interface import Model
from mirprior.models.registry import BASELINE, MODELS, get_model_name, parse_model_spec

type FilePath = str | PathLike[str]
type ModelInput = str | Model
type Models = ModelInput | Sequence[ModelInput] | Mapping[str, ModelInput]
type ScoreFiles = FilePath | Sequence[FilePath] | Mapping[str, FilePath]


class ModelSet(NamedTuple):
    models: dict[str, ModelInput]
    """By name, with popularity last."""
    score_files: dict[str, Path]
    baseline: str


def build_model_set(models: Models, scores: ScoreFiles, baseline: ModelInput) -> ModelSet:
    """Name `models` and `scores`. A `baseline` that is in neither is added to the models."""
    specs = _name_models(models)
    files = _name_files(scores, [*specs, BASELINE])
    baseline_name = _find_baseline_name(baseline, {**files, **specs})
    if baseline_name is None:
        _require_model(baseline, [*files, *specs])
        baseline_name = _add_model(specs, baseline)
    if specs.pop(BASELINE, BASELINE) != BASELINE:
        raise ParameterError(t"The name {BASELINE!r} is reserved for the model that is in every table. Choose another.")
    return ModelSet(specs | {BASELINE: BASELINE}, files, baseline_name)


def _name_models(models: Models) -> dict[str, ModelInput]:
    if isinstance(models, Mapping):
        return {str(name): spec for name, spec in models.items()}
    specs: dict[str, ModelInput] = {}
    for spec in [models] if isinstance(models, str) or not isinstance(models, Sequence) else models:
        _add_model(specs, spec)
    return specs


def _add_model(specs: dict[str, ModelInput], spec: ModelInput) -> str:
    """Add `spec` to `specs` and return its name. A second instance of a class gets a numeric suffix."""
    name = get_model_name(spec)
    if isinstance(spec, str):
        spec = name
    if (name in specs or name == BASELINE) and specs.get(name, BASELINE) != spec:
        name = f"{name} {len(specs) + 1}"
    specs[name] = spec
    return name


def _name_files(scores: ScoreFiles, reserved_names: Sequence[str]) -> dict[str, Path]:
    if isinstance(scores, Mapping):
        for name in scores.keys() & reserved_names:
            raise ParameterError(t"A model and a file of scores are both named {name!r}. Give each its own name.")
        return {str(name): Path(path) for name, path in scores.items()}
    files: dict[str, Path] = {}
    for path in map(Path, [scores] if isinstance(scores, str | PathLike) else scores):
        name = path.resolve().name
        files[str(path.absolute()) if name in files or name in reserved_names else name] = path
    return files


def _find_baseline_name(baseline: ModelInput, entries: Mapping[str, object]) -> str | None:
    """Return the name of the entry that `baseline` matches: by name, then case-insensitively, then by spec or path."""
    if not isinstance(baseline, str):
        return next((name for name, entry in entries.items() if entry is baseline), None)
    if baseline in entries:
        return baseline
    for name in (*entries, BASELINE):
        if baseline.lower() == name.lower():
            return name
    return next((name for name, entry in entries.items() if entry in (get_model_name(baseline), Path(baseline))), None)


def _require_model(baseline: ModelInput, names: Sequence[str]) -> None:
    if (
        isinstance(baseline, str)
        and not custom.is_class_path(baseline)
        and parse_model_spec(baseline).name not in MODELS
    ):
        choices = ", ".join(dict.fromkeys([*names, *MODELS]))
        raise ParameterError(t"The baseline {baseline!r} is no model or file of scores here. Choose from: {choices}.")


def parse_models(texts: Sequence[str], sweeps: Sequence[str] = ()) -> dict[str, str]:
    """Parse `texts` (`[NAME=]MODEL`), and expand each model over the `sweeps` (`setting=1,2,3`) of its settings."""
    values_by_setting: dict[str, list[str]] = {}
    for sweep in sweeps:
        setting, _, values = sweep.partition("=")
        values_by_setting.setdefault(setting.strip(), []).extend(value.strip() for value in values.split(","))

    models: dict[str, str] = {}
    unused = set(values_by_setting)
    for name, model in map(_parse_named_model, texts):
        settings = [setting for setting in values_by_setting if setting in custom.get_default_settings(model)]
        unused -= set(settings)
        for suffixes in product(*([f":{key}={value}" for value in values_by_setting[key]] for key in settings)):
            _add_unique(models, "".join([name, *suffixes]), "".join([model, *suffixes]))
    if unused:
        raise ParameterError(t"No model chosen has a setting {min(unused)!r}. `mirprior models` lists the settings.")
    return models


def parse_score_files(texts: Sequence[str], reserved_names: Sequence[str]) -> dict[str, str]:
    """Parse `texts` (`[NAME=]FILE`) into paths by name. The path of an existing file may contain an equals sign."""
    unnamed = [text for text in texts if "=" not in text[1:] or Path(text).exists()]
    files = {name: str(path) for name, path in _name_files(unnamed, [*reserved_names, BASELINE]).items()}
    for name, path in (text.split("=", 1) for text in texts if text not in unnamed):
        _add_unique(files, name.strip(), path.strip())
    return files


def _parse_named_model(text: str) -> tuple[str, str]:
    """Return the name and the model in `text`. An equals sign after a colon belongs to a setting."""
    name, model = text.split("=", 1) if "=" in text.partition(":")[0] else ("", text)
    model = get_model_name(model.strip())
    return name.strip() or model, model


def _add_unique(entries: dict[str, str], name: str, entry: str) -> None:
    if entries.setdefault(name, entry) != entry:
        raise ParameterError(t"{entries[name]} and {entry} are both named {name!r}. Give each its own name.")
