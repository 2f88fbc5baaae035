"""The files that guard a repository. git ignores most of them, so the after-call check looks at each."""

import functools
import os

from ...core import context, documents, files, git
from ...core.agents import blobs, versions
from ...core.agents.pictures import Files
from ...core.agents.versions import Change
from ...core.context import Context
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


def tampered(repo: Repo, before: Files, after: Files) -> list[Change]:
    changes = (
        Change(path, before.get(path), after.get(path)) for path in sorted(before.keys() | after.keys())
    )
    return [each for each in changes if not versions.same(each.before, each.after) and _weakens(repo, each)]


def context_before(repo: Repo, change: Change) -> Context:
    """The write set that a call was given, where it has changed the context file itself."""
    try:
        content = blobs.get(repo, change.before.id) if change.before else None
        return documents.parse(files.decode(content or b"", CONTEXT_FILE), CONTEXT_FILE, Context)
    except StewardError:
        return Context(writable_paths=[])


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
