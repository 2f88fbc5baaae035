"""What a loop looks at, and where it keeps its reports."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from .. import config, git, paths
from .. import repo as repos
from ..errors import StewardError
from ..knowledge import entry as entries
from ..knowledge.filenames import KNOWLEDGE_FOLDER
from ..knowledge.hub import layout
from ..repo import Repo
from ..runs import keys
from .settings import HealthSettings

# Other people's packages, and names that no link can spell.
_LEFT_OUT = re.compile(r"node_modules/|site-packages/|[\n\ud800-\udfff]")


class Subject(NamedTuple):
    root: Path  # findings give their paths from here
    folders: list[str]  # below the root; "" for all of it
    repo: Repo | None  # the repository that holds the root
    home: Repo  # where runs, caches and the last result are kept
    settings: HealthSettings
    whole_repository: bool = False

    @property
    def hub(self) -> Repo | None:
        """The hub whose wiki this is."""
        is_wiki = self.repo and self.root in (self.repo.root, self.repo.root / layout.WIKI)
        return self.repo if self.repo and is_wiki and layout.is_hub(self.repo.root) else None

    @property
    def state(self) -> Path:
        return self.home.state / "health" / keys.digest(os.fsencode(self.root), self.folders)

    @property
    def reports(self) -> Path:
        return self.hub.root / layout.OUTPUTS if self.hub else self.state

    def stamps(self) -> dict[str, tuple[int, int, int]]:
        """Every page, with what changes whenever it does."""
        found = {}
        for name, status in self._walk():
            found[name] = (status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        return found

    def _walk(self) -> Iterator[tuple[str, os.stat_result]]:
        if self.whole_repository and self.folders == [""]:
            listed = git.names(self.root, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
            pages = ((name, self.root / name) for name in listed if entries.is_page(name))
        else:
            walks = (entries.walk(self.root / each, f"{each}/" if each else "") for each in self.folders)
            pages = (found for walk in walks for found in walk)
        for name, path in pages:
            try:
                if not _LEFT_OUT.search(name):
                    yield name, path.stat()
            except OSError:  # a dead link, or a file that has just gone
                continue


def of_repository(repo: Repo) -> Subject:
    settings = config.load(repo).health
    usual = layout.WIKI if layout.is_hub(repo.root) else KNOWLEDGE_FOLDER
    folders = list(map(paths.tidy, settings.paths))
    for folder in folders:
        if not (repo.root / folder).is_dir():
            raise StewardError(
                f"health.paths names {folder}, which is no folder of {repo.root}.", "Mend the config."
            )
    return Subject(
        repo.root, folders or [usual if (repo.root / usual).is_dir() else ""], repo, repo, settings, True
    )


def of_folder(folder: Path, home: Repo | None) -> Subject:
    """Any folder of Markdown. It is kept track of in its own repository, else in `home`, else in ~/.steward."""
    root = folder.resolve()
    if not root.is_dir():
        raise StewardError(f"{folder} is not a folder.", "Give --path a folder of Markdown files.")
    repo = repos.find(root)
    if repo and root == repo.root and layout.is_hub(root):
        return of_repository(repo)
    home = repo or home
    return Subject(
        root, [""], repo, home or repos.for_user(), (config.load(home) if home else config.DEFAULTS).health
    )
