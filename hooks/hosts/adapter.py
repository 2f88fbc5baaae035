"""What the engine needs from a host."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, NamedTuple

from ..call import Call, Event, Verdict


class Answer(NamedTuple):
    """What the hook process prints and exits with."""

    stdout: str = ""
    stderr: str = ""
    code: int = 0


class Adapter(ABC):
    name: ClassVar[str]
    # Whether the outcome `ask` really makes the host stop for a person.
    enforces_ask: ClassVar[bool] = False
    # The longest hold that stays well under the host's timeout.
    max_hold_seconds: ClassVar[float] = 570
    # The events whose `context` reaches the model. On others it waits for the next of these.
    hears_context: tuple[Event, ...] = (
        "SessionStart",
        "UserPromptSubmit",
        "PreToolUse",
        "PostToolUse",
    )
    loads_agents_md: ClassVar[bool] = False

    @abstractmethod
    def read(self, payload: dict[str, Any], event: Event) -> Call:
        """The payload as a Call. `event` is what the hook was registered for; the payload's own word wins.

        Raises StewardError, naming the field, for a payload that cannot be understood.
        """

    @abstractmethod
    def answer(self, event: Event, verdict: Verdict) -> Answer:
        """The verdict in the host's own protocol."""
