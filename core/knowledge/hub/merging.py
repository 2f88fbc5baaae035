"""Putting generated text into a page that people may have written in, anywhere."""

import re

import yaml

from .rendering import Generated
from .wiki import Page

BEGIN, END = "<!-- steward:begin -->", "<!-- steward:end -->"
_BLOCK = re.compile(rf"^{BEGIN}[ \t]*\n(.*?)(?:^{END}[ \t]*(?:\n|\Z)|\Z)", re.S | re.M)
_LINK = re.compile(r"\[(?:\\.|[^\]\\])*\]\([^)]*\)(?:, )?")
_LINK_LIST_SKELETONS = {"", "##Related", "Entities:", "Modules:", "Decisions:", "Terms:"}
_FIRST_KEYS = ("id", "title", "kind", "classification", "owner", "status")


def merged(page: Page, owner: str, before: Generated, after: Generated) -> str | None:
    """The page's new text, or None if nothing is left of it: no service speaks of it, and no person wrote in it."""
    body = page.entry.body if page.entry else ""
    if block := _BLOCK.search(body):
        above, inside, below = body[: block.start()], block[1], body[block.end() :]
    else:
        above, inside, below = (f"{body.rstrip()}\n\n" if body.strip() else ""), "", ""
    if kept := _written_by_people(inside, before.lines):
        below = f"\n{kept}\n{below}"
    if not (after.lines or above.strip() or below.strip() or _has_own_keys(page, before)):
        return None
    lines = after.lines[2:] if re.search(r"^# ", above, re.M) else after.lines
    block_text = "\n".join([BEGIN, *lines, "", END, ""]) if lines else ""
    return f"---\n{_header(page, owner, before, after)}---\n{above}{block_text}{below}"


def _written_by_people(inside: str, generated: list[str]) -> str:
    """Lines between the markers that digest did not write. They move out, where they are safe."""
    # Without links and spacing, since pages are moved and retitled, and formatters align tables.
    known = set(map(_skeleton, generated)) | _LINK_LIST_SKELETONS
    kept: list[str] = []
    follows = False
    for line in inside.splitlines():
        own = _skeleton(line) not in known or bool(line.strip(" -|:") and not _skeleton(line))
        if own or (follows and not line.strip()):
            kept.append(line)
        follows = own
    return "\n".join(kept).strip("\n")


def _skeleton(line: str) -> str:
    return re.sub(r"[\s-]+", "", _LINK.sub("", line))


def _has_own_keys(page: Page, before: Generated) -> bool:
    entry = page.entry
    return bool(entry and (entry.meta.keys() - {*_FIRST_KEYS, *before.meta} or not entry.quotable))


def _header(page: Page, owner: str, before: Generated, after: Generated) -> str:
    """A value that people changed stays theirs, and a list keeps what they added."""
    entry = page.entry
    header, meta = (entry.header, entry.meta) if entry else ("", {})
    first = {"id": page.id, "title": page.title, "kind": page.kind}
    if entry is None:
        status = "accepted" if page.kind == "decision" else "active"
        first |= {"classification": "internal", "owner": owner, "status": status}
    elif "classification" not in meta and not entry.quotable:
        first["classification"] = entry.classification
    for key, value in first.items():
        header = header if key in meta else _with_key(header, key, value)
    for key in {**before.meta, **after.meta}:
        old, new = before.meta.get(key), after.meta.get(key)
        if entry and isinstance(old or new, list):
            added = [item for item in entry.items(key) if item not in (old or ())]
            new = list(dict.fromkeys([*(new or ()), *added]))
        elif not new or (key != "updated" and entry and (meta.get(key) or first.get(key)) not in (None, old)):
            continue
        if new != meta.get(key):
            header = _with_key(header, key, new)
    return header


def _with_key(header: str, key: str, value: str | list[str] | None) -> str:
    """Set one top-level key, and leave every other line, comments too, as it was."""
    style = None if isinstance(value, list) else False
    line = yaml.safe_dump({key: value}, default_flow_style=style, allow_unicode=True, width=1 << 30)
    line = f"{key}: {value}\n" if key == "updated" else line if value else ""
    pattern = re.compile(
        rf"^[\"']?{key}[\"']?[ \t]*:.*\n(?:(?:[ \t]*\n|#.*\n)*(?:[ \t]+\S|- |\]).*\n)*", re.M
    )
    return pattern.sub(lambda _: line, header, count=1) if pattern.search(header) else header + line
