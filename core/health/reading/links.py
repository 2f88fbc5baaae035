"""A page's links, each reduced to the one thing that must exist for it to work."""

import functools
import posixpath
import re
from urllib.parse import unquote

from ...knowledge.entry import Entry
from ...knowledge.hub.naming import wiki_name
from ...knowledge.markdown import slug
from ..facts import WITH_ANCHORS, Link

# Another host, or something that a site generator fills in.
_ELSEWHERE = re.compile(r"[a-zA-Z][\w+.-]*:|//|.*(?:\{\{|\{%|\$\{|<%)")
# Shell tests, nested lists and a table of contents also come in double brackets.
_NO_WIKILINK = re.compile(r"""[\s:"'$]|.*[\[\]=<>]|[\d\s,.-]*$|_?toc_?$""", re.I)
_SYMBOL = re.compile(r"[\w./-]+\.\w{1,5}(?:#[A-Za-z_]\w*)+(?:\(\))?")


def read(entry: Entry) -> list[Link]:
    folder = entry.name.rpartition("/")[0]
    found = []
    for kind, target, line in entry.outline.links:
        if kind == "wiki":
            need = _wiki_need(entry.name, target)
        elif target.startswith("#"):
            need = entry.name + _anchor(target[1:])
        else:
            need = "" if target.startswith(("https:", "http:")) else _need(folder, target)
        if need:
            found.append(Link(kind, target, line, need))
    for code, line in entry.outline.code_spans:
        if "#" in code and _SYMBOL.fullmatch(code):
            found.append(Link("code", code, line, f"`{code}"))
    return found


def _wiki_need(page: str, target: str) -> str:
    if _NO_WIKILINK.match(target):
        return ""
    name, _, heading = target.rstrip(" \\").replace("\n", " ").partition("#")
    fragment = "" if heading.startswith("^") else _anchor(slug(heading.strip()))
    return f"[[{wiki_name(name)}{fragment}" if name else page + fragment


def _need(folder: str, target: str) -> str:
    if not target or _ELSEWHERE.match(target):
        return ""
    address, _, fragment = target.partition("#")
    written = unquote(address.partition("?")[0]).replace("\n", " ")
    if not written:
        return ""
    # A # in a file's name stays encoded, so that the first # always starts the fragment.
    path = posixpath.normpath(f"{folder}/{written}" if folder and written[0] != "/" else written).replace(
        "#", "%23"
    )
    if path.lower().endswith(WITH_ANCHORS):
        return path + _anchor(fragment)
    return f"{path}#{unquote(fragment)}".replace("\n", " ") if fragment else path


@functools.lru_cache(maxsize=1024)
def _anchor(fragment: str) -> str:
    anchor = unquote(fragment).lower().partition(":~:")[0].removeprefix("user-content-").replace("\n", " ")
    return "" if anchor in ("", "top") else f"#{anchor}"
