"""`steward console`, which `steward` alone also runs."""

import os
import sys

import click

from ...core import repo
from ...core.errors import StewardError, UsageError
from ..app.tabs import TABS
from . import output
lazy from ..app import launch, themes


@click.command("console")
@click.argument("folders", metavar="[REPO]...", nargs=-1, type=click.Path(exists=True, file_okay=False))
@click.option(
    "--tab", type=click.Choice(TABS, case_sensitive=False), default="live", help="The tab to open first."
)
@click.option("--theme", metavar="NAME", default="", help="Use this theme, this once.")
@click.option("--read-only", is_flag=True, help="Only watch: change nothing, and hold no calls.")
@click.option(
    "--mouse/--no-mouse", default=None, help="Without the mouse, the terminal's own selection works."
)
@click.option(
    "--themes", "list_themes", is_flag=True, help="List the themes and the folder for your own, and exit."
)
@output.common
def command(
    folders: tuple[str, ...],
    tab: str,
    theme: str,
    read_only: bool,
    mouse: bool | None,
    list_themes: bool,
    as_json: bool,
) -> None:
    """Watch agents' calls in these repositories, or in this one, and answer what was blocked."""
    if list_themes:
        _list_themes(as_json)
        return
    if as_json:
        raise UsageError("The console has no JSON form.", "Use `steward log --follow --json`.")
    if not folders and not repo.find("."):
        hint = "Go to one, name one with `steward console REPO`, or try `steward demo`."
        raise StewardError(f"{os.getcwd()} is not in a git repository.", hint)
    # The worktrees of a clone share one journal.
    repos = {found.state: found for found in map(repo.require, reversed(folders or ["."]))}
    refusal = "This console was opened with --read-only." if read_only else ""
    try:
        output.require_person("console")
    except StewardError as error:
        refusal = str(error)
    require_terminal("Use `steward log --follow` and `steward release list` instead.")
    sys.exit(launch.run(list(reversed(repos.values())), mouse=mouse, tab=tab, theme=theme, read_only=refusal))


def require_terminal(hint: str) -> None:
    if not (sys.stdin.isatty() and sys.stdout.isatty()) or os.environ.get("TERM") == "dumb":
        raise StewardError("The console needs a terminal.", hint)


def _list_themes(as_json: bool) -> None:
    if as_json:
        output.print_json({"folder": themes.user_folder(), "themes": themes.available()})
    else:
        output.table(("Theme", "File"), themes.available().items())
        output.say(f"Your own go in {themes.user_folder()}.", style="dim", err=True)
