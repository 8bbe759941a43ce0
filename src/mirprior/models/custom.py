"""Custom models: an instance, or a class path of the form `package.module:Class`.

Importing a module runs its code, so a class path must come directly from the user: never from a web request, a saved
prediction or an evaluation record.
"""

import inspect
import sys
from dataclasses import fields, is_dataclass, replace
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from mirprior.base.cache import compute_digest
from mirprior.base.errors import ParameterError, UnavailableError
from mirprior.models.interface import Model
from mirprior.models.registry import build_model, get_builtin_defaults, parse_model_spec, parse_settings


def build_trusted_model(model: str | Model, seed: int = 0) -> Model:
    """Extend `build_model` to strings of the form `package.module:Class:setting=value`."""
    if not is_class_path(model):
        return build_model(model, seed)
    spec = parse_model_spec(str(model))
    model_class = _import_custom_class(spec.name)
    settings = parse_settings(spec, _get_constructor_defaults(model_class), seed)
    try:
        inspect.signature(model_class).bind(**settings)
    except TypeError as error:
        raise ParameterError(t"Cannot instantiate the model: {error}. Give it as {spec.name}:SETTING=VALUE.") from None
    return model_class(**settings)


def is_class_path(model: str | Model) -> bool:
    return isinstance(model, str) and parse_model_spec(model).is_class_path


def get_default_settings(model: str) -> dict[str, Any]:
    """Return the default value of each setting of a built-in model or a custom class."""
    name = parse_model_spec(model).name
    return _get_constructor_defaults(_import_custom_class(name)) if is_class_path(model) else get_builtin_defaults(name)


def hash_source(class_path: str) -> str:
    """Return the hash of an imported class's module, or of all Python files of its top-level package."""
    top_level = sys.modules[class_path.replace(":", ".").partition(".")[0]]
    files = [file for directory in getattr(top_level, "__path__", ()) for file in sorted(Path(directory).rglob("*.py"))]
    files = files or [Path(getattr(top_level, "__file__", None) or "")]  # A notebook's `__main__` has no file.
    return compute_digest(*(file.read_bytes() for file in files if file.is_file()))


def has_seed_field(model: object) -> bool:
    """Return whether `dataclasses.replace` can copy `model` with another seed."""
    if not is_dataclass(model) or not isinstance(getattr(model, "seed", None), int | np.integer):
        return False
    return any(field.name == "seed" and field.init for field in fields(model))


def advance_seed(model: Any, repeat: int) -> str | Model:
    """Return `model` with `repeat` added to its seed field, if it has one. Repeat 0 uses `model` itself."""
    return replace(model, seed=model.seed + repeat) if repeat and has_seed_field(model) else model


def serialise_settings(model: object) -> dict[str, object]:
    """Return, as JSON values, the constructor arguments that `model` stores in attributes of the same names."""
    _, *names = inspect.signature(type(model).__init__).parameters
    return {name: _to_json(getattr(model, name)) for name in names if hasattr(model, name)}


def _to_json(value: object) -> object:
    """Convert `value`. An unsupported object becomes its name or type, since its repr may hold a memory address."""
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, Path):
        return str(value)
    if isinstance(value, list | tuple):
        return list(map(_to_json, value))
    if isinstance(value, dict):
        return {str(key): _to_json(item) for key, item in value.items()}
    if is_dataclass(value) and not isinstance(value, type):
        return serialise_settings(value)
    return f"<{getattr(value, '__name__', type(value).__name__)}>"


def _import_custom_class(class_path: str) -> type:
    module_name, class_name = class_path.split(":")
    # A console script's `sys.path` lacks the working directory. Append it, so that no file there shadows a library.
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        module = import_module(module_name)
    except Exception as error:
        raise UnavailableError(
            t"Cannot import {module_name} ({type(error).__name__}: {error}). "
            t'Check that `python -c "import {module_name}"` works in this directory.'
        ) from error
    model_class = getattr(module, class_name, None)
    if not isinstance(model_class, type) or not callable(getattr(model_class, "fit", None)):
        raise ParameterError(t"{module_name} has no class {class_name} with a method `fit(data)`. Check the name.")
    return model_class


def _get_constructor_defaults(model_class: type) -> dict[str, Any]:
    """Return the default of each keyword parameter, or None for a required one."""
    return {
        name: None if parameter.default is parameter.empty else parameter.default
        for name, parameter in inspect.signature(model_class).parameters.items()
        if parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY)
    }
