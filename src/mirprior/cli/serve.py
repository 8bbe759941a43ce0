"""`mirprior serve`."""

from collections.abc import Sequence

import click

import mirprior
from mirprior.cli import options
from mirprior.cli.command import Command
lazy from mirprior.web.server import run_server
lazy from mirprior.web.service import Service


@click.command("serve", cls=Command)
@click.option("--port", type=click.IntRange(0, 65535), default=8000, metavar="N", help="0 selects any free port.")
@click.option("--host", default="127.0.0.1", metavar="HOST", help="Any other host exposes your data to the network.")
@options.data
@options.add
@options.model
@options.seed
@click.option("--no-update", is_flag=True, help="Never search PubMed; use only what is stored.")
def serve_app(
    port: int, host: str, data: Sequence[str], add: Sequence[str], model: str | None, seed: int, no_update: bool
) -> None:
    """Run the web app."""
    sources = options.list_sources(data, add)
    run_server(Service(mirprior.load(sources), sources, model or "default", seed, no_update), host, port)
