"""The check that reads a branch's diff."""

import re

from .. import git
from ..errors import StewardError
from ..text import count
from .ledger import Ledger
from .tree import Tree

LARGE_LINES = 1000
# Only shapes that are rarely anything else, since a match keeps a comment from being posted on its own.
_CREDENTIAL = (
    "-----BEGIN [A-Z ]*PRIVATE KEY-----|AKIA[0-9A-Z]{16}|gh[pousr]_[0-9A-Za-z]{36}|github_pat_[0-9A-Za-z_]{40}"
    "|glpat-[0-9A-Za-z_-]{20}|xox[bp]-[0-9A-Za-z-]{20}|sk-ant-[0-9A-Za-z_-]{30}"
)
_GUARDS = re.compile(r"\.steward/|\.(github|gitea|forgejo)/workflows/|\.gitlab-ci\.yml$|(.*/)?CODEOWNERS$")
_PLAIN = ("--no-ext-diff", "--no-textconv", "--no-renames", "--no-color")


def check(tree: Tree, ledger: Ledger) -> None:
    assert tree.base
    if not tree.head:
        raise StewardError(f"{tree.branch} has no commit yet.", "Make one first.")
    fork = git.ask(tree.root, "merge-base", tree.base, tree.head)
    if not fork:
        summary = (
            f"It shares no commit with {tree.base_ref} here. In a shallow clone, run `git fetch --unshallow`."
        )
        ledger.observe("diff", f"git diff {tree.base_ref}...", summary, status="failed")
        return
    counted = [line.split("\t", 2) for line in git.names(tree.root, "diff", *_PLAIN, "--numstat", "-z", fork)]
    untracked = git.untracked(tree.root) if tree.uncommitted else []
    paths = [path for _, _, path in counted] + untracked
    added, removed = (sum(int(row[side]) for row in counted if row[side] != "-") for side in (0, 1))
    summary = f"{count(len(paths), 'file')} changed, +{added} -{removed}."
    entry = ledger.observe(
        "diff", f"git diff {fork[:12]} {'' if tree.uncommitted else tree.head[:12]}".strip(), summary
    )
    if added + removed > LARGE_LINES:
        message = f"The change is large: {added + removed} lines."
        ledger.find("warning", message, [entry], basis="derived", hint="Smaller ones are easier to review.")
    for path in filter(_GUARDS.match, paths):
        ledger.find("warning", "It changes what checks later changes.", [entry], path=path)
    for path, line in _credentials(tree, fork, untracked):
        facts = {"path": path, "line": line, "category": "security", "risk": "high"}
        hint = "If it is a real one, revoke it and take it out of the history."
        ledger.find("warning", "This looks like a credential.", [entry], basis="derived", hint=hint, **facts)
    if git.call(tree.root, "merge-tree", "--write-tree", tree.base, tree.head).returncode == 1:
        ledger.find(
            "warning", f"It conflicts with {tree.base_ref}.", ["cmd:git merge-tree"], hint="Rebase it."
        )


def _credentials(tree: Tree, fork: str, untracked: list[str]) -> list[tuple[str, int]]:
    touched = {
        *git.names(tree.root, "diff", *_PLAIN, "--name-only", "-z", f"-G{_CREDENTIAL}", fork),
        *untracked,
    }
    if not touched:
        return []
    listed = git.ask(tree.root, "grep", "--untracked", "--no-color", "-InzoE", "-e", _CREDENTIAL) or ""
    found = re.findall(r"([^\0]+)\0(\d+)\0[^\n]*\n?", listed)
    return [(path, int(line)) for path, line in dict.fromkeys(found) if path in touched]
