"""The commands, in the order that `--help` lists them."""

import click

from mirprior.base.shell import ESCAPED_FLAG
from mirprior.base.version import __version__
from mirprior.cli import data, evaluation, literature, query, serve
from mirprior.cli.command import Group
from mirprior.queries.registry import QUERIES

_DATA_COMMANDS = [data.list_data, data.download_data, data.check_data, literature.update_pubmed]

app = Group(
    "mirprior",
    help='Which microRNAs to test next for a disease, and why. Start with: mirprior rank "lung cancer"',
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100, "show_default": True},
    commands=[
        *map(query.build_command, QUERIES),
        query.resolve_names,
        query.predict_pairs,
        literature.extract_findings,
        evaluation.evaluate_models,
        evaluation.reproduce_paper,
        evaluation.show_models,
        serve.serve_app,
        Group("data", _DATA_COMMANDS, help=data.__doc__),
    ],
)
click.option(
    ESCAPED_FLAG,
    is_flag=True,
    expose_value=False,
    help="In the arguments, read {HEX} as a code point: {25} is %. For characters that a shell would expand.",
)(app)
click.version_option(__version__, message="mirprior %(version)s")(app)
