"""The git commands that overwrite or remove files in the worktree."""

import os

from ..disk import child
from ..patterns import has_magic
from ..syntax.escapes import unescape
from ..values import UNKNOWN, split_lines
from . import patches
from .git_index import (
    CLEAN,
    UNTRACKED,
    ask,
    just_committed,
    remember,
    replayed,
    root_of,
    uncommitted,
    unstaged,
)
from .model import Use


def _overwrite(use: Use, paths: list[str]) -> None:
    for path in paths:
        use.shell.write(path, use.name, follow=False)


def _names(use: Use, *question: str) -> list[str]:
    """Git's list of files, which it gives from the root, as absolute paths."""
    return [child(root_of(use), name) for name in (ask(use, *question) or "").split("\0") if name]


def _pathspecs(use: Use, operands: list[str]) -> list[str]:
    listed = use.value("--pathspec-from-file")
    return operands + (split_lines(use.input([listed])) if listed else [])


def _discard(use: Use, pathspecs: list[str], index_too: bool, untracked: bool = False) -> None:
    """Puts changed files back as they are in the index, or with `index_too` as they are in HEAD."""

    def lost(letters: str) -> bool:
        return untracked if letters == UNTRACKED else letters[1] != " " or (index_too and letters[0] != " ")

    def restored(letters: str) -> str:
        if not lost(letters):
            return letters
        return CLEAN if index_too else letters[0] + " "

    _overwrite(use, [path for path, letters in uncommitted(use, pathspecs).items() if lost(letters)])
    remember(use, pathspecs, restored)


def _bring(use: Use, revision: str, pathspecs: list[str], removes: bool) -> None:
    """Makes files as they are in another commit."""
    if revision in ("HEAD", "@"):
        _discard(use, pathspecs, index_too=True)
    elif UNKNOWN in revision or not _is_revision(use, revision):
        for path in pathspecs:
            use.shell.record(
                use.shell.resolve(path, follow=False), use.name, "write", use.shell.kind(path) == "folder"
            )
    else:
        flags = ["--name-only", "-z", "--no-renames", "--ignore-submodules"]
        if not removes:
            flags.append("--diff-filter=a")
        _overwrite(use, _names(use, "diff", *flags, revision, "--", *pathspecs))


def _is_revision(use: Use, word: str) -> bool:
    return (
        not word.startswith("-")
        and ask(use, "rev-parse", "--verify", "--quiet", f"{word}^{{tree}}") is not None
    )


def _revision_and_paths(use: Use) -> tuple[str, list[str]]:
    operands = use.operands
    if (divide := use.value("--")) is not None:
        return "".join(operands[: int(divide)][:1]), _pathspecs(use, operands[int(divide) :])
    first = operands[0] if operands else ""
    is_path = first == "." or (first and use.shell.kind(first, follow=False) != "missing") or has_magic(first)
    # A word that is also a file is a revision only if git knows it. Any other is one if paths follow it.
    surely = first in ("HEAD", "-") or UNKNOWN in first
    if surely or (_is_revision(use, first) if is_path else len(operands) > 1):
        return first, _pathspecs(use, operands[1:])
    return "", _pathspecs(use, operands)


def checkout(use: Use) -> None:
    creates = use.has("-b", "-B", "--orphan", "-t", "--track", "--detach")
    revision, pathspecs = ("", []) if creates else _revision_and_paths(use)
    names_files = use.has("--") or any(use.shell.kind(path) != "missing" for path in pathspecs)
    if len(pathspecs) == 1 and not (revision or names_files) and _is_revision(use, pathspecs[0]):
        pathspecs = []
    if pathspecs and revision:
        _bring(use, revision, pathspecs, removes=False)
    elif pathspecs:
        _discard(use, pathspecs, index_too=False)
    if not names_files:
        switch(use)


def switch(use: Use) -> None:
    if use.has("-f", "--force", "--discard-changes"):
        _discard(use, [], index_too=True)


def restore(use: Use) -> None:
    pathspecs, source = _pathspecs(use, use.operands), use.value("-s", "--source")
    index = use.has("-S", "--staged")
    if index and not use.has("-W", "--worktree"):
        remember(use, pathspecs, unstaged)
    elif pathspecs and (source or index):
        _bring(use, source or "HEAD", pathspecs, removes=True)
    elif pathspecs:
        _discard(use, pathspecs, index_too=False)


def reset(use: Use) -> None:
    if use.has("--hard"):
        if use.operands not in ([], ["HEAD"]):
            _overwrite(use, just_committed(use) or [])
        _discard(use, [], index_too=True)
    elif not use.has("--soft", "--keep", "--merge"):
        remember(use, [path for path in use.operands if use.shell.kind(path) != "missing"], unstaged)


def force_from_index(use: Use) -> None:
    """checkout-index, and read-tree with `-u`."""
    if prefix := use.value("--prefix"):
        use.shell.write_below(os.path.dirname(prefix) or ".", use.name)
    elif use.name == "git read-tree":
        if use.has("-u") and use.has("--reset"):
            _discard(use, [], index_too=True)
    elif use.has("-f", "--force"):
        _discard(use, use.operands or ["."], index_too=False)


def stash(use: Use) -> None:
    verb, *operands = use.operands if use.operands and use.value("--") != "0" else ["push", *use.operands]
    if verb in ("push", "save"):
        pathspecs = _pathspecs(use, operands) if verb == "push" else []
        if use.has("-S", "--staged"):
            status = uncommitted(use, pathspecs)
            _overwrite(use, [path for path, letters in status.items() if letters[0] not in " ?"])
        else:
            untracked = use.has("-u", "--include-untracked", "-a", "--all")
            _discard(use, pathspecs, not use.has("-k", "--keep-index"), untracked)
    elif verb in ("pop", "apply") and not any(write.by == use.name for write in use.shell.effects.writes):
        which = [name for name in operands[:1] if not name.startswith("-")]
        flags = ("--name-only", "-z", "--no-renames", "--include-untracked")
        _overwrite(use, _names(use, "stash", "show", *flags, *which))
    if verb not in ("list", "show"):
        use.shell.acts()


def clean(use: Use) -> None:
    flags = [flag for flag in ("-d", "-x", "-X") if use.has(flag)]
    flags += [f"--exclude={pattern}" for pattern in use.values("-e", "--exclude")]
    lines = split_lines(ask(use, "clean", "--dry-run", *flags, "--", *use.operands) or "")
    status = replayed(use)[0] if use.shell.git_history else {}
    for name in (line.removeprefix("Would remove ") for line in lines if line.startswith("Would remove ")):
        path = (unescape(name[1:-1]) if name.startswith('"') else name).rstrip("/")
        # What the command has added or stashed by now is no longer git clean's to remove.
        folder = use.shell.resolve(path, follow=False) + "/"
        use.shell.budget.spend(len(status) // 10)
        below = [letters for file, letters in status.items() if f"{file}/".startswith(folder)]
        if not below or UNTRACKED in below:
            use.shell.remove(path, use.name, tree=True, if_there=True)


def remove(use: Use) -> None:
    for spec in [] if use.has("--cached") else _pathspecs(use, use.operands):
        paths = [spec]
        if has_magic(spec) or spec.startswith(":") or use.shell.kind(spec, follow=False) == "folder":
            paths = _names(use, "ls-files", "-z", "--full-name", "--", spec)
        for path in paths:
            use.shell.remove(path, use.name, if_there=use.has("--ignore-unmatch"))


def revert(use: Use) -> None:
    for revision in use.operands:
        if revision == "HEAD" and (files := just_committed(use)) is not None:
            _overwrite(use, files)
        elif not revision.startswith("-"):
            _overwrite(
                use, _names(use, "diff-tree", "-r", "--root", "--name-only", "-z", "--no-commit-id", revision)
            )


def apply(use: Use) -> None:
    if use.has("--apply") or not use.has("--check", "--stat", "--numstat", "--summary", "--cached"):
        patches.git_apply(use, root_of(use))
    elif use.has("--cached"):
        use.shell.acts()
