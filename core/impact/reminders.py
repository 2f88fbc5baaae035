"""What an agent is told about manifests. On the hook path, so it reads little and seldom starts git."""

import contextlib
import functools
import os
import posixpath
from pathlib import Path

from .. import files, memos
from ..errors import StewardError
from ..repo import Repo
from . import layout, recognition
from .recognition import DATA_SUFFIXES
from .settings import ManifestSettings
lazy from . import listing, signatures

# How far around a YAML or JSON file to look for a description that refers to it.
_FOLDERS_UP = 3
_FILES_PER_FOLDER = 20


def has_manifest(repo: Repo) -> bool:
    return os.path.lexists(repo.root / layout.manifest_path(repo.branch() or "HEAD"))


def is_asset(root: Path, path: str, settings: ManifestSettings, content: str | None = None) -> bool:
    """By the start of the file as it is, and of the text that is about to be written."""
    if not recognition.is_likely(path, settings):
        return False
    if content and recognition.kind_of(
        path, lambda: content[: _head_size(path)].encode(errors="replace"), settings
    ):
        return True
    if recognition.kind_of(path, lambda: _head(root / path), settings):
        return True
    return (
        path.endswith(DATA_SUFFIXES) and not recognition.is_ignored(path, settings) and _is_part(root, path)
    )


def due(repo: Repo, assets: str) -> str:
    return (
        f"This branch changes an API or a database schema ({assets}), so it needs an Impact Manifest "
        f"before it can merge. When the change is done, run `steward manifest draft`, fill in each TODO in "
        f"{layout.manifest_path(repo.branch() or '<branch>')}, and commit it."
    )


def unheard_rejections(repo: Repo) -> list[str]:
    """Rejections that came with a pull, or were given while no worktree had the branch."""
    branch = repo.branch()
    if not branch or not has_manifest(repo):
        return []
    given, path = signatures.stored(repo, branch).get(branch, []), repo.root / layout.review_path(branch)
    with contextlib.suppress(StewardError):  # The gate reports a broken review file.
        given += signatures.parse(files.read_bytes(path), str(path))
    unheard = [
        one
        for one in given
        if one.verdict == "rejected" and memos.first_time(repo, signatures.REJECTION_TOLD, one.key)
    ]
    if not unheard:
        return []
    standing = [one for summary in listing.pending(repo, only=branch) for one in summary.rejections]
    return [signatures.rejection_notice(branch, one) for one in unheard if one in standing]


def _head_size(name: str) -> int:
    # With sorted keys, `openapi` comes after all of `components`.
    return files.MIB if name.endswith(DATA_SUFFIXES) else 4096


def _head(path: Path) -> bytes:
    if not os.path.isfile(path):
        return b""
    with open(path, "rb") as file:
        return file.read(_head_size(path.name))


def _is_part(root: Path, path: str) -> bool:
    folders = {"/".join(path.split("/")[:-up]) for up in range(1, _FOLDERS_UP + 1)}
    for folder in filter(lambda folder: os.path.isdir(root / folder), folders):
        for name in sorted(name for name in os.listdir(root / folder) if name.endswith(DATA_SUFFIXES))[
            :_FILES_PER_FOLDER
        ]:
            candidate = posixpath.join(folder, name)
            if path in _parts_of(root, candidate, files.fingerprint(root / candidate)):
                return True
    return False


@functools.lru_cache(maxsize=256)
def _parts_of(root: Path, path: str, fingerprint: object) -> set[str]:
    def read(name: str) -> bytes:
        try:
            return files.read_bytes(root / name, files.MIB)
        except StewardError:
            return b""

    return (
        recognition.reached(path, read)
        if recognition.declares(_head(root / path), b"openapi", b"swagger")
        else set()
    )
