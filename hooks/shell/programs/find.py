"""find: its expression is evaluated against the disk, so that its actions get the files that they would."""

import os
import re
from collections.abc import Callable

from ..conditions import both, either, negate
from ..disk import child
from ..patterns import matches
from ..syntax.escapes import unescape
from ..values import UNKNOWN, Status, force, integer
from .find_tests import TESTS, Found
from .model import Use, within

_RUNNERS = ("-exec", "-execdir", "-ok", "-okdir")
_TO_FILE = ("-fprint", "-fprint0", "-fls", "-fprintf")
_PRINTERS = ("-print", "-print0", "-printf", "-ls")
_CHOICES = frozenset(("-o", "-or", ",", "!", "-not"))
_ALWAYS_TRUE = ("-true", "-depth", "-d", "-xdev", "-mount", "-follow", "-noleaf", "-daystart", "-regextype")
_VALUED = re.compile(
    r"-(i?name|i?path|i?wholename|i?regex|i?lname|x?type|m..depth|size|perm|user|group|[ug]id|links|inum|samefile"
    r"|[acmB](time|min)|[ac]?newer.*|regextype|fstype|printf|fprint0?|fls|fprintf)"
)

Test = Callable[[Found], bool | None]


def find(use: Use) -> None:
    search = Search(use)
    for root in search.roots:
        use.shell.read(root, use.name, tree=True, names_only=True)
    commands = [command for command in search.commands if command]
    if search.deletes or not all(map(use.shell.only_reads, commands)):
        search.run()
    elif commands:
        use.for_each_found(commands[0], search.run)
    else:
        use.shell.stdout.append(use.deferred(lambda _: force(use.printed_by(search.run))))


class Search:
    def __init__(self, use: Use) -> None:
        self.use, self.shell = use, use.shell
        self.rest = use.args[::-1]
        self.flags, self.roots = [], []
        while self.rest and re.fullmatch(r"-[HLPEXxs]|-O.", self.rest[-1]):
            self.flags.append(self.rest.pop())
        while self.rest and not self.rest[-1].startswith("-") and self.rest[-1] not in ("(", "!"):
            self.roots.append(self.rest.pop())
        self.roots = self.roots or ["."]
        self.depths = {"-mindepth": 0, "-maxdepth": 200}
        self.commands: list[list[str]] = []
        self.batches: list[tuple[list[str], list[str]]] = []
        self.doomed: list[Found] = []
        self.name = ""  # a glob that a file must match for anything to happen to it
        self.deletes = self.has_action = self.quit = False
        self.test = self._alternatives()

    def run(self) -> None:
        shell = self.shell
        self.quit = False
        for root in self.roots:
            real = shell.resolve(root, follow="-L" in self.flags or "-H" in self.flags)
            if UNKNOWN in real or shell.disk.kind(real) == "missing":
                if UNKNOWN in real or shell.disk.stale:
                    self._visit(Found(child(root, UNKNOWN), UNKNOWN, "file", root), 1)
            else:
                self._visit(Found(root, real, shell.disk.kind(real), root), 0)
        for command, paths in self.batches:
            if paths:
                shell.run([*command[:-1], *paths])
                paths.clear()
        while self.doomed:
            found = self.doomed.pop()
            if found.kind != "folder" or not shell.disk.names(found.real):
                shell.remove(found.path, "find")

    def _visit(self, found: Found, depth: int, above: tuple[str, ...] = ()) -> None:
        disk, budget = self.shell.disk, self.shell.budget
        budget.spend(2)
        names = disk.names(found.real) if found.kind == "folder" and depth < self.depths["-maxdepth"] else []
        if depth >= self.depths["-mindepth"] and self.test(found) is not False and not self.has_action:
            self.shell.stdout.append(found.path + "\n")
        # Git's own files are no part of the worktree, and would use up the budget.
        if found.pruned or self.quit or (depth and found.path.endswith("/.git") and not self.deletes):
            return
        for name in names:
            # Most files can be passed over by their name alone.
            is_file = disk.kinds.get(f"{found.real}/{name}") == "file"
            if self.name and is_file and matches(self.name, name) is False:
                continue
            if budget.tired:
                self._visit(Found(child(found.path, UNKNOWN), UNKNOWN, "file", found.root), 200)
                return
            real = disk.resolve(found.real, name) if "-L" in self.flags else child(found.real, name)
            looped = real == found.real or real in above
            if not looped and not self.quit and (kind := disk.kind(real)) != "missing":
                self._visit(
                    Found(child(found.path, name), real, kind, found.root), depth + 1, (*above, found.real)
                )

    def _take(self) -> str:
        return self.rest.pop() if self.rest else ""

    def _alternatives(self) -> Test:
        options = [self._conjunction()]
        while self.rest and self.rest[-1] in ("-o", "-or", ","):
            self.rest.pop()
            options.append(self._conjunction())
        return _chain(options, either, stop=True)

    def _conjunction(self) -> Test:
        tests = []
        while self.rest and self.rest[-1] not in ("-o", "-or", ",", ")"):
            tests.append(self._primary())
        return _chain(tests, both, stop=False)

    def _primary(self) -> Test:
        self.shell.budget.spend()
        word = self._take()
        if word in ("!", "-not"):
            inner = self._primary()
            return lambda found: negate(inner(found))
        if word == "(":
            inner = self._alternatives()
            self._take()
            return inner
        self.has_action |= word in (*_RUNNERS, *_TO_FILE, *_PRINTERS, "-delete")
        self.deletes |= word == "-delete"
        if word in _RUNNERS:
            return self._runner(word)
        value = self._take() if _VALUED.fullmatch(word) else ""
        if word == "-name" and not self.has_action and _CHOICES.isdisjoint(self.use.args):
            self.name = value
        if word in self.depths:
            self.depths[word] = min(integer(value) or 0, 200)
        elif word in _TO_FILE:
            self.shell.write(value, "find")
            if word == "-fprintf":
                self._take()
        elif action := _ACTIONS.get(word):
            return lambda found: action(self, found, value)
        elif word not in (*_ALWAYS_TRUE, "-a", "-and"):
            test = TESTS.get(word)
            return lambda found: test(self.use, found, value) if test else None
        return lambda _: True

    def _runner(self, word: str) -> Test:
        command: list[str] = []
        while self.rest and self.rest[-1] != ";" and (self.rest[-1] != "+" or command[-1:] != ["{}"]):
            command.append(self.rest.pop())
        batch: list[str] = []
        batched = self._take() == "+" and word == "-exec"
        self.commands.append(command)
        self.batches.append((command, batch))

        def run(found: Found) -> bool | None:
            if batched or not command:
                batch.append(found.path)
                return True
            folder, name = os.path.split(found.path)
            folders, path = ([folder or "."], f"./{name}") if word.endswith("dir") else ([], found.path)
            self.shell.testing += 1
            status: Status = within(
                self.shell, folders, lambda: self.shell.run([w.replace("{}", path) for w in command])
            )
            self.shell.testing -= 1
            return {"ok": True, "failed": False}.get(status)

        return run if command else lambda _: False

    def _print(self, text: str) -> bool:
        self.shell.stdout.append(text)
        return True

    def _print_format(self, found: Found, layout: str) -> bool:
        folder, name = os.path.split(found.path)
        known = {
            "p": found.path,
            "f": name,
            "h": folder or ".",
            "P": found.path[len(found.root) :].lstrip("/"),
        }
        return self._print(re.sub(r"%(T?.)", lambda match: known.get(match[1], UNKNOWN), unescape(layout)))

    def _delete(self, found: Found, _: str) -> bool:
        if found.path != ".":
            self.doomed.append(found)
        return True

    def _prune(self, found: Found, _: str) -> bool:
        found.pruned = found.sure
        return True

    def _quit(self, found: Found, _: str) -> bool:
        self.quit = found.sure
        return True


def _chain(tests: list[Test], combine: Callable[[bool | None, bool | None], bool | None], stop: bool) -> Test:
    def test(found: Found) -> bool | None:
        result, sure = not stop, found.sure
        for one in tests:
            result = combine(result, one(found))
            if result is stop:
                break
            found.sure = sure and result is not None
        found.sure = sure
        return result

    return test


_ACTIONS: dict[str, Callable[[Search, Found, str], bool]] = {
    "-print": lambda search, found, _: search._print(found.path + "\n"),
    "-print0": lambda search, found, _: search._print(found.path + "\0"),
    "-printf": Search._print_format,
    "-ls": lambda search, *_: search._print(UNKNOWN + "\n"),
    "-delete": Search._delete,
    "-prune": Search._prune,
    "-quit": Search._quit,
}
