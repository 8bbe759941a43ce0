"""List, download and check data."""

from collections.abc import Sequence
from pathlib import Path

import click

from mirprior.base.errors import ParameterError
from mirprior.cli import options
from mirprior.cli.command import Command
lazy from mirprior.base.environment import get_data_directory
lazy from mirprior.cli.output import Destination, print_message
lazy from mirprior.data.catalog import fetch_all_data, fetch_data, get_evidence_sources, list_dataset_names, load
lazy from mirprior.data.check import check_dataset
lazy from mirprior.data.overview import tabulate_sources

_names = click.argument("names", nargs=-1, metavar="[NAME]...", help="Data sets.  [default: current]")


@click.command("list", cls=Command)
@options.output_format
@options.output
def list_data(output_format: str | None, output: Sequence[Path]) -> None:
    """List the data sets, with their credits and terms."""
    Destination(output_format, output).write_result(tabulate_sources())


@click.command("fetch", cls=Command)
@_names
@options.data
@click.option("--all", "all_sources", is_flag=True, help="Every source, for an offline machine or a mirror.")
def download_data(names: Sequence[str], data: Sequence[str], all_sources: bool) -> None:
    """Download data sets now, for use offline."""
    if not all_sources:
        fetch_data(sources := options.list_sources([*names, *data]))
        return print_message(f"Ready, and checked by hash, in {get_data_directory()}: {', '.join(sources)}")
    if names or data:
        raise ParameterError("--all fetches every source. Give either --all or the names of data sets.")
    for line in [*fetch_all_data(), f"Ready, and checked by hash, in {get_data_directory()}."]:
        print_message(line)
    print_message("Copy it to the offline machine and set MIRPRIOR_DATA to it, or serve it as MIRPRIOR_MIRROR.")


@click.command("check", cls=Command)
@_names
@options.data
@options.output_format
@options.output
def check_data(names: Sequence[str], data: Sequence[str], output_format: str | None, output: Sequence[Path]) -> None:
    """Report what was read, merged and left unresolved."""
    names = options.list_sources([*names, *data])
    sources = get_evidence_sources([name.lower() for name in names if name.lower() in list_dataset_names()])
    Destination(output_format, output, names).write_result(check_dataset(load(names), sources))
