"""Putting files back as they were, without losing what they hold now."""

import contextlib
import os
import shutil
import time
from pathlib import Path

from .. import files
from ..errors import StewardError
from ..repo import Repo
from . import versions, watches
from .versions import Change

_BY_HAND = "Mend the file by hand, then approve the request."


def revert(repo: Repo, changes: list[Change], copies: Path) -> None:
    """No file is touched until every earlier version is at hand and every present one is copied."""
    changes = versions.still_differing(repo, changes)
    earlier = {change.path: _earlier_content(repo, change) for change in changes}
    for change in changes:
        _keep_copy(repo.root / change.path, copies / change.path.lstrip("/"))
    with watches.editing(repo) as watch:
        # Removals first: a file may have to go back where the call made a folder.
        for change in sorted(changes, key=lambda change: change.before is not None):
            _put_back(repo, change, earlier[change.path])
            watch.take_as_given(repo, change.path)


def _earlier_content(repo: Repo, change: Change) -> bytes:
    target = repo.root / change.path
    if not os.path.isabs(change.path) and Path(os.path.realpath(target.parent)) != target.parent:
        raise StewardError(f"A folder above {change.path} is now a link, so nothing was reverted.", _BY_HAND)
    content = versions.exact_content(repo, change.path, change.before) if change.before else b""
    if content is None:
        reason = "it was uncommitted, and secret or very large"
        raise StewardError(f"No copy of {change.path} from before the call was kept: {reason}.", _BY_HAND)
    return content


def _keep_copy(source: Path, copy: Path) -> None:
    if source.is_symlink() or source.is_file():
        copy.parent.mkdir(parents=True, exist_ok=True)
        if os.path.lexists(copy):  # from a revert that was cut short
            copy = copy.with_name(f"{copy.name}.{time.time_ns()}")
        shutil.copy2(source, copy, follow_symlinks=False)


def _put_back(repo: Repo, change: Change, content: bytes) -> None:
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
        mode = target.stat().st_mode & 0o666 if target.exists() else 0o644
        executable = (mode & 0o444) >> 2 if change.before.mode == versions.EXECUTABLE else 0
        files.write_atomic(target, content, mode | executable)
