"""What the driver needs to know about a client."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = dict[str, Any]

DUMMY_KEY = "dummy-key"
FINAL_TEXT = "Done."


@dataclass
class Call:
    """One scripted tool call and what the model heard back."""

    id: str
    step: int
    tool: str
    name: str
    input: Any
    result: str | None = None
    is_error: bool | None = None  # None where the protocol has no error flag


@dataclass
class Result:
    """A tool result found in a request to the model."""

    id: str
    text: str
    is_error: bool | None = None


def text_of(content: Any) -> str:
    """Flatten a string or a list of content blocks to text."""
    if isinstance(content, str):
        return content
    if isinstance(content, list):
        return "\n".join(text_of(block) for block in content)
    if isinstance(content, dict) and "text" in content:
        return str(content["text"])
    return json.dumps(content)


def sse(events: list[Json]) -> str:
    """Encode server-sent events, named after their "type" where they have one."""
    return "".join(
        (f"event: {event['type']}\n" if "type" in event else "") + f"data: {json.dumps(event)}\n\n"
        for event in events
    )


def merge_json(path: Path, values: Json) -> None:
    """Set top-level keys in a JSON file, keeping the others (such as hooks)."""
    path.parent.mkdir(parents=True, exist_ok=True)
    current = json.loads(path.read_text()) if path.exists() else {}
    path.write_text(json.dumps({**current, **values}, indent=2))


class Client(ABC):
    """How to launch one CLI and speak its model protocol."""

    default_model: str

    def __init__(self, repo: Path, cwd: Path, home: Path, model: str | None, trust: bool) -> None:
        self.repo = repo
        self.cwd = cwd
        self.home = home
        self.model = model or self.default_model
        self.trust = trust

    def path(self, spec: Json) -> str:
        return str(self.repo / spec.get("path", "."))

    def is_agent_turn(self, request: Json) -> bool:
        """Tell the agent loop from side requests, such as naming the session."""
        return bool(request.get("tools"))

    @abstractmethod
    def launch(self, url: str, prompt: str) -> tuple[list[str], dict[str, str]]:
        """Write any configuration; return the arguments and extra environment."""

    @abstractmethod
    def native(self, spec: Json) -> tuple[str, Any]:
        """Translate a scripted call to the client's tool name and input."""

    @abstractmethod
    def results(self, request: Json) -> Iterator[Result]:
        """Yield the tool results in a request."""

    @abstractmethod
    def stream(self, request: Json, calls: list[Call]) -> str:
        """Encode a response that issues the calls, or ends the turn if there are none."""
