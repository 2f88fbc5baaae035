"""Merging or closing a pull request, with a forge's own tool or through its API."""

import itertools
import re

from ...effects import Run

_FORGE_TOOLS = ("gh", "glab", "tea", "hub")
_PULL_REQUEST = r"(?:pulls|merge_requests)/[^/?\s]*"


def harm(run: Run) -> str:
    if run.program not in _FORGE_TOOLS and run.program != "curl":
        return ""
    words = [word or "" for word in run.args]
    doing = _by_api(words) if run.program == "curl" else _by_tool(words)
    if not doing:
        return ""
    return f"{doing} a pull request is for a person to decide. Leave it open and say that it is ready."


def _by_tool(words: list[str]) -> str:
    if not {"-h", "--help", "--disable-auto"}.isdisjoint(words):
        return ""
    names = [
        word
        for before, word in itertools.pairwise(["", *words])
        if before not in ("-R", "--repo") and not word.startswith("-")
    ]
    match names:
        case ["pr" | "mr" | "pulls" | "pull", "merge" | "accept", *_]:
            return "Merging"
        case ["pr" | "mr" | "pulls" | "pull", "close", *_]:
            return "Closing"
        case ["api", *_]:
            return _by_api(words)
    return ""


def _by_api(words: list[str]) -> str:
    def found(pattern: str) -> bool:
        return any(re.search(pattern, word) for word in words)

    changes = found(r"(?i)^(?:-X|--method=|--request=)?(?:PUT|POST)$")
    if found(r"\bmergePullRequest *\(") or (changes and found(rf"^\S*{_PULL_REQUEST}/merge\b")):
        return "Merging"
    closes = found(r"""state(?:_event)?["']? ?[=:] ?["']?close""")
    if found(r"\bclosePullRequest *\(") or (closes and found(rf"^\S*{_PULL_REQUEST}(?:\?state_event|$)")):
        return "Closing"
    return ""
