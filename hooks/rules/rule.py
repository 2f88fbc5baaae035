"""What a rule is. Each module that the registry names lists its own in `RULES`."""

from collections.abc import Sequence
from typing import ClassVar

from ...core.config import RuleName
from ...core.releases.request import Objection
from ..call import Event
from ..scene import Scene


class Rule:
    """One instance serves every call, from several threads. Only the methods that it defines are called."""

    # Its key under `rules:` in the config. None for bookkeeping that is done whenever a safety rule is on.
    name: ClassVar[RuleName | None]
    # A safety rule fails closed, and its denials become requests. Any other fails open and makes none.
    safety: ClassVar[bool] = True
    # `judge` and `admit` are skipped for a call that only reads.
    writes_only: ClassVar[bool] = False
    # The events that `notice` is called for. On PreToolUse it comes before any rule judges.
    events: ClassVar[tuple[Event, ...]] = ()

    def judge(self, scene: Scene) -> Sequence[Objection]:
        """Object to a tool call. It changes nothing, since `explain` and `replay` ask too."""
        return ()

    def enforced(self, scene: Scene, objections: Sequence[Objection]) -> None:
        """What `judge` said has really blocked the call or reminded the agent."""
        return

    def admit(self, scene: Scene) -> Sequence[Objection]:
        """The call is about to run: take a lease, note what it is about to change. It may still object."""
        return ()

    def notice(self, scene: Scene) -> Sequence[Objection]:
        """Act on an event. Each reason is told to the agent; on Stop, one that is no reminder refuses it."""
        return ()
