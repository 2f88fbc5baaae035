"""Colour themes: YAML files that give each role a colour."""

import re
from pathlib import Path
from typing import Literal

from msgspec import structs
from textual.theme import Theme

from ...core import documents
from ...core.documents import Document
from . import preferences

BUILT_IN = Path(__file__).resolve().parents[2] / "themes"
DEFAULT = "dark"


class Colours(Document):
    """A console theme. A colour that is left out comes from the built-in dark or light theme."""

    version: Literal[1] = 1
    dark: bool = True
    background: str = ""
    surface: str = ""
    selection: str = ""
    border: str = ""
    text: str = ""
    muted: str = ""
    primary: str = ""
    accent: str = ""
    success: str = ""
    warning: str = ""
    error: str = ""
    added: str = ""
    removed: str = ""

    def __post_init__(self) -> None:
        for role, colour in self.by_role().items():
            if not re.fullmatch(r"#[0-9a-fA-F]{6}", colour):
                raise ValueError(f'{role}: {colour!r} is not a colour. Write it as "#7fb0ff", in quotes.')

    def by_role(self) -> dict[str, str]:
        return {role: value for role, value in structs.asdict(self).items() if value and type(value) is str}


def user_folder() -> Path:
    return preferences.folder() / "themes"


def available() -> dict[str, Path]:
    """Each theme's file, by name. The user's own replaces a built-in one of the same name."""
    found = (path for folder in (BUILT_IN, user_folder()) for path in sorted(folder.glob("*.y*ml")))
    return {path.stem: path for path in found}


def load(path: Path) -> Colours:
    colours = documents.load(path, Colours)
    if path.parent == BUILT_IN:
        return colours
    base = load(BUILT_IN / ("dark.yaml" if colours.dark else "light.yaml"))
    return structs.replace(base, **colours.by_role())


def for_textual(colours: Colours) -> Theme:
    """The same colours for Textual's own widgets. An edited theme gets a new name, so that it is applied."""
    return Theme(
        name=f"steward-{hash(structs.astuple(colours)):x}",
        dark=colours.dark,
        primary=colours.primary,
        accent=colours.accent,
        success=colours.success,
        warning=colours.warning,
        error=colours.error,
        foreground=colours.text,
        background=colours.background,
        surface=colours.surface,
        panel=colours.surface,
        variables={
            "border": colours.primary,
            "border-blurred": colours.border,
            "text-muted": colours.muted,
            "block-cursor-background": colours.selection,
            "text-disabled": colours.muted,
        },
    )
