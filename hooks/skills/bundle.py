"""The text of the skills, and steward's section of an AGENTS.md."""

import re
from pathlib import Path
from typing import Literal

Skill = Literal["steward-dev", "steward-wiki"]

BEGIN, END = "<!-- steward:begin -->", "<!-- steward:end -->"
_FOLDER = Path(__file__).parent
_SECTION = re.compile(rf"{BEGIN}(?:(?!{BEGIN}).)*?{END}(?:\r?\n)?", re.S)


def skill_files(skill: Skill) -> dict[str, str]:
    """Each file's text, by its path from a host's skills folder."""
    found = sorted(path for path in (_FOLDER / skill).rglob("*") if path.is_file())
    return {path.relative_to(_FOLDER).as_posix(): path.read_text("utf-8") for path in found}


def agents_section(service: str) -> str:
    name = "service.md" if service else "hub.md"
    text = (_FOLDER / "agents" / name).read_text("utf-8").replace("{service}", service)
    return f"{BEGIN}\n{text}{END}\n"


def with_section(text: str, section: str) -> str:
    """`text` with steward's section added or renewed. All else stays as it was, line endings too."""
    newline = "\r\n" if "\r\n" in text else "\n"
    section = section.replace("\n", newline)
    if old := _SECTION.search(text):
        return text[: old.start()] + section + text[old.end() :]
    if text and not text.endswith("\n"):
        text += newline
    return text + newline + section if text else section


def without_section(text: str) -> str:
    if not (old := _SECTION.search(text)):
        return text
    return re.sub(r"(?<=\n)\r?\n\Z", "", text[: old.start()]) + text[old.end() :]
