"""Standard streams that are closed, or that cannot be written."""

import os
import sys
from typing import TextIO

from mirprior.base.errors import FileAccessError


def reopen_closed_streams() -> None:
    """Point each closed standard stream at the null device.

    Otherwise `print(file=sys.stderr)` writes to stdout, and the next file to be opened takes the free descriptor.
    """
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            descriptor = os.open(os.devnull, os.O_RDWR)  # The lowest free descriptor, which is the closed one.
            os.set_inheritable(descriptor, True)
            setattr(sys, name, os.fdopen(descriptor, mode, errors="replace", closefd=False))


def require_stdout() -> None:
    """Raise `FileAccessError` if the process started with stdout closed."""
    if sys.__stdout__ is None:
        raise FileAccessError("Standard output is closed. Redirect it to a file, or give --output FILE.")


def discard_output(stream: TextIO) -> None:
    """Redirect the buffered output of `stream`, and all later writes, to the null device."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def write_stderr(line: str) -> None:
    """Write `line` to stderr. A failure to write a note must not discard the result."""
    try:
        print(line, file=sys.stderr, flush=True)
    except OSError:
        discard_output(sys.stderr)
