"""Archivers and compressors. An archive is listed to see where its members would land."""

import os
import re
from collections.abc import Callable
lazy import lzma
lazy import tarfile
lazy import zipfile
lazy import zlib

from ..disk import Entry, child
from ..patterns import is_chosen, matches, matches_path
from ..shell import Shell
from ..values import UNKNOWN, force, integer, join_lines, split_lines
from .arguments import Syntax, names
from .model import Program, Use, program
from .roles import fill, read, search, write
from .sed import transform

MAX_ARCHIVE = 8 << 20
MAX_MEMBERS = 3000
# What an archive made earlier in the command holds: this line, then its members.
_LISTING = "\0members\n"
_TAR_VALUES = (
    "-f --file -C --directory -T --files-from -X --exclude-from --exclude --strip-components --transform --xform "
    "-I --use-compress-program -b -H --format --owner --group --mode --mtime --to-command -g --listed-incremental "
    "--index-file"
)
_TAR = Syntax(names(_TAR_VALUES))
_SUFFIXES = {"gzip": ".gz", "pigz": ".gz", "bzip2": ".bz2", "xz": ".xz", "zstd": ".zst", "lz4": ".lz4"}
_UNPACKERS = {"gunzip": "gzip", "bunzip2": "bzip2", "unxz": "xz", "unzstd": "zstd"}


def listing_of(members: list[str]) -> str:
    return _LISTING + join_lines(members)


def _marked(name: str, is_folder: bool) -> str:
    return f"{name}/" if is_folder else name


def members_of(shell: Shell, path: str) -> list[str] | None:
    """The names in an archive, with a slash after each folder, or None if they cannot be told."""
    entry = shell.disk.entry(shell.resolve(path)) if path != "-" else Entry("file", text=shell.stdin.text)
    if entry.kind == "file" and entry.origin:
        return _list_file(shell, entry.origin)
    text = force(entry.text)
    if text.startswith(_LISTING):
        return split_lines(text[len(_LISTING) :])
    return None


def _list_file(shell: Shell, path: str) -> list[str] | None:
    try:
        if os.path.getsize(path) > MAX_ARCHIVE or shell.budget.tired:
            return None
        shell.budget.spend(50)
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                return archive.namelist() if len(archive.filelist) <= MAX_MEMBERS else None
        members = []
        with tarfile.open(path) as archive:
            for member in archive:
                shell.budget.spend(10)
                # Reaching the next header means unpacking all that comes before it.
                if member.offset_data + member.size > 4 * MAX_ARCHIVE or shell.budget.tired:
                    return None
                members.append(_marked(member.name, member.isdir()))
        return members
    except OSError, EOFError, ValueError, tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError:
        return None


def unpack(shell: Shell, by: str, archive: str, folder: str, rename: Callable[[str], str] = str) -> None:
    """`rename` gives the path that each member gets, or nothing for one that is left out."""
    shell.read(archive, by)
    members = members_of(shell, archive)
    if members is None:
        shell.write_below(folder, by)
    for name in filter(None, map(rename, members or [])):
        path = child(folder, name.lstrip("/"))
        if name.endswith("/"):
            shell.make_folder(path, by)
        else:
            shell.disk.make_folders(os.path.dirname(shell.resolve(path, follow=False)))
            shell.write(path, by, follow=False)


def _packed(shell: Shell, folder: str, paths: list[str], excluded: list[str]) -> str:
    members = []
    for path in paths:
        resolved = shell.resolve(os.path.join(folder, path), follow=False)
        members.append(_marked(path.rstrip("/"), shell.disk.kind(resolved) == "folder"))
        members += [
            _marked(child(path, below), kind == "folder") for below, kind in shell.disk.walk(resolved)
        ]
    return listing_of([name for name in members if not any(matches_path(glob, name) for glob in excluded)])


def _tar(use: Use) -> None:
    shell, args = use.shell, use.args
    if args and not args[0].startswith("-"):
        # In the old style, `tar czf a.tgz`, the values of the letters follow in their order.
        words, rest = [], args[1:]
        for option in (f"-{letter}" for letter in args[0][:20]):
            words += [option, rest.pop(0)] if option in _TAR.valued and rest else [option]
        use.options, use.operands = _TAR.parse(words + rest)
    archive = use.value("-f", "--file") or "-"
    folder = os.path.join(".", *use.values("-C", "--directory")[:20])
    if use.has("--to-command", "-I", "--use-compress-program", "--checkpoint-action"):
        shell.opaque(use.name)
    for path in use.values("--index-file", "-g", "--listed-incremental"):
        write(use, path)
    if use.has("-x", "--extract", "--get") and not use.has("-O", "--to-stdout", "--to-command"):
        if use.has("--one-top-level"):
            folder = child(
                folder, use.value("--one-top-level") or os.path.basename(archive).partition(".")[0]
            )
        unpack(shell, use.name, archive, folder, lambda name: _extracted_name(use, name))
    elif use.has("-c", "--create", "-r", "--append", "-u", "--update", "--delete", "-A"):
        listing = use.deferred(lambda _: _packed(shell, folder, use.operands, use.values("--exclude")))
        if archive == "-":
            shell.stdout.append(listing)
        else:
            shell.write(archive, use.name, listing)
        for path in [] if use.has("--delete") else use.operands:
            search(use, os.path.join(folder, path))
            if use.has("--remove-files"):
                shell.remove(os.path.join(folder, path), use.name, tree=True)
    else:
        read(use, archive)
        shell.stdout.append(use.deferred(lambda _: join_lines(members_of(shell, archive) or [UNKNOWN])))


def _extracted_name(use: Use, name: str) -> str:
    use.shell.budget.spend(len(use.args))
    chosen = any(
        matches(glob.rstrip("/") + end, name) is not False for glob in use.operands for end in ("", "/*")
    )
    if (use.operands and not chosen) or any(matches_path(glob, name) for glob in use.values("--exclude")):
        return ""
    for script in use.values("--transform", "--xform"):
        name = transform(use, script, name).removesuffix("\n")
    return "/".join(name.split("/")[integer(use.value("--strip-components")) or 0 :])


def _unzip(use: Use) -> None:
    if not use.operands:
        return
    archive, *globs = use.operands
    unwanted = use.args[use.args.index("-x") + 1 :] if "-x" in use.args else []
    wanted = [glob for glob in globs if glob not in unwanted]

    def rename(name: str) -> str:
        use.shell.budget.spend(len(globs))
        if not is_chosen(name, wanted, unwanted):
            return ""
        return name.rpartition("/")[2] if use.has("-j") else name

    unpack(use.shell, use.name, archive, use.value("-d") or ".", rename)


def _zip(use: Use) -> None:
    if not use.operands or "-" in use.operands[:1]:
        return
    archive, *paths = use.operands
    listing = use.deferred(lambda _: _packed(use.shell, ".", paths, use.values("-x")))
    use.shell.write(archive if "." in os.path.basename(archive) else f"{archive}.zip", use.name, listing)
    for path in paths:
        search(use, path)
        if use.has("-m", "--move"):
            use.shell.remove(path, use.name, tree=True)


def _compress(use: Use, path: str) -> None:
    shell, tool = use.shell, _UNPACKERS.get(use.name, use.name)
    read(use, path)
    if path == "-" or use.has("-c", "--stdout", "--to-stdout", "-t", "--test", "-l", "--list", "-o"):
        return
    if shell.kind(path) == "folder":
        fill(use, path)
        return
    suffix = use.value("-S", "--suffix") or _SUFFIXES[tool]
    unpacking = use.name in _UNPACKERS or use.has("-d", "--decompress")
    result = re.sub(r"\.t[gbx]z$", ".tar", path).removesuffix(suffix) if unpacking else path + suffix
    if shell.record(target := shell.resolve(result), use.name, "write"):
        shell.disk.copy(shell.resolve(path), target)
    if use.has("--rm") or not (use.has("-k", "--keep") or tool in ("zstd", "lz4")):
        shell.remove(path, use.name)


def _passed_through(use: Use) -> str:
    """An archive keeps its members when it is compressed or decompressed in a pipe."""
    members = members_of(use.shell, use.operands[0] if use.operands else "-")
    return UNKNOWN if members is None else listing_of(members)


def _seven_zip(use: Use) -> None:
    verb, archive = [*use.operands, "", ""][:2]
    if verb in ("x", "e"):
        unpack(use.shell, use.name, archive, use.value("-o") or ".")
    elif verb in ("a", "u", "d"):
        write(use, archive)


def _library(use: Use) -> None:
    """ar, whose first word says what it does."""
    key, archive = [*use.args, "", ""][:2]
    if "x" in key:
        fill(use, ".")
    elif not set("rqdms").isdisjoint(key):
        write(use, archive)


TABLE: dict[str, Program] = {
    "ar": program(nature="opaque", handler=_library),
    "tar gtar bsdtar": program(valued=_TAR_VALUES, handler=_tar, output=None),
    "unzip": program(valued="-d -P", dry="-l -t -p -c -v -Z -z", handler=_unzip),
    "zip": program(valued="-x -i -P -b", handler=_zip),
    "7z 7za": program(attached="-o -p -t -m -x", handler=_seven_zip),
    " ".join(_SUFFIXES | _UNPACKERS): program(
        _compress, "-S --suffix", files={"-o": write}, output=_passed_through
    ),
    "zcat gzcat bzcat xzcat": program(read, output=_passed_through),
}
