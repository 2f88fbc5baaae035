"""What the console remembers for one person, in their config folder."""

import os
from pathlib import Path
from typing import Literal

from msgspec import structs

from ...core import documents, files, yamlio
from ...core.documents import Document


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


def remember(**changes: object) -> None:
    files.write_atomic(path(), yamlio.dump(structs.asdict(structs.replace(load(), **changes))))
