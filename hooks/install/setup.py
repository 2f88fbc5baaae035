"""`steward init`."""

import os
import sys
from collections.abc import Sequence

from msgspec import Struct

from ...core import config, context, documents, git, locks
from ...core.config import RuleName
from ...core.errors import StewardError, UsageError
from ...core.impact.ci import SOURCE_HINT
from ...core.journal.writer import record
from ...core.knowledge import shelves
from ...core.repo import CONTEXT_FILE, Repo
from .. import launcher
from ..engine import control
from ..rules import registry
from . import changes, layout, worktrees
from . import ci as jobs
from .config_file import RULES, USER_RULES, ConfigFile
from .hosts import GEMINI_SUBFOLDERS, HOSTS, Host
from .parts import Part
lazy from ...core.knowledge import routing

# The rules that the MCP server and the skills go with.
_KNOWLEDGE_RULES: tuple[RuleName, ...] = ("knowledge", "briefing", "manifest", "backflow")


class FileReport(Struct):
    path: str  # from the main checkout, if it lies below it
    action: changes.Action


class Report(Struct):
    hosts: list[str]
    files: list[FileReport]
    steps: list[str]  # for a person to take
    dry_run: bool


def init(
    repo: Repo,
    hosts: Sequence[str] = (),
    writable: Sequence[str] = (),
    rules: Sequence[str] | None = None,
    *,
    user: bool = False,
    ci: str | None = None,
    dry_run: bool = False,
) -> Report:
    """Install steward, or bring an install up to date. With `user`, `repo` is `core.repo.for_user()`.

    `writable` holds patterns from the worktree root. Nothing is written unless every file can be read.
    """
    chosen = _hosts(repo, hosts, user)
    config_file = ConfigFile(config.path_of(repo), list(writable), _rules(repo, rules, user))
    (config_change,) = changes.adding([config_file])
    settings = config_file.parse((config_change.new or b"").decode())
    parts: list[Part] = layout.own_parts(repo)
    for host in chosen:
        parts += layout.hook_parts(repo.main, host, user=user)
        if not user and any(settings.mode(rule) != "off" for rule in _KNOWLEDGE_RULES):
            parts += layout.knowledge_parts(repo.main, host)
    if ci:
        parts += jobs.parts_to_add(repo, ci, settings.base_branch or _base_branch(repo))
    planned = [config_change, *changes.adding(parts)]
    others = [] if user else [each for each in repo.worktrees() if each.root != repo.main]
    linked = {each: worktrees.plan(each, chosen) for each in others}
    listed = reported(repo, [*planned, *(change for each in linked.values() for change in each)])
    context_action = "keep" if user else _context_action(repo, list(writable))
    if not user:
        listed.append(FileReport(layout.shown(repo, repo.root / CONTEXT_FILE), context_action))
    steps = _steps(chosen, user) + ([SOURCE_HINT] if ci else [])
    report = Report([host.name for host in chosen], listed, steps, dry_run)
    if dry_run:
        return report

    with locks.locked(repo.ensure_state() / "install.lock"):
        if context_action != "keep":
            _write_context(repo, list(writable) or settings.default_writable)
        if launcher.noted_python(repo) != sys.executable:
            control.stop(repo)  # it may run the code of another install
        launcher.install(repo)  # first, so that no host meets a hook without it
        changes.apply(repo, planned)
        launcher.note_failing_open(repo, not registry.active(settings).fail_closed)
        for worktree, copies in linked.items():
            worktrees.apply(worktree, copies)
        for host in () if user else chosen:
            if host.local_settings:
                context.exclude_from_git(repo, f"/{host.local_settings}")
        if any(file.action != "keep" for file in listed):
            record(repo, "install", status="installed", hosts=report.hosts, by=git.identity(repo.root))
    if not user and settings.mode("knowledge") != "off" and shelves.exist(repo):
        routing.prepare(repo)
    return report


def reported(repo: Repo, planned: Sequence[changes.Change]) -> list[FileReport]:
    return [FileReport(layout.shown(repo, change.path), change.action) for change in planned]


def named_hosts(names: Sequence[str]) -> list[Host]:
    for name in names:
        if name not in HOSTS:
            raise UsageError(
                f"{name!r} is not a host that steward knows.", documents.suggestion(name, list(HOSTS))
            )
    return [HOSTS[name] for name in dict.fromkeys(names)]


def _hosts(repo: Repo, names: Sequence[str], user: bool) -> list[Host]:
    """Those named, else those found. What only this machine has counts at the first install alone."""
    if names:
        return named_hosts(names)
    installed = layout.installed_hosts(repo.main, user=user)
    found = [
        host
        for host in HOSTS.values()
        if host in installed or host.is_used_in(repo.main) or (not installed and host.is_on_machine())
    ]
    return found or [HOSTS["claude"]]


def _rules(repo: Repo, names: Sequence[str] | None, user: bool) -> list[RuleName] | None:
    known = USER_RULES if user else RULES
    if names is None:
        return list(known) if user and not config.path_of(repo).exists() else None
    if not names:
        raise UsageError("--rules names no rule.", f"Use some of: {', '.join(known)}.")
    for name in names:
        if name in RULES and name not in known:
            raise UsageError(
                f"The rule {name!r} needs a repository.", f"With --user, use: {', '.join(known)}."
            )
        if name not in known:
            raise UsageError(f"{name!r} is not a rule.", documents.suggestion(name, list(known)))
    return [rule for rule in known if rule in names]


def _base_branch(repo: Repo) -> str | None:
    try:
        return git.base_ref(repo.main).removeprefix("origin/")
    except StewardError:  # no commit yet, or a branch of another name
        return repo.branch()


def _context_action(repo: Repo, writable: list[str]) -> changes.Action:
    if not os.path.lexists(context.path_of(repo)):
        return "create"
    try:
        current = context.load(repo)
    except StewardError:
        if writable:
            return "update"
        raise
    return "update" if writable and writable != current.writable_paths else "keep"


def _write_context(repo: Repo, writable: list[str]) -> None:
    try:
        context.update(repo, writable_paths=writable)
    except StewardError:  # it is missing or broken
        path = context.path_of(repo)
        changes.apply(repo, [changes.Change(path, changes.read(path), None)])
        context.create(repo, writable)


def _steps(hosts: list[Host], user: bool) -> list[str]:
    steps = [f"{host.title}: {host.by_hand}" for host in hosts if host.by_hand]
    gemini = HOSTS["gemini"]
    if gemini in hosts and not user and not any(map(layout.has_hooks, gemini.user_files())):
        steps.append(f"{gemini.title}: {GEMINI_SUBFOLDERS}")
    return steps
