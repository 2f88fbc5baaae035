"""Inline Python: the tables of what its library does to files."""

import ast
import os
import re
import sys
import threading
import warnings
from functools import partial
from pathlib import PurePosixPath
from typing import Any

from ..disk import child
from ..patterns import matches
from ..programs.archives import unpack
from ..programs.model import Use, spread
from ..values import SOME_NAME, UNKNOWN, Text, force
from . import actions
from .actions import Action, Arguments, on_path, on_text
from .evaluator import Evaluator
from .objects import (
    MAX_ITEMS,
    Archive,
    Instance,
    Method,
    Name,
    OpenFile,
    PathObject,
    Walk,
    is_known,
    items_of,
    text_of,
)

MAX_CODE = 200_000
_FILENAME = "<inline program>"
# CPython 3.11's parser keeps its depth count in shared state.
_PARSING = threading.Lock()
warnings.filterwarnings("ignore", module=_FILENAME)

# A call into one of these modules that is not in the tables below changes no file.
_HARMLESS = re.compile(
    r"(?!exec$|eval$)\w+$|(os\.(path|environ)|sys|json|re|math|ast|collections|itertools|functools|operator|string|textwrap"
    r"|datetime|time|hashlib|base64|csv|statistics|random|decimal|fractions|uuid|pprint|difflib|tomllib|yaml|struct"
    r"|unicodedata|fnmatch|platform|inspect|typing|copy|html|io|urllib\.parse|sysconfig|keyword|argparse)\."
    r"|os\.(stat|lstat|getpid|access|readlink|cpu_count)$|shutil\.which$"
)
_CONSTANTS = {"__name__": "__main__", "os.sep": "/", "os.path.sep": "/", "os.pardir": "..", "os.curdir": "."}
_ARCHIVE_SUFFIXES = {"gztar": ".tar.gz", "bztar": ".tar.bz2", "xztar": ".tar.xz"}


def analyse(use: Use, code: str, arguments: list[str]) -> Text:
    use.shell.budget.spend(len(code) // 20)
    try:
        with _PARSING:
            tree = ast.parse(code, _FILENAME) if len(code) <= MAX_CODE else None
    except (SyntaxError, ValueError, MemoryError, RecursionError):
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
        if dotted.startswith("os.O_"):
            return getattr(os, dotted[3:], UNKNOWN)
        return constants.get(dotted) or Name(dotted.removeprefix("builtins.")[:200])

    def attribute(self, owner: Any, name: str) -> Any:
        if isinstance(owner, OpenFile) and name == "name":
            return owner.path
        if not isinstance(owner, PathObject) or name not in _PATH_FIELDS:
            return Method(owner, name)
        if name == "path" or (owner.text.endswith(UNKNOWN) and name == "parent"):
            return owner
        value = getattr(PurePosixPath(owner.text[:5000]), name)
        if name in ("parents", "parts"):
            return [PathObject(str(one)) if name == "parents" else one for one in value[:50]]
        return (
            PathObject(str(value))
            if name == "parent"
            else UNKNOWN
            if UNKNOWN in owner.text and not value
            else value
        )

    def invoke(self, callee: Name | Method, args: list[Any], keywords: dict[str, Any]) -> Any:
        if isinstance(callee, Name):
            action = _FUNCTIONS.get(callee.dotted)
            if action is None and not _HARMLESS.match(callee.dotted):
                self.shell.opaque(self.use.name)
                action = _saves if callee.dotted.rpartition(".")[2] in _SAVING else None
                args = [UNKNOWN, *args]
        else:
            owner, args = callee.owner, [callee.owner, *args]
            action = _METHODS.get(callee.name)
            if isinstance(owner, PathObject) or (owner == UNKNOWN and callee.name in _ONLY_OF_PATHS):
                action = _PATH_METHODS.get(callee.name)
        return action(Arguments(self, args, keywords)) if action else NotImplemented


def _as_path(action: Action) -> Action:
    def apply(call: Arguments) -> Any:
        result = action(call)
        return (
            [PathObject(one) for one in result] if isinstance(result, list) else PathObject(text_of(result))
        )

    return apply


def _pure_path(method: str) -> Action:
    return _as_path(on_path(lambda path, *args: str(getattr(PurePosixPath(path), method)(*args))))


def _with_suffix(call: Arguments) -> PathObject:
    return PathObject(os.path.splitext(call.path)[0] + call.text(1, "suffix"))


def _renamed(call: Arguments) -> PathObject:
    actions.rename(call)
    return PathObject(call.target)


def _link_to(call: Arguments, symbolic: bool) -> None:
    call.values = call.values[1::-1]
    actions.link(call, symbolic)


def _home(call: Arguments) -> str:
    return re.sub(r"^~(?=/|$)", lambda _: call.shell.scalar("HOME"), call.text(0, default="~"))


def _children(call: Arguments) -> list[str]:
    return [child(call.text(0, default="."), name) for name in actions.list_folder(call)]


def _walk(call: Arguments) -> list[Any]:
    disk, top = call.shell.disk, call.shell.resolve(call.path)
    if UNKNOWN in top:
        return [[call.path, [UNKNOWN], [UNKNOWN]]]
    levels: dict[str, list[Any]] = {"": [call.path, [], []]}
    for path, kind in disk.walk(top, lambda name: name == ".git"):
        folder, _, name = path.rpartition("/")
        levels[folder][1 if kind == "folder" else 2].append(name)
        if kind == "folder":
            levels[path] = [child(call.path, path), [], []]
    return Walk(levels.values())


def _edit_in_place(call: Arguments) -> None:
    files = call.get(0, "files", default=call.evaluator.arguments[1:])
    for path in map(text_of, files if isinstance(files, list) else [files]):
        call.shell.read(path, call.by)
        if call.get(1, "inplace", default=False):
            call.shell.write(path, call.by, follow=False)


def _open_descriptor(call: Arguments) -> str:
    flags = call.get(1, "flags")
    if not isinstance(flags, int) or flags & (os.O_WRONLY | os.O_RDWR | os.O_CREAT):
        call.shell.write(call.path, call.by)
    return UNKNOWN


def _open_archive(call: Arguments) -> Archive:
    call.values = [call.path, call.text(1, "mode", default="r").partition(":")[0]]
    actions.open_file(call)
    return Archive(call.path)


def _extract(call: Arguments) -> None:
    archive = call.get(0)
    path = archive.path if isinstance(archive, Archive) else call.path
    unpack(call.shell, call.by, path, call.text(1, "path", "extract_dir", default="."))


def _make_archive(call: Arguments) -> None:
    kind = call.text(1, "format")
    call.shell.write(call.text(0, "base_name") + _ARCHIVE_SUFFIXES.get(kind, f".{kind}"), call.by)


def _saves(call: Arguments) -> Any:
    """A method such as `to_csv`, which writes if it is given a file's name."""
    path = call.text(1, "path", "fname", "filename")
    if "." in path or "/" in path:
        call.shell.write(path, call.by)
    return NotImplemented


def _write(call: Arguments) -> Any:
    """`file.write(text)`, or the `tree.write(path)` of a library."""
    result = actions.write_to_open_file(call)
    if (
        result is NotImplemented
        and re.fullmatch(r"[\w./-]{1,200}\.xml", call.text(1))
        and call.get(0) == UNKNOWN
    ):
        call.shell.write(call.text(1), call.by)
    return result


def _dump(call: Arguments, file: Any) -> None:
    if isinstance(file, OpenFile):
        call.shell.write(file.path, call.by)


def _connect(call: Arguments) -> str:
    if call.path != ":memory:" and is_known(call.path) and call.shell.kind(call.path) == "missing":
        call.shell.write(call.path, call.by)
    call.shell.opaque(call.by)
    return UNKNOWN


def _file_text(call: Arguments) -> str:
    file = call.get(0)
    return call.shell.text_of(file.path) or UNKNOWN if isinstance(file, OpenFile) else UNKNOWN


def _file_lines(call: Arguments) -> list[str]:
    text = _file_text(call)
    return text.splitlines(keepends=True) if UNKNOWN not in text and text.count("\n") < 200 else [UNKNOWN]


def _format(call: Arguments) -> str:
    values = iter(call.values[1:])

    def field(match: re.Match[str]) -> str:
        key = match[1]
        value = (
            call.get(int(key) + 1)
            if key.isdigit()
            else call.keywords.get(key, UNKNOWN)
            if key
            else next(values, UNKNOWN)
        )
        return text_of(value)[:1000]

    return (
        re.sub(r"\{([A-Za-z_0-9]{0,9}|\w+)(?::[^{}]*)?\}", field, call.text(0))
        if len(call.text(0)) < 5000
        else UNKNOWN
    )


def _range(call: Arguments) -> list[Any]:
    if not 0 < len(call.values) < 3 or not all(isinstance(value, int) for value in call.values):
        return [UNKNOWN]
    numbers = range(*call.values)
    return [UNKNOWN] if numbers[50:] else list(numbers)


def _mapped(call: Arguments) -> list[Any]:
    return [call.evaluator.call(call.get(0), [item]) for item in items_of(call.get(1))[:MAX_ITEMS]]


def _output_of(call: Arguments) -> str:
    return force(actions.start_command(call, call.get(0, "args", "cmd", "command")))


def _run(call: Arguments) -> Instance:
    output = actions.start_command(call, call.get(0, "args", "cmd", "command"))
    if call.option("capture_output") or call.option("stdout"):
        return Instance({"stdout": force(output)}, is_class=False)
    call.evaluator.printed.append(output)
    return Instance({}, is_class=False)


def _print(call: Arguments) -> None:
    if file := call.option("file"):
        _dump(call, file)
    else:
        actions.printed(call, text_of(call.keywords.get("end", "\n")))


def _execute(call: Arguments) -> str:
    call.shell.opaque(call.by)
    if is_known(call.text(0)):
        analyse(call.evaluator.use, call.text(0), call.evaluator.arguments)
    return UNKNOWN


def _attribute(call: Arguments) -> Any:
    return call.evaluator.member(call.get(0), call.text(1))


_PATH_FIELDS = ("parent", "name", "stem", "suffix", "parts", "parents", "path")
_ONLY_OF_PATHS = ("write_text", "write_bytes", "unlink", "rmdir", "mkdir", "touch", "symlink_to")
_SAVING = ("to_csv", "to_json", "to_excel", "to_parquet", "to_pickle", "savefig", "savetxt", "save")

_FUNCTIONS: dict[str, Action] = spread(
    {
        "open io.open codecs.open gzip.open bz2.open lzma.open": actions.open_file,
        "logging.FileHandler": partial(actions.open_file, default_mode="a"),
        "os.open": _open_descriptor,
        "os.remove os.unlink os.rmdir os.removedirs shutil.rmtree": actions.remove,
        "os.mkdir os.makedirs": actions.make_folder,
        "os.rename os.replace os.renames": actions.rename,
        "os.chmod os.chown os.utime shutil.chown": actions.change_mode,
        "os.truncate os.mkfifo": lambda call: call.shell.write(call.path, call.by),
        "os.symlink": actions.link,
        "os.link": partial(actions.link, symbolic=False),
        "os.chdir contextlib.chdir": lambda call: call.shell.enter(call.path),
        "os.getcwd": lambda call: call.shell.state.cwd,
        "os.getenv os.environ.get": actions.variable,
        "os.listdir": actions.list_folder,
        "os.scandir": _as_path(_children),
        "os.walk": _walk,
        "os.system os.popen subprocess.run subprocess.call subprocess.check_call subprocess.Popen": _run,
        "subprocess.check_output subprocess.getoutput": _output_of,
        "os.path.abspath os.path.realpath": actions.absolute,
        "os.path.expanduser": _home,
        "os.path.exists": actions.is_kind("file", "folder", "special"),
        "os.path.isfile": actions.is_kind("file"),
        "os.path.isdir": actions.is_kind("folder"),
        "os.path.islink": actions.is_kind("link"),
        **{
            f"os.path.{name}": on_path(getattr(os.path, name))
            for name in ("join", "dirname", "basename", "splitext", "split", "normpath", "relpath")
        },
        "shutil.copy shutil.copy2 shutil.copyfile shutil.copytree": actions.copy,
        "shutil.move": actions.move,
        "shutil.copymode shutil.copystat": lambda call: call.shell.touch(call.target, call.by),
        "shutil.make_archive": _make_archive,
        "shutil.unpack_archive": _extract,
        "zipfile.ZipFile tarfile.open": _open_archive,
        "sqlite3.connect": _connect,
        "urllib.request.urlretrieve": lambda call: call.shell.write(
            call.text(1, "filename", default=""), call.by
        ),
        "fileinput.input fileinput.FileInput": _edit_in_place,
        "glob.glob glob.iglob": lambda call: actions.glob(call, "", call.path),
        "fnmatch.fnmatch": lambda call: {None: UNKNOWN}.get(hit := matches(call.text(1), call.text(0)), hit),
        "pathlib.Path pathlib.PurePath pathlib.PosixPath": _as_path(on_path(os.path.join)),
        "pathlib.Path.cwd": _as_path(lambda call: call.shell.state.cwd),
        "pathlib.Path.home": _as_path(_home),
        "tempfile.mkdtemp tempfile.TemporaryDirectory": partial(actions.temporary, is_folder=True),
        "tempfile.mktemp": partial(actions.temporary, is_folder=False),
        "tempfile.mkstemp": lambda call: [3, actions.temporary(call, is_folder=False)],
        "tempfile.NamedTemporaryFile tempfile.TemporaryFile": lambda call: OpenFile(
            actions.temporary(call, False), True
        ),
        "tempfile.gettempdir": lambda call: call.shell.scalar("TMPDIR"),
        "json.dump yaml.dump yaml.safe_dump pickle.dump": lambda call: _dump(
            call, call.get(1, "fp", "stream")
        ),
        "print": _print,
        "sys.stdout.write": partial(actions.printed, end=""),
        "json.loads": lambda call: actions.parsed_json(call.text(0)),
        "json.load": lambda call: actions.parsed_json(_file_text(call)),
        "logging.basicConfig": lambda call: call.shell.write(text_of(call.option("filename") or ""), call.by),
        "time.time time.strftime uuid.uuid4 os.getpid datetime.date.today datetime.datetime.now len int": lambda call: (
            SOME_NAME
        ),
        "re.sub": lambda call: actions.substituted(call.text(0), call.text(1), call.text(2)),
        "shlex.split": actions.shell_words,
        "str os.fspath textwrap.dedent": lambda call: call.text(0),
        "list tuple set sorted reversed iter": lambda call: items_of(call.get(0, default=[])),
        "filter": lambda call: items_of(call.get(1)),
        "map": _mapped,
        "next": lambda call: [*items_of(call.get(0)), UNKNOWN][0],
        "enumerate": lambda call: [list(pair) for pair in enumerate(items_of(call.get(0)))],
        "zip": lambda call: [list(row) for row in zip(*map(items_of, call.values[:5]), strict=False)],
        "range": _range,
        "exec eval": _execute,
        "sys.exit exit quit SystemExit": lambda call: call.evaluator.leave(),
        "__import__ importlib.import_module": lambda call: Name(call.text(0)[:200]),
        "getattr": _attribute,
    }
)

_PATH_METHODS: dict[str, Action] = spread(
    {
        "write_text write_bytes": actions.write_text,
        "read_text read_bytes": actions.read_text,
        "open": actions.open_file,
        "touch": actions.touch,
        "chmod": actions.change_mode,
        "unlink rmdir": actions.remove,
        "mkdir": actions.make_folder,
        "rename replace": _renamed,
        "symlink_to": partial(_link_to, symbolic=True),
        "hardlink_to": partial(_link_to, symbolic=False),
        "exists": actions.is_kind("file", "folder", "special"),
        "is_file": actions.is_kind("file"),
        "is_dir": actions.is_kind("folder"),
        "is_symlink": actions.is_kind("link"),
        "iterdir": _as_path(_children),
        "glob": _as_path(lambda call: actions.glob(call, call.path, call.text(1))),
        "rglob": _as_path(lambda call: actions.glob(call, call.path, "**/" + call.text(1))),
        "resolve absolute": _as_path(lambda call: call.shell.resolve(call.path)),
        "expanduser": _as_path(_home),
        "joinpath": _as_path(on_path(os.path.join)),
        "with_suffix": _with_suffix,
        "as_posix __str__": lambda call: call.path,
        **{name: _pure_path(name) for name in ("with_name", "with_stem", "relative_to")},
    }
)

_METHODS: dict[str, Action] = spread(
    {
        "write writelines": _write,
        "read": _file_text,
        "readlines __iter__": _file_lines,
        "extractall": _extract,
        " ".join(_SAVING): _saves,
        "append add": lambda call: actions.append(call, call.values[1:]),
        "insert": lambda call: actions.append(call, call.values[2:]),
        "remove discard": actions.take_out,
        "update setdefault": actions.update,
        "extend": lambda call: actions.append(call, items_of(call.get(1))),
        "items": actions.entries,
        "keys": lambda call: items_of(call.get(0)),
        "values": lambda call: [pair[-1] for pair in actions.entries(call)],
        "format": _format,
        "join": lambda call: actions.joined(call.get(0), call.get(1)),
        "strftime isoformat hexdigest": lambda call: SOME_NAME,
        "get": lambda call: (
            call.get(0).get(call.text(1), UNKNOWN) if isinstance(call.get(0), dict) else UNKNOWN
        ),
        "encode decode": lambda call: call.text(0),
        **{
            name: on_text(name, needs_all=False)
            for name in ("replace", "strip", "rstrip", "lstrip", "lower", "upper")
        },
        **{
            name: on_text(name)
            for name in ("startswith", "endswith", "removeprefix", "removesuffix", "count")
        },
        **{name: on_text(name) for name in ("split", "rsplit", "splitlines", "partition", "rpartition")},
    }
)
