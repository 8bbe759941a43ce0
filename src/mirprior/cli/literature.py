"""`mirprior extract` and `mirprior data update`."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

import click

import mirprior
from mirprior.base.environment import is_offline
from mirprior.base.errors import InputError
from mirprior.base.notes import Option
from mirprior.cli import options
from mirprior.cli.command import Command
lazy from mirprior.cli.output import Destination, print_message
lazy from mirprior.literature.store.reader import Counts, open_store
lazy from mirprior.literature.update import update as update_store
lazy from mirprior.sources.associations import hmdd_3
lazy from mirprior.sources.reference import mirbase


@click.command("extract", cls=Command)
@click.argument("file", type=options.PATH, help="PubMed XML or MEDLINE text, gzipped or not.")
@options.output_format
@options.output
def extract_findings(file: Path, output_format: str | None, output: Sequence[Path]) -> None:
    """List the findings and mentions in a file of PubMed records."""
    Destination(output_format, output, [file]).write_result(mirprior.extract(file))


@click.command("update", cls=Command)
@click.option(
    "--since",
    type=click.DateTime(["%Y-%m-%d"]),
    metavar="YYYY-MM-DD",
    help="Read only papers that entered PubMed since this date.",
)
@click.option("--disease", metavar="NAME", help="Read only the papers on this disease and its descendants.")
def update_pubmed(since: datetime | None, disease: str | None) -> None:
    """Read PubMed up to today, into the data directory."""
    if not is_offline():
        try:
            mirbase.SOURCE.fetch()
        except InputError:
            print_message("miRBase could not be fetched, so the update continues without it.")
    store = open_store()
    previous = store.counts if store else Counts()
    try:
        state = update_store(since.date() if since else None, disease)
    except KeyboardInterrupt:
        print_message(f"Stopped. {_describe_update(previous)}")
        print_message("Run the same command again to resume. No stored paper is fetched twice.")
        raise
    print_message(_describe_update(previous))
    if disease is not None:
        return
    if not state.is_complete:
        print_message("Run `mirprior data update` without --since to read the earlier papers, and to train on them.")
    print_message("Preparing the model, so that the next query is instant.")
    try:
        _fit_default_model()
    except InputError as error:
        print_message(f"The update is stored, but nothing was fitted. {error.note.render(Option.format_flag)}")


def _describe_update(previous: Counts) -> str:
    """Return the store's date range and counts, with their changes from `previous`."""
    store = open_store()
    if store is None:
        return "No paper has been stored yet."
    state, current = store.state, store.counts
    coverage = f", and covers {state.first_day} to {state.last_day} in full" if state.first_day else ""
    return (
        f"{store.path} has {current.paper_count:,} papers{coverage}. "
        f"New papers: {current.paper_count - previous.paper_count:,}. "
        f"Findings: {current.finding_count:,} ({current.finding_count - previous.finding_count:+,}). "
        f"Retracted papers: {current.retracted_count:,} ({current.retracted_count - previous.retracted_count:+,})."
    )


def _fit_default_model() -> None:
    """Fit the model and run one query, to fill the cache."""
    data = mirprior.load() if hmdd_3.SOURCE.is_present else mirprior.load("pubmed")
    most_studied_disease = data.diseases[int(data.matrix.sum(axis=0).argmax())]
    mirprior.fit(data).rank(most_studied_disease, no_update=True)
