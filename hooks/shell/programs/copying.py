"""cp, mv, ln, install and rsync: programs whose last operand says where the others go."""

import os
import re
from collections.abc import Callable

from ..disk import Entry, child
from ..patterns import matches_path
from ..shell import Shell, is_stream
from ..values import UNKNOWN
from .model import Use

_REMOTE = re.compile(r"[^/]+:")


def destination_in(shell: Shell, source: str, target: str) -> str:
    """Where a file lands when it is sent to `target`, which may be a folder."""
    is_folder = target.endswith("/") or shell.kind(target) == "folder"
    return child(target, _name(source)) if is_folder else target


def _name(path: str) -> str:
    return path.rstrip("/").rpartition("/")[2]


def _pairs(use: Use, link_is_file: bool = False) -> list[tuple[str, str]]:
    """Each source, with the path that it gets."""
    sources, folder = use.operands, use.value("-t", "--target-directory")
    if folder is None:
        if len(sources) < 2:
            if sources and UNKNOWN in sources[0]:
                use.shell.unresolved()
            return []
        *sources, folder = sources
        exact = use.has("-T", "--no-target-directory") or (
            link_is_file and use.shell.kind(folder, False) == "link"
        )
        if len(sources) == 1 and (
            exact or (use.shell.kind(folder) != "folder" and not _must_be_folder(use, folder))
        ):
            return [(sources[0], folder.rstrip("/") or folder)]
    return [(source, child(folder, source if use.has("--parents") else _name(source))) for source in sources]


def _must_be_folder(use: Use, target: str) -> bool:
    return target.endswith("/") and use.shell.kind(use.operands[0]) != "folder"


def _keeps_old(use: Use, destination: str) -> bool:
    """Applies the options that protect a file in the way. Returns whether the file is left alone."""
    if use.shell.kind(destination, follow=False) in ("missing", "folder"):
        return False
    if use.has("-b", "--backup"):
        use.shell.write(destination + (use.value("-S", "--suffix") or "~"), use.name, follow=False)
    return use.has("--no-clobber") or (use.name != "ln" and use.has("-n"))


def copy_path(shell: Shell, by: str, source: str, destination: str, keep_links: bool = False) -> None:
    """Copies a file, or merges a folder into `destination`."""
    if is_stream(source):
        shell.write(destination, by, shell.text_of(source))
    elif not is_stream(destination):
        shell.read(source, by, tree=True)
        origin = shell.resolve(source, follow=not keep_links)
        _copy(shell, by, origin, shell.resolve(destination, follow=shell.disk.kind(origin) != "link"))


def _copy(shell: Shell, by: str, source: str, destination: str) -> None:
    disk = shell.disk
    is_folder = disk.kind(source) == "folder"
    if is_folder and disk.kind(destination) == "folder":
        for name in disk.names(source):
            _copy(shell, by, child(source, name), disk.resolve(destination, name))
        return
    old = disk.entry(destination)
    if old.twin:
        shell.record(old.twin, by, "write")
    if (
        shell.record(destination, by, "write", is_folder)
        and not shell.lacks(source)
        and not shell.lacks_folder_for(destination)
    ):
        disk.copy(source, destination)


def move_path(shell: Shell, by: str, source: str, destination: str) -> None:
    origin, target = shell.resolve(source.rstrip("/") or source, False), shell.resolve(destination, False)
    is_folder = shell.disk.kind(origin) == "folder"
    known = shell.record(target, by, "write", is_folder)
    if origin == target or shell.lacks(origin) or (known and shell.lacks_folder_for(target)):
        shell.record(origin, by, "delete", is_folder)
        return
    if known:
        shell.disk.copy(origin, target)
    shell.remove(origin, by, tree=is_folder)


def link_path(shell: Shell, by: str, source: str, destination: str, symbolic: bool) -> None:
    target = shell.resolve(destination, follow=False)
    entry = Entry("link", text=source) if symbolic else Entry("file", twin=shell.resolve(source))
    if shell.record(target, by, "write"):
        shell.disk.put(target, entry)


def copy(use: Use) -> None:
    keep_links = use.has("-a", "--archive", "-P", "-d", "-r", "-R", "--no-dereference") and not use.has("-L")
    for source, destination in _pairs(use):
        if _keeps_old(use, destination):
            continue
        if use.has("-s", "--symbolic-link", "-l", "--link") and use.shell.kind(source) != "folder":
            link_path(use.shell, use.name, source, destination, use.has("-s", "--symbolic-link"))
            continue
        if use.has("--parents"):
            use.shell.disk.make_folders(os.path.dirname(use.shell.resolve(destination)))
        if use.has("--remove-destination"):
            use.shell.remove(destination, use.name, if_there=True)
        copy_path(use.shell, use.name, source, destination, keep_links)


def move(use: Use) -> None:
    for source, destination in _pairs(use):
        if not _keeps_old(use, destination):
            move_path(use.shell, use.name, source, destination)


def link(use: Use) -> None:
    if len(use.operands) == 1 and not use.has("-t", "--target-directory"):
        use.operands.append(".")
    for source, destination in _pairs(use, link_is_file=use.has("-n", "-h", "--no-dereference")):
        _keeps_old(use, destination)
        target = use.shell.resolve(source) if use.has("-r", "--relative") else source
        link_path(use.shell, use.name, target, destination, use.has("-s", "--symbolic"))


def install(use: Use) -> None:
    shell = use.shell
    if use.has("-d", "--directory"):
        for folder in use.operands:
            shell.make_folder(folder, use.name)
        return
    for source, destination in _pairs(use):
        _keeps_old(use, destination)
        shell.read(source, use.name)
        shell.disk.make_folders(os.path.dirname(shell.resolve(destination, follow=False)))
        shell.write(
            destination, use.name, use.deferred(lambda _, path=source: shell.text_of(path)), follow=False
        )


def synchronise(use: Use) -> None:
    """rsync, and scp, which is much the same without the filters."""
    shell = use.shell
    if len(use.operands) < 2:
        return
    *sources, target = use.operands
    excluded = _filter(use)
    for source in sources:
        if _REMOTE.match(source):
            if not _REMOTE.match(target):
                shell.write(destination_in(shell, source.partition(":")[2] + UNKNOWN, target), use.name)
            continue
        shell.read(source, use.name, tree=True)
        is_folder = shell.kind(source) == "folder"
        name = "" if source.endswith(("/", "/.")) or source == "." else _name(source)
        if use.has("-R", "--relative"):
            name = source.rpartition("/./")[2].strip("/")
        into_folder = is_folder or len(sources) > 1 or use.has("-R", "--relative")
        if not is_folder and excluded(name):
            continue
        if _REMOTE.match(target):
            pass
        elif use.has("--files-from"):
            for line in shell.text_of(use.value("--files-from") or "").split():
                copy_path(shell, use.name, child(source, line), child(target, line))
        elif is_folder:
            _mirror(use, source, child(target, name), name, excluded)
        else:
            destination = child(target, name) if into_folder else destination_in(shell, source, target)
            shell.write(destination, use.name, follow=False)
        if use.has("--remove-source-files"):
            below = shell.disk.walk(shell.resolve(source))
            files = [child(source, path) for path, kind in below if kind != "folder" and not excluded(path)]
            for path in files if is_folder else [source]:
                shell.remove(path, use.name)


def _filter(use: Use) -> Callable[[str], bool]:
    """Whether rsync leaves a path out: the first rule that matches it, or a folder above it, decides."""
    rules = []
    for arg, following in zip(use.args, [*use.args[1:], ""], strict=True):
        name, equals, value = arg.partition("=")
        if name in ("--include", "--exclude"):
            rules.append((name == "--exclude", value if equals else following))
        elif name in ("-f", "--filter"):
            verb, _, glob = (value if equals else following).partition(" ")
            if verb in ("-", "exclude", "+", "include"):
                rules.append((verb in ("-", "exclude"), glob))

    def excluded(path: str) -> bool:
        use.shell.budget.spend(len(rules))
        return next((out for out, glob in rules if glob != "*/" and matches_path(glob, path)), False)

    return excluded


def _mirror(use: Use, source: str, destination: str, name: str, excluded: Callable[[str], bool]) -> None:
    shell, disk = use.shell, use.shell.disk
    origin, target = shell.resolve(source), shell.resolve(destination)
    if disk.kind(target) != "folder":
        _copy(shell, use.name, origin, target)
        return
    prefix = f"{name}/" if name else ""
    wanted = {path: kind for path, kind in disk.walk(origin) if not excluded(prefix + path)}
    if any(option.startswith("--del") for option in use.options):
        for path, kind in list(disk.walk(target)):
            if path not in wanted and (use.has("--delete-excluded") or not excluded(prefix + path)):
                shell.remove(child(target, path), use.name, tree=kind == "folder", if_there=True)
    for path, kind in wanted.items():
        there = disk.kind(child(target, path)) != "missing"
        if use.has("--ignore-existing" if there else "--existing"):
            continue
        if kind == "folder":
            shell.make_folder(child(target, path), use.name)
        else:
            _copy(shell, use.name, child(origin, path), child(target, path))
