"""What the analysis computes with: text that may be partly unknown, exit statuses, and its own budget."""

import itertools
import time
from collections.abc import Callable, Sequence
from typing import Literal

# Stands for any text that is only known at run time, so `logs/$(date).txt` keeps its folder. It is a
# Unicode noncharacter, because NUL is taken by `find -print0`.
UNKNOWN = "\uffff"
# Unknown, but surely a number or a plain name, so a path that starts with it stays in the current folder.
SOME_NAME = "0" + UNKNOWN
MAX_TEXT = 1 << 20

# What a program prints is worked out only if something goes on to use it.
type Text = str | Callable[[], str]

# `likely` is an ordinary program: what follows its `||` counts, but the shell goes on as if it succeeded.
type Status = Literal["ok", "failed", "maybe", "likely"]
OK: Status = "ok"
FAILED: Status = "failed"
MAYBE: Status = "maybe"
LIKELY: Status = "likely"


def status_of(truth: bool | None) -> Status:
    if truth is None:
        return MAYBE
    return OK if truth else FAILED


def force(text: Text) -> str:
    return text if isinstance(text, str) else text()


def spelled_part(text: Text) -> str | None:
    """What the command itself spells out of a text, if anything."""
    return text.replace(UNKNOWN, "") if isinstance(text, str) and text != UNKNOWN else None


def later(work: Callable[[], str]) -> Text:
    """Text that is worked out once, on demand. Text that depends on itself, or is huge, is unknown."""
    result: list[str] = []

    def text() -> str:
        if result:
            return result[0]
        result.append(UNKNOWN)
        value = work()
        # A glance may have left gaps that a later, full look can fill.
        result[:] = [] if UNKNOWN in value or len(value) > MAX_TEXT else [value]
        return value if len(value) <= MAX_TEXT else UNKNOWN

    return text


def concatenate(pieces: list[Text]) -> Text:
    if len(pieces) == 1:
        return pieces[0]
    known = [piece for piece in pieces if isinstance(piece, str)]
    if len(known) < len(pieces):
        return later(lambda: "".join(map(force, pieces)))
    return "".join(known) if sum(map(len, known)) <= MAX_TEXT else UNKNOWN


def split_lines(text: str, end: str = "\n") -> list[str]:
    return text.removesuffix(end).split(end) if text else []


def join_lines(lines: list[str], end: str = "\n") -> str:
    return end.join(lines) + end if lines else ""


def summary(paths: Sequence[str]) -> str:
    """One value that stands for all of these: the folder that they share, and an unknown rest."""
    # What the first and last in order share, all share.
    first, last = (path.split("/")[:-1] for path in (min(paths), max(paths)))
    shared = itertools.takewhile(lambda pair: pair[0] == pair[1], zip(first, last, strict=False))
    return "".join(f"{name}/" for name, _ in shared) + UNKNOWN


def integer(text: str | None) -> int | None:
    digits = (text or "").strip()
    plain = digits[1:] if digits[:1] in "+-" else digits
    return int(digits) if plain.isascii() and plain.isdigit() and len(plain) < 20 else None


class Input:
    """A standard input, of which `read` takes a line at a time."""

    __slots__ = ("offset", "text")

    def __init__(self, text: Text) -> None:
        self.text = text
        self.offset = 0

    def rest(self) -> str:
        return force(self.text)[self.offset :]


class OutOfBudget(Exception):
    """The analysis gave up."""


class Budget:
    """Bounds the work on one command. Once `tired`, loops and searches stop spelling out their items."""

    __slots__ = ("glance_ends", "next_check", "questions", "started", "steps", "tired", "waited")

    TIRED_SECONDS = 0.2
    LIMIT_SECONDS = 0.4
    LARGEST_STEP = 100_000
    GLANCE_STEPS = 400

    def __init__(self) -> None:
        self.steps = 0
        self.next_check = 50
        self.started = 0.0
        self.tired = False
        self.glance_ends = 0
        self.waited = 0.0  # seconds spent waiting for git
        self.questions = 0

    def glance(self, work: Callable[[], object]) -> None:
        """Does work that only finds reads, at a cost that does not grow with the repository."""
        tired, outer = self.tired, self.glance_ends
        self.glance_ends = outer or self.steps + self.GLANCE_STEPS
        try:
            work()
        finally:
            self.tired, self.glance_ends = tired, outer

    def spend(self, steps: int = 1) -> None:
        self.steps += steps
        if self.steps < self.next_check:
            return
        self.next_check = self.steps + 50
        # Processor time, so that a busy machine does not change a verdict. Short commands never read the clock.
        now = time.thread_time()
        self.started = self.started or now
        self.tired = now - self.started > self.TIRED_SECONDS or 0 < self.glance_ends < self.steps
        if now - self.started > self.LIMIT_SECONDS or steps > self.LARGEST_STEP:
            raise OutOfBudget
