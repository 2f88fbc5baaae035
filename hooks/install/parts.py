"""The things that init adds to files. Each knows how to add itself to a file's text, and how to take itself out."""

import copy
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any

lazy import tomlkit
lazy from tomlkit.exceptions import TOMLKitError

from ...core.errors import StewardError
from . import jsontext

Settings = dict[str, Any]
MCP_NAME = "steward"
MCP_COMMAND = ("steward", "knowledge", "mcp")


class Part(ABC):
    """A file that is missing has the text ""."""

    def __init__(self, path: Path) -> None:
        self.path = path

    @abstractmethod
    def added(self, text: str) -> str: ...

    @abstractmethod
    def removed(self, text: str) -> str:
        """Exactly `text` if the part is not in it, and "" if nothing else is."""


class WholeFile(Part):
    """A file that is all steward's."""

    def __init__(self, path: Path, content: str) -> None:
        super().__init__(path)
        self.content = content

    def added(self, text: str) -> str:
        return self.content

    def removed(self, text: str) -> str:
        return ""


class Lines(Part):
    """Lines at the top of a file that may hold a person's too."""

    def __init__(self, path: Path, lines: str) -> None:
        super().__init__(path)
        self.lines = lines

    def added(self, text: str) -> str:
        return text if self.lines in text else self.lines + text

    def removed(self, text: str) -> str:
        return text.replace(self.lines, "")


class JsonPart(Part):
    def __init__(self, path: Path, *, comments: bool = False) -> None:
        super().__init__(path)
        self.comments = comments

    @abstractmethod
    def add(self, settings: Settings) -> None: ...

    @abstractmethod
    def remove(self, settings: Settings) -> None: ...

    def parse(self, text: str) -> Settings:
        return jsontext.parse(text, str(self.path), comments=self.comments)

    def added(self, text: str) -> str:
        settings = self.parse(text)
        self.add(settings)
        return jsontext.rewrite(text, settings)

    def removed(self, text: str) -> str:
        if "steward" not in text:
            return text
        before = self.parse(text)
        settings = copy.deepcopy(before)
        self.remove(settings)
        if settings == before:
            return text
        if settings.keys() <= {"version", "$schema"} and not jsontext.has_comments(text):
            return ""
        return jsontext.rewrite(text, settings)

    def section(self, holder: Settings, key: str, kind: type) -> Any:
        """The object or list under `key`, made if it is not there."""
        if holder.get(key) is None:
            holder[key] = kind()
        if not isinstance(holder[key], kind):
            expected = "an object" if kind is dict else "a list"
            raise StewardError(f"{self.path}: {key} must be {expected}.", jsontext.MEND)
        return holder[key]


class JsonMcpServer(JsonPart):
    def __init__(self, path: Path) -> None:
        super().__init__(path, comments=path.name != ".mcp.json")
        self.for_opencode = path.stem == "opencode"
        self.key = (
            "mcp" if self.for_opencode else "servers" if path.parent.name == ".vscode" else "mcpServers"
        )

    def add(self, settings: Settings) -> None:
        servers = self.section(settings, self.key, dict)
        if self.for_opencode:
            servers = self.section(servers, "servers", dict) if "servers" in servers else servers
            servers.setdefault(MCP_NAME, {"type": "local", "command": list(MCP_COMMAND)})
        else:
            servers.setdefault(MCP_NAME, {"command": MCP_COMMAND[0], "args": list(MCP_COMMAND[1:])})

    def remove(self, settings: Settings) -> None:
        servers = settings.get(self.key)
        if isinstance(servers, dict):
            for holder in (servers, servers.get("servers")):
                if isinstance(holder, dict) and _is_our_server(holder.get(MCP_NAME)):
                    del holder[MCP_NAME]
                    if not servers:
                        del settings[self.key]


class TomlMcpServer(Part):
    def added(self, text: str) -> str:
        document = parse_toml(text, self.path)
        servers = document.get("mcp_servers", {})
        if not isinstance(servers, dict):
            raise StewardError(f"{self.path}: mcp_servers must be a table.", jsontext.MEND)
        if MCP_NAME in servers:
            return text
        document.setdefault("mcp_servers", {MCP_NAME: {}})
        document["mcp_servers"][MCP_NAME] = {"command": MCP_COMMAND[0], "args": list(MCP_COMMAND[1:])}
        return document.as_string()

    def removed(self, text: str) -> str:
        if "steward" not in text:
            return text
        document = parse_toml(text, self.path)
        servers = document.get("mcp_servers")
        if not isinstance(servers, dict) or not _is_our_server(servers.get(MCP_NAME)):
            return text
        del servers[MCP_NAME]
        if not servers:
            del document["mcp_servers"]
        return (document.as_string().rstrip() + "\n").lstrip("\n")


def mcp_server(path: Path) -> Part:
    if path.suffix == ".toml":
        return TomlMcpServer(path)
    with_comments = path.with_suffix(".jsonc")
    return JsonMcpServer(with_comments if path.stem == "opencode" and with_comments.exists() else path)


def parse_toml(text: str, path: Path) -> Any:
    try:
        return tomlkit.parse(text)
    except TOMLKitError as error:
        raise StewardError(f"{path}: not valid TOML: {error}.", jsontext.MEND) from error


def _is_our_server(entry: object) -> bool:
    words = entry.get("args") or entry.get("command") if isinstance(entry, dict) else None
    return isinstance(words, list) and list(words[-2:]) == list(MCP_COMMAND[1:])
