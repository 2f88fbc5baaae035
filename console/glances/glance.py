"""What a module in this package gives: `KINDS`, and `glance(repo) -> Glance`."""

from collections.abc import Sequence
from typing import NamedTuple

_URGENCY = {"error": 4, "warning": 2, "success": 1, "bold": 1, "muted": -1}


class Figure(NamedTuple):
    text: str
    style: str = ""

    @property
    def needs_a_person(self) -> bool:
        return "warning" in self.style or "error" in self.style

    @property
    def urgency(self) -> int:
        """A narrow status line drops the least urgent figures first."""
        return sum(_URGENCY.get(word, 0) for word in self.style.split())


class Glance(NamedTuple):
    badge: int = 0  # how many things on the tab need a person
    figures: Sequence[Figure] = ()
    alarms: Sequence[str] = ()
