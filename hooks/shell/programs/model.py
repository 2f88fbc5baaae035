"""How a program is described in the tables, and one use of it."""

from collections.abc import Callable, Iterator
from typing import Literal

from msgspec import Struct

from ..shell import Shell
from ..values import UNKNOWN, Status, Text, concatenate, force, later, summary
from .arguments import Options, Syntax, names

MAX_INPUTS = 1000

# What a program does to one path that it is given.
type Role = Callable[[Use, str], None]
# Does what the other fields cannot say. It may return the exit status.
type Handler = Callable[[Use], Status | None]
# What it prints. It is asked only if the command goes on to use that.
type Output = Callable[[Use], str]
# looks: has no effect but those found. acts: has others, though not on files. opaque: may change any file.
type Nature = Literal["looks", "acts", "opaque"]


class Program(Struct, frozen=True):
    syntax: Syntax
    nature: Nature
    operands: Role | None
    leading: int
    leading_unless: frozenset[str]
    default: str
    files: dict[str, Role]
    switches: dict[str, Role]
    dry: frozenset[str]
    recursive: frozenset[str]
    handler: Handler | None
    output: Output | str | None
    subcommands: dict[str, Program]
    wrapper: bool
    enters: frozenset[str]


def program(
    operands: Role | None = None,
    valued: str = "",
    *,
    nature: Nature = "looks",
    attached: str = "",
    pairs: str = "",
    ordered: bool = False,
    clusters: bool = True,
    leading: int = 0,
    leading_unless: str = "",
    default: str = "",
    files: dict[str, Role] | None = None,
    switches: dict[str, Role] | None = None,
    dry: str = "",
    recursive: str = "",
    handler: Handler | None = None,
    output: Output | str | None = UNKNOWN,
    subcommands: dict[str, Program] | None = None,
    wrapper: bool = False,
    enters: str = "",
) -> Program:
    """One row of a table. Lists of options are written as one string, with spaces between them.

    operands: what it does to each operand, after the `leading` ones that are not paths (a pattern, a mode).
        An option in `leading_unless` supplies those instead. With none, it works on `default`.
    files: options whose value is a path, and what it does to that.
    switches: options that change what it does to its operands, such as `-i`.
    dry: options under which it only looks.
    recursive: options that make it descend into folders.
    output: what it prints, or None if the handler sees to that.
    wrapper: it only starts another command, which is the one that is reported.
    enters: options that name the folder that it works in.
    """
    paths = spread(files or {})
    syntax = Syntax(
        names(valued).union(paths, names(enters)),
        names(attached),
        names(pairs),
        ordered or bool(subcommands),
        clusters,
    )
    return Program(
        syntax,
        nature,
        operands,
        leading,
        names(leading_unless),
        default,
        paths,
        spread(switches or {}),
        names(dry),
        names(recursive),
        handler,
        output,
        spread(subcommands or {}),
        wrapper,
        names(enters),
    )


def spread[T](table: dict[str, T]) -> dict[str, T]:
    """Gives each of the names in a key its own entry."""
    return {name: value for key, value in table.items() for name in key.split()}


def within(shell: Shell, folders: list[str], work: Callable[[], Status]) -> Status:
    """Does the work in a subshell that has entered each of the folders in turn."""

    def entered() -> Status:
        for folder in folders:
            shell.enter(folder)
        return work()

    return shell.isolated(entered)


class Use:
    """One program, with the arguments that the command gives it."""

    __slots__ = ("args", "name", "operands", "options", "shell", "state", "stdin", "tree")

    def __init__(
        self, shell: Shell, name: str, args: list[str], options: Options, operands: list[str]
    ) -> None:
        self.shell = shell
        self.name = name
        self.args = args
        self.options = options
        self.operands = operands
        self.state = shell.state
        self.stdin = shell.stdin
        self.tree = False

    def has(self, *options: str) -> bool:
        return not self.options.keys().isdisjoint(options)

    def values(self, *options: str) -> list[str]:
        return [value for option in options for value in self.options.get(option, ())]

    def value(self, *options: str) -> str | None:
        found = self.values(*options)
        return found[-1] if found else None

    def each(self, paths: list[str]) -> Iterator[str]:
        """The paths; but once the budget is running out, one summary in place of the rest."""
        for at, path in enumerate(paths):
            if at > 100 and self.shell.budget.tired:
                yield summary(paths[at:])
                return
            yield path

    def input(self, paths: list[str] | None = None) -> str:
        """The text of its files, or else of its standard input."""
        paths = self.operands if paths is None else paths
        text = "".join([self.shell.text_of(path) for path in paths[:MAX_INPUTS] or ["-"]])
        return text + UNKNOWN if len(paths) > MAX_INPUTS else text

    def script(self, *inline_options: str) -> tuple[str, list[str]]:
        """The script of sed or awk, given by options or as the first operand, and the remaining operands."""
        files = self.values("-f", "--file")
        scripts = self.values(*inline_options) + [self.shell.text_of(path) for path in files]
        if scripts:
            return "\n".join(scripts), self.operands
        return "".join(self.operands[:1]), self.operands[1:]

    def for_each_found(self, command: list[str], work: Callable[[], object]) -> None:
        """Runs a command over a list of files. A mere reader gets only a glance, unless its output is used."""
        shell = self.shell
        if not shell.only_reads(command):
            work()
            return
        shell.budget.glance(lambda: self.printed_by(work))
        shell.stdout.append(self.deferred(lambda _: force(self.printed_by(work))))

    def printed_by(self, work: Callable[[], object]) -> Text:
        stdout, self.shell.stdout = self.shell.stdout, []
        try:
            work()
            return concatenate(self.shell.stdout)
        finally:
            self.shell.stdout = stdout

    def deferred(self, output: Output) -> Text:
        """The output, worked out on demand with the folder, input and files that the program had."""
        shell, disk = self.shell, self.shell.disk
        changed = disk.changed.copy() if len(disk.changed) < 200 else disk.changed

        def work() -> str:
            now = shell.state, shell.stdin, disk.changed
            shell.state, shell.stdin, disk.changed = self.state, self.stdin, changed
            try:
                text = output(self)
                shell.budget.spend(1 + len(text) // 200)
                return text
            finally:
                shell.state, shell.stdin, disk.changed = now

        return later(work)
