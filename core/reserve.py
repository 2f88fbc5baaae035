"""Space set aside while there is some, so that a full disk does not stop a person from mending things."""

import shutil
from contextlib import suppress

from .files import MIB
from .repo import Repo

RESERVE_BYTES = MIB


def keep(repo: Repo) -> None:
    """Set the space aside, if the disk has plenty."""
    reserve = repo.state / "reserve"
    with suppress(OSError):
        if not reserve.exists() and shutil.disk_usage(repo.state).free > 2 * RESERVE_BYTES:
            reserve.write_bytes(bytes(RESERVE_BYTES))


def spend(repo: Repo) -> None:
    """Give the space back if the disk is full."""
    with suppress(OSError):
        if shutil.disk_usage(repo.state).free < RESERVE_BYTES // 2:
            (repo.state / "reserve").unlink()
