"""What the console remembers for one person, in their config folder."""

import os
from pathlib import Path
from typing import Literal

from ...core import documents, files
from ...core.documents import Document
lazy from ...core import yaml_editing


class Preferences(Document):
    """One person's settings for the console."""

    version: Literal[1] = 1
    theme: str = "dark"
    mouse: bool = True
    bell: bool = True
    notify: bool = True
    editor: str = ""


def folder() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "steward"


def path() -> Path:
    return folder() / "console.yaml"


def load() -> Preferences:
    return documents.load(path(), Preferences) if path().exists() else Preferences()


def remember_theme(name: str) -> None:
    load()  # a file that cannot be read is not written over
    text = files.read_text(path()) if path().exists() else "version: 1\n"
    files.write_atomic(path(), yaml_editing.edited(text, lambda settings: settings.update(theme=name)))
