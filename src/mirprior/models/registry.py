"""The built-in models, by name. Each is imported on first use, since a cached query needs none of them."""

from collections.abc import Mapping
from dataclasses import fields
from pkgutil import resolve_name
from typing import Any, NamedTuple

import pandas as pd

from mirprior.base.errors import ParameterError
from mirprior.base.notes import Option
from mirprior.base.result import attach_metadata
from mirprior.models.interface import Model


class Entry(NamedTuple):
    class_path: str
    """`module:Class`, relative to `mirprior.models`."""
    description: str


MODELS = {
    "default": Entry("default:Default", "a small network that learns to predict later papers from earlier ones"),
    "nlpmmda": Entry("published.nlpmmda:Nlpmmda", "label propagation for each type of evidence (Zhang et al. 2018)"),
    "drmda": Entry("published.drmda:Drmda", "stacked sparse auto-encoders and an SVM (Chen et al. 2018)"),
    "popularity": Entry("baselines.popularity:Popularity", "counts of known links: the baseline"),
    "ridge": Entry("baselines.ridge:Ridge", "EASE from both sides (Steck 2019)"),
    "hgimda": Entry("published.hgimda:Hgimda", "inference on the heterogeneous graph (Chen et al. 2016)"),
    "rlsmda": Entry("published.rlsmda:Rlsmda", "regularised least squares (Chen and Yan 2014)"),
    "hdmp": Entry("published.hdmp:Hdmp", "weighted nearest miRNAs (Xuan et al. 2013)"),
    "wbsmda": Entry("published.wbsmda:Wbsmda", "within and between scores (Chen et al. 2016)"),
    "rwrmda": Entry("published.rwrmda:Rwrmda", "random walk with restart (Chen et al. 2012)"),
    "rbmmmda": Entry("published.rbmmmda:Rbmmmda", "a restricted Boltzmann machine over types (Chen et al. 2015)"),
}
BASELINE = "popularity"
_MODEL_NAMES = ", ".join(MODELS)
_BOOLEANS = {"true": True, "false": False}


class ModelSpec(NamedTuple):
    """A parsed model string, such as `drmda:kernel=rbf` or `package.module:Class:depth=3`."""

    name: str
    """A model name in lower case, or a class path (`package.module:Class`), which is case-sensitive."""
    assignments: list[str]
    """Each is `setting=value`, not yet validated."""

    @property
    def is_class_path(self) -> bool:
        return ":" in self.name


def parse_model_spec(text: str) -> ModelSpec:
    """Split `text` into a name and assignments. `ridge:penalty` is an assignment with no value, not a class path."""
    name, *parts = text.split(":")
    is_builtin = not parts or (name.lower() in MODELS and parts[0].islower())
    if not is_builtin and all(part.isidentifier() for part in (*name.split("."), parts[0])):
        return ModelSpec(f"{name}:{parts[0]}", parts[1:])
    return ModelSpec(name.lower(), parts)


def _import_builtin_class(name: str) -> Any:
    if name not in MODELS:
        raise ParameterError(t"There is no model named {name!r}. Choose from: {_MODEL_NAMES}.")
    return resolve_name(f"mirprior.models.{MODELS[name].class_path}")


def get_builtin_defaults(name: str) -> dict[str, Any]:
    """Return the default value of each setting of the built-in model `name`."""
    return {setting.name: setting.default for setting in fields(_import_builtin_class(name))}


def build_model(model: str | Model, seed: int = 0) -> Model:
    """Return the built-in model for a string such as `drmda:kernel=rbf:steps=50`, or `model` if it is an instance.

    A string can select only an entry of `MODELS`, so it may come from a web request or a saved file.
    """
    if isinstance(model, type):
        raise ParameterError(t"{model.__name__} is a class. Pass an instance of it, such as {model.__name__}().")
    if not isinstance(model, str):
        if not callable(getattr(model, "fit", None)):
            raise ParameterError("A model is a name, or an object with a method `fit(data)`.")
        return model
    spec = parse_model_spec(model)
    if spec.is_class_path:
        raise ParameterError(t"{model} names a Python class, which only `evaluate` loads. Choose from: {_MODEL_NAMES}.")
    return _import_builtin_class(spec.name)(**parse_settings(spec, get_builtin_defaults(spec.name), seed))


def parse_settings(spec: ModelSpec, defaults: Mapping[str, Any], seed: int) -> dict[str, Any]:
    """Return the values that `spec` assigns, typed as in `defaults`, and `seed` if the model has that setting."""
    require_seed(seed)
    settings: dict[str, Any] = {"seed": seed} if "seed" in defaults else {}
    for assignment in spec.assignments:
        setting, _, text = assignment.partition("=")
        if setting not in defaults:
            model = spec.name.rpartition(":")[2]
            raise ParameterError(t"{model} has no setting {setting!r}. It has: {', '.join(defaults) or 'none'}.")
        try:
            settings[setting] = _parse_value(text, defaults[setting])
        except ValueError, KeyError:
            raise ParameterError(t"{setting} cannot be {text!r}. Give a value like {defaults[setting]}.") from None
    return settings


def _parse_value(text: str, default: object) -> object:
    if isinstance(default, bool):
        return _BOOLEANS[text.lower()]
    if isinstance(default, int | float | str):
        return type(default)(text)
    try:  # `default` implies no type, so infer a number and fall back to a string.
        return pd.to_numeric([text]).item()
    except ValueError:
        return text


def list_models() -> pd.DataFrame:
    """Return the name, description and default settings of each built-in model."""
    rows = []
    for name, entry in MODELS.items():
        settings = ", ".join(f"{setting}={default}" for setting, default in get_builtin_defaults(name).items())
        rows.append({"model": name, "description": entry.description, "settings": settings})
    return attach_metadata(pd.DataFrame(rows), "models", "Models")


def require_seed(seed: int) -> None:
    if not 0 <= seed < 2**32:
        raise ParameterError(t"{Option('seed')} cannot be {seed}. Give an integer from 0 to {2**32 - 1}.")


def get_model_name(model: str | Model) -> str:
    """Return the name of `model` in results and cache keys. That of a string includes its settings."""
    if not isinstance(model, str):
        return getattr(model, "name", type(model).__name__)
    return model if parse_model_spec(model).is_class_path else model.lower()
