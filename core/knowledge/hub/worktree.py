"""Bringing a person's checkout of the hub to a new commit, with their uncommitted text kept."""

import tempfile
from pathlib import Path

from ... import files, git
from ...errors import StewardError
from .. import routing_map
from ..filenames import MAP_FILE
from . import layout
from .checkout import COMMITTER, Checkout

_GENERATED = f"{layout.WIKI}/{MAP_FILE}"


def base_for(checkout: Checkout, head: str, tip: str | None) -> str:
    """A commit that holds both what the remote has and what people committed here."""
    if tip is None:
        return head
    committers = checkout.repository.git.log("--format=%cn <%ce>", f"{tip}..{head}").splitlines()
    if all(committer == COMMITTER for committer in committers):
        return tip
    if checkout.contains(head, tip):
        return head
    if tree := git.ask(checkout.root, "merge-tree", "--write-tree", head, tip):
        message = f"Merge {checkout.remote}/{checkout.branch}"
        return git.run(
            checkout.root, "commit-tree", "--no-gpg-sign", "-p", head, "-p", tip, "-m", message, tree
        )
    raise StewardError(
        f"Commits in {checkout.root} conflict with {checkout.remote}/{checkout.branch}.",
        "Run `git pull` there, settle the conflict, and try again.",
    )


def advance(checkout: Checkout, head: str, target: str) -> None:
    """Move from `head` to `target`. It is safe to repeat after a crash, and changes nothing if it refuses."""
    if target == head:
        return
    root = checkout.root
    moving = set(git.names(root, "diff", "--name-only", "--no-renames", "-z", head, target))
    status = git.names(root, "status", "--porcelain", "--no-renames", "--untracked-files=all", "-z")
    edited = sorted(moving.intersection(line[3:] for line in status))
    merged = {path: _carried(root, path, head, target) for path in edited}
    if merged:
        for path, content in merged.items():
            if content is not None:
                files.write_atomic(root / path, content)
        # git leaves a file alone when the index already has what it is moving to.
        paths = "\0".join(f":(literal){path}" for path in merged).encode(errors="surrogateescape")
        git.run(
            root, "reset", "--quiet", target, "--pathspec-from-file=-", "--pathspec-file-nul", stdin=paths
        )
    if checkout.contains(target, head):
        git.run(root, "merge", "--quiet", "--ff-only", "--no-autostash", target)
    elif checkout.head() == head:
        where = ("-B", checkout.checked_out) if checkout.checked_out else ("--detach",)
        git.run(root, "checkout", "--quiet", *where, target)


def mend_map(checkout: Checkout) -> None:
    """The routing map is generated, so a checkout's copy that differs from the committed one is only damage."""
    committed = git.blob(checkout.root, "HEAD", _GENERATED)
    if committed and not routing_map.holds(checkout.root / layout.WIKI, committed.decode(errors="replace")):
        files.write_atomic(checkout.root / _GENERATED, committed)


def _carried(root: Path, path: str, head: str, target: str) -> bytes | None:
    """What an edited file should hold at `target`, or None to leave it as it is."""
    old, new = git.blob(root, head, path), git.blob(root, target, path)
    if new is None or path == _GENERATED or not (root / path).is_file():
        return new
    saved = (root / path).read_bytes()
    ending = b"\r\n" if b"\r\n" in saved else b"\n"
    with tempfile.TemporaryDirectory() as scratch:
        for name, content in (("mine", saved), ("old", old or b""), ("new", new)):
            Path(scratch, name).write_bytes(content.replace(b"\r\n", b"\n"))
        done = git.call(scratch, "merge-file", "--stdout", "mine", "old", "new")
    if done.returncode:
        raise StewardError(
            f"{root / path} has uncommitted edits in lines that the hub has changed.",
            "Commit them, and run the command again.",
        )
    return done.stdout.replace(b"\n", ending)
