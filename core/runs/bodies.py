"""The files behind stored runs: one for each run, and one for each command output or queue snapshot."""

import hashlib
import re
from pathlib import Path

import msgspec

from .. import files
from ..errors import StewardError
from ..masking import mask
from ..repo import Repo
from .model import Evidence, Run

FORMAT_VERSION = 1


class _Stored(msgspec.Struct):
    version: int
    body: Run


def write(repo: Repo, run: Run) -> None:
    files.write_atomic(_path(repo, run.key), msgspec.json.encode(_Stored(FORMAT_VERSION, run)))


def read(repo: Repo, key: str) -> Run:
    path = _path(repo, key)
    try:
        stored = msgspec.json.decode(path.read_bytes(), type=_Stored)
    except (OSError, ValueError) as error:
        raise StewardError(
            f"The run {key} cannot be read from {path}: {error}.", "Run the job again."
        ) from error
    if stored.version > FORMAT_VERSION:
        raise StewardError(f"{path} was written by a newer steward.", "Upgrade steward.")
    return stored.body


def set_outputs_aside(repo: Repo, run: Run) -> None:
    """Move each output to a file named by its hash, masked."""
    for evidence in run.evidence:
        if evidence.output:
            evidence.output, evidence.output_sha256 = "", keep(repo, mask(evidence.output).encode())


def keep(repo: Repo, content: bytes) -> str:
    """Store content that is already masked, and return its hash."""
    digest = hashlib.sha256(content).hexdigest()
    files.write_atomic(repo.ensure_state() / "runs" / "outputs" / digest, content)
    return digest


def output_of(repo: Repo, evidence: Evidence) -> str | None:
    """The output that was kept, or None if there is none or it no longer has its hash."""
    path = repo.state / "runs" / "outputs" / evidence.output_sha256
    if not (re.fullmatch(r"[0-9a-f]{64}", evidence.output_sha256) and path.is_file()):
        return None
    content = path.read_bytes()
    return content.decode() if hashlib.sha256(content).hexdigest() == evidence.output_sha256 else None


def drop(repo: Repo, key: str) -> None:
    _path(repo, key).unlink(missing_ok=True)


def drop_outputs(repo: Repo, before: float, used: set[str]) -> None:
    """One that was written since `before` stays: its run may be about to be stored."""
    for path in repo.state.glob("runs/outputs/*"):
        if path.name not in used and path.stat().st_mtime < before:
            path.unlink(missing_ok=True)


def _path(repo: Repo, key: str) -> Path:
    return repo.state / "runs" / f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.json"
