"""The git repository and the first commit of a new hub."""

import os
from pathlib import Path

from ... import files, git
from ... import repo as repos
from ...errors import StewardError
from ...repo import Repo
from .. import entry as entries
from .. import routing_map
from ..filenames import MAP_FILE
from . import layout
lazy from ...health import schedule
lazy from . import ci

# For someone whom git does not know. It is not digest's own name, whose commits may be dropped and made again.
_STAND_IN = ("-c", "user.name=steward init", "-c", "user.email=steward@localhost")
# git's own way refuses a push while any tracked file is edited; this one only if the push touches it.
_PUSH_TO_CHECKOUT = """\
#!/bin/sh
# Written by steward: services may push while people edit other files here.
git update-index -q --refresh
exec git read-tree -u -m HEAD "$1"
"""


def repository(folder: Path) -> Repo:
    """The repository at `folder`, made if need be, and ready to be pushed to while it is checked out."""
    root = folder.expanduser().resolve()
    if root.is_file():
        raise StewardError(f"{root} is a file.", "Name a folder for the hub.")
    if (root / "HEAD").is_file() and (root / "objects").is_dir():
        hint = "Run `hub init` in a clone of it, and push that."
        raise StewardError(f"{root} is a bare repository, and a hub starts from a checkout.", hint)
    root.mkdir(parents=True, exist_ok=True)
    if repos.at(root) is None:
        git.run(root, "init", "--quiet", "--initial-branch=main")
    repo = repos.require(root)
    if layout.joined(repo):
        raise StewardError(f"{root} is a service that has joined a hub.", "Give the hub a folder of its own.")
    git.run(root, "config", "receive.denyCurrentBranch", "updateInstead")
    if not os.path.lexists(hook := repo.common_dir / "hooks/push-to-checkout"):
        files.write_atomic(hook, _PUSH_TO_CHECKOUT, mode=0o755)
    return repo


def skeleton(repo: Repo) -> dict[str, str]:
    index = routing_map.render(entries.read_all(repo.root / layout.WIKI))
    kept = {f"{folder}/.gitkeep": "" for folder in (layout.SIGNALS, layout.OUTPUTS)}
    return {f"{layout.WIKI}/{MAP_FILE}": index, **kept}


def jobs(repo: Repo, forge: str) -> tuple[dict[str, str], list[str]]:
    """The files that digest on every push and run both health loops, and what a person must do for them."""
    digesting = ci.Job("steward-digest", "steward hub digest", branch=repo.branch() or "main")
    return ci.files(repo.root, forge, [digesting, *schedule.jobs(in_hub=True)])


def commit(repo: Repo, written: list[Path]) -> None:
    """Commit what steward wrote and, if this is the first commit, the pages that were there before."""
    root = repo.root
    paths = [f":(literal){path.relative_to(root).as_posix()}" for path in written]
    git.run(root, "add", "--force", "--", *paths)
    if git.commit_of(root, "HEAD") is None:
        paths += [layout.WIKI, layout.SIGNALS]
        git.run(root, "add", "--", *paths[-2:])
    if git.run(root, "diff", "--cached", "--name-only", "--", *paths):
        is_known = git.ask(root, "var", "GIT_COMMITTER_IDENT") and git.ask(root, "var", "GIT_AUTHOR_IDENT")
        identity = () if is_known else _STAND_IN
        options = ("--quiet", "--no-verify", "--no-gpg-sign", "--message=Set up the knowledge hub")
        git.run(root, *identity, "commit", *options, "--", *paths)
