"""The `*** Begin Patch` format, which Codex and OpenCode use both as a tool and as a shell command."""

import re
from typing import Literal

from msgspec import Struct

_HEADER = re.compile(r"[ \t]*\*\*\* (Add File|Update File|Delete File|Move to):[ \t]*(.*)")


class PatchedFile(Struct):
    path: str  # as the patch spells it
    change: Literal["write", "delete"]
    added: str = ""  # the lines that the patch puts in it


def parse_patch(patch: str) -> list[PatchedFile]:
    """Every file that the patch changes. A move is a delete of the old name and a write of the new one."""
    sections: list[tuple[PatchedFile, list[str]]] = []
    for line in patch.split("\n"):
        if line.startswith("+"):
            if sections:
                sections[-1][1].append(line[1:] + "\n")
        elif header := _HEADER.match(line):
            if header[1] == "Move to" and sections:
                sections[-1][0].change = "delete"
            sections.append(
                (PatchedFile(header[2].strip(), "delete" if header[1] == "Delete File" else "write"), [])
            )
    return [PatchedFile(file.path, file.change, "".join(added)) for file, added in sections]
