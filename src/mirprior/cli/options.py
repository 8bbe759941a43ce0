"""The options that commands share."""

from collections.abc import Sequence
from pathlib import Path

import click

PATH = click.Path(path_type=Path, readable=False)
"""Click does not validate it: the code that opens the file reports the error."""

data = click.option(
    "--data",
    multiple=True,
    metavar="NAME|FILE",
    help="A data set or an association table; repeat it to pool several.  [default: current]",
)
add = click.option("--add", multiple=True, metavar="FILE", help="An association table to add to the data.")
model = click.option(
    "--model",
    metavar="NAME",
    help="See `mirprior models`. Settings follow colons: drmda:kernel=rbf.  [default: default]",
)
saved = click.option(
    "--from", "saved", type=PATH, metavar="FILE", help="A saved prediction, instead of --data and --model."
)
seed = click.option("--seed", type=click.IntRange(0), default=0, metavar="N", help="The random seed.")
model_seed = click.option("--seed", type=click.IntRange(0), metavar="N", help="The random seed.  [default: 0]")
output_format = click.option(
    "--format",
    "output_format",
    type=click.Choice(["table", "tsv", "csv", "json"]),
    help="The output format.  [default: table]",
)
output = click.option(
    "--output",
    "-o",
    type=PATH,
    multiple=True,
    metavar="FILE",
    help="Write .tsv, .csv, .json, .xlsx, .html, .tex, .svg, .png or .pdf; may be repeated.",
)
plot = click.option("--plot", metavar="NAME", help="The plot to draw in a .svg, .png or .pdf.")
jobs = click.option("--jobs", type=click.IntRange(1), metavar="N", help="Worker processes.  [default: one per core]")


def list_sources(data: Sequence[str], add: Sequence[str] = ()) -> list[str]:
    return [*(data or ["current"]), *add]
