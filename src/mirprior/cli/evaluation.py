"""The commands that evaluate and list models."""

import os
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

import mirprior
from mirprior.base.errors import ParameterError
from mirprior.base.shell import format_command
from mirprior.cli import options
from mirprior.cli.command import Command
lazy from mirprior.base.files import write_atomically
lazy from mirprior.cli.output import Destination, check_outputs, print_message
lazy from mirprior.evaluation.model_set import parse_models, parse_score_files
lazy from mirprior.evaluation.record import replay_record, write_record
lazy from mirprior.evaluation.reproduce import drmda, nlpmmda
lazy from mirprior.models.registry import BASELINE, list_models
lazy from mirprior.report.page import render_report

_PROTOCOL_HELP = "pairs, leave-one-out, types, triples, new-disease, new-mirna, time, rolling or external."
_MODEL_HELP = "A model's name, or a custom package.module:Class. Repeat it to compare. [default: default]"
_BASELINE_HELP = "The model, or the scores, that the others are compared with. [default: popularity]"
_CUT_HELP = "For `time`; repeat it for `rolling`. [default: chosen from the data]"
_AS_FILED_HELP = "Use direct annotations only: a paper on a narrower disease does not make a pair known."
_SCORES_HELP = "An external model's scores: a file, or a directory such as that of --export-folds."
_PLOT_HELP = "roc, precision-recall or intervals, for a .svg, .png or .pdf."
_EXPORT_HELP = "Only write the folds, for an external model."


@click.command("evaluate", cls=Command)
@click.option("--protocol", default="pairs", metavar="P", help=_PROTOCOL_HELP)
@click.option("--model", multiple=True, metavar="[NAME=]MODEL", help=_MODEL_HELP)
@click.option("--set", "settings", multiple=True, metavar="NAME=V[,V...]", help="A setting; several values are swept.")
@click.option("--baseline", metavar="NAME", help=_BASELINE_HELP)
@options.data
@click.option("--as-filed", is_flag=True, help=_AS_FILED_HELP)
@click.option("--folds", type=int, metavar="N", help="[default: 5; 20 instead of leave-one-out]")
@click.option("--repeats", default=1, metavar="N", help="Repeats use consecutive seeds from --seed.")
@options.seed
@click.option("--cut", type=int, multiple=True, metavar="PMID", help=_CUT_HELP)
@click.option("--test", metavar="NAME|FILE", help="For `external`: a data set, or huang-2019.")
@click.option("--ignore", metavar="NAME|FILE", help="For `external`: pairs to leave unranked.")
@click.option("--exact", is_flag=True, help="Exact leave-one-out, also for models that need training.")
@click.option("--export-folds", type=options.PATH, metavar="DIRECTORY", help=_EXPORT_HELP)
@click.option("--scores", multiple=True, metavar="[NAME=]FILE", help=_SCORES_HELP)
@click.option("--record", type=options.PATH, metavar="FILE", help="Write the settings, seeds and hashes as JSON.")
@click.option("--replay", type=options.PATH, metavar="FILE", help="Repeat the run in a --record file.")
@options.jobs
@click.option("--scheduler", metavar="URL|FILE", help="A Dask scheduler, or its scheduler file.")
@click.option("--by-fold", is_flag=True, help="Show each fold's metrics instead of their mean.")
@options.output_format
@options.output
@click.option("--plot", metavar="NAME", help=_PLOT_HELP)
def evaluate_models(
    model: Sequence[str],
    settings: Sequence[str],
    baseline: str | None,
    exact: bool,
    export_folds: Path | None,
    scores: Sequence[str],
    record: Path | None,
    replay: Path | None,
    jobs: int | None,
    scheduler: str | None,
    by_fold: bool,
    output_format: str | None,
    output: Sequence[Path],
    plot: str | None,
    **split: Any,
) -> None:
    """Evaluate models on leak-free splits, against the popularity baseline."""
    if not (model or scores or replay):
        model = ["default"]
    if replay:
        _reject_recorded_options([*split, "settings", "exact", "scores", "export_folds"])
    split |= {"data": options.list_sources(split["data"]), "cut": list(split["cut"]) or None}
    named_models = parse_models(model, settings)
    score_files = parse_score_files(scores, reserved_names=list(named_models))
    inputs = [*split["data"], *score_files.values(), split["test"], split["ignore"], replay]
    if record:
        check_outputs([record], inputs)

    if export_folds:
        manifest = mirprior.export_folds(export_folds, **split)
        print_message(
            f"Wrote the folds to {export_folds}. Add a column `score` to each fold-N-score.tsv, and then run:"
        )
        arguments = ["evaluate", *shlex.split(manifest["options"]), "--scores", str(export_folds)]
        print_message(format_command(arguments, for_windows=os.name == "nt"))
        return
    destination = Destination(output_format, output, inputs, plot)
    if replay:
        evaluation = replay_record(replay, jobs, scheduler, trusted=named_models.values(), baseline=baseline)
    else:
        evaluation = mirprior.evaluate(
            models=named_models,
            scores=score_files,
            baseline=baseline or BASELINE,
            exact=exact,
            jobs=jobs,
            scheduler=scheduler,
            **split,
        )
    if record:
        write_record(evaluation, record)
    destination.write_result(evaluation.by_fold if by_fold else evaluation.table)


def _reject_recorded_options(names: Sequence[str]) -> None:
    """Raise if any option in `names`, whose value a replay reads from its record, differs from its default."""
    context = click.get_current_context()
    for option in context.command.params:
        if option.name in names and context.params[option.name] not in (option.default, None, False, ()):
            flag = option.opts[0]
            raise ParameterError(t"A replay uses the settings in its record. Leave out {flag}, or leave out --replay.")


@click.command("reproduce", cls=Command)
@click.argument("paper", type=click.Choice(["nlpmmda", "drmda"]))
@click.option("--output", "-o", type=options.PATH, metavar="FILE", help="[default: reproduce-PAPER.html]")
@click.option("--quick", is_flag=True, help="Skip the slow leave-one-out runs.")
@options.jobs
def reproduce_paper(paper: str, output: Path | None, quick: bool, jobs: int | None) -> None:
    """Write a paper's tables and figures beside the reproduced ones, as one HTML report."""
    output = output or Path(f"reproduce-{paper}.html")
    if output.suffix.lower() not in (".html", ".htm"):
        raise ParameterError(t"The report is HTML. Give --output a name that ends in .html, not {output.name!r}.")
    check_outputs([output], [])
    title, findings, tables = drmda.reproduce_paper(quick, jobs) if paper == "drmda" else nlpmmda.reproduce_paper(quick)
    with write_atomically(output) as partial_path:
        partial_path.write_text(render_report(title, tables, findings), encoding="utf-8")
    print("\n".join(findings))
    print_message(f"Wrote {output}")


@click.command("models", cls=Command)
@options.output_format
@options.output
def show_models(output_format: str | None, output: Sequence[Path]) -> None:
    """List the models and their settings."""
    Destination(output_format, output).write_result(list_models())
