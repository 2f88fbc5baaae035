"""What a module in this package gives: `KINDS`, and `glance(repo) -> Glance`."""

from collections.abc import Sequence
from typing import NamedTuple


class Figure(NamedTuple):
    text: str
    style: str = ""

    @property
    def urgency(self) -> int:
        """A narrow status line drops the least urgent figures first."""
        return 3 * ("error" in self.style) + 2 * ("warning" in self.style) + ("bold" in self.style)


class Glance(NamedTuple):
    badge: int = 0  # how many things on the tab need a person
    figures: Sequence[Figure] = ()
    alarms: Sequence[str] = ()
