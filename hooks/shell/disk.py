"""The file system as the command would find it: what is on disk, under the changes it has made so far."""

import os
import re
import stat
import sys
from collections.abc import Callable, Iterator
from typing import Literal

from msgspec import Struct

from .values import MAX_TEXT, UNKNOWN, Budget, Text, force

type Kind = Literal["file", "folder", "link", "special", "missing"]
MAX_LINKS = 40
_DRIVE = r"(?:/([A-Za-z])|([A-Za-z]):)(?=/|$)"  # as Git Bash and Windows spell it
_KINDS: dict[int, Kind] = {stat.S_IFREG: "file", stat.S_IFDIR: "folder", stat.S_IFLNK: "link"}


class Entry(Struct, frozen=True):
    kind: Kind
    origin: str = ""  # the path on disk that holds its content, if any does
    text: Text = UNKNOWN  # a new file's content, or a new link's target
    twin: str = ""  # the file that it is a hard link to


MISSING = Entry("missing")


def child(folder: str, name: str) -> str:
    return folder + name if folder.endswith("/") else f"{folder}/{name}"


class Disk:
    """Paths given to it are absolute and resolved, except in `resolve` itself."""

    __slots__ = ("budget", "changed", "kinds", "reshaped", "stale")

    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self.changed: dict[str, Entry] = {}
        self.kinds: dict[str, Kind] = {}
        # Whether any change is to a folder, and so bears on the paths below it.
        self.reshaped = False
        # Whether an opaque program has run, after which a missing file may well be there.
        self.stale = False

    def resolve(self, cwd: str, path: str, follow: bool = True) -> str:
        """The absolute path without `..` or links. With `follow` off, a link at its very end is kept."""
        done = "" if path.startswith("/") or cwd == "/" else cwd
        if sys.platform == "win32" and (drive := re.match(_DRIVE, path := path.replace("\\", "/"))):
            done, path = f"{(drive[1] or drive[2]).upper()}:", path[drive.end() :]
        pending = path.split("/")
        self.budget.spend(len(pending))
        pending.reverse()
        links = 0
        while pending:
            name = pending.pop()
            if name == "..":
                done = done[: done.rfind("/")] if "/" in done else done
            elif name and name != ".":
                here = f"{done}/{name}"
                if (follow or pending) and links < MAX_LINKS and self.kind(here) == "link":
                    links += 1
                    target = self.target(here)
                    pending += reversed(target.split("/"))
                    done = "" if target.startswith("/") else done
                    if target.startswith(UNKNOWN):
                        return UNKNOWN
                else:
                    done = here
        return done or "/"

    def entry(self, path: str) -> Entry:
        found = self._locate(path) if self.reshaped else self.changed.get(path, path)
        return Entry(self._kind_on_disk(found), found) if isinstance(found, str) else found

    def kind(self, path: str) -> Kind:
        found = self._locate(path) if self.reshaped else self.changed.get(path, path)
        return self.kinds.get(found) or self._kind_on_disk(found) if isinstance(found, str) else found.kind

    def target(self, link: str) -> str:
        entry = self.entry(link)
        try:
            return os.readlink(entry.origin) if entry.origin else force(entry.text)
        except OSError:
            return UNKNOWN

    def status(self, path: str) -> os.stat_result | None:
        """None for a file that is missing, or that the command has changed."""
        try:
            return os.lstat(self.entry(path).origin)
        except OSError, ValueError:
            return None

    def text(self, path: str) -> str:
        return self.content(self.entry(path))

    def content(self, entry: Entry) -> str:
        if entry.kind != "file":
            return "" if entry.kind in ("missing", "folder") and not self.stale else UNKNOWN
        if not entry.origin:
            return force(entry.text)
        try:
            with open(entry.origin, "rb") as file:
                data = b"" if self.budget.tired else file.read(MAX_TEXT + 1)
        except OSError:
            return UNKNOWN
        self.budget.spend(5 + len(data) // 1000)
        return UNKNOWN if self.budget.tired or len(data) > MAX_TEXT else data.decode(errors="surrogateescape")

    def names(self, folder: str) -> list[str]:
        """What the folder holds, sorted. A listing that was cut short ends with an unknown name."""
        entry = self.entry(folder)
        if entry.kind != "folder":
            return []
        names = self._scan(entry.origin) if entry.origin else []
        if self.changed:
            self.budget.spend(len(self.changed) // 20)
            prefix = child(folder, "")
            below = (path[len(prefix) :] for path in self.changed if path.startswith(prefix))
            names = {*names, *(name for name in below if "/" not in name)}
            names = [name for name in names if name == UNKNOWN or self.kind(prefix + name) != "missing"]
        return sorted(names)

    def walk(
        self, folder: str, skip: Callable[[str], bool] | None = None, follow: bool = False
    ) -> Iterator[tuple[str, Kind]]:
        """Everything below the folder, by relative path. With `follow`, a link counts as what it points to."""
        pending, seen = [("", folder)], {folder}
        while pending:
            prefix, parent = pending.pop()
            for name in self.names(parent):
                if skip and skip(name):
                    continue
                path = self.resolve(parent, name) if follow else child(parent, name)
                kind = "file" if name == UNKNOWN else self.kind(path)
                yield prefix + name, kind
                if kind == "folder" and path not in seen:
                    seen.add(path)
                    pending.append((f"{prefix}{name}/", path))

    def put(self, path: str, entry: Entry) -> None:
        old = self.kind(path)
        for below in self._changed_below(path) if old == "folder" else ():
            del self.changed[below]
        self.reshaped |= entry.kind == "folder" or old in ("folder", "link")
        self.changed[path] = entry

    def make_folders(self, path: str) -> None:
        while self.kind(path) == "missing" and path.startswith("/"):
            self.budget.spend()
            self.put(path, Entry("folder"))
            path = os.path.dirname(path)

    def copy(self, source: str, destination: str) -> None:
        entry = self.entry(source)
        below = self._changed_below(source) if entry.kind == "folder" else []
        moved = {destination + path[len(source) :]: self.changed[path] for path in below}
        self.put(destination, Entry("file") if entry.kind == "missing" else entry)
        self.changed.update(moved)

    def _changed_below(self, folder: str) -> list[str]:
        self.budget.spend(len(self.changed) // 20)
        prefix = child(folder, "")
        return [path for path in self.changed if path.startswith(prefix)]

    def _locate(self, path: str) -> Entry | str:
        """The entry that the command has left at this path, or else the place on disk to look."""
        changed = self.changed
        if path in changed:
            return changed[path]
        end = len(path)
        while (end := path.rfind("/", 0, end)) > 0:
            if above := changed.get(path[:end]):
                return above.origin + path[end:] if above.origin else MISSING
        return path

    def _kind_on_disk(self, path: str) -> Kind:
        kind = self.kinds.get(path)
        if kind is None:
            try:
                kind = _KINDS.get(os.lstat(path).st_mode & 0o170000, "special")
            except OSError, ValueError:
                kind = "missing"
            self.kinds[path] = kind
        return kind

    def _scan(self, folder: str) -> list[str]:
        names = []
        try:
            with os.scandir(folder) as entries:
                for found in entries:
                    self.budget.spend()
                    if self.budget.tired:
                        return [*names[:100], UNKNOWN]
                    names.append(found.name)
                    if found.is_file(follow_symlinks=False):
                        self.kinds[found.path] = "file"
        except OSError, ValueError:
            pass
        return names
