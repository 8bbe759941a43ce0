"""The command line that reproduces a page's result."""

from collections.abc import Sequence
from pathlib import Path

from fastapi import Request

from mirprior.base.shell import format_command
from mirprior.data.catalog import DEFAULT_DATA
from mirprior.queries.parameters import Query
from mirprior.queries.registry import get_spec
from mirprior.web.service import Service


def format_query_command(request: Request, query: Query, model: str) -> str:
    return format_page_command(request, [get_spec(query).name, *query.to_arguments()], model)


def format_page_command(request: Request, arguments: Sequence[str], model: str = "default") -> str:
    """Return the command with `arguments` and the server's data and seed, quoted for the client's operating system.

    The directory of a data file is not disclosed.
    """
    service: Service = request.app.state.service
    options = [] if model == "default" else ["--model", model]
    if service.sources != [DEFAULT_DATA]:
        for source in service.sources:
            options += ["--data", Path(source).name]
    if service.seed:
        options += ["--seed", str(service.seed)]
    end = arguments.index("--") if "--" in arguments else len(arguments)
    is_windows = "Windows" in request.headers.get("user-agent", "")
    return format_command([*arguments[:end], *options, *arguments[end:]], for_windows=is_windows)
