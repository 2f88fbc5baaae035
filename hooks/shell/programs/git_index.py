"""What is uncommitted when a git command runs: git's own answer, after the git commands that came before it."""

import os
from collections.abc import Callable

from .. import git_facts
from ..patterns import matches
from ..values import UNKNOWN
from .model import Handler, Use

UNTRACKED, CLEAN = "??", "  "
# Takes a file's two status letters to its new ones.
Transition = Callable[[str], str]


def ask(use: Use, *args: str) -> str | None:
    cwd = use.state.cwd
    if UNKNOWN in cwd or any(UNKNOWN in arg for arg in args):
        raise git_facts.NoAnswer
    return git_facts.ask(cwd, *args, budget=use.shell.budget)


def root_of(use: Use) -> str:
    """The worktree's root. Outside one, or in one that the command itself has made, the current folder."""
    cwd = use.state.cwd
    if UNKNOWN in cwd:
        raise git_facts.NoAnswer
    return git_facts.worktree_root(cwd) or cwd


def selector(use: Use, pathspecs: list[str]) -> Callable[[str], bool]:
    """Whether git's pathspecs take in an absolute path. With none, every path is taken in."""
    wanted, unwanted = [], []
    for spec in pathspecs:
        magic, path = "", spec
        if spec.startswith(":("):
            magic, _, path = spec[2:].partition(")")
        elif spec.startswith(":"):
            path = spec[1:].lstrip("/!^")
            magic = spec[1 : len(spec) - len(path)]
        base = root_of(use) if "/" in magic or "top" in magic else use.state.cwd
        pattern = os.path.normpath(os.path.join(base, path))
        (unwanted if "!" in magic or "^" in magic or "exclude" in magic else wanted).append(pattern)

    def covers(pattern: str, path: str) -> bool:
        use.shell.budget.spend()
        known = pattern.partition(UNKNOWN)[0]
        if path == pattern or path.startswith(known if UNKNOWN in pattern else pattern + "/"):
            return True
        return UNKNOWN not in pattern and bool(matches(pattern.replace("/**/", "/*"), path))

    def selected(path: str) -> bool:
        included = not wanted or any(covers(pattern, path) for pattern in wanted)
        return included and not any(UNKNOWN not in pattern and covers(pattern, path) for pattern in unwanted)

    return selected


def replayed(use: Use) -> tuple[dict[str, str], list[str]]:
    """Each file's status by now, and the files that the command itself has committed."""
    root = root_of(use)
    status = git_facts.uncommitted(root, use.shell.budget)
    committed = []
    for by, change in use.shell.git_history:
        before = dict(status)
        change(root, status)
        committed += [path for path in status if by == "git commit" and status[path] != before[path]]
    return status, committed


def uncommitted(use: Use, pathspecs: list[str]) -> dict[str, str]:
    selected = selector(use, pathspecs)
    return {
        path: letters for path, letters in replayed(use)[0].items() if letters != CLEAN and selected(path)
    }


def just_committed(use: Use) -> list[str] | None:
    """None unless the command has made a commit, which git cannot be asked about."""
    return replayed(use)[1] if any(by == "git commit" for by, _ in use.shell.git_history) else None


def remember(use: Use, pathspecs: list[str], transition: Transition) -> None:
    """Notes a change to the index. It is worked out only if a later git command depends on it."""

    def change(root: str, status: dict[str, str]) -> None:
        if UNKNOWN not in use.state.cwd and root_of(use) == root:
            selected = selector(use, pathspecs)
            status.update({path: transition(letters) for path, letters in status.items() if selected(path)})

    use.shell.git_history.append((use.name, change))


def staged(letters: str) -> str:
    if letters == CLEAN:
        return CLEAN
    return "A " if letters[0] in "?A" else "M "


def unstaged(letters: str) -> str:
    if letters == CLEAN:
        return CLEAN
    return UNTRACKED if letters[0] in "?A" else " M"


def add(use: Use) -> None:
    def added(letters: str) -> str:
        return letters if letters == UNTRACKED and use.has("-u", "--update") else staged(letters)

    remember(use, use.operands, added)


def commit(use: Use) -> None:
    def committed(letters: str) -> str:
        if letters == UNTRACKED:
            return UNTRACKED
        return CLEAN if use.has("-a", "--all") or use.operands else " " + letters[1]

    remember(use, use.operands, committed)


def asking(handler: Handler) -> Handler:
    """If git gives no answer, the handler's write is one whose target cannot be worked out."""

    def handle(use: Use) -> None:
        try:
            handler(use)
        except git_facts.NoAnswer:
            use.shell.unresolved()

    return handle
