"""Wording that messages and screens share."""

from collections.abc import Iterable

_LONGEST_NAME = 200


def count(number: int, noun: str) -> str:
    """`1 page`, `2,000 pages`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(names: Iterable[str], most: int = 3) -> str:
    """`a, b, c and 4 more`, however many and however long the names are."""
    unique = list(dict.fromkeys(names))
    cut = (name if len(name) <= _LONGEST_NAME else f"{name[:_LONGEST_NAME]}…" for name in unique[:most])
    shown = ", ".join(cut).encode(errors="backslashreplace").decode()
    return f"{shown} and {len(unique) - most} more" if len(unique) > most else shown
