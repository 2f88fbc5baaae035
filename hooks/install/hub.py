"""`steward hub init` and `steward hub join`: the files that make a hub, and those that tie a service to one."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import urlsplit

from msgspec import Struct

from ...core import config, documents, git, locks, yamlio
from ...core.errors import StewardError
from ...core.journal.writer import record
from ...core.knowledge.hub import layout as hub_layout
from ...core.knowledge.hub.settings import HubSettings
from ...core.repo import Repo
from ...core.scope import STAGING
from ..skills import bundle
from . import changes, layout
from .config_file import ConfigFile
from .hosts import HOSTS
from .parts import Part, WholeFile
from .setup import FileReport, reported
lazy from ...core.knowledge import routing
lazy from ...core.knowledge.hub import change, checkout, clone, founding, staging

# Between them, these reach every host but Qoder and Trae.
_COMMON_SKILL_FOLDERS = (".agents/skills", ".claude/skills")
_HUB_SECTION = re.compile(r"^hub[ \t]*:.*\n(?:(?:[ \t]*\n)*[ \t]+\S.*\n)*", re.M)


class Report(Struct):
    hub: str
    service: str | None
    files: list[FileReport]
    steps: list[str]  # for a person to take


class AgentsSection(Part):
    """steward's section of AGENTS.md: that of a service, or with no service that of the hub."""

    def __init__(self, root: Path, service: str = "") -> None:
        super().__init__(root / "AGENTS.md")
        self.service = service

    def added(self, text: str) -> str:
        return bundle.with_section(text, bundle.agents_section(self.service))

    def removed(self, text: str) -> str:
        return bundle.without_section(text)


class Membership(Part):
    """The `hub` section of the config. The rest of the file stays as it is, byte for byte."""

    def __init__(self, path: Path, settings: HubSettings) -> None:
        super().__init__(path)
        self.settings = settings

    def added(self, text: str) -> str:
        text = text if text.strip() else ConfigFile(self.path).added("")
        if self._read(text) == self.settings:
            return text
        default = HubSettings()
        values = {key: getattr(self.settings, key) for key in default.__struct_fields__}
        section = yamlio.dump(
            {"hub": {key: value for key, value in values.items() if value != getattr(default, key)}}
        )
        new, replaced = _HUB_SECTION.subn(lambda _: section, f"{text.rstrip()}\n", count=1)
        new = (
            new
            if replaced
            else f"{new}\n# The knowledge hub that this service learns from and reports to.\n{section}"
        )
        try:
            self._read(new)
        except StewardError as error:
            raise StewardError(
                f"{self.path} cannot be added to in its style.", f"Add by hand:\n{section}"
            ) from error
        return new

    def removed(self, text: str) -> str:
        return _HUB_SECTION.sub("", text, count=1)

    def _read(self, text: str) -> HubSettings:
        return documents.parse(text, str(self.path), config.Config).hub


def init(folder: Path, ci: str | None = None) -> Report:
    """Make `folder` a hub. What is there already is kept, so it is safe to repeat."""
    repo = founding.repository(folder)
    jobs, steps = founding.jobs(repo, ci) if ci else ({}, [])
    parts = [AgentsSection(repo.root), *_skill(repo.root, "steward-wiki")]
    planned = changes.adding([*parts, *_whole(repo.root, founding.skeleton(repo) | jobs)])
    changes.apply(repo, planned)
    founding.commit(repo, [change.path for change in planned])
    steps.append(f"In each service's repository: steward hub join {repo.root} --service NAME")
    if not ci:
        steps.append(f"Take in what they push: steward -C {repo.root} hub digest --watch")
    return Report(str(repo.root), None, reported(repo, planned), steps)


def join(repo: Repo, hub: str, service: str) -> Report:
    """Nothing in the repository changes unless the hub could be cloned and every file can be read."""
    old = config.load(repo).hub
    settings = HubSettings(_address(hub), change.checked_name(service, "service"), old.timeout_seconds)
    if hub_layout.is_hub(repo.root):
        raise StewardError(f"{repo.root} is a hub itself.", "Run `hub join` in a service's repository.")
    if old.url and old.service not in ("", settings.service) and any(staging.gather(repo)):
        hint = "See them acknowledged with `steward hub status`, or give them up with `steward hub drop`."
        raise StewardError(f"Changes of {old.service} are still staged here.", hint)
    planned = changes.adding(
        [
            Membership(config.path_of(repo), settings),
            AgentsSection(repo.root, settings.service),
            *_whole(repo.root, {".wiki-context/.gitignore": "staging/\n"}),
            *_skill(repo.root, "steward-dev"),
        ]
    )
    repo.ensure_state()
    with locks.locked(hub_layout.git_lock(repo), checkout.LOCK_SECONDS):
        clone.create(repo, settings)
        changes.apply(repo, planned)
    (repo.root / STAGING).mkdir(parents=True, exist_ok=True)
    record(
        repo,
        "hub",
        status="joined",
        subject=settings.url,
        service=settings.service,
        by=git.identity(repo.root),
    )
    routing.prepare(repo)
    steps = []
    if any(each.action != "keep" for each in planned):
        steps.append("Commit these files, so that every clone of this repository has the hub.")
    return Report(settings.url, settings.service, reported(repo, planned), steps)


def _address(hub: str) -> str:
    """A URL as it is, and a path made absolute, so that it means the same from every worktree."""
    if re.match(r"[^/]{2,}:", hub) and not os.path.exists(hub):
        if re.match(r"https?://", hub, re.I) and urlsplit(hub).password:
            hint = "Leave it out, and let a git credential helper or an SSH key sign in."
            raise StewardError("The hub's URL holds a password, and it would be committed.", hint)
        return hub
    path = Path(hub).expanduser().resolve()
    if not hub or not path.is_dir():
        raise StewardError(
            f"There is no hub at {path}.", "Make one with `steward hub init DIR`, or give a git URL."
        )
    return str(path)


def _skill(root: Path, skill: bundle.Skill) -> list[Part]:
    hosts = [*layout.installed_hosts(root), *(host for host in HOSTS.values() if host.is_used_in(root))]
    folders = sorted({*_COMMON_SKILL_FOLDERS, *(host.skills for host in hosts)})
    return [part for folder in folders for part in _whole(root / folder, bundle.skill_files(skill))]


def _whole(root: Path, texts: Mapping[str, str]) -> list[Part]:
    return [WholeFile(root / name, text) for name, text in texts.items()]
