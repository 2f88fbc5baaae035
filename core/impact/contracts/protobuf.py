"""Protobuf files, compared by buf."""

import json
import os
import posixpath
import re
import shutil
import subprocess
import sysconfig
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from ...errors import StewardError
from ..changes import Change, Read, not_analysed
from .nearness import shared_depth

TIMEOUT_SECONDS = 120
_IMPORT = re.compile(rb'(?:^|;)[ \t]*import\s+(?:public\s+|weak\s+)?["\']([^"\']+)["\']', re.M)
# Comments, strings, the start of a custom option, and whatever else.
_TOKEN = re.compile(
    rb"""//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|option\s*\(|\[[\w\s=,"]*\(|\w+|.""", re.S
)
_DEPRECATED = re.compile(rb"(\w+)\s*=\s*-?\d+\s*\[[^\]]*\bdeprecated\s*=\s*true")
# These change generated code but nothing that is sent.
_SOURCE_ONLY = re.compile(r"FILE_SAME_(?!PACKAGE|SYNTAX)|FIELD_SAME_(?:CTYPE|JSTYPE|CPP_|JAVA_)")


def compare(read_old: Read, read_new: Read, changed: list[str], everything: list[str]) -> list[Change]:
    """Compare the `changed` files. `everything` names all .proto files of both versions, to find imports in."""
    buf = shutil.which(
        "buf", path=os.pathsep.join((sysconfig.get_path("scripts"), os.environ.get("PATH", "")))
    )
    if not buf:
        raise StewardError("buf is not installed. Install steward with its `protobuf` extra.")
    modules: dict[str, list[str]] = {}
    roots = _import_roots((read_old, read_new), changed, everything)
    for path in changed:
        root = max((root for root in roots if path.startswith(root)), key=len, default="")
        modules.setdefault(root, []).append(path)
    changes = []
    for root, paths in modules.items():
        with tempfile.TemporaryDirectory(prefix="steward-buf-") as scratch:
            missing = _write_module(Path(scratch, "old"), read_old, [root, *roots], paths)
            missing |= _write_module(Path(scratch, "new"), read_new, [root, *roots], paths)
            found = _breaking(buf, Path(scratch), root, paths[0])
        found += [one for path in paths for one in _deprecations(path, read_old(path), read_new(path))]
        changes += found
        if missing:
            reason = f"its custom options, since {', '.join(sorted(missing))} is not in the repository."
            changes.append(not_analysed(paths[0], reason))
        elif not found:
            changes += [
                Change("compatible", "no-breaking-change", path, "buf finds no breaking change")
                for path in paths
            ]
    return changes


def _deprecations(path: str, old: bytes | None, new: bytes | None) -> Iterator[Change]:
    """Of fields and enum values, which buf says nothing about."""
    before, after = (Counter(_DEPRECATED.findall(data or b"")) for data in (old, new))
    for name in map(bytes.decode, after - before if old else ()):
        yield Change("deprecation", "deprecated", path, f"{name} is deprecated", name)


def _import_roots(reads: tuple[Read, Read], changed: list[str], everything: list[str]) -> list[str]:
    """The folders that imports are written from, as told by where the imported files lie."""
    by_name: dict[str, list[str]] = {}
    for path in everything:
        by_name.setdefault(posixpath.basename(path), []).append(path)
    roots, pending, seen = {}, list(changed), set(changed)
    for path in pending:
        for name in {name for read in reads for name in _imports(read(path))}:
            candidates = [
                one for one in by_name.get(posixpath.basename(name), ()) if f"/{one}".endswith(f"/{name}")
            ]
            if nearest := max(candidates, key=lambda one: shared_depth(one, path), default=None):
                roots[nearest.removesuffix(name)] = None
                if nearest not in seen:
                    seen.add(nearest)
                    pending.append(nearest)
    return list(roots)


def _imports(data: bytes | None) -> list[str]:
    names = (name.decode(errors="replace") for name in _IMPORT.findall(data or b""))
    return [name for name in names if not name.startswith("/") and ".." not in name.split("/")]


def _write_module(folder: Path, read: Read, roots: list[str], paths: list[str]) -> set[str]:
    """Write the files and all that they import, and return the imports that are missing."""
    module = {path.removeprefix(roots[0]): read(path) for path in paths}
    missing, pending = set(), list(module)
    for name in pending:
        for imported in _imports(module[name]):
            if imported not in module and not imported.startswith("google/protobuf/"):
                module[imported] = next(filter(None, (read(root + imported) for root in roots)), None)
                pending.append(imported)
                if module[imported] is None:
                    missing.add(imported)
    # The branch's own buf.yaml is left out, so that it cannot waive a rule.
    module["buf.yaml"] = b"version: v2\nbreaking:\n  use: [PACKAGE]\n"
    # buf refuses an empty module.
    module |= dict.fromkeys(("steward-placeholder.proto", *missing), b'syntax = "proto3";\n')
    for name, data in module.items():
        if data is not None:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(_without_custom_options(data) if missing else data)
    return missing


def _without_custom_options(data: bytes) -> bytes:
    """Most imports from a registry, such as google/api, only bring options. The rest compiles without them."""
    kept, depth, end = [], 0, b""
    for token in _TOKEN.findall(data):
        if not end and token.endswith(b"(") and token.startswith((b"option", b"[")):
            end = b"]" if token.startswith(b"[") else b";"
        elif not end:
            kept.append(token)
        elif token == end and not depth:
            end = b""
        else:
            depth += (token in (b"{", b"[")) - (token in (b"}", b"]"))
            kept.append(b"\n" * token.count(b"\n"))
    return b"".join(kept)


def _breaking(buf: str, scratch: Path, root: str, default_path: str) -> list[Change]:
    command = [buf, "breaking", ".", "--against", "../old", "--error-format", "json"]
    environment = os.environ | {"BUF_CACHE_DIR": str(scratch / "cache")}
    try:
        done = subprocess.run(
            command,
            cwd=scratch / "new",
            capture_output=True,
            encoding="utf-8",
            timeout=TIMEOUT_SECONDS,
            env=environment,
        )
    except subprocess.TimeoutExpired as error:
        raise StewardError(f"buf gave no answer within {TIMEOUT_SECONDS} s.") from error
    if done.returncode not in (0, 100):
        raise StewardError(f"buf failed: {done.stderr.strip()[:300]}")
    changes = []
    for found in map(json.loads, done.stdout.splitlines()):
        named = found.get("path", "<input>")
        path = default_path if named == "<input>" else root + named.removeprefix("../old/")
        if found["type"] == "COMPILE":
            raise StewardError(f"{path}:{found.get('start_line', 1)}: {found['message']}")
        names = [name for name in re.findall(r'"([^"]+)"', found["message"]) if not name.isdecimal()]
        kind = "behavior" if _SOURCE_ONLY.match(found["type"]) else "breaking"
        rule = found["type"].lower().replace("_", "-")
        changes.append(
            Change(kind, rule, path, found["message"].removesuffix("."), names[0] if names else "")
        )
    return changes
