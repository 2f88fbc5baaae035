"""`--user`: looking at the install in the home folder, which has a journal, inbox and engine of its own."""

from collections.abc import Callable
from typing import Any

import click

from . import output
lazy from ...core import repo
lazy from ...core.repo import Repo


def _note_user(context: click.Context, option: click.Parameter, given: bool) -> None:
    if given:
        context.meta["steward.user"] = True


user_option = click.option(
    "--user",
    is_flag=True,
    expose_value=False,
    callback=_note_user,
    help="Use what `init --user` installed. The default outside a repository.",
)


def common[F: Callable[..., Any]](function: F) -> F:
    return output.common(user_option(function))


def chosen() -> Repo:
    home = repo.for_user()
    asked = click.get_current_context().meta.get("steward.user")
    return home if asked or (repo.find(".") is None and home.state.is_dir()) else output.current_repo()
