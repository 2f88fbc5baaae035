"""A pull request's files in a scratch repository, so that no worktree, branch or hook is disturbed."""

import base64
import os
import tempfile
from collections.abc import Generator
from contextlib import contextmanager
from pathlib import Path

from .. import config, git
from ..errors import StewardError
from ..repo import Repo
from .forges.forge import Forge, Pull
from .tree import Tree

FETCH_SECONDS = 300


class HeadMoved(StewardError):
    """What git fetched is not the head that the forge named."""


def fetch(repo: Repo, forge: Forge, pull: Pull) -> str:
    """Bring in the pull request and its base, leaving no ref behind. Returns the tip of the base."""
    head, base = (f"refs/steward/review/{pull.number}/{side}" for side in ("head", "base"))
    deepen = ["--unshallow"] if (repo.common_dir / "shallow").exists() else []
    options = ["--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc"]
    refspecs = [f"+{forge.head_ref.format(pull.number)}:{head}", f"+refs/heads/{pull.base_branch}:{base}"]
    try:
        _online(repo, forge, "fetch", *options, *deepen, "--refmap=", "--", forge.remote.name, *refspecs)
        fetched, tip = git.run(repo.root, "rev-parse", head, base).split()
    finally:
        git.call(repo.root, "update-ref", "--stdin", stdin=f"delete {head}\ndelete {base}\n".encode())
    if git.ask(repo.root, "config", "--get-regexp", r"^remote\..*\.promisor$"):
        _fill_partial_clone(repo, forge, fetched, tip)
    if fetched != pull.head:
        raise HeadMoved(f"git fetched {fetched[:7]} where the forge named {pull.head[:7]}.", "Try again.")
    return tip


def _online(repo: Repo, forge: Forge, *arguments: str) -> None:
    """Run git with the clone's own credentials and, if those do not do, with the token."""
    if git.call(repo.root, *arguments, timeout=FETCH_SECONDS).returncode:
        git.run(repo.root, *arguments, timeout=FETCH_SECONDS, env=_signed_in(forge))


def _signed_in(forge: Forge) -> dict[str, str]:
    """Settings that give git the token, in the environment, for the forge's server alone."""
    server = (
        "https://github.com"
        if forge.api.url == "https://api.github.com"
        else forge.api.url.rpartition("/api/")[0]
    )
    header = f"Authorization: Basic {base64.b64encode(f'oauth2:{forge.api.token}'.encode()).decode()}"
    name = f"http.{server}/.extraHeader"
    settings = [(name, ""), (name, header), ("http.followRedirects", "false")] if forge.api.token else []
    first = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
    variables = {"GIT_CONFIG_COUNT": str(first + len(settings))}
    for index, (key, value) in enumerate(settings, first):
        variables |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
    return variables


@contextmanager
def tree_of(repo: Repo, project: str, pull: Pull, base: str, *, may_run: bool) -> Generator[Tree]:
    """It borrows the clone's objects, and has none of its remotes or credentials."""
    with tempfile.TemporaryDirectory(prefix="steward-review-", ignore_cleanup_errors=True) as folder:
        root = Path(folder).resolve() / repo.main.name
        git_dir = root / ".git"
        algorithm = "sha1" if len(base) == 40 else "sha256"
        git.run(folder, "init", "--quiet", "--template=", f"--object-format={algorithm}", str(root))
        (git_dir / "objects/info/alternates").write_bytes(os.fsencode(repo.common_dir / "objects") + b"\n")
        base_ref = f"origin/{pull.base_branch}"
        git.run(root, "update-ref", f"refs/remotes/{base_ref}", base)
        # A link could lead a check to this machine's files. Code that is trusted to run keeps its links.
        safety = ("-c", f"core.hooksPath={os.devnull}", "-c", f"core.symlinks={may_run}")
        git.run(root, *safety, "checkout", "--quiet", "--detach", pull.head, timeout=FETCH_SECONDS)
        git.run(root, "config", "core.symlinks", str(may_run))
        yield Tree(
            root=root,
            repo=Repo(root, root, git_dir, git_dir, repo.state),
            config=config.at_commit(repo, base),
            project=project,
            branch=pull.branch,
            head=pull.head,
            base_ref=base_ref,
            base=base,
            may_run=may_run,
        )


def _fill_partial_clone(repo: Repo, forge: Forge, head: str, base: str) -> None:
    """A diff makes git fetch, in one batch, the files that such a clone has left on the server."""
    nothing = git.run(repo.root, "hash-object", "-t", "tree", "--stdin")
    for pair in ((nothing, head), (head, base), (f"{base}...{head}",)):
        _online(repo, forge, "diff", "--shortstat", *pair)
