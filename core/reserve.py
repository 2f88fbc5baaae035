"""Space set aside while there is some, so that a full disk does not stop a person from mending things."""

import os
from contextlib import suppress
lazy import shutil

from .files import MIB
from .repo import Repo

# In portions, because whatever filled the disk will take each one as soon as it is given back.
PORTIONS = 8
PORTION_BYTES = MIB // 4


def keep(repo: Repo) -> None:
    """Set the space aside, if the disk has plenty."""
    folder = repo.state / "reserve"
    with suppress(OSError):
        folder.mkdir(exist_ok=True)
        for portion in (folder / str(number) for number in range(PORTIONS)):
            if not portion.exists() and _free_bytes(repo) > PORTIONS * PORTION_BYTES:
                portion.write_bytes(os.urandom(PORTION_BYTES))  # zeros would be compressed away


def spend(repo: Repo) -> None:
    """Give a portion back if the disk is full."""
    with suppress(OSError):
        if _free_bytes(repo) < PORTION_BYTES // 2:
            max((repo.state / "reserve").iterdir(), default=repo.state / "reserve/0").unlink()


def _free_bytes(repo: Repo) -> int:
    return shutil.disk_usage(repo.state).free
