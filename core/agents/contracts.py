"""Which files are shared contracts, and so have one writer at a time."""

import functools
import os
import re

from .. import paths
from ..config import Config
from ..paths import PathSet
from ..repo import Repo

_DESCRIBES_AN_API = re.compile(
    rb"""(?m)(?:^|\A\xef\xbb\xbf|^\s{1,4}"|\{\s*")(?:openapi|swagger)"?\s*:\s*["']?[23]\."""
)
_OPENING_BYTES = 4096


def is_contract(
    repo: Repo, config: Config, path: str, *, exists: bool | None = None, content: str | None = None
) -> bool:
    """`exists` says whether the file was there, where a look at the disk would come too late.

    `content` is what is about to be written to it.
    """
    if not path.isprintable():  # the store could not hold its name
        return False
    settings = config.agents
    kind = _kind_by_name(path, settings.contracts, settings.migrations, paths.ignores_case(repo.root))
    if kind == "contract":
        return True
    if kind == "migration":
        # Adding a migration disturbs nobody, and neither does the byte code beside it.
        return not path.endswith(".pyc") and (os.path.isfile(repo.root / path) if exists is None else exists)
    if not settings.contracts or not path.endswith((".yaml", ".yml", ".json")):
        return False
    opening = (content or "")[:_OPENING_BYTES].encode(errors="replace")
    return bool(_DESCRIBES_AN_API.search(opening)) or _is_openapi(repo, path)


@functools.lru_cache(maxsize=1024)
def _kind_by_name(path: str, contracts: tuple[str, ...], migrations: tuple[str, ...], fold_case: bool) -> str:
    if _path_set(contracts, fold_case).covers(path):
        return "contract"
    return "migration" if _path_set(migrations, fold_case).covers(path) else ""


@functools.lru_cache(maxsize=16)
def _path_set(patterns: tuple[str, ...], fold_case: bool) -> PathSet:
    return PathSet(patterns, fold_case=fold_case)


def _is_openapi(repo: Repo, path: str) -> bool:
    if not os.path.isfile(repo.root / path):
        return False
    try:
        with open(repo.root / path, "rb") as file:
            return bool(_DESCRIBES_AN_API.search(file.read(_OPENING_BYTES)))
    except OSError:
        return False
