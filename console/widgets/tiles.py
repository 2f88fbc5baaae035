"""Parts laid side by side, a line at a time, so that a long one costs only what is looked at."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from rich.console import Console, ConsoleOptions, RenderableType
from rich.segment import Segment

GAP = 3


@dataclass
class Tiles:
    """As many across as there is room for, and the rest below them."""

    parts: Sequence[RenderableType]
    least_width: int
    most_across: int

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Segment]:
        room = options.max_width + GAP
        across = max(1, min(self.most_across, room // (self.least_width + GAP)))
        width = room // across - GAP
        for first in range(0, len(self.parts), across):
            drawn = (
                console.render(part, options.update(width=width)) for part in self.parts[first:][:across]
            )
            tiles = [Segment.split_and_crop_lines(each, width, include_new_lines=False) for each in drawn]
            for lines in zip_longest(*tiles, fillvalue=[Segment(" " * width)]):
                for index, line in enumerate(lines):
                    yield Segment(" " * GAP if index else "")
                    yield from line
                yield Segment.line()
