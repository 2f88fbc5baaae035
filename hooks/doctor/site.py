"""The install that is being examined, and reading the settings around it."""

import os
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec import Struct

from ...core import files
from ...core.errors import StewardError
from ...core.repo import Repo
from ..install import jsontext, layout
from ..install.hosts import Host

# Claude Code keeps the history of every project in one file.
_SETTINGS_LIMIT = 64 * files.MIB


class Site(Struct, frozen=True):
    repo: Repo
    user: bool = False  # the install in the home folder
    ci: bool = False  # only what is committed counts

    def hosts(self) -> list[Host]:
        return layout.installed_hosts(self.repo.main, user=self.user)

    def hook_files(self, host: Host) -> list[Path]:
        found = layout.hook_files(self.repo.main, host, user=self.user)
        return found[:1] if self.ci else found

    def init(self, host: Host | None = None) -> str:
        return f"Run: steward init{' --user' if self.user else ''}{f' --host {host.name}' if host else ''}"

    def shown(self, path: Path) -> str:
        return layout.shown(self.repo, path)


def settings_in(path: Path) -> dict[str, Any]:
    """A JSON or TOML file's settings. One that is missing or broken has none."""
    with suppress(StewardError, tomllib.TOMLDecodeError, RecursionError):
        if os.path.exists(path):
            text = files.read_text(path, _SETTINGS_LIMIT)
            return (
                tomllib.loads(text)
                if path.suffix == ".toml"
                else jsontext.parse(text, str(path), comments=True)
            )
    return {}


def lookup(settings: object, *keys: str) -> Any:
    for key in keys:
        settings = settings.get(key) if isinstance(settings, dict) else None
    return settings
