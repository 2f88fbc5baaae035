"""Inline Python: its imports, and which table of its library a call is looked up in."""

import ast
import os
import re
import sys
import warnings
from pathlib import PurePosixPath
from typing import Any

from ..programs.model import Use
from ..values import UNKNOWN, Text
from . import python_files, python_values
from .calls import Arguments
from .evaluator import Evaluator
from .objects import Method, Name, OpenFile, PathObject, is_known

MAX_CODE = 200_000
_FILENAME = "<inline program>"
warnings.filterwarnings("ignore", module=_FILENAME)

# A call into one of these modules that is in no table changes no file.
_HARMLESS = re.compile(
    r"(?!exec$|eval$)\w+$|(os\.(path|environ)|sys|json|re|math|ast|collections|itertools|functools|operator|string|textwrap"
    r"|datetime|time|hashlib|base64|csv|statistics|random|decimal|fractions|uuid|pprint|difflib|tomllib|yaml|struct"
    r"|unicodedata|fnmatch|platform|inspect|typing|copy|html|io|urllib\.parse|sysconfig|keyword|argparse|dataclasses|enum)\."
    r"|os\.(stat|lstat|getpid|access|readlink|cpu_count)$|shutil\.which$"
)
_CONSTANTS = {"__name__": "__main__", "os.sep": "/", "os.path.sep": "/", "os.pardir": "..", "os.curdir": "."}
_PATH_FIELDS = ("parent", "name", "stem", "suffix", "parts", "parents", "path", "info")
_ONLY_OF_PATHS = (
    "write_text",
    "write_bytes",
    "unlink",
    "rmdir",
    "mkdir",
    "touch",
    "symlink_to",
    "copy_into",
    "move_into",
)


def analyse(use: Use, code: str, arguments: list[str]) -> Text:
    use.shell.budget.spend(len(code) // 20)
    try:
        tree = ast.parse(code, _FILENAME) if len(code) <= MAX_CODE else None
    except SyntaxError, ValueError, MemoryError, RecursionError:
        tree = None
    if tree is None:
        use.shell.opaque(use.name)
        return UNKNOWN
    return Python(use, arguments).follow(tree.body)


class Python(Evaluator):
    def visit_Import(self, node: ast.Import) -> None:
        for alias in node.names:
            self._note_import(alias.name)
            top = alias.name.partition(".")[0]
            self.scope[alias.asname or top] = Name(alias.name if alias.asname else top)

    def visit_ImportFrom(self, node: ast.ImportFrom) -> None:
        self._note_import(module := node.module or "")
        for alias in node.names:
            everything = [name.rpartition(".")[2] for name in _FUNCTIONS if name.rpartition(".")[0] == module]
            for name in everything if alias.name == "*" else [alias.name]:
                self.scope[alias.asname or name] = self.library(f"{module}.{name}")

    def _note_import(self, module: str) -> None:
        if module.partition(".")[0] not in {*sys.stdlib_module_names, "yaml"}:
            self.shell.opaque(self.use.name)

    def library(self, dotted: str) -> Any:
        constants = {"sys.argv": self.arguments, "__file__": self.arguments[0], **_CONSTANTS}
        if dotted == "sys.stdin":
            return OpenFile(self.stdin, writing=False)
        if re.fullmatch(r"re\.[A-Z]+", dotted):
            return re.RegexFlag[dotted[3:]].value if dotted[3:] in re.RegexFlag.__members__ else UNKNOWN
        if dotted.startswith("os.O_"):
            return getattr(os, dotted[3:], UNKNOWN)
        return constants.get(dotted) or Name(
            dotted.removeprefix("builtins.").removeprefix("compression.")[:200]
        )

    def attribute(self, owner: Any, name: str) -> Any:
        if isinstance(owner, OpenFile) and name == "name":
            return owner.path
        if not isinstance(owner, PathObject) or name not in _PATH_FIELDS:
            return Method(owner, name)
        if name in ("path", "info") or (owner.text.endswith(UNKNOWN) and name == "parent"):
            return owner
        value = getattr(PurePosixPath(owner.text[:5000]), name)
        if name in ("parents", "parts"):
            return [PathObject(str(one)) if name == "parents" else one for one in value[:50]]
        if name == "parent":
            return PathObject(str(value))
        return UNKNOWN if UNKNOWN in owner.text and not value else value

    def invoke(self, callee: Name | Method, args: list[Any], keywords: dict[str, Any]) -> Any:
        if isinstance(callee, Name):
            action = _FUNCTIONS.get(callee.dotted)
            if action is None and callee.dotted.startswith("pathlib.Path."):
                action = python_files.PATH_METHODS.get(callee.dotted.removeprefix("pathlib.Path."))
            if action is None and not _HARMLESS.match(callee.dotted):
                self.shell.opaque(self.use.name)
                action = python_files.SAVING.get(callee.dotted.rpartition(".")[2])
                args = [UNKNOWN, *args]
        else:
            owner, args = callee.owner, [callee.owner, *args]
            action = _METHODS.get(callee.name)
            if isinstance(owner, PathObject) or (owner == UNKNOWN and callee.name in _ONLY_OF_PATHS):
                action = python_files.PATH_METHODS.get(callee.name)
                if action is None and not callee.name.startswith(("is_", "as_")):
                    self.shell.opaque(self.use.name)
        return action(Arguments(self, args, keywords)) if action else NotImplemented


def _execute(call: Arguments) -> str:
    call.shell.opaque(call.by)
    if is_known(call.text(0)):
        analyse(call.evaluator.use, call.text(0), call.evaluator.arguments)
    return UNKNOWN


_FUNCTIONS = python_files.FUNCTIONS | python_values.FUNCTIONS | {"exec": _execute, "eval": _execute}
_METHODS = python_files.METHODS | python_values.METHODS
