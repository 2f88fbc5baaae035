"""`digest --watch`: digest whenever the hub moves, for hubs that have no CI."""

import contextlib
import threading
from collections.abc import Iterator
from pathlib import Path

from watchdog.events import FileMovedEvent, FileSystemEvent, FileSystemEventHandler
from watchdog.observers import Observer

from ... import config, git
from ... import repo as repos
from ...errors import StewardError
from ...repo import Repo
from . import digest
from .digest import Digest


class _Alarm(FileSystemEventHandler):
    def __init__(self) -> None:
        self.rung = threading.Event()

    def on_moved(self, event: FileSystemEvent) -> None:
        self.rung.set()  # git moves a branch by renaming its lock file


def watch(repo: Repo, interval: float) -> Iterator[Digest | StewardError]:
    """Each digest, or why there was none. A hub on this machine is heard at once, any other within `interval`."""
    yield digest.run(repo)
    alarm, observer = _Alarm(), Observer()
    with contextlib.suppress(OSError):  # out of watches: the interval still holds
        observer.start()
        for heads in _local_branch_folders(repo):
            observer.schedule(alarm, str(heads), recursive=True, event_filter=[FileMovedEvent])
    digested = None
    try:
        while True:
            alarm.rung.clear()
            try:
                if (now := _tips(repo)) != digested:
                    done = digest.run(repo)
                    digested = None if done.error else now
                    yield done
            except StewardError as error:
                yield error
            alarm.rung.wait(interval)
    finally:
        observer.stop()


def _tips(repo: Repo) -> tuple[str | None, str | None]:
    timeout = config.load(repo).hub.timeout_seconds
    remote = git.call(repo.root, "ls-remote", "--heads", "--quiet", timeout=timeout, env={"GIT_ASKPASS": ""})
    return git.commit_of(repo.root, "HEAD"), remote.stdout.decode(errors="replace")


def _local_branch_folders(repo: Repo) -> list[Path]:
    remote = repo.root / (git.ask(repo.root, "ls-remote", "--get-url") or ".").removeprefix("file://")
    checkout = repos.at(remote)
    git_dirs = {repo.common_dir, checkout.common_dir if checkout else remote}
    return [folder / "refs/heads" for folder in git_dirs if (folder / "refs/heads").is_dir()]
