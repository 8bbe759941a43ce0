"""The command line. Each command imports the numerical libraries lazily, when it runs."""

import atexit
import gc
import logging
import os
import signal
import sys
from pathlib import Path
from typing import NoReturn

from mirprior.base.errors import InputError
from mirprior.base.notes import Option
from mirprior.cli.streams import discard_output, reopen_closed_streams, write_stderr
lazy from mirprior.base.files import remove_partial_files
lazy from mirprior.base.workers import has_running_workers
lazy from mirprior.cli.app import app as run_command


def main() -> None:
    # The imports make many objects and no garbage. Cycle collection would take a sixth of a cached query.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    reopen_closed_streams()
    logging.basicConfig(format="%(message)s")
    logging.getLogger("mirprior").setLevel(logging.INFO)
    signal.signal(signal.SIGTERM, _exit_on_signal)
    try:
        run_command(_get_arguments(), prog_name="mirprior")  # Imported here, so Ctrl-C meanwhile prints no traceback.
    except SystemExit as exit_request:
        if exit_request.code in (128 + signal.SIGINT, 128 + signal.SIGTERM) and has_running_workers():
            # A worker is inside a native call, which may crash if its library is unloaded at a normal exit.
            remove_partial_files()
            os._exit(int(exit_request.code))
        raise
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
    except InputError as error:
        _exit_with_error(error.note.render(Option.format_flag))
    except MemoryError:
        _exit_with_error("There is not enough memory for this. Use less data, fewer --jobs or a smaller model.")
    except OSError as error:
        # Buffered output must not fail a second time when it is flushed at exit.
        discard_output(sys.stdout)
        path_suffix = f": {error.filename}" if error.filename else ""
        _exit_with_error(f"{error.strerror or error}{path_suffix}. Check the disk and the path.")


def _get_arguments() -> list[str]:
    """Return the arguments, with `~` expanded on Windows, whose shells do not expand it.

    If Click read them itself, on Windows it would also expand `%NAME%`, `$NAME` and wildcards, quoted or not.
    """
    return [
        str(Path(argument).expanduser()) if os.name == "nt" and argument.startswith(("~/", "~\\")) else argument
        for argument in sys.argv[1:]
    ]


def _exit_on_signal(signal_number: int, _: object) -> NoReturn:
    """Raise `SystemExit`, so that the stack unwinds and partial files are removed."""
    sys.exit(128 + signal_number)


def _exit_with_error(message: str) -> NoReturn:
    printable = "".join(character if character.isprintable() or character == "\n" else " " for character in message)
    write_stderr(f"Error: {printable}")
    sys.exit(2)
