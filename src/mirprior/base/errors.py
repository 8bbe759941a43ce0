"""Errors in the user's input. Each class has a code, and each instance a `Note` that an interface can render."""

from collections.abc import Sequence
from typing import Any, ClassVar

from mirprior.base.notes import Message, Note


class InputError(ValueError):
    """An error in the input. The message names the cause and the remedy.

    Attributes
    ----------
    code : str
        The category of the error, such as `parameter` or `unresolved_name`.
    note : Note
        The message, with its `fields` and the `parameters` that it names.
    """

    code: ClassVar[str] = "invalid_input"

    def __init__(self, message: Message, /, **fields: Any) -> None:
        self.note = Note(self.code, message, "error", **fields)
        super().__init__(self.note)


class ParameterError(InputError):
    """A parameter is missing, has an invalid value, or conflicts with another."""

    code = "parameter"


class FileAccessError(InputError):
    """A file cannot be opened or written."""

    code = "file_access"


class FormatError(InputError):
    """The content of a file is damaged, or is not in a supported format."""

    code = "format"


class AmbiguityError(InputError):
    """The input has several interpretations, and a parameter must select one."""

    code = "ambiguous_input"


class LimitError(InputError):
    """The input exceeds a stated limit."""

    code = "limit"


class UnavailableError(InputError):
    """A source, service or optional package is not available."""

    code = "unavailable"


class UnresolvedNameError(InputError):
    """A name is unknown or ambiguous. `choices` holds the names that it may mean."""

    code = "unresolved_name"

    def __init__(self, message: Message, choices: Sequence[str] = ()) -> None:
        super().__init__(message, choices=tuple(choices))
        self.choices = tuple(choices)
