"""Putting the launcher in a repository."""

import os
import sys
from pathlib import Path

from ..core import files, reserve
from ..core.errors import StewardError
from ..core.repo import LAUNCHER_FILE, Repo

ATTRIBUTES = "# steward: bash cannot run a script that git has checked out with CRLF.\nhook text eol=lf\n"


def text() -> str:
    return files.read_text(Path(__file__).with_name("launcher.sh"))


def is_current(repo: Repo) -> bool:
    try:
        return files.read_bytes(repo.main / LAUNCHER_FILE) == text().encode()
    except StewardError:
        return False


def install(repo: Repo) -> None:
    """Write the launcher, and note outside the committed files which Python it is to start."""
    files.write_atomic(repo.ensure_state() / "python", f"{sys.executable}\n", 0o600)
    note_main(repo)
    if not is_current(repo):
        files.write_atomic(repo.main / LAUNCHER_FILE, text(), 0o755)
    reserve.keep(repo)


def noted_python(repo: Repo) -> str:
    """The Python that the launcher starts. With none, it looks for `steward-hook` on PATH."""
    note = repo.state / "python"
    return files.read_text(note).strip() if note.is_file() else ""


def note_main(repo: Repo) -> None:
    """Where git does not show a main checkout, as in a bare clone, have the other worktrees use this one."""
    if repo.common_dir.parent != repo.main or repo.common_dir.name not in (".git", ".steward"):
        way = os.path.relpath(repo.main, repo.common_dir)
        files.write_atomic(repo.ensure_state() / "main", os.fsencode(f"{way}\n"))


def note_failing_open(repo: Repo, fails_open: bool) -> None:
    """Tell the launcher whether a call may go on when steward does not start. Call it after writing the config."""
    if fails_open:
        (repo.state / "fail-open").touch()
    else:
        (repo.state / "fail-open").unlink(missing_ok=True)


def remove(repo: Repo) -> None:
    (repo.main / LAUNCHER_FILE).unlink(missing_ok=True)
    for note in ("python", "main", "fail-open"):
        (repo.state / note).unlink(missing_ok=True)
