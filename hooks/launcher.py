"""Putting the launcher in a repository."""

import sys
from pathlib import Path

from ..core import files, reserve
from ..core.errors import StewardError
from ..core.repo import LAUNCHER_FILE, Repo

# bash cannot run a script that git has checked out with CRLF.
_ATTRIBUTES = "hook text eol=lf\n"


def text() -> str:
    return files.read_text(Path(__file__).with_name("launcher.sh"))


def is_current(repo: Repo) -> bool:
    try:
        return files.read_bytes(repo.main / LAUNCHER_FILE) == text().encode()
    except StewardError:
        return False


def install(repo: Repo) -> None:
    """Write the launcher, and note outside the committed files which Python it is to start."""
    launcher = repo.main / LAUNCHER_FILE
    files.write_atomic(repo.ensure_state() / "python", f"{sys.executable}\n", 0o600)
    if not is_current(repo):
        files.write_atomic(launcher, text(), 0o755)
    if not launcher.with_name(".gitattributes").exists():
        files.write_atomic(launcher.with_name(".gitattributes"), _ATTRIBUTES)
    reserve.keep(repo)


def remove(repo: Repo) -> None:
    launcher = repo.main / LAUNCHER_FILE
    attributes = launcher.with_name(".gitattributes")
    launcher.unlink(missing_ok=True)
    (repo.state / "python").unlink(missing_ok=True)
    if attributes.is_file() and files.read_text(attributes) == _ATTRIBUTES:
        attributes.unlink()
