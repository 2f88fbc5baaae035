"""Who a change concerns: its services, their consumers, and the owners who must approve it."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

from .. import paths
from ..config import Config
from ..paths import PathSet
from ..repo import Repo
from ..runs import remote
from . import layout, owners
from .changes import Read
from .comparison import Comparison
from .owners import Codeowners, Requirement
from .risks import Risks
from .settings import ManifestSettings
lazy from ..knowledge import entry
lazy from ..knowledge.hub import layout as hub

# Searching for more than this many routes and tables costs time, and finds the same consumers.
_MOST_TERMS = 100
_SERVICE_FOLDER = re.compile(r"(?:(?:micro)?services?|apps|packages|modules|clients|consumers|cmd)/([^/]+)/")
_BUILD_FILES = (
    "package.json pyproject.toml go.mod pom.xml build.gradle build.gradle.kts Cargo.toml Gemfile".split()
)
_NOT_CODE = ("*.md", "*.rst", "*.txt", "*.lock", "*.sql", "docs/", ".steward/", f"{layout.FOLDER}/")


def codeowners(read_base: Read, root: Path, settings: ManifestSettings) -> Codeowners:
    origin = remote.find(root)
    on_gitlab = origin is not None and "gitlab" in origin.host
    return owners.load(read_base, settings.codeowners_dialect or ("gitlab" if on_gitlab else None))


def requirements(
    rules: Codeowners, assets: Iterable[str], services: Iterable[str], settings: ManifestSettings
) -> list[Requirement]:
    """The approvals that these assets and their services need, and those that are only invited."""
    places = list(assets)
    for name in dict.fromkeys([*configured_services(places, settings), *services]):
        for pattern in settings.services[name].paths if name in settings.services else ():
            start = paths.literal_part(pattern)
            is_file = start == pattern and "." in start.rpartition("/")[2]
            places.append(start if is_file else f"{start}/_".lstrip("/"))  # any file in the folder
    return list(dict.fromkeys(need for place in places for need in rules.requirements(place)))


def required_owners(needs: Iterable[Requirement]) -> list[str]:
    return list(
        {owners.owner_key(name): name for need in needs if not need.optional for name in need.owners}.values()
    )


def configured_services(files: list[str], settings: ManifestSettings) -> list[str]:
    return [
        name for name, service in settings.services.items() if any(map(PathSet(service.paths).covers, files))
    ]


def services(root: Path, assets: list[str], config: Config, project: str) -> list[str]:
    """From the config; else the repository's name in its hub, the service's folder, or the project."""
    if named := configured_services(assets, config.manifest):
        return named
    if config.hub.service:
        return [config.hub.service] if assets else []
    return list(dict.fromkeys(_service_folder(root, path) or project for path in assets))


def consumers(
    repo: Repo,
    comparison: Comparison,
    assets: list[str],
    risks: Risks,
    affected: list[str],
    settings: ManifestSettings,
) -> list[str]:
    configured = [
        name for one in affected if one in settings.services for name in settings.services[one].consumers
    ]
    operations = (change.subject.split(" ") for change in risks.changes if change.rule != "endpoint-added")
    routes = list(dict.fromkeys(words[1] for words in operations if words[1:] and words[1].startswith("/")))
    tables = [one.table.rpartition(".")[2] for one in risks.hazards if one.rule != "new-table"]
    tables = list(dict.fromkeys(filter(None, (*tables, *risks.tables))))
    mentions = _Mentions(routes[:_MOST_TERMS], tables[:_MOST_TERMS])
    found = {*_in_hub(repo, mentions, assets), *_in_code(comparison, mentions, assets, settings)}
    return list(dict.fromkeys([*configured, *sorted(found - set(affected))]))


class _Mentions:
    def __init__(self, routes: list[str], tables: list[str]) -> None:
        pieces = [re.split(r"\{[^}]*\}", route) for route in routes]
        pieces = [parts for parts in pieces if len(max(parts, key=len).strip("/")) > 1]
        self.literals = sorted({*(max(parts, key=len).rstrip("/") for parts in pieces), *tables})
        # A variable may be written in any way, or joined on after the string has ended.
        patterns = [
            r"[^/\n]{0,80}".join(map(re.escape, parts)) + r"(?![\w-])" * bool(parts[-1]) for parts in pieces
        ]
        if tables:
            names = "|".join(map(re.escape, tables))
            patterns.append(
                rf"""(?:\b(?:from|join|into|update|table)\s+(?:\w+\.)?|["'`])(?:{names})(?![\w-])"""
            )
        self.pattern = re.compile("|".join(patterns) or "(?!)", re.I)
        # What an entity's page would be called: `invoice` for /invoices and for the table invoices.
        words = (word for literal in self.literals for word in literal.split("/"))
        self.subjects = {_singular(word) for word in words if word}


def _singular(name: str) -> str:
    """A stem that a name shares with its plural, however its words are joined."""
    return re.sub(r"(?:ies|y|e?s|e)\Z", "", re.sub(r"[\W_]", "", name.lower()))


def _in_code(
    comparison: Comparison, mentions: _Mentions, assets: list[str], settings: ManifestSettings
) -> Iterator[str]:
    if not mentions.literals:
        return
    options = ["-I", "-F", *(word for literal in mentions.literals for word in ("-e", literal))]
    left_out = [
        *(f":(exclude){one}" for one in _NOT_CODE),
        *(f":(exclude,literal){one}" for one in assets[:200]),
    ]
    files = {path for path, line in comparison.grep(options, left_out) if mentions.pattern.search(line)}
    yield from configured_services(list(files), settings)
    claimed = PathSet(pattern for service in settings.services.values() for pattern in service.paths)
    own = {_home(comparison.root, path) for path in assets}
    for home in {_home(comparison.root, path) for path in files if not claimed.covers(path)} - own:
        if home and not home.startswith(("test", ".")):
            yield home


def _service_folder(root: Path, path: str) -> str | None:
    """A folder such as services/NAME, or else the nearest that is built on its own."""
    if listed := _SERVICE_FOLDER.match(path):
        return listed[1]
    for folder in PurePosixPath(path).parents[:-1]:
        if any(os.path.exists(root / folder / name) for name in _BUILD_FILES):
            return folder.name
    return None


def _home(root: Path, path: str) -> str:
    """The folder that stands for a service where the config names none."""
    top = re.match(r"(?:src/)?+([^/]+)/", path)
    return _service_folder(root, path) or (top[1] if top else "")


def _in_hub(repo: Repo, mentions: _Mentions, assets: list[str]) -> Iterator[str]:
    if wiki := hub.wiki(repo):
        for page in entry.read_all(wiki):
            is_about = any(
                _singular(name) in mentions.subjects for name in (page.title, *page.items("aliases"))
            )
            if is_about or mentions.pattern.search(page.body) or any(path in page.text for path in assets):
                yield from (*page.items("services"), *page.items("consumers"))
