"""The tables of what Python's library does to files and processes."""

import os
import re
from collections.abc import Callable
from functools import partial
from pathlib import PurePosixPath
from typing import Any

from ..disk import child
from ..programs.archives import unpack
from ..programs.copying import copy_path, move_path
from ..programs.model import spread
from ..values import UNKNOWN, force
from . import actions
from .calls import Action, Arguments
from .objects import Archive, Instance, Name, OpenFile, PathObject, Walk, is_known, text_of
from .pure import on_path, parsed_json

_ARCHIVE_SUFFIXES = {"gztar": ".tar.gz", "bztar": ".tar.bz2", "xztar": ".tar.xz"}


def _as_path(action: Action) -> Action:
    def apply(call: Arguments) -> Any:
        result = action(call)
        if isinstance(result, list):
            return [PathObject(one) for one in result]
        return PathObject(text_of(result))

    return apply


def _pure(method: str) -> Action:
    """A method of paths that does not look at the disk."""

    def apply(path: str, *args: str) -> Any:
        if method.endswith("match") and sum(map(len, args)) > 100:
            return UNKNOWN
        result = getattr(PurePosixPath(path), method)(*args)
        if isinstance(result, bool):
            return UNKNOWN if UNKNOWN in "".join((path, *args)) else result
        return str(result)

    return on_path(apply)


def _status(call: Arguments) -> Instance:
    return Instance({"st_size": actions.size(call)})


def _with_suffix(call: Arguments) -> PathObject:
    return PathObject(os.path.splitext(call.path)[0] + call.text(1, "suffix"))


def _transfer(act: Callable[..., None], into: bool = False) -> Action:
    """A method that copies or moves a path to its target, or `into` it, and returns the new path."""

    def apply(call: Arguments) -> PathObject:
        target = child(call.target, os.path.basename(call.path.rstrip("/"))) if into else call.target
        act(call.shell, call.by, call.path, target)
        return PathObject(target)

    return apply


def _link_to(call: Arguments, symbolic: bool) -> None:
    call.values = call.values[1::-1]
    actions.link(call, symbolic)


def _home(call: Arguments) -> str:
    return re.sub(r"^~(?=/|$)", lambda _: call.shell.scalar("HOME"), call.text(0, default="~"))


def _expanded(call: Arguments) -> str:
    return re.sub(r"\$\{?(\w+)\}?", lambda name: call.shell.scalar(name[1])[:1000], call.text(0)[:1000])


def _children(call: Arguments) -> list[str]:
    return [child(call.text(0, default="."), name) for name in actions.list_folder(call)]


def _walk(call: Arguments, spelled: Callable[[str], Any] = str) -> list[Any]:
    disk, top = call.shell.disk, call.shell.resolve(call.path)
    if UNKNOWN in top:
        return [[spelled(call.path), [UNKNOWN], [UNKNOWN]]]
    levels: dict[str, list[Any]] = {"": [spelled(call.path), [], []]}
    for path, kind in disk.walk(top, lambda name: name == ".git"):
        folder, _, name = path.rpartition("/")
        levels[folder][1 if kind == "folder" else 2].append(name)
        if kind == "folder":
            levels[path] = [spelled(child(call.path, path)), [], []]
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


def _extract_one(call: Arguments) -> Any:
    if not isinstance(call.get(0), Archive):
        return NotImplemented
    call.shell.write(path := child(call.text(2, "path", default="."), call.text(1, "member")), call.by)
    return path


def _make_archive(call: Arguments) -> None:
    kind = call.text(1, "format")
    call.shell.write(call.text(0, "base_name") + _ARCHIVE_SUFFIXES.get(kind, f".{kind}"), call.by)


def _saves(call: Arguments) -> Any:
    """A method such as `to_csv`, which writes if it is given a file's name."""
    path = call.text(1, "path", "fname", "filename")
    if "." in path or "/" in path:
        call.shell.write(path, call.by)
    return NotImplemented


def _xml_tree(call: Arguments) -> Instance:
    call.shell.read(call.path, call.by)
    return Instance({"write": Name("xml.etree.ElementTree.ElementTree.write")})


def _write_xml(call: Arguments) -> None:
    if isinstance(call.get(0), str | PathObject):
        call.shell.write(call.path, call.by)


def _dump(call: Arguments, file: Any) -> None:
    if isinstance(file, OpenFile):
        call.shell.write(file.path, call.by)


def _temporary_file(call: Arguments) -> OpenFile:
    return OpenFile(actions.temporary(call, is_folder=False), writing=True)


def _download(call: Arguments) -> None:
    call.shell.write(call.text(1, "filename", default=""), call.by)


def _connect(call: Arguments) -> str:
    if call.path != ":memory:" and is_known(call.path) and call.shell.kind(call.path) == "missing":
        call.shell.write(call.path, call.by)
    call.shell.opaque(call.by)
    return UNKNOWN


def _open_database(call: Arguments) -> str:
    if call.text(1, "flag", default="c") != "r":
        call.shell.write(call.path, call.by)
    return UNKNOWN


def _file_text(call: Arguments) -> str:
    file = call.get(0)
    return call.shell.text_of(file.path) or UNKNOWN if isinstance(file, OpenFile) else UNKNOWN


def _file_lines(call: Arguments) -> list[str]:
    text = _file_text(call)
    return text.splitlines(keepends=True) if UNKNOWN not in text and text.count("\n") < 200 else [UNKNOWN]


def _output_of(call: Arguments) -> str:
    return force(actions.start_command(call, call.get(0, "args", "cmd", "command")))


def _run(call: Arguments) -> Instance:
    output = actions.start_command(call, call.get(0, "args", "cmd", "command"))
    if call.option("capture_output") or call.option("stdout"):
        return Instance({"stdout": force(output)})
    call.evaluator.printed.append(output)
    return Instance({})


def _print(call: Arguments) -> None:
    if file := call.option("file"):
        _dump(call, file)
    else:
        actions.printed(call, text_of(call.keywords.get("end", "\n")))


# These write whatever library they belong to, as methods or as functions.
SAVING: dict[str, Action] = spread(
    {"to_csv to_json to_excel to_parquet to_pickle savefig savetxt save": _saves}
)

FUNCTIONS: dict[str, Action] = spread(
    {
        "open io.open io.FileIO codecs.open gzip.open bz2.open lzma.open zstd.open": actions.open_file,
        "gzip.GzipFile bz2.BZ2File lzma.LZMAFile zstd.ZstdFile": actions.open_file,
        "logging.FileHandler logging.handlers.RotatingFileHandler": partial(
            actions.open_file, default_mode="a"
        ),
        "xml.etree.ElementTree.parse xml.etree.ElementTree.ElementTree": _xml_tree,
        "xml.etree.ElementTree.ElementTree.write": _write_xml,
        "os.open": _open_descriptor,
        "os.remove os.unlink os.rmdir os.removedirs": actions.remove,
        "shutil.rmtree": partial(actions.remove, tree=True),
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
        "os.path.expandvars": _expanded,
        "os.path.exists": actions.is_kind("file", "folder", "special"),
        "os.path.isfile": actions.is_kind("file"),
        "os.path.isdir": actions.is_kind("folder"),
        "os.path.islink": actions.is_kind("link"),
        "os.path.getsize": actions.size,
        "os.stat": _status,
        "shutil.copy shutil.copy2 shutil.copyfile shutil.copytree": actions.copy,
        "shutil.move": actions.move,
        "shutil.copymode shutil.copystat": lambda call: call.shell.touch(call.target, call.by),
        "shutil.make_archive": _make_archive,
        "shutil.unpack_archive": _extract,
        "zipfile.ZipFile tarfile.open tarfile.TarFile": _open_archive,
        "sqlite3.connect": _connect,
        "shelve.open dbm.open": _open_database,
        "urllib.request.urlretrieve": _download,
        "fileinput.input fileinput.FileInput": _edit_in_place,
        "glob.glob glob.iglob": actions.find_files,
        "pathlib.Path pathlib.PurePath pathlib.PosixPath": _as_path(on_path(os.path.join)),
        "pathlib.Path.cwd": _as_path(lambda call: call.shell.state.cwd),
        "pathlib.Path.home": _as_path(_home),
        "tempfile.mkdtemp tempfile.TemporaryDirectory": partial(actions.temporary, is_folder=True),
        "tempfile.mktemp": partial(actions.temporary, is_folder=False),
        "tempfile.mkstemp": lambda call: [3, actions.temporary(call, is_folder=False)],
        "tempfile.NamedTemporaryFile tempfile.TemporaryFile": _temporary_file,
        "tempfile.gettempdir": lambda call: call.shell.scalar("TMPDIR"),
        "json.dump yaml.dump yaml.safe_dump pickle.dump": lambda call: _dump(
            call, call.get(1, "fp", "stream")
        ),
        "print": _print,
        "sys.stdout.write": partial(actions.printed, end=""),
        "json.load": lambda call: parsed_json(_file_text(call)),
        "logging.basicConfig": lambda call: call.shell.write(text_of(call.option("filename") or ""), call.by),
    }
)

PATH_METHODS: dict[str, Action] = spread(
    {
        "write_text write_bytes": actions.write_text,
        "read_text read_bytes": actions.read_text,
        "open": actions.open_file,
        "touch": actions.touch,
        "chmod": actions.change_mode,
        "unlink rmdir": actions.remove,
        "mkdir": actions.make_folder,
        "rename replace move": _transfer(move_path),
        "move_into": _transfer(move_path, into=True),
        "copy": _transfer(copy_path),
        "copy_into": _transfer(copy_path, into=True),
        "walk": partial(_walk, spelled=PathObject),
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
        "stat": _status,
        "with_name": _as_path(_pure("with_name")),
        "with_stem": _as_path(_pure("with_stem")),
        "relative_to": _as_path(_pure("relative_to")),
        "is_relative_to": _pure("is_relative_to"),
        "match": _pure("match"),
        "full_match": _pure("full_match"),
    }
)

METHODS: dict[str, Action] = SAVING | spread(
    {
        "write writelines": actions.write_to_open_file,
        "read": _file_text,
        "readlines __iter__": _file_lines,
        "extractall": _extract,
        "extract": _extract_one,
    }
)
