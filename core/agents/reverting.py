"""Putting files back as they were, without losing what they hold now."""

import contextlib
import os
import shutil
import time
from pathlib import Path

from .. import files, git
from ..errors import StewardError
from ..repo import Repo
from . import ignoring, versions, watches
from .versions import Change

_BY_HAND = "Mend the file by hand, then approve the request."


def revert(repo: Repo, changes: list[Change], copies: Path) -> None:
    """No file is touched until every earlier version is at hand and every present one is copied."""
    changes = versions.still_differing(repo, changes)
    added = {repo.root / change.path for change in changes if change.before is None}
    earlier = {change.path: _earlier_content(repo, change, added) for change in changes}
    for change in changes:
        _keep_copy(repo.root / change.path, copies / change.path.lstrip("/"))
    staged = _staged(repo, changes)
    with watches.editing(repo) as watch:
        # Removals first: a file may have to go back where the call made a folder.
        for change in sorted(changes, key=lambda change: change.before is not None):
            _put_back(repo, change, earlier[change.path], copies / f"{change.path}.folder".lstrip("/"))
        watch.note_put_back(repo, earlier)
    if staged:
        options = ("--quiet", "--pathspec-from-file=-", "--pathspec-file-nul")
        git.call(repo.root, "--literal-pathspecs", "reset", *options, stdin=os.fsencode("\0".join(staged)))


def _staged(repo: Repo, changes: list[Change]) -> list[str]:
    """The changes that were staged too, which the next commit would bring back."""
    listed = {path for letters, path in ignoring.status(repo, "--untracked-files=no") if letters[1] == " "}
    return [change.path for change in changes if change.path in listed]


def _earlier_content(repo: Repo, change: Change, added: set[Path]) -> bytes:
    target = repo.root / change.path
    if any(folder.is_symlink() and folder not in added for folder in target.parents):
        raise StewardError(f"A folder above {change.path} is now a link, so nothing was reverted.", _BY_HAND)
    content = versions.exact_content(repo, change.path, change.before) if change.before else b""
    if content is None:
        reason = "it was uncommitted, and secret or very large"
        raise StewardError(f"No copy of {change.path} from before the call was kept: {reason}.", _BY_HAND)
    return content


def _keep_copy(source: Path, copy: Path) -> None:
    is_behind_a_link = Path(os.path.realpath(source.parent)) != source.parent
    if (source.is_symlink() or source.is_file()) and not is_behind_a_link:
        copy.parent.mkdir(parents=True, exist_ok=True)
        if os.path.lexists(copy):  # from a revert that was cut short
            copy = copy.with_name(f"{copy.name}.{time.time_ns()}")
        shutil.copy2(source, copy, follow_symlinks=False)


def _put_back(repo: Repo, change: Change, content: bytes, copy: Path) -> None:
    target = repo.root / change.path
    if target.is_symlink() or change.before is None or change.before.mode == versions.LINK:
        target.unlink(missing_ok=True)
    if change.before is None:
        with contextlib.suppress(OSError):  # folders go only while they are empty
            os.removedirs(target.parent)
    elif change.before.mode == versions.LINK:
        target.parent.mkdir(parents=True, exist_ok=True)
        target.symlink_to(os.fsdecode(content))
    else:
        if target.is_dir():  # all that is left in it is empty or git-ignored
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(target, copy)
        mode = target.stat().st_mode & 0o666 if target.exists() else 0o644
        executable = (mode & 0o444) >> 2 if change.before.mode == versions.EXECUTABLE else 0
        files.write_atomic(target, content, mode | executable)
