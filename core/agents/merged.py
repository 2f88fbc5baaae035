"""What a branch has changed, and whether the base has taken that in by a merge, a rebase or a squash."""

import tempfile
from pathlib import Path

from .. import git, merging

_SQUASH_CANDIDATES = 100
_OWN_COMMITS = 20
_NAMES = ("diff-tree", "-r", "-z", "--name-only", "--no-renames")


def changed(cwd: Path | str, old: str, new: str, env: dict[str, str] | None = None) -> list[str]:
    return git.run(cwd, *_NAMES, old, new, "--", env=env).split("\0")[:-1]


def changed_since_fork(cwd: Path | str, base: str, tip: str) -> list[str]:
    """The paths that `tip` has changed since it left the base, if they share any history."""
    return (git.ask(cwd, *_NAMES, "--merge-base", base, tip, "--") or "").split("\0")[:-1]


def is_merged(cwd: Path | str, commit: str, base: str, env: dict[str, str] | None = None) -> bool:
    """Whether `base` has all the work of `commit`."""
    if not git.call(cwd, "merge-base", "--is-ancestor", commit, base, env=env).returncode:
        return True
    lacking = _lacking(cwd, base, commit, env)
    if not lacking:
        return True
    # The base may have changed or deleted the same files again since it took the work in.
    since = _commits_touching(cwd, f"{commit}..{base}", lacking, env)
    return any(not _lacking(cwd, each, commit, env) for each in since[:_SQUASH_CANDIDATES])


def newest_squashed(cwd: Path, base: str, env: dict[str, str] | None = None) -> str | None:
    """The newest commit of HEAD's own that the base has taken in, with all before it, under another id."""
    if not _commits_touching(cwd, f"HEAD..{base}", changed_since_fork(cwd, base, "HEAD"), env):
        return None
    own = git.run(cwd, "rev-list", "--first-parent", f"--max-count={_OWN_COMMITS}", f"{base}..HEAD", "--")
    return next((commit for commit in own.split() if is_merged(cwd, commit, base, env)), None)


def is_unmerged_version(cwd: Path, path: str, content: bytes | None, tip: str, base: str) -> bool:
    """Whether merging this content, made on top of `tip`, would change the base's file."""
    fork = git.ask(cwd, "merge-base", tip, base)
    if not _would_change(git.blob(cwd, base, path), git.blob(cwd, fork, path) if fork else None, content):
        return False
    if content is None:
        return True
    # The base may have taken this very version in, and changed the same lines again since.
    blob = git.run(cwd, "hash-object", "--stdin", stdin=content)
    return not git.ask(
        cwd, "log", "-1", "--format=%H", f"--find-object={blob}", f"{tip}..{base}", "--", f":(literal){path}"
    )


def _would_change(ours: bytes | None, ancestor: bytes | None, theirs: bytes | None) -> bool:
    """Whether merging `theirs` into one file would change it. None is a file that is not there."""
    if theirs in (ours, ancestor):
        return False
    if ours is None or theirs is None or ours == ancestor:
        return True
    with tempfile.TemporaryDirectory(prefix="steward-merge-") as folder:
        for name, content in {"ours": ours, "ancestor": ancestor or b"", "theirs": theirs}.items():
            Path(folder, name).write_bytes(content)
        merged = git.call(folder, "merge-file", "--stdout", "ours", "ancestor", "theirs")
    return bool(merged.returncode) or merged.stdout != ours


def _commits_touching(cwd: Path | str, span: str, paths: list[str], env: dict[str, str] | None) -> list[str]:
    """Oldest first. A sample of the paths is enough to find a commit that touched them all."""
    listing = ("--literal-pathspecs", "rev-list", "--reverse", span, "--", *paths[:200])
    return git.run(cwd, *listing, env=env).split() if paths else []


def _lacking(cwd: Path | str, base: str, commit: str, env: dict[str, str] | None) -> list[str]:
    """The files of `base` that merging `commit` would change."""
    tried = merging.trial(cwd, base, commit, env)
    return tried.conflicts or changed(cwd, base, tried.tree, env)
