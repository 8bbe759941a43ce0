"""Command lines that can be pasted into a shell, and whose arguments stay literal there.

cmd.exe and PowerShell share only double quotes, in which one expands `%` and `!`, and the other `$` and backticks.
So such a character is written as its hexadecimal code point in braces, which `mirprior --escaped` decodes.
"""

import re
import shlex
import sys
from collections.abc import Sequence

ESCAPED_FLAG = "--escaped"
_ESCAPE_SEQUENCE = re.compile(r"\{([0-9A-F]{0,6})\}")
_CONTROL_OR_SURROGATE = r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]"
_UNSAFE_ON_POSIX = re.compile(_CONTROL_OR_SURROGATE)
# PowerShell ends a string at a typographic quote too. It may drop an empty argument, and drops the quotes around
# `a&b` when the program is a .bat shim. A final backslash would escape the closing quote.
_UNSAFE_ON_WINDOWS = re.compile(rf'{_CONTROL_OR_SURROGATE}|[$`%!"\u201c-\u201e&|<>^]|\\\Z|\A\Z')
# PowerShell splits an unquoted `a,b`, `-a.b` or `-a:b`.
_UNQUOTED_ON_WINDOWS = re.compile(r"(?!-[^-]*[.:])[\w.:=+-]+")


def format_command(arguments: Sequence[str], for_windows: bool) -> str:
    """Return the mirprior command with `arguments`, for both cmd.exe and PowerShell or else for a POSIX shell."""
    unsafe = _UNSAFE_ON_WINDOWS if for_windows else _UNSAFE_ON_POSIX
    if any(map(unsafe.search, arguments)):
        escaped = re.compile(rf"\{{|{unsafe.pattern}")
        arguments = [ESCAPED_FLAG, *(escaped.sub(_encode_match, argument) for argument in arguments)]
    return " ".join(map(_quote_for_windows if for_windows else shlex.quote, ["mirprior", *arguments]))


def unescape_argument(argument: str) -> str:
    """Decode the escape sequences of `format_command`. `{}` is the empty string."""
    return _ESCAPE_SEQUENCE.sub(_decode_match, argument)


def _encode_match(match: re.Match[str]) -> str:
    return f"{{{ord(match[0]):X}}}" if match[0] else "{}"


def _decode_match(match: re.Match[str]) -> str:
    if not match[1]:
        return ""
    return chr(code_point) if 0 < (code_point := int(match[1], 16)) <= sys.maxunicode else match[0]


def _quote_for_windows(argument: str) -> str:
    return argument if _UNQUOTED_ON_WINDOWS.fullmatch(argument) else f'"{argument}"'
