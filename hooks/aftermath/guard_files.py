"""The files that guard a repository. git ignores most of them, so the after-call check looks at each."""

import functools
import os

from ...core import context, documents, files, git
from ...core.agents import blobs, provenance, remounting, versions
from ...core.agents.gitmarks import GitMarks
from ...core.agents.pictures import Files
from ...core.agents.versions import Change
from ...core.documents import Document
from ...core.errors import StewardError
from ...core.repo import CONTEXT_FILE, LAUNCHER_FILE, Repo
from ..hosts.protected import PROJECT_SETTINGS
from ..rules.self_commands import RUNS_PROGRAMS
from ..rules.self_protection import Protected, protected

_HOOK_SWITCHES = (b"disableAllHooks", b"hooksConfig", b"codex_hooks", b"STEWARD_OFF")


def look(repo: Repo, known: Files) -> Files:
    """The guarding files that exist, each from the worktree root if it lies in it."""
    found: Files = {}
    for place in _places(repo, protected(repo)):
        if not os.access(place, os.F_OK, follow_symlinks=False):
            continue
        below = (f"{top}/{name}" for top, _, names in os.walk(place) for name in names)
        for file in below if os.path.isdir(place) else (place,):
            if not file.endswith((".sample", ".tmp", ".lock")):
                path = file.removeprefix(f"{repo.root}/")
                found[path] = versions.capture(repo, path, known.get(path))
    return found


def changes(before: Files, after: Files) -> list[Change]:
    paths = sorted(before.keys() | after.keys())
    differing = (path for path in paths if not versions.same(before.get(path), after.get(path)))
    return [Change(path, before.get(path), after.get(path)) for path in differing]


def tampering(repo: Repo, found: list[Change], old: GitMarks, new: GitMarks) -> list[Change]:
    """The changes that weaken the guard, and that a call can have made."""
    found = [change for change in found if _weakens(repo, change) and not _is_from_outside(repo, change)]
    # A rebase may bring a new config, like any other file.
    tracked = [change for change in found if not change.path.startswith(("/", ".git/", CONTEXT_FILE))]
    brought = provenance.brought_by_git(repo, tracked, old, new)
    return [change for change in found if change.path not in brought]


def as_it_was[T: Document](repo: Repo, change: Change, fallback: T) -> T:
    """The config or context that a call was given, where it has changed that file itself."""
    try:
        content = blobs.get(repo, change.before.id) if change.before else None
        return documents.parse(files.decode(content or b"", change.path), change.path, type(fallback))
    except StewardError:
        return fallback


def _is_from_outside(repo: Repo, change: Change) -> bool:
    """A change to the main checkout's files that the mount rules out, or that a pull there has brought."""
    if not os.path.isabs(change.path):
        return False
    if (plan := remounting.plan_of(repo)) and not plan.is_writable(change.path):
        return True
    path = change.path.removeprefix(f"{repo.main}/")
    committed = (
        {} if os.path.isabs(path) else versions.in_commit(repo, git.commit_of(repo.main, "HEAD"), [path])
    )
    return path in committed and versions.same(committed[path], change.after)


def _weakens(repo: Repo, change: Change) -> bool:
    if change.path == CONTEXT_FILE:
        # steward touches its marker each time that it has saved the file.
        saved, changed = files.fingerprint(context.marker_of(repo)), files.fingerprint(context.path_of(repo))
        return not (saved and changed and saved[3] >= changed[3])
    is_git_config = os.path.basename(change.path) in ("config", "config.worktree")
    if not is_git_config and not change.path.endswith(PROJECT_SETTINGS):
        return True
    old, new = ((blobs.get(repo, blob) or b"") if blob else b"" for blob in change.ids)
    if is_git_config:
        return _programs_in(repo, old) != _programs_in(repo, new)
    # A host saves its user's "always allow" in these files, in the middle of a call.
    hook = LAUNCHER_FILE.encode()
    return new.count(hook) < old.count(hook) or any(
        new.count(word) > old.count(word) for word in _HOOK_SWITCHES
    )


def _programs_in(repo: Repo, settings: bytes) -> set[str]:
    listed = git.call(repo.state, "config", "--file", "-", "--list", "-z", stdin=settings).stdout
    entries = listed.decode(errors="replace").split("\0")
    return {entry for entry in entries if RUNS_PROGRAMS.fullmatch(entry.partition("\n")[0])}


@functools.lru_cache(maxsize=64)
def _places(repo: Repo, guarded: Protected) -> list[str]:
    tops = tuple(f"{top}/" for top in (repo.root, repo.common_dir, repo.main / ".steward"))
    own = (str(repo.state), str(context.marker_of(repo)))
    return sorted(path for path in guarded.paths if f"{path}/".startswith(tops) and path not in own)
