"""One simple command: its assignments, its redirects, and the function, builtin or program that it names."""

from abc import abstractmethod
from collections.abc import Callable

from msgspec.structs import replace

from ..effects import Run
from .builtins import BUILTINS
from .programs.table import only_reads, start
from .shell import Shell, Value, is_stream
from .syntax.nodes import Assignment, Expandable, Node, Redirect, Simple
from .syntax.parser import DECLARATIONS
from .values import MAYBE, OK, UNKNOWN, Input, OutOfBudget, Status, Text, concatenate, later, spelled_part
lazy from .expansion import assign, fields, string

MAX_CALL_DEPTH = 24
# Its path, whether it is appended to, and the index of its write among the effects.
OutputFile = tuple[str, bool, int]


class CommandRunner(Shell):
    depth = 0  # of calls, evals and wrappers
    capturing = 0  # substitutions in progress
    last_captured: Status = OK

    @abstractmethod
    def execute(self, node: Node) -> Status: ...

    def describe(self) -> str:
        node = self.source
        if node is None:
            return "a redirect"
        words = [word if isinstance(word, str) else getattr(word, "raw", "…") for word in node.words]
        targets = [(one.operator, one.target) for one in node.redirects if ">" in one.operator]
        return " ".join(
            words + [f"{sign} {to.raw if isinstance(to, Expandable) else to}" for sign, to in targets]
        )

    def simple(self, node: Simple) -> Status:
        self.last_captured = OK
        first = node.words[0] if node.words else None
        if type(first) is str and first in DECLARATIONS:
            words = []
            self._declare(first, node)
        else:
            words = fields(self, node.words)
        self.source, self.last_word = node, words[-1] if words else ""
        if not node.redirects:
            return self._assign_and_run(node, words)
        if words == ["exec"]:
            self._open(node.redirects, "exec")
            return OK
        if not words and not node.assignments and node.redirects[0].operator == "<" and self.capturing:
            words = ["cat"]
        return self.redirected(
            node.redirects, words[0] if words else "", lambda: self._assign_and_run(node, words)
        )

    def _assign_and_run(self, node: Simple, words: list[str]) -> Status:
        if not node.assignments:
            return self.run(words, functions=True) if words else OK
        before = self.state
        for assignment in node.assignments:
            assign(self, assignment)
        if not words:
            return self.last_captured
        for assignment in node.assignments:
            self.export(assignment.name)
        self.source = node
        try:
            return self.run(words, functions=True)
        finally:
            self._restore({one.name: before.variables.get(one.name, UNKNOWN) for one in node.assignments})
            self.state = replace(self.state, exported=before.exported)

    def _restore(self, values: dict[str, Value]) -> None:
        variables = {**self.state.variables, **values}
        for name, value in values.items():
            if value == UNKNOWN:
                del variables[name]
        self.state = replace(self.state, variables=variables)

    def _declare(self, builtin: str, node: Simple) -> None:
        flags = "".join(word for word in node.words if isinstance(word, str) and word.startswith("-"))
        local = self.shadowed and builtin not in ("export", "readonly") and "g" not in flags
        for word in node.words[1:]:
            for item in [word] if isinstance(word, Assignment) else fields(self, [word]):
                name = item.name if isinstance(item, Assignment) else item.partition("=")[0]
                if not name.isidentifier():
                    continue
                if local:
                    self.shadowed[-1].setdefault(name, self.state.variables.get(name, UNKNOWN))
                if isinstance(item, Assignment):
                    assign(self, item)
                elif "=" in item or local:
                    self.set(name, item.partition("=")[2] if "=" in item else None)
                if builtin == "export" or "x" in flags:
                    self.export(name)
                elif "n" in flags or "u" in flags or "l" in flags:
                    self.set(name, UNKNOWN)

    def redirected(self, redirects: list[Redirect], by: str, work: Callable[[], Status]) -> Status:
        stdin, stdout, inputs = self.stdin, self.stdout, self.inputs
        stumbles, target = self.stumbles, self._open(redirects, by)
        printed, opened = self.stdout, self.stumbles == stumbles
        try:
            status = work()
            return status if opened else MAYBE
        finally:
            self.stdin, self.stdout, self.inputs = stdin, stdout, inputs
            if target:
                self._fill(*target, concatenate(printed))

    def _open(self, redirects: list[Redirect], by: str) -> OutputFile | None:
        """Returns the file that now takes standard output, if its content can be followed."""
        output = None
        by = by.rpartition("/")[2].replace(UNKNOWN, "…") or "redirect"
        for redirect in redirects:
            sign, descriptor, target = redirect.operator, redirect.descriptor, redirect.target
            if descriptor.startswith("{"):
                variable, descriptor = descriptor[1:-1], str(10 + len(self.inputs))
                self.set(variable, descriptor)
            if sign.startswith("<<"):
                text = string(self, target)
                self._feed(descriptor, Input(f"{text}\n" if sign == "<<<" else text))
                continue
            for path in [target] if isinstance(target, str) else fields(self, [target]):
                if sign == "<&":
                    self._feed(descriptor, self.inputs.get(path, Input(UNKNOWN)))
                elif sign == "<":
                    self.read(path, by)
                    self._feed(descriptor, Input(self._later_text(path)))
                elif descriptor in ("", "1") and path not in ("1", "/dev/stdout"):
                    self.stdout = []
                    output = self._open_output(sign, path, by)
                elif _is_file(sign, path):
                    self.write_at(self.resolve(path), by)
        return output

    def _open_output(self, sign: str, path: str, by: str) -> OutputFile | None:
        if not _is_file(sign, path):
            return None
        resolved, append, index = self.resolve(path), sign.endswith(">>"), len(self.effects.writes)
        if UNKNOWN in resolved or by == "exec":
            self.write_at(resolved, by)
            return None
        self.write_at(resolved, by, "", append)
        return (resolved, append, index) if index < len(self.effects.writes) else None

    def _fill(self, path: str, append: bool, index: int, text: Text) -> None:
        """Puts what the command printed into the file that was opened before it ran."""
        disk, writes = self.disk, self.effects.writes
        writes[index] = replace(writes[index], content=spelled_part(text))
        if (opened := disk.changed.get(path)) and opened.kind == "file":
            disk.changed[path] = replace(opened, text=concatenate([opened.text, text]) if append else text)

    def _later_text(self, path: str) -> Text:
        if path == "/dev/stdin":
            return self.stdin.rest
        resolved = path if is_stream(path) else self.resolve(path)
        return later(lambda: self.text_at(resolved))

    def _feed(self, descriptor: str, source: Input) -> None:
        if descriptor in ("", "0"):
            self.stdin = source
        else:
            self.inputs = {**self.inputs, descriptor: source}

    def run(self, words: list[str], functions: bool = False) -> Status:
        self.budget.spend(len(words))
        name, args, state = words[0], words[1:], self.state
        if self.depth > MAX_CALL_DEPTH:
            raise OutOfBudget
        self.depth += 1
        try:
            if functions and name in state.functions:
                return self._call(name, args)
            if builtin := BUILTINS.get(name):
                return builtin(self, args)
            program = name.rpartition("/")[2]
            if UNKNOWN in program:
                self.opaque(self.describe())
                self.stdout.append(UNKNOWN)
                return MAYBE
            return start(self, name, program, args)
        finally:
            self.depth -= 1

    def only_reads(self, words: list[str]) -> bool:
        return only_reads(words[0])

    def note_run(self, program: str, args: list[str]) -> None:
        state = self.state
        known = tuple(map(_if_known, args))
        environment = tuple((name, _if_known(self.scalar(name))) for name in state.exported)
        self.budget.steps += len(environment)
        self.effects.runs.append(Run(program, known, _if_known(state.cwd), environment))

    def _call(self, name: str, args: list[str]) -> Status:
        if len(self.shadowed) > MAX_CALL_DEPTH // 3:
            self.opaque(name)
            return MAYBE
        arguments, loops = self.state.arguments, self.loops
        self.state, self.loops = replace(self.state, arguments=(arguments[0], *args)), 0
        self.shadowed.append({})
        try:
            return self.until("return", self.state.functions[name])
        finally:
            self._restore(self.shadowed.pop())
            self.state, self.loops = replace(self.state, arguments=arguments), loops

    @abstractmethod
    def until(self, kind: str, body: Node) -> Status:
        """Follows the body, which a jump of this kind leaves."""


def _is_file(sign: str, target: str) -> bool:
    """Whether an output redirect names a file, rather than a descriptor or a stream."""
    is_descriptor = sign.endswith("&") and (target.removesuffix("-").isdigit() or target == "-")
    return bool(target) and not is_descriptor and not is_stream(target)


def _if_known(text: str) -> str | None:
    return None if UNKNOWN in text else text
