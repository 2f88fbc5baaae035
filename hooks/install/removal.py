"""`steward uninstall`. The journal and the backups stay."""

from collections.abc import Sequence
from contextlib import suppress

from ...core import config, files, git, reserve
from ...core.errors import StewardError
from ...core.journal.writer import record
from ...core.repo import CONFIG_FILE, CONTEXT_FILE, Repo
from .. import launcher
from ..engine import control
from . import changes, ci, hub, layout, worktrees
from .config_file import ConfigFile
from .hosts import HOSTS, Host
from .parts import Part, WholeFile
from .setup import Report, named_hosts, reported

_CONFIG_STAYS = f"{CONFIG_FILE} has settings of your own, so it stays. Delete it if you need them no more."


def uninstall(repo: Repo, hosts: Sequence[str] = (), *, user: bool = False, dry_run: bool = False) -> Report:
    """Take out the hosts named, or all of them. steward's own files go with the last one."""
    installed = layout.installed_hosts(repo.main, user=user)
    leaving = named_hosts(hosts) or list(HOSTS.values())
    staying = [host for host in installed if host not in leaving]
    # Every hook goes before the launcher does: one that was left would deny every call.
    linked = {
        each: changes.removing(
            repo, [part for host in leaving for part in worktrees.parts_to_remove(each, host)]
        )
        for each in ([] if user else repo.worktrees())
        if each.root != repo.main
    }
    in_hosts = changes.removing(repo, _host_parts(repo, leaving, staying, user))
    own = [] if staying else changes.removing(repo, _own_parts(repo, user))
    planned = in_hosts + own
    everything = [*(change for each in linked.values() for change in each), *planned]
    config_goes = any(each.path == config.path_of(repo) for each in own)
    steps = [_CONFIG_STAYS] if not staying and not config_goes and config.path_of(repo).exists() else []
    names = [host.name for host in installed if host in leaving]
    report = Report(names, reported(repo, everything), steps, dry_run)
    if dry_run:
        return report

    reserve.spend(repo)
    for worktree, copies in linked.items():
        changes.apply(repo, copies)
        for change in copies:
            worktrees.hide_if_tracked(worktree, change.path, hidden=False)
    changes.apply(repo, in_hosts)
    if not staying:
        launcher.remove(repo)
        changes.apply(repo, own)
        control.stop(repo)
    if everything:
        if not user:
            _forget_excludes(repo)
        with suppress(StewardError):  # a journal that cannot be written is one reason to uninstall
            record(repo, "install", status="uninstalled", hosts=names, by=git.identity(repo.root))
    return report


def _host_parts(repo: Repo, leaving: list[Host], staying: list[Host], user: bool) -> list[Part]:
    parts = [part for host in leaving for part in layout.hook_parts(repo.main, host, user=user)]
    if user:
        return parts
    shared = {part.path for host in staying for part in layout.knowledge_parts(repo.main, host)}
    return parts + [
        part
        for host in leaving
        for part in layout.knowledge_parts(repo.main, host)
        if part.path not in shared
    ]


def _own_parts(repo: Repo, user: bool) -> list[Part]:
    parts = [*layout.own_parts(repo), ConfigFile(config.path_of(repo))]
    if user:
        return parts
    return [
        *parts,
        *ci.parts_to_remove(repo),
        hub.AgentsSection(repo.main),
        *(WholeFile(root / CONTEXT_FILE, "") for root in {repo.root, repo.main}),
    ]


def _forget_excludes(repo: Repo) -> None:
    """Drop the lines that hid files which no worktree has any more."""
    names = [CONTEXT_FILE, *(host.local_settings for host in HOSTS.values() if host.local_settings)]
    roots = [each.root for each in repo.worktrees()]
    stale = {f"/{name}".encode() for name in names if not any((root / name).exists() for root in roots)}
    exclude = repo.common_dir / "info" / "exclude"
    lines = (changes.read(exclude) or b"").splitlines(keepends=True)
    kept = [line for line in lines if line.rstrip() not in stale]
    if kept != lines:
        files.write_atomic(exclude, b"".join(kept))
