"""The hub at one commit, read from git's objects, so that nobody's files are looked at or touched."""

import hashlib
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

lazy import git as gitpython

from ... import clock, git, git_objects
from ...errors import StewardError
from . import change as changes
from . import layout, receipts
from .change import Change
from .receipts import Ack, Hold


class Signal(NamedTuple):
    service: str
    name: str
    path: str
    hash: str
    content: Change | None
    fault: str = ""  # why there is no content

    @property
    def origin(self) -> str:
        return f"{self.service}/{self.name}"


class Snapshot:
    def __init__(self, repository: gitpython.Repo, objects: git_objects.Reader, commit: str) -> None:
        self.repository = repository
        self._objects = objects
        self.commit = commit
        self._blobs: dict[str, dict[str, str]] = {}
        self._loaded: dict[str, bytes] = {}

    def paths(self, folder: str) -> dict[str, str]:
        """The regular files below a top folder, each with its blob's id."""
        if folder not in self._blobs:
            listing = self.repository.git.ls_tree("-r", "-z", self.commit, "--", f"{folder}/")
            rows = (row.split("\t", 1) for row in listing.split("\0") if row.startswith("100"))
            self._blobs[folder] = {path: about.rpartition(" ")[2] for about, path in rows}
        return self._blobs[folder]

    def read(self, path: str) -> bytes | None:
        if path in self._loaded:
            return self._loaded[path]
        blob = self.paths(path.partition("/")[0]).get(path)
        return self._objects.read(blob) if blob else None

    def read_all(self, folder: str, suffixes: tuple[str, ...]) -> dict[str, bytes]:
        """The files of some kinds below a folder. Asking git for each in turn takes many times as long."""
        listed = self.paths(folder.partition("/")[0])
        paths = [path for path in listed if path.startswith(f"{folder}/") and path.lower().endswith(suffixes)]
        if missing := [path for path in paths if path not in self._loaded]:
            root = Path(self.repository.working_dir)
            for path, data in zip(
                missing, git_objects.contents(root, [listed[path] for path in missing]), strict=True
            ):
                if data is None:
                    raise git.GitError(f"git cannot read {path} in the hub.", "Run `git fsck` there.")
                self._loaded[path] = data
        return {path: self._loaded[path] for path in paths}

    def signal(self, service: str, name: str) -> Signal | None:
        path = layout.signal_path(service, name)
        if (data := self.read(path)) is None:
            return None
        try:
            content = changes.parse(data, path, service, name)
        except StewardError as error:
            return Signal(service, name, path, hashlib.sha256(data).hexdigest(), None, str(error))
        return Signal(service, name, path, content.hash(), content)

    def signals(self, service: str = "") -> list[Signal]:
        """One service's signals, or everybody's."""
        folder = f"{layout.INGEST}/{service}" if service else layout.INGEST
        named = map(layout.signal_named, self.read_all(folder, (".yaml", ".done")))
        return [signal for names in named if names and (signal := self.signal(*names))]

    def ack(self, service: str, name: str) -> Ack | None:
        return receipts.decode(self.read(layout.ack_path(service, name)), Ack)

    def acks(self) -> list[Ack]:
        """Everything that was digested, in that order."""
        stored = self.read_all(layout.INGEST, (".done",))
        found = ((path, receipts.decode(data, Ack)) for path, data in stored.items())
        genuine = (
            ack
            for path, ack in found
            if ack and path == layout.ack_path(ack.content.service, ack.content.change_name)
        )
        return sorted(genuine, key=lambda ack: ack.sequence)

    def hold(self, signal: Signal) -> Hold | None:
        hold = receipts.decode(self.read(layout.hold_path(signal.service, signal.name)), Hold)
        return hold if hold and hold.hash == signal.hash else None

    @cached_property
    def arrivals(self) -> dict[str, str]:
        """When each signal was last pushed, the newest first."""
        only_signals = f":(glob){layout.INGEST}/*/*.yaml"
        log = self.repository.git.log(
            "--format=%x01%ct", "--name-only", "--no-renames", "-z", self.commit, "--", only_signals
        )
        times: dict[str, str] = {}
        for commit in log.split("\x01")[1:]:
            when, *paths = commit.split("\0")
            for path in paths:
                times.setdefault(path.lstrip("\n"), clock.stamp(int(when)))
        return times
