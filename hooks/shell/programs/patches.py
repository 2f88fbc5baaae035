"""The files that a patch changes, for `patch`, `git apply` and `apply_patch`."""

import re

from msgspec import Struct

from ..apply_patch import parse_patch
from ..disk import child
from ..patterns import is_chosen
from ..syntax.escapes import unescape
from ..values import UNKNOWN, integer
from .model import Use

_HUNK = re.compile(r"@@ -[0-9]+(?:,([0-9]{1,9}))? \+[0-9]+(?:,([0-9]{1,9}))? @@")
_GIT_HEADER = re.compile(r'diff --git ("[^"]*"|\S+(?: \S+){0,20}?) ("[^"]*"|[a-z]/.*|\S+)$')
_MOVE = re.compile(r"(rename|copy) (from|to) (.*)")
_ABSENT = "/dev/null"


class FileDiff(Struct):
    old: str
    new: str
    added: list[str] = []
    renamed: bool = False


def parse_diff(use: Use, text: str) -> list[FileDiff]:
    """Unified, context and git diffs. Names keep their `a/` and `b/`."""
    diffs: list[FileDiff] = []
    old_left = new_left = 0
    in_git_header, previous = False, ""
    use.shell.budget.spend(text.count("\n"))
    for line in text.split("\n"):
        line = line.removesuffix("\r")
        # Lines are counted, because a removed `-- comment` looks like a header.
        if (old_left > 0 or new_left > 0) and line[:1] in " +-\\":
            old_left -= line[:1] in " -"
            new_left -= line[:1] in " +"
            if line.startswith("+"):
                diffs[-1].added.append(line[1:] + "\n")
            if not (previous.startswith("--- a/") and line.startswith("+++ b/")):
                previous = line
                continue
        old_left = new_left = 0
        if diffs and (hunk := _HUNK.match(line)):
            old_left, new_left, in_git_header = int(hunk[1] or 1), int(hunk[2] or 1), False
        elif len(line) < 2000 and (header := _GIT_HEADER.match(line)):
            diffs.append(FileDiff(_name(header[1]), _name(header[2])))
            in_git_header = True
        elif in_git_header and (move := _MOVE.match(line)):
            diffs[-1].renamed = move[1] == "rename"
        elif in_git_header and line.startswith("deleted file mode"):
            diffs[-1].new = _ABSENT
        elif (previous[:4], line[:4]) in (("--- ", "+++ "), ("*** ", "--- ")) and not line.endswith("----"):
            if not in_git_header:
                diffs.append(FileDiff("", ""))
            diffs[-1].old, diffs[-1].new, in_git_header = _name(previous[4:]), _name(line[4:]), False
        previous = line
    return diffs


def _name(field: str) -> str:
    name = field.partition("\t")[0].rstrip()
    return unescape(name[1:-1]) if name.startswith('"') else name


def _stripped(name: str, count: int | None) -> str:
    """Empty for a side that is absent. With no count, only the file's own name is kept."""
    if name == _ABSENT:
        return ""
    return name if count == 0 else re.split("/+", name, maxsplit=count or 0)[-1]


def _diffs(use: Use, paths: list[str]) -> list[FileDiff]:
    for path in paths:
        use.shell.read(path, use.name)
    text = use.input(paths)
    diffs = parse_diff(use, text)
    if UNKNOWN in text and (not diffs or text.startswith(UNKNOWN)):
        use.shell.unresolved()
    if use.has("-R", "--reverse"):
        return [FileDiff(diff.new, diff.old, [], diff.renamed) for diff in diffs]
    return diffs


def _change(use: Use, old: str, new: str, diff: FileDiff) -> None:
    if old and (diff.renamed or not new):
        use.shell.remove(old, use.name)
    if new:
        use.shell.write(new, use.name, "".join(diff.added) + UNKNOWN, follow=False)


def patch(use: Use) -> None:
    shell = use.shell
    if output := use.value("-o", "--output"):
        shell.write(output.removeprefix("-"), use.name)
        return
    changed = use.operands[:1]
    for path in changed:
        shell.write(path, use.name)
    strip = integer(use.value("-p", "--strip"))
    for diff in [] if changed else _diffs(use, use.values("-i", "--input")):
        old, new = _stripped(diff.old, strip), _stripped(diff.new, strip)
        # Of two different names, patch takes the one that exists.
        if old and new and not diff.renamed and shell.kind(new) == "missing" and shell.kind(old) != "missing":
            new = old
        _change(use, old, new, diff)
        changed.append(new or old)
    if use.has("-b", "--backup"):
        for path in changed:
            shell.write((use.value("-B") or "") + path + (use.value("-z", "--suffix") or ".orig"), use.name)


def git_apply(use: Use, root: str) -> None:
    """Paths in a git diff start at the root of the worktree, and those outside the current folder are skipped."""
    strip, cwd = integer(use.value("-p") or "1"), use.shell.state.cwd
    wanted, unwanted = use.values("--include"), use.values("--exclude")
    prefix = use.value("--directory") or ""
    base = root if use.name == "git am" or "diff --git " in use.input() else cwd
    for diff in _diffs(use, use.operands):
        names = [_stripped(name, strip) for name in (diff.old, diff.new)]
        names = [child(prefix, name) if name and prefix else name for name in names]
        name = names[1] or names[0]
        if not is_chosen(name, wanted, unwanted):
            continue
        old, new = (child(base, name) if name else "" for name in names)
        if use.name == "git am" or (new or old).startswith(child(cwd, "")):
            _change(use, old, new, diff)


def apply_patch(use: Use) -> None:
    text = use.operands[0] if use.operands else use.input([])
    use.shell.budget.spend(text.count("\n") // 5)
    files = parse_patch(text)
    if UNKNOWN in text and not files:
        use.shell.unresolved()
    for file in files:
        if file.change == "delete":
            use.shell.remove(file.path, use.name)
        else:
            use.shell.write(file.path, use.name, file.added + UNKNOWN)
