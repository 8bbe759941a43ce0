"""The commands of the registered queries, with `resolve` and `predict`."""

from collections.abc import Sequence
from dataclasses import MISSING
from pathlib import Path
from typing import Any

import click

from mirprior.base.errors import ParameterError
from mirprior.base.notes import Option
from mirprior.cli import options
from mirprior.cli.command import Command
from mirprior.queries.parameters import Parameter, build_query
from mirprior.queries.registry import QuerySpec
lazy from mirprior.cli.output import Destination, check_outputs, print_message
lazy from mirprior.data.catalog import load
lazy from mirprior.queries.prediction import Prediction, load_prediction
lazy from mirprior.queries.resolve import resolve_diseases, resolve_mirnas


def build_command(spec: QuerySpec) -> Command:
    parameters = spec.query_type.get_parameters()

    def run_query(output_format: str | None, output: Sequence[Path], plot: str | None, **values: Any) -> None:
        settings = {name: values.pop(name) for name in ("data", "add", "model", "seed", "saved") if name in values}
        if values.pop("all_rows", False):
            values["top"] = None
        # A tuple holds the words of an unquoted disease.
        values = {name: " ".join(value) if isinstance(value, tuple) else value for name, value in values.items()}
        query = build_query(spec.query_type, values)
        inputs = [*settings["data"], *settings["add"], settings.get("saved")]
        inputs += [values[parameter.name] for parameter in parameters if parameter.is_file]
        Destination(output_format, output, inputs, plot).write_result(_open_prediction(**settings).run_query(query))

    arguments = [parameter for parameter in parameters if parameter.positional]
    click_parameters = [item for parameter in parameters for item in _build_click_parameters(parameter, arguments)]
    command = Command(spec.name, callback=run_query, params=click_parameters, help=spec.query_type.__doc__)
    model_options = [options.model, options.model_seed, options.saved] if spec.needs_model else []
    for add_option in (options.data, options.add, *model_options, options.output_format, options.output, options.plot):
        add_option(command)
    return command


def _build_click_parameters(parameter: Parameter, arguments: Sequence[Parameter]) -> list[click.Parameter]:
    if parameter.switches:
        switches = parameter.switches.values()
        return [click.Option([Option(name).format_flag()], is_flag=True, help=help) for name, help in switches]
    settings: dict[str, Any] = {
        "type": _get_click_type(parameter),
        "help": parameter.help,
        "metavar": parameter.metavar,
    }
    settings |= (
        {"required": True} if parameter.default is MISSING else {"required": False, "default": parameter.default}
    )
    if parameter.positional:
        if parameter.name == "disease" and parameter is arguments[-1]:
            settings |= {"nargs": -1, "help": f"{parameter.help} Quotes are optional."}
        return [click.Argument([parameter.name], **settings)]
    option = click.Option([parameter.flag], is_flag=parameter.annotation is bool, **settings)
    if parameter.name == "top" and parameter.default is not None:
        return [option, click.Option(["--all", "all_rows"], is_flag=True, help="Show every row, instead of --top.")]
    return [option]


def _get_click_type(parameter: Parameter) -> Any:
    if parameter.is_file:
        return options.PATH
    if parameter.choices:
        return click.Choice(parameter.choices)
    return parameter.value_type


def _open_prediction(
    data: Sequence[str],
    add: Sequence[str],
    model: str | None = None,
    seed: int | None = None,
    saved: Path | None = None,
) -> Prediction:
    """Return a prediction that is not yet fitted, so that an error in the query is reported before the fit."""
    if saved is None:
        return Prediction(load(options.list_sources(data, add)), model or "default", seed or 0)
    if data or add or model or seed is not None:
        raise ParameterError("A saved prediction has its own data, model and seed. Give --from without them.")
    return load_prediction(saved)


@click.command("resolve", cls=Command)
@click.argument("name_type", type=click.Choice(["mirna", "disease"]))
@click.argument("names", nargs=-1, required=True, metavar="NAME...", help="Quote a name that has spaces.")
@options.output_format
@options.output
def resolve_names(name_type: str, names: Sequence[str], output_format: str | None, output: Sequence[Path]) -> None:
    """Resolve miRNA or disease names."""
    resolve = resolve_mirnas if name_type == "mirna" else resolve_diseases
    Destination(output_format, output).write_result(resolve(names))


@click.command("predict", cls=Command)
@options.data
@options.add
@options.model
@options.model_seed
@options.saved
@options.output_format
@click.option("--output", "-o", type=options.PATH, metavar="FILE", help="A table, or .npz to save it for --from.")
def predict_pairs(output_format: str | None, output: Path | None, **settings: Any) -> None:
    """Score every pair."""
    inputs = [*settings["data"], *settings["add"], settings["saved"]]
    if output and output.suffix.lower() == ".npz":
        check_outputs([output], inputs)
        _open_prediction(**settings).save(output)
        print_message(f"Wrote {output}")
    else:
        paths = [output] if output else []
        destination = Destination(output_format or (None if output else "tsv"), paths, inputs)
        destination.write_result(_open_prediction(**settings).to_frame())
