"""The parameters of a query, from which its method, command and endpoint are generated. This imports no NumPy."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import MISSING, dataclass, field, fields
from functools import cache
from numbers import Integral, Real
from os import PathLike
from types import NoneType
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAliasType, dataclass_transform, get_args, get_origin

from mirprior.base.errors import ParameterError
from mirprior.base.notes import Option
from mirprior.tables.read_options import ReadOptions

DEFAULT_TOP = 20
DEFAULT_ALPHA = 0.05


class Switch(NamedTuple):
    """A Boolean flag or keyword that sets its parameter to one value."""

    name: str
    help: str


class Parameter(NamedTuple):
    help: str
    default: Any = MISSING
    metavar: str | None = None
    positional: bool = False
    """Whether the command line takes it as an argument, not as an option."""
    switches: Mapping[str, Switch] = frozendict()
    """The switch that sets each of its values."""
    web_name: str | None = None
    """Its name in a URL, if that differs."""
    form_name: str = ""
    """A second name, for a form. An input named `contains` would hide the DOM's method of that name."""
    web_default: Any = MISSING
    label: str = ""
    """The label of its control in the web app."""
    is_file: bool = False
    """Whether it is a list or table: a path on the command line, and any `ListSource` in Python."""
    minimum: float | None = None
    maximum: float | None = None
    name: str = ""
    """The name of its dataclass field."""
    annotation: Any = None
    """The type of its dataclass field."""

    @property
    def is_nullable(self) -> bool:
        return self.is_file or NoneType in get_args(self.annotation)

    @property
    def value_type(self) -> Any:
        """The annotation without `| None`."""
        return _resolve_alias(
            get_args(self.annotation)[0] if NoneType in get_args(self.annotation) else self.annotation
        )

    @property
    def choices(self) -> tuple[str, ...]:
        return get_args(self.value_type) if get_origin(self.value_type) is Literal else ()

    @property
    def flag(self) -> str:
        return Option(self.name).format_flag()

    def validate(self, value: Any) -> None:
        option = Option(self.name)
        if value is None:
            if self.default is MISSING:
                raise ParameterError(t"{option} is required. {self.help}")
        elif self.choices and value not in self.choices:
            raise ParameterError(t"{option} cannot be {value!r}. Choose from: {', '.join(self.choices)}.")
        elif (rule := _TYPE_RULES.get(self.value_type)) and not rule.accepts(value):
            raise ParameterError(t"{option} cannot be {value!r:.60}. Give {rule.description}.")
        elif self.minimum is not None and not value >= self.minimum:
            raise ParameterError(t"{option} cannot be {value}. Give a number from {self.minimum:g} up.")
        elif self.maximum is not None and not value <= self.maximum:
            raise ParameterError(t"{option} cannot be {value}. Give a number up to {self.maximum:g}.")


class _TypeRule(NamedTuple):
    description: str
    accepts: Callable[[Any], bool]


_TYPE_RULES = {
    bool: _TypeRule("True or False", lambda value: isinstance(value, Hashable) and value in {True, False}),
    int: _TypeRule("an integer", lambda value: isinstance(value, Integral)),
    float: _TypeRule("a number", lambda value: isinstance(value, Real)),
    str: _TypeRule("a string", lambda value: isinstance(value, str | Integral)),  # A sheet or column has a number.
}
_RESERVED_NAMES = frozenset({"data", "add", "model", "seed", "saved", "format", "output", "plot", "names", "page"})
"""The options that every command or endpoint has."""


def _resolve_alias(annotation: Any) -> Any:
    return _resolve_alias(annotation.__value__) if isinstance(annotation, TypeAliasType) else annotation


def define_parameter(help: str, default: Any = MISSING, **settings: Any) -> Any:
    """Return a dataclass field of a `Query`. `settings` are the other fields of `Parameter`."""
    return field(default=default, metadata={"parameter": Parameter(help, default, **settings)})


@dataclass_transform(kw_only_default=True, frozen_default=True)
@dataclass(frozen=True, kw_only=True)
class Query:
    """A subclass is a frozen dataclass of `define_parameter` fields. Its docstring is the command's help."""

    def __init_subclass__(cls) -> None:
        dataclass(cls, frozen=True, kw_only=True)
        for parameter in cls.get_parameters():
            if parameter.name in _RESERVED_NAMES:
                raise TypeError(f"{cls.__name__}.{parameter.name} has the name of an option that every query has.")
            if not (parameter.is_file or parameter.choices or parameter.value_type in _TYPE_RULES):
                raise TypeError(f"{cls.__name__}.{parameter.name} must be a bool, int, float, str or Literal.")
            if parameter.default is True:
                raise TypeError(f"{cls.__name__}.{parameter.name} must default to False, since it is a flag.")

    def __post_init__(self) -> None:
        for parameter in self.get_parameters():
            parameter.validate(value := getattr(self, parameter.name))
            if value is None and not parameter.is_nullable:
                object.__setattr__(self, parameter.name, parameter.default)

    @classmethod
    @cache
    def get_parameters(cls) -> list[Parameter]:
        """Return the parameters that the class declares, and then those that it inherits, with aliases resolved."""
        parameters = []
        for declared in sorted(fields(cls), key=lambda declared: declared.name not in cls.__annotations__):
            annotation = _resolve_alias(declared.type)
            parameters.append(declared.metadata["parameter"]._replace(name=declared.name, annotation=annotation))
        return parameters

    def to_arguments(self) -> list[str]:
        """Return the command-line arguments of this query, without the command's name."""
        arguments, options = [], []
        for parameter in self.get_parameters():
            value = getattr(self, parameter.name)
            if parameter.is_file and value is not None:
                value = str(value) if isinstance(value, str | PathLike) else getattr(value, "name", "FILE")
            if value == parameter.default:
                continue
            if parameter.positional:
                arguments.append(str(value))
            elif parameter.switches:
                options.append(Option(parameter.switches[value].name).format_flag())
            elif value is None:  # Only `top` has a default that None overrides.
                options.append("--all")
            else:
                options += [parameter.flag] if value is True else [parameter.flag, str(value)]
        if any(argument.startswith("-") for argument in arguments):
            return [*options, "--", *arguments]
        return [*arguments, *options]


def build_query[Q: Query](query_type: type[Q], values: dict[str, Any]) -> Q:
    """Return the query with `values`, which may include its switches."""
    for parameter in query_type.get_parameters():
        enabled = {value: switch for value, switch in parameter.switches.items() if values.pop(switch.name, False)}
        if len(enabled) > 1:
            first, second, *_ = (Option(switch.name) for switch in enabled.values())
            raise ParameterError(t"Give only one of {first} and {second}.")
        for value, switch in enabled.items():
            if values.get(parameter.name) not in (None, parameter.default, value):
                raise ParameterError(t"Give only one of {Option(parameter.name)} and {Option(switch.name)}.")
            values[parameter.name] = value
    return query_type(**values)


class DiseaseQuery(Query):
    """A query on one disease, which its subclass declares as `disease`. PubMed is searched for it first."""

    no_update: bool = define_parameter("Do not search PubMed for the disease first; use only what is stored.", False)

    if TYPE_CHECKING:
        disease: str


class TableQuery(Query):
    """A query that reads a user's list or table."""

    sheet: str | None = define_parameter("The sheet of a workbook.", None, metavar="NAME", label="Sheet")
    mirna_column: str | None = define_parameter(
        "The column of names, by header or number.", None, metavar="COLUMN", label="Name column"
    )
    change_column: str | None = define_parameter(
        "The column of fold changes, or `none`.", None, metavar="COLUMN", label="Change column"
    )
    change_scale: Literal["auto", "log2", "linear"] = define_parameter(
        "The scale of the fold changes.", "auto", label="Scale of the changes"
    )
    reverse: bool = define_parameter(
        "Reverse the contrast, if a positive change means higher in the controls.", False, label="Reverse the contrast"
    )
    p_column: str | None = define_parameter(
        "The column of p-values, or `none`.", None, metavar="COLUMN", label="P-value column"
    )
    species: Literal["auto", "human", "mouse", "rat"] = define_parameter(
        "Of the table. `auto` infers it from the prefixes.", "auto", label="Species"
    )

    @property
    def read_options(self) -> ReadOptions:
        scale = None if self.change_scale == "auto" else self.change_scale
        return ReadOptions(self.sheet, self.mirna_column, self.change_column, self.p_column, scale)


def define_alpha(help: str) -> Any:
    return define_parameter(help, DEFAULT_ALPHA, metavar="P", minimum=0, maximum=1, label="P under")


def define_top(help: str = "How many to show.", default: int | None = DEFAULT_TOP, **settings: Any) -> Any:
    return define_parameter(help, default, metavar="N", minimum=1, label="How many", **settings)
