"""What a file holds at one moment, on disk or in a commit."""

import os
import re
import stat
from collections.abc import Collection, Iterable

from msgspec import Struct

from .. import config, files, git
from ..errors import StewardError
from ..repo import Repo
from ..secret_files import is_secret_name
from . import blobs

FILE, EXECUTABLE, LINK = 0o100644, 0o100755, 0o120000
PATHS_PER_COMMAND = 200
_LARGEST_HASHED = 32 * files.MIB
# Agents may read these, but a copy that is not kept costs only a diff.
_MAYBE_SECRET = re.compile(
    r"(?:\A|/)(?:\.envrc|[^/]*\.(?:pem|key|env|tfstate)|\.?(?:credentials|secrets?)(?:\.(?:json|ya?ml|toml))?)\Z",
    re.IGNORECASE,
)


class Version(Struct, frozen=True, array_like=True):
    id: str  # git's id for the content, or "" where it was not read
    mode: int
    stamp: str = ""  # changes whenever the file on disk does


class Change(Struct, frozen=True):
    """A version is None where there is no such file."""

    path: str  # from the worktree root, or absolute outside it
    before: Version | None
    after: Version | None

    @property
    def ids(self) -> tuple[str | None, str | None]:
        return self.before.id if self.before else None, self.after.id if self.after else None


def same(one: Version | None, other: Version | None) -> bool:
    if one is None or other is None:
        return one is other
    by_content = one.id and one.id == other.id
    return one.mode == other.mode and bool(by_content or (one.stamp and one.stamp == other.stamp))


def is_secret(path: str) -> bool:
    return is_secret_name(path) or bool(_MAYBE_SECRET.search(path))


def glance(repo: Repo, path: str) -> Version | None:
    """The file's version without its content. Folders, pipes and devices count as no file."""
    try:
        status = os.lstat(path if os.path.isabs(path) else f"{repo.root}/{path}")
    except OSError:
        return None
    if stat.S_ISREG(status.st_mode):
        mode = EXECUTABLE if status.st_mode & stat.S_IXUSR else FILE
    elif stat.S_ISLNK(status.st_mode):
        mode = LINK
    else:
        return None
    return Version("", mode, f"{status.st_ino}-{status.st_size}-{status.st_mtime_ns}-{status.st_ctime_ns}")


def read(repo: Repo, path: str, limit: int) -> bytes | None:
    """A file's bytes or a link's target. None if it is missing, unreadable or past the limit."""
    full = os.path.join(repo.root, path)
    try:
        status = os.lstat(full)
        if stat.S_ISLNK(status.st_mode):
            return os.fsencode(os.readlink(full))
        return files.read_bytes(full, status.st_size) if status.st_size <= limit else None
    except OSError, StewardError:
        return None


def size_limit(repo: Repo) -> int:
    """How large a file may be for its content to be kept."""
    try:
        settings = config.load(repo).agents
    except StewardError:  # the broken config may be the very change that is being recorded
        settings = config.DEFAULTS.agents
    return int(settings.snapshot_file_mib * files.MIB)


def capture(repo: Repo, path: str, known: Version | None = None, *, keep: bool = True) -> Version | None:
    """The file's version now, with its content kept unless it is a secret or very large."""
    seen = glance(repo, path)
    if seen is None:
        return None
    if known and known.stamp == seen.stamp:
        return known
    content = read(repo, path, _LARGEST_HASHED)
    if content is None:
        return seen
    keep = keep and len(content) <= size_limit(repo) and not is_secret(path)
    blob = blobs.put(repo, content) if keep else blobs.id_of(content)
    return Version(blob, seen.mode, seen.stamp)


def in_commit(repo: Repo, commit: str | None, paths: Collection[str]) -> dict[str, Version]:
    """The versions of those paths that are files in a commit."""
    if not commit or not paths:
        return {}
    named = paths if len(paths) <= PATHS_PER_COMMAND else ()
    listing = git.names(repo.root, "--literal-pathspecs", "ls-tree", "-rz", commit, "--", *named)
    wanted, found = set(paths), {}
    for facts, _, path in (line.partition("\t") for line in listing):
        if path in wanted and " blob " in facts:
            mode, _, blob = facts.split()
            found[path] = Version(blob, int(mode, 8))
    return found


def as_git_would_add(repo: Repo, found: dict[str, Version | None]) -> dict[str, Version | None]:
    """Versions of files on disk under the ids that they get after git's filters, such as line endings."""
    plain = {
        path: version
        for path, version in found.items()
        if version and version.mode != LINK and not re.search(r'\A"|[\r\n]', path) and not os.path.isabs(path)
    }
    if not plain:
        return found
    listed = os.fsencode("\n".join(plain))
    ids = git.call(repo.root, "hash-object", "--stdin-paths", stdin=listed).stdout.decode().split()
    # git stops at a file that has vanished meanwhile.
    pairs = zip(plain.items(), ids, strict=False)
    return found | {path: Version(blob, version.mode, version.stamp) for (path, version), blob in pairs}


def still_differing(repo: Repo, changes: Iterable[Change]) -> list[Change]:
    """The changes whose files do not hold their earlier version now, each with its present one."""
    before = {change.path: change.before for change in changes}
    now = {path: capture(repo, path, keep=False) for path in before}
    now = {path: version for path, version in now.items() if not same(version, before[path])}
    added = as_git_would_add(repo, {path: version for path, version in now.items() if before[path]})
    differing = [path for path in now if not same(added.get(path, now[path]), before[path])]
    chmodded = {path for path in differing if _differ_in_mode_alone(before[path], added.get(path))}
    if chmodded and git.ask(repo.root, "config", "--bool", "core.fileMode") == "false":
        differing = [path for path in differing if path not in chmodded]
    return [Change(path, before[path], now[path]) for path in differing]


def _differ_in_mode_alone(one: Version | None, other: Version | None) -> bool:
    return bool(one and other and one.id and one.id == other.id)


def exact_content(repo: Repo, path: str, version: Version) -> bytes | None:
    """A version's own bytes, as they belong on disk, or None if no exact copy can be had."""
    if not version.id:
        return None
    source = ("blob",) if version.stamp or version.mode == LINK else ("--filters", f"--path={path}")
    committed = git.call(repo.root, "cat-file", *source, version.id)
    if not committed.returncode:
        return committed.stdout
    kept = blobs.get(repo, version.id)
    if kept is not None and blobs.id_of(kept) != version.id:
        # Secrets were masked in the copy. Their lines may still be in the file, or in its last commit.
        others = (git.blob(repo.root, "HEAD", path), read(repo, path, files.DOCUMENT_LIMIT))
        lines = {blobs.masked(line): line for other in others if other for line in other.split(b"\n")}
        kept = b"\n".join(lines.get(line, line) for line in kept.split(b"\n"))
    return kept if kept is not None and blobs.id_of(kept) == version.id else None
