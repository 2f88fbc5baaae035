"""CODEOWNERS, as GitHub and GitLab each read it."""

import functools
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Literal

lazy from wcmatch import glob

from .. import files

Dialect = Literal["github", "gitlab"]

SEARCH_ORDER: dict[Dialect, tuple[str, ...]] = {
    "github": (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS"),
    "gitlab": ("CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS", ".github/CODEOWNERS"),
}
_SECTION = re.compile(
    r"^[ \t]*(?P<optional>\^)?\[(?P<name>[^\]\n]+)\](?:\[(?P<count>[^\]\n]*)\])?(?P<owners>[ \t].*)?$", re.M
)
_RULE = re.compile(r"((?:\\.|\S)+)(.*)")
_OWNER = re.compile(r"@@?[\w.-]+(?:/[\w.-]+)*|[^@\s]+@[^@\s]+")


def owner_key(name: str) -> str:
    """What two spellings of one owner share: neither a leading @ nor case makes a difference."""
    return name.strip().lstrip("@").casefold()


@dataclass(frozen=True)
class Requirement:
    """`count` approvals from among `owners`."""

    owners: tuple[str, ...]
    count: int = 1
    optional: bool = False
    section: str = ""


@dataclass
class _Rule:
    globs: tuple[str, ...]
    owners: tuple[str, ...]

    @functools.cached_property
    def _literal(self) -> str:
        return max(re.split(r"\[.*\]|[*?/\\]", self.globs[0]), key=len)

    @functools.cached_property
    def _match(self) -> Callable[[str], bool]:
        return glob.compile(self.globs, flags=glob.GLOBSTAR | glob.DOTGLOB | glob.FORCEUNIX).match

    def matches(self, path: str) -> bool:
        # Compiling a glob is slow, and a large file has thousands that plainly cannot match.
        return self._literal in path and self._match(path)


@dataclass
class _Section:
    name: str = ""
    count: int = 1
    optional: bool = False
    rules: list[_Rule] = field(default_factory=list)
    exclusions: list[_Rule] = field(default_factory=list)


class Codeowners:
    def __init__(self, text: str = "", dialect: Dialect = "github", path: str | None = None) -> None:
        self.path = path
        self.invalid_lines: list[str] = []  # which GitHub skips
        lines = [line for line in map(str.strip, text.split("\n")) if line and not line.startswith("#")]
        if dialect == "gitlab":
            self._sections = _gitlab_sections(lines)
        else:
            rules = list(map(_github_rule, lines))
            self.invalid_lines = [line for line, rule in zip(lines, rules, strict=True) if not rule]
            self._sections = [_Section(rules=[rule for rule in rules if rule])]

    def requirements(self, path: str) -> list[Requirement]:
        """What a change to this file needs: the last matching line of each section."""
        found = []
        for section in self._sections:
            rule = next((rule for rule in reversed(section.rules) if rule.matches(path)), None)
            if rule and rule.owners and not any(exclusion.matches(path) for exclusion in section.exclusions):
                found.append(Requirement(rule.owners, section.count, section.optional, section.name))
        return found

    def owners(self, path: str) -> list[str]:
        return list(dict.fromkeys(owner for need in self.requirements(path) for owner in need.owners))


def load(read: Callable[[str], bytes | None], dialect: Dialect | None = None) -> Codeowners:
    """The first CODEOWNERS that `read` finds. Its place, its sections or `dialect` say how to read it."""
    for path in SEARCH_ORDER[dialect or "github"]:
        if (data := read(path)) is not None:
            text = files.decode(data, path)
            if path.startswith(".github/"):
                return Codeowners(text, "github", path)
            is_gitlab = path.startswith(".gitlab/") or _SECTION.search(text)
            return Codeowners(text, "gitlab" if is_gitlab else dialect or "github", path)
    return Codeowners()


def _github_rule(line: str) -> _Rule | None:
    pattern, rest = _split(line)
    words = rest.partition("#")[0].split()
    if pattern.startswith(("!", "\\#")) or not all(map(_OWNER.fullmatch, words)):
        return None
    return _Rule(_github_globs(pattern), _owners_in(words))


def _github_globs(pattern: str) -> tuple[str, ...]:
    body = re.sub(r"(?<!\\)([\[\]])", r"\\\1", pattern.strip("/"))
    if not body:
        return ("**",)
    if "/" not in pattern.rstrip("/"):
        body = f"**/{body}"
    if pattern.endswith("/"):
        return (f"{body}/**/*",)
    return (body,) if body.endswith("/*") else (body, f"{body}/**/*")


def _gitlab_sections(lines: Iterable[str]) -> list[_Section]:
    section = _Section()
    sections = {"": section}
    defaults: tuple[str, ...] = ()
    for line in lines:
        if header := _SECTION.match(line):
            name, optional = header["name"].strip(), bool(header["optional"])
            section = sections.setdefault(name.casefold(), _Section(name, optional=optional))
            section.optional &= optional
            if (count := (header["count"] or "").strip()).isdecimal():
                section.count = max(section.count, int(count))
            defaults = _owners_in((header["owners"] or "").split())
            continue
        pattern, rest = _split(line)
        if pattern.startswith("!"):
            section.exclusions.append(_Rule((_gitlab_glob(pattern[1:]),), ()))
        else:
            owners = _owners_in(rest.replace(",", " ").split())
            section.rules.append(_Rule((_gitlab_glob(pattern),), owners or defaults))
    return list(sections.values())


def _gitlab_glob(pattern: str) -> str:
    pattern = re.sub(r"\*\*+$", "*", pattern)
    body = pattern[1:] if pattern.startswith("/") else f"**/{pattern}"
    return f"{body}**/*" if pattern.endswith("/") else body


def _split(line: str) -> tuple[str, str]:
    return _RULE.findall(line)[0]


def _owners_in(words: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(word.lstrip("@") for word in words if _OWNER.fullmatch(word)))
