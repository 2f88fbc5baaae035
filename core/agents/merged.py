"""Whether the base has taken some work in, by a merge, a rebase or a squash."""

import tempfile
from pathlib import Path

from .. import git
from ..merging import Trial, trial

_SQUASH_CANDIDATES = 100


def is_merged(cwd: Path | str, commit: str, base: str, env: dict[str, str] | None = None) -> bool:
    """Whether `base` has all the work of `commit`, by a merge, a rebase or a squash."""
    if git.ask(cwd, "merge-base", "--is-ancestor", commit, base) is not None:
        return True
    tried = trial(cwd, base, commit, env)
    if _adds_nothing(cwd, base, tried):
        return True
    # The base may have changed the same lines again since it took the work in.
    paths = [f":(literal){path}" for path in tried.conflicts[:50]]
    since = git.run(cwd, "rev-list", "--reverse", f"{commit}..{base}", "--", *paths).split() if paths else []
    return any(_adds_nothing(cwd, each, trial(cwd, each, commit, env)) for each in since[:_SQUASH_CANDIDATES])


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


def _adds_nothing(cwd: Path | str, base: str, tried: Trial) -> bool:
    return not tried.conflicts and tried.tree == git.run(cwd, "rev-parse", f"{base}^{{tree}}")
