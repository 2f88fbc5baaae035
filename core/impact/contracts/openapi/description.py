"""One version of a description: its files, and where each `$ref` leads."""

import codecs
import posixpath
import re
from collections.abc import Callable
from functools import cached_property
from typing import Any
from urllib.parse import unquote

import msgspec
from msgspec import Raw

from .... import files, yamlio
from ....errors import StewardError
from ...changes import Read

_REF = re.compile(rb'"\$ref"\s*:\s*("[^"\\]*(?:\\.[^"\\]*)*")')
_ENTRIES = msgspec.json.Decoder(dict[str, Raw])
_SECTIONS = msgspec.json.Decoder(dict[str, dict[str, Raw] | list | str | float | bool | None])


def mapping(value: Any) -> dict[str, Any]:
    return value if type(value) is dict else {}


def sequence(value: Any) -> list[Any]:
    return value if type(value) is list else []


def decoded(node: Any) -> Any:
    try:
        return msgspec.json.decode(node) if type(node) is Raw else node
    except ValueError as error:
        raise StewardError(f"it is not valid JSON: {error}") from error


def refs_in(node: Any) -> list[str]:
    """Every `$ref` under a node. Encoding and searching run in C, ten times faster than a walk."""
    return msgspec.json.decode(b"[%s]" % b",".join(_REF.findall(msgspec.json.encode(node))))


def _parse(data: bytes, path: str, decode_json: Callable[[bytes], Any]) -> Any:
    if path.lower().endswith(".json"):
        try:
            return decode_json(data.removeprefix(codecs.BOM_UTF8))
        except ValueError, RecursionError:
            pass  # JSON is YAML too, and that reader names the line.
    return yamlio.parse(files.decode(data, path), path)


def _outline(data: bytes) -> dict[str, Any]:
    """A description whose path items and named schemas are still text. Few of them ever need decoding."""
    root: dict[str, Any] = _SECTIONS.decode(data)
    for name, section in root.items():
        if name not in ("paths", "definitions"):
            for key, raw in mapping(section).items():
                section[key] = (
                    _ENTRIES.decode(raw) if (name, key) == ("components", "schemas") else decoded(raw)
                )
    return root


class _NotHere(StewardError):
    """The repository does not have what a reference names."""


class Description:
    def __init__(self, read: Read, path: str) -> None:
        self.path = path
        self.broken: dict[str, str] = {}  # each $ref that leads nowhere, and why
        self.unread: set[str] = set()  # those of them behind which a change could be hiding
        self._read = read
        self._written: dict[str, Any] = {}
        self._targets: dict[str, Any] = {}
        self._containers: dict[str, Any] = {}
        data = read(path)
        self.root = {} if data is None else _parse(data, path, _outline)
        if type(self.root) is not dict:
            raise StewardError(f"{path} is not a mapping.")
        self._files: dict[str, Any] = {f"/{path}": self.root}

    def follow(self, node: Any) -> dict[str, Any]:
        """The object at the end of a chain of references, with the keys written beside them."""
        node, seen = mapping(decoded(node)), set()
        while type(ref := node.get("$ref")) is str and ref not in seen:
            seen.add(ref)
            beside = {key: value for key, value in node.items() if key != "$ref"}
            node = mapping(self.target(ref)) | beside if beside else mapping(self.target(ref))
        return node

    def entries(self, node: Any) -> dict[str, Any]:
        """Named things that may not be decoded yet. A split description refers to another file for them all."""
        named = mapping(node)
        return self.follow({"$ref": decoded(named["$ref"])}) | named if "$ref" in named else named

    def target(self, ref: str) -> Any:
        if ref not in self._targets:
            self._targets[ref] = decoded(self.written(ref))
        return self._targets[ref]

    def written(self, ref: str) -> Any:
        """A reference's target, which may not be decoded yet."""
        if ref not in self._written:
            try:
                self._written[ref] = self._locate(ref)
            except StewardError as error:
                self._written[ref], self.broken[ref] = None, error.message
                if not isinstance(error, _NotHere):
                    self.unread.add(ref)
        return self._written[ref]

    @cached_property
    def security_schemes(self) -> dict[str, dict[str, Any]]:
        components = self.follow(self.root.get("components"))
        schemes = self.follow(self.root.get("securityDefinitions") or components.get("securitySchemes"))
        return {name: self.follow(scheme) for name, scheme in schemes.items()}

    def unused_schemas(self) -> dict[str, str]:
        """The named schemas that nothing has asked for so far, with a reference to each."""
        place = "definitions" if "swagger" in self.root else "components/schemas"
        named = self.root.get("definitions") or mapping(self.root.get("components")).get("schemas")
        asked = {ref.rpartition("/")[2] for ref in self._written}
        return {name: f"#/{place}/{name}" for name in self.entries(named) if name not in asked}

    def _locate(self, ref: str) -> Any:
        address, _, pointer = ref.partition("#")
        if "://" in address:
            raise _NotHere("steward does not fetch addresses.")
        if not pointer:
            return self._file(_absolute(unquote(address), f"/{self.path}")) if address else self.root
        if not pointer.startswith("/"):
            raise StewardError("steward does not follow anchors.")
        above, _, step = ref.rpartition("/")
        if above not in self._containers:
            node = self._containers[above] = decoded(self._locate(above))
            if type(node) is dict:
                self._containers[above] = self.entries(node)
        container, step = self._containers[above], unquote(step).replace("~1", "/").replace("~0", "~")
        if type(container) is list and step.isdecimal() and int(step) < len(container):
            return container[int(step)]
        if step not in mapping(container):
            raise _NotHere(f"there is no {step!r} there.")
        return mapping(container)[step]

    def _file(self, path: str) -> Any:
        if path not in self._files:
            data = self._read(path[1:])
            if data is None:
                raise _NotHere(f"{path[1:]} is missing.")
            try:
                self._files[path] = _parse(data, path[1:], msgspec.json.decode)
            except StewardError as error:
                self._files[path] = error
            _make_refs_absolute(self._files[path], path)
        if isinstance(self._files[path], StewardError):
            raise self._files[path].with_traceback(None)
        return self._files[path]


def _absolute(address: str, origin: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(origin), address)) if address else origin


def _make_refs_absolute(document: Any, path: str) -> None:
    """So that a node means the same wherever it is met, and need not carry its file along."""
    pending = [document]
    while pending:
        node = pending.pop()
        if type(node) is dict:
            if type(ref := node.get("$ref")) is str and "://" not in ref:
                address, _, pointer = ref.partition("#")
                node["$ref"] = f"{_absolute(address, path)}#{pointer}"
            pending.extend(node.values())
        elif type(node) is list:
            pending.extend(node)


def _equal(old: Any, new: Any) -> bool:
    return old == new or (Raw in (type(old), type(new)) and decoded(old) == decoded(new))


class Versions:
    """The two versions, and a quick test for the parts that are alike in both: usually nearly all."""

    def __init__(self, old: Description, new: Description) -> None:
        self.old = old
        self.new = new
        self._alike: dict[str, bool] = {}

    def alike(self, old: Any, new: Any) -> bool:
        """Equal, and so is everything that they refer to."""
        if not _equal(old, new):
            return False
        refs = refs_in(new)
        if unknown := [ref for ref in refs if ref not in self._alike]:
            self._explore(unknown)
        return all(map(self._alike.__getitem__, refs))

    def _explore(self, pending: list[str]) -> None:
        # Take each target to be alike, then pass the differences back to whatever refers to them.
        referrers: dict[str, list[str]] = {}
        different: list[str] = []
        while pending:
            ref = pending.pop()
            if ref in self._alike:
                continue
            target = self.new.written(ref)
            self._alike[ref] = _equal(self.old.written(ref), target)
            if not self._alike[ref]:
                different.append(ref)
                continue
            for inner in refs_in(target):
                referrers.setdefault(inner, []).append(ref)
                if inner not in self._alike:
                    pending.append(inner)
                elif not self._alike[inner]:
                    different.append(inner)
        while different:
            ref = different.pop()
            self._alike[ref] = False
            different.extend(referrers.pop(ref, ()))
