"""Notes: messages with a code, a severity and fields, which each interface renders with its own parameter names."""

import json
import re
import shlex
from collections.abc import Callable, Iterable, Iterator, Mapping
from string.templatelib import Template, convert
from typing import Any, Literal, NamedTuple, Self

from mirprior.base.text import CountText, replace_surrogates

type Severity = Literal["error", "warning", "notice", "info"]
type Message = str | Template
"""A string is literal text. A template string may also interpolate an `Option`, a `Note` or another template."""

_FIELD_EXPRESSION = re.compile(r"(?:\w+\.)*([A-Za-z_]\w*)")


class Option(NamedTuple):
    """A reference to a parameter by its Python keyword, with an optional value to pass."""

    name: str
    value: str | float | Literal[True] | None = None
    """True for a Boolean flag."""
    flag: str = ""
    """The command-line flag, if it is not derived from `name`."""

    def format_keyword(self) -> str:
        return f"`{self.name}`" if self.value is None else f"`{self.name}={self.value!r}`"

    def format_flag(self) -> str:
        flag = self.flag or "--" + self.name.replace("_", "-")
        return flag if self.value is None or self.value is True else f"{flag} {shlex.quote(str(self.value))}"


class Note(str):
    """A message about a result. As a string, it is the text for Python, which names parameters by keyword.

    Attributes
    ----------
    code : str
        `topic.name`, such as `table.skipped_rows`. Match on this, never on the text.
    severity : {"error", "warning", "notice", "info"}
        A warning casts doubt on the result, and a notice summarises it. Both are shown before the result.
    fields : dict
        The variables that the message interpolates, by name, and any further keyword arguments, as JSON data.
    parts : tuple of str or Option
        The text, split at each reference to a parameter.
    """

    code: str
    severity: Severity
    fields: dict[str, Any]
    parts: tuple[str | Option, ...]

    def __new__(cls, code: str, message: Message, severity: Severity = "info", /, **fields: Any) -> Self:
        interpolated: dict[str, Any] = {}
        parts = tuple(filter(None, _flatten_message(message, interpolated)))
        note = super().__new__(cls, _join_parts(parts, Option.format_keyword))
        note.code, note.severity, note.parts = code, severity, parts
        note.fields = {name: _encode_field(value) for name, value in (interpolated | fields).items()}
        return note

    def __getnewargs__(self) -> tuple[Any, ...]:
        return self.code, str(self)

    def __deepcopy__(self, memo: object) -> Self:
        """A note is immutable, and pandas deep-copies `attrs` in every operation."""
        return self

    @property
    def topic(self) -> str:
        return self.code.partition(".")[0]

    @property
    def parameters(self) -> set[str]:
        return {part.name for part in self.parts if isinstance(part, Option)}

    def render(self, format_option: Callable[[Option], str]) -> Note:
        """Return this note with each `Option` replaced by the text that `format_option` gives."""
        return Note(self.code, _join_parts(self.parts, format_option), self.severity, **self.fields)

    def to_json(self) -> Any:
        return json.loads(json.dumps(vars(self)))

    @classmethod
    def from_json(cls, record: Mapping[str, Any]) -> Self:
        parts = [part if isinstance(part, str) else t"{Option(*part)}" for part in record["parts"]]
        return cls(record["code"], join_messages("", parts), record["severity"], **record["fields"])


def join_messages(separator: str, messages: Iterable[Message | Option]) -> Template:
    """Return `messages` joined by `separator`. Unlike `str.join`, this preserves their references to parameters."""
    templates = [t"{separator if index else ''}{(message or '')}" for index, message in enumerate(messages)]
    return sum(templates, t"")


def _flatten_message(message: object, fields: dict[str, Any]) -> Iterator[str | Option]:
    """Yield the literal text and the options of `message`, and add its interpolated variables to `fields`."""
    if isinstance(message, Note):
        fields |= message.fields
        yield from message.parts
    elif isinstance(message, Template):
        for item in message:
            if isinstance(item, str) or isinstance(item.value, Template | Note | Option):
                yield from _flatten_message(item if isinstance(item, str) else item.value, fields)
                continue
            if variable := _FIELD_EXPRESSION.fullmatch(item.expression):
                fields[variable[1].strip("_").lower()] = item.value
            yield replace_surrogates(format(convert(item.value, item.conversion), item.format_spec))
    else:
        yield message if isinstance(message, Option) else replace_surrogates(str(message))


def _join_parts(parts: Iterable[str | Option], format_option: Callable[[Option], str]) -> str:
    return "".join(part if isinstance(part, str) else format_option(part) for part in parts)


def _encode_field(value: Any) -> Any:
    """Return `value` as JSON-serialisable data. A date or a path becomes a string."""
    match value:
        case CountText():
            return value.value
        case Mapping():
            return {str(key): _encode_field(item) for key, item in value.items()}
        case list() | tuple():
            return list(map(_encode_field, value))
        case _ if hasattr(value, "tolist"):
            return value.tolist()
    return value if isinstance(value, str | int | float | None) else str(value)
