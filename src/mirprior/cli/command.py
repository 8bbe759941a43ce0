"""The base classes of commands and groups."""

import signal
from typing import Any

import click

from mirprior.base.errors import ParameterError
from mirprior.base.shell import ESCAPED_FLAG, unescape_argument


class Command(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Reject a repeated single-value option, whose first value Click would silently discard."""
        flags = [argument.partition("=")[0] for argument in args]
        for option in self.params:
            takes_one_value = isinstance(option, click.Option) and not option.multiple and not option.is_flag
            if takes_one_value and sum(map(flags.count, option.opts)) > 1:
                flag = option.opts[0]
                raise ParameterError(t"{flag} takes one value, and was given twice. Run the command once for each.")
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            ctx.exit(128 + signal.SIGINT)


class Group(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Decode the escape sequences in `args` if the first is `ESCAPED_FLAG`."""
        return super().parse_args(ctx, list(map(unescape_argument, args)) if args[:1] == [ESCAPED_FLAG] else args)

    def list_commands(self, ctx: click.Context) -> list[str]:
        """Return the names in insertion order, not sorted."""
        return list(self.commands)
