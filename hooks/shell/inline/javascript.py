"""Inline Node: the tables of what its library does to files."""

import os
import re
from functools import partial
from typing import Any

from ..disk import child
from ..programs.model import Use, spread
from ..values import SOME_NAME, UNKNOWN, Text, force
from . import actions, pure
from .calls import Action, Arguments
from .evaluator import Evaluator
from .javascript_tree import translate
from .objects import (
    Closure,
    Method,
    Name,
    OpenFile,
    Pattern,
    dict_of,
    is_known,
    items_of,
    merged,
    or_unknown,
    pairs_of,
    truth,
)
from .pure import on_path, on_text

MAX_CODE = 50_000
# A call that is not in the tables below changes no file if it is one of these.
_HARMLESS = re.compile(
    r"(?!eval$|Function$)\w+$|(console|JSON|Math|Object|Array|String|Number|Date|Promise|Buffer|process|path|os|util|crypto|url|assert)\."
    r"|fs\.(l?stat|access|readlink|realpath|close|write|read|createReadStream)$"
)


def analyse(use: Use, code: str, arguments: list[str]) -> Text:
    body = translate(code, use.shell.budget) if len(code) <= MAX_CODE else None
    if body is None:
        use.shell.opaque(use.name)
        return UNKNOWN
    return JavaScript(use, arguments).follow(body)


class JavaScript(Evaluator):
    def library(self, dotted: str) -> Any:
        if dotted.startswith("process.env."):
            return self.shell.scalar(dotted.removeprefix("process.env."))
        script = "".join(self.arguments[1:2]) if self.use.operands[:1] == self.arguments[1:2] else ""
        folder = "." if self.use.has("-e", "--eval", "-p") else os.path.dirname(script) or "."
        constants = {"process.argv": self.arguments, "__dirname": folder, "path.sep": "/"}
        return constants.get(dotted) or Name(
            re.sub(r"^node:|[./](promises|default|posix)$|Sync$|-extra$", "", dotted[:200])
        )

    def attribute(self, owner: Any, name: str) -> Any:
        if isinstance(owner, dict):
            return owner.get(name, Method(owner, name))
        return pure.length(owner) if name == "length" else Method(owner, name)

    def invoke(self, callee: Name | Method, args: list[Any], keywords: dict[str, Any]) -> Any:
        if isinstance(callee, Method):
            action = _METHODS.get(callee.name)
            return action(Arguments(self, [callee.owner, *args], keywords)) if action else NotImplemented
        if callee.dotted.endswith(".then") and args:
            return self.call(args[0], [Name(callee.dotted.removesuffix(".then"))])
        if action := _FUNCTIONS.get(callee.dotted):
            result = action(Arguments(self, [arg for arg in args if not isinstance(arg, Closure)], keywords))
            for callback in args:
                if isinstance(callback, Closure):
                    self.call(callback, [None, result])
            return result
        if not _HARMLESS.match(callee.dotted):
            self.shell.opaque(self.use.name)
        return NotImplemented


def _require(call: Arguments) -> Any:
    module = call.path
    if module.endswith(".json"):
        return pure.parsed_json(actions.read_text(call))
    if not re.fullmatch(r"node:.*|fs(/promises)?|path|os|util|crypto|url|assert|child_process", module):
        call.shell.opaque(call.by)
    if not re.fullmatch(r"[a-z_:/-]+", module):
        return UNKNOWN
    # `node:fs/promises` takes two steps to become `fs`.
    return call.evaluator.library(call.evaluator.library(module).dotted)


def _write_stream(call: Arguments) -> OpenFile:
    call.shell.write(call.path, call.by)
    return OpenFile(call.path, True)


def _list_folder(call: Arguments) -> list[Any]:
    names = actions.list_folder(call)
    if not call.option("withFileTypes"):
        return names
    paths = [child(call.path, name) for name in names]
    return [{"name": name, **_status(path)} for name, path in zip(names, paths, strict=True)]


def _status(path: str) -> dict[str, Any]:
    return {"isDirectory": Method(path, "#folder"), "isFile": Method(path, "#file")}


def _parts(path: str) -> dict[str, str]:
    folder, base = os.path.split(path)
    name, extension = os.path.splitext(base)
    return {"dir": folder, "base": base, "name": name, "ext": extension}


def _relative(call: Arguments) -> str:
    start, end = call.shell.resolve(call.path), call.shell.resolve(call.target, follow=False)
    return UNKNOWN if UNKNOWN in start + end else os.path.relpath(end, start)


def _temporary_folder(call: Arguments) -> str:
    call.shell.make_folder(path := call.path + "XXXXXX", call.by)
    return path


def _spawn(call: Arguments) -> str:
    words = call.get(1)
    return force(actions.start_command(call, [call.get(0), *(words if isinstance(words, list) else [])]))


class _Map(list[Any]):
    """A Map, as the pairs that a loop over it gets."""


def _entries(call: Arguments) -> list[Any]:
    whole = call.get(0)
    if isinstance(whole, _Map):
        return [pair if isinstance(pair, list) and len(pair) == 2 else [UNKNOWN, UNKNOWN] for pair in whole]
    return [list(pair) for pair in enumerate(whole)] if isinstance(whole, list) else [[SOME_NAME, UNKNOWN]]


def _mapped(call: Arguments) -> list[Any]:
    return [call.evaluator.call(call.get(1), [item, key]) for key, item in _entries(call)]


def _filtered(call: Arguments) -> list[Any]:
    return pure.selected(items_of(call.get(0)), _mapped(call))


def _pattern(call: Arguments) -> Pattern:
    letters = call.text(1, default="")
    flags = sum(flag.value for letter, flag in (("i", re.I), ("m", re.M), ("s", re.S)) if letter in letters)
    return Pattern(UNKNOWN if UNKNOWN in letters else call.text(0), flags)


def _replaced(call: Arguments) -> Any:
    if isinstance(pattern := call.get(1), Pattern):
        replacement = re.sub(r"\$(?=[0-9])", r"\\", call.text(2).replace("\\", "\\\\"))
        return pure.substituted(call, pattern, replacement, call.text(0))[0]
    return on_text("replace", needs_all=False)(call)


def _matched(call: Arguments, pattern: Any, text: str) -> Any:
    return pure.matched(call, pattern, text) if isinstance(pattern, Pattern) else NotImplemented


def _tested(call: Arguments) -> Any:
    found = _matched(call, call.get(0), call.text(1))
    return found if found is NotImplemented else or_unknown(truth(found))


def _includes(call: Arguments) -> Any:
    whole, item = call.get(0), call.text(1)
    return item in whole if isinstance(whole, str | list) and is_known(whole) and is_known(item) else UNKNOWN


def _sliced(call: Arguments) -> Any:
    whole, start, end = call.get(0), call.get(1, default=0), call.get(2, default=None)
    if isinstance(whole, str | list) and isinstance(start, int) and isinstance(end, int | None):
        return whole[start:end] if is_known(whole) else UNKNOWN
    return UNKNOWN


_FUNCTIONS: dict[str, Action] = spread(
    {
        "require process.getBuiltinModule": _require,
        "util.promisify": lambda call: call.get(0),
        "fs.writeFile fs.outputFile fs.writeJson fs.truncate": actions.write_text,
        "fs.appendFile": partial(actions.write_text, append=True),
        "fs.createWriteStream": _write_stream,
        "fs.open": actions.open_file,
        "fs.readFile": actions.read_text,
        "fs.unlink": actions.remove,
        "fs.rm fs.rmdir fs.remove": partial(actions.remove, tree=True),
        "fs.mkdir fs.ensureDir": actions.make_folder,
        "fs.mkdtemp": _temporary_folder,
        "fs.copyFile fs.cp fs.copy": actions.copy,
        "fs.rename fs.move": actions.rename,
        "fs.symlink": actions.link,
        "fs.link": partial(actions.link, symbolic=False),
        "fs.chmod fs.chown fs.utimes": actions.change_mode,
        "fs.exists": actions.is_kind("file", "folder", "special"),
        "fs.stat fs.lstat": lambda call: _status(call.path),
        "fs.readdir": _list_folder,
        "fs.glob": actions.find_files,
        "path.join": lambda call: re.sub("//+", "/", pure.joined("/", call.values)),
        "path.resolve": actions.absolute,
        "path.dirname": on_path(os.path.dirname),
        "path.parse": on_path(_parts),
        "path.relative": _relative,
        "path.normalize": on_path(os.path.normpath),
        "path.basename": on_path(lambda path, suffix="": os.path.basename(path).removesuffix(suffix)),
        "path.extname": on_path(lambda path: os.path.splitext(path)[1]),
        "process.exit": lambda call: call.evaluator.leave(),
        "process.cwd": lambda call: call.shell.state.cwd,
        "process.chdir": lambda call: call.shell.enter(call.path),
        "process.env.get": actions.variable,
        "os.tmpdir": lambda call: call.shell.scalar("TMPDIR"),
        "os.homedir": lambda call: call.shell.scalar("HOME"),
        "child_process.exec": lambda call: force(actions.start_command(call, call.text(0))),
        "child_process.spawn child_process.execFile": _spawn,
        "Object.entries": lambda call: pairs_of(call.get(0)),
        "Object.fromEntries": lambda call: dict_of(items_of(call.get(0))),
        "RegExp": _pattern,
        "Map": lambda call: _Map(items_of(call.get(0, default=[]))),
        "Object.keys Array.from Set Promise.all": lambda call: items_of(call.get(0)),
        "Object.values": lambda call: [pair[-1] for pair in pairs_of(call.get(0))],
        "console.log": actions.printed,
        "JSON.parse": lambda call: pure.parsed_json(call.text(0)),
        "Date.now": lambda call: SOME_NAME,
        "String": lambda call: call.text(0),
    }
)

_METHODS: dict[str, Action] = spread(
    {
        "forEach map": _mapped,
        "filter": _filtered,
        "entries": _entries,
        "set": lambda call: pure.append(call, [call.values[1:]]),
        "flatMap": lambda call: pure.flattened(_mapped(call)),
        "flat": lambda call: pure.flattened(items_of(call.get(0))),
        "concat": lambda call: pure.flattened(call.values) if isinstance(call.get(0), list) else UNKNOWN,
        "then": lambda call: call.evaluator.call(call.get(1), call.values[:1]),
        "push unshift add": lambda call: pure.append(call, call.values[1:]),
        "join": lambda call: pure.joined(call.get(1, default=","), call.get(0)),
        "sort toString reverse padStart": lambda call: call.get(0),
        "replace replaceAll": _replaced,
        "includes has": _includes,
        "test": _tested,
        "match": lambda call: _matched(call, call.get(1), call.text(0)),
        "some": lambda call: pure.holds_for_any(_mapped(call)),
        "every": lambda call: pure.holds_for_all(_mapped(call)),
        "find": lambda call: merged(_filtered(call) or [None]),
        "pop": lambda call: pure.take(call, -1),
        "shift": lambda call: pure.take(call, 0),
        "slice substring": _sliced,
        "indexOf": on_text("find"),
        "lastIndexOf": on_text("rfind"),
        "split": on_text("split"),
        "trim": on_text("strip", needs_all=False),
        "toLowerCase": on_text("lower", needs_all=False),
        "startsWith": on_text("startswith"),
        "endsWith": on_text("endswith"),
        "#folder": actions.is_kind("folder"),
        "#file": actions.is_kind("file"),
    }
)
