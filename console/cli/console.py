"""`steward console`: opens the console."""

import sys

import click

from ...core import repo
from . import output


@click.command("console")
@click.argument("folders", metavar="[REPO]...", nargs=-1, type=click.Path(exists=True, file_okay=False))
@click.option("--tab", default="live", help="The tab to open first.")
@output.folder_option
def command(folders: tuple[str, ...] = (), tab: str = "live") -> None:
    """Watch agents' calls, and answer what was blocked."""
    from ..app.application import StewardApp

    app = StewardApp([repo.require(folder) for folder in folders or ["."]], tab=tab)
    app.run()
    sys.exit(app.return_code)
