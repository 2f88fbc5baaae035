"""Options that take several paths in a row, as in `--writable src/ docs/`."""

import click

METAVAR = "PATH..."


class PathListCommand(click.Command):
    """click gives an option one value, so each further path gets the option's name put before it."""

    def collect_usage_pieces(self, ctx: click.Context) -> list[str]:
        """Arguments come first, since after such an option they would be taken for paths."""
        options, *arguments = super().collect_usage_pieces(ctx)
        return [*arguments, options]

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        lists = {name for option in self.params if option.metavar == METAVAR for name in option.opts}
        spelled: list[str] = []
        current = None
        for word in args:
            if word.startswith("-"):
                name = word.partition("=")[0]
                current = name if name in lists else None
            elif current and spelled[-1] != current:
                spelled.append(current)
            spelled.append(word)
        return super().parse_args(ctx, spelled)
