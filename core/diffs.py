"""Unified diffs for people to read, in bounded time."""

import difflib

_CONTEXT = 3
# difflib is quadratic at worst, so a larger change is shown as one block removed and one added.
_MATCHED_LINES = 2000


def unified(old: str, new: str, path: str) -> str:
    """The change from `old` to `new`, or "" if there is none."""
    before, after = _lines(old), _lines(new)
    same_start = _common(before, after)
    same_end = _common(before[same_start:][::-1], after[same_start:][::-1])
    if same_start == len(before) == len(after):
        return ""
    start, tail = max(0, same_start - _CONTEXT), max(0, same_end - _CONTEXT)
    before, after = before[start : len(before) - tail], after[start : len(after) - tail]
    if max(len(before), len(after)) <= _MATCHED_LINES:
        hunks = difflib.SequenceMatcher(None, before, after).get_grouped_opcodes(_CONTEXT)
    else:
        hunks = [[("replace", 0, len(before), 0, len(after))]]
    lines = [f"--- a/{path}", f"+++ b/{path}"]
    for hunk in hunks:
        old_range = _range(start + hunk[0][1], start + hunk[-1][2])
        lines.append(f"@@ -{old_range} +{_range(start + hunk[0][3], start + hunk[-1][4])} @@")
        for change, old_from, old_to, new_from, new_to in hunk:
            lines += [(" " if change == "equal" else "-") + line for line in before[old_from:old_to]]
            lines += [f"+{line}" for line in after[new_from:new_to] if change != "equal"]
    return "\n".join(lines) + "\n"


def _lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def _common(first: list[str], second: list[str]) -> int:
    pairs = enumerate(zip(first, second, strict=False))
    return next((index for index, (one, other) in pairs if one != other), min(len(first), len(second)))


def _range(start: int, end: int) -> str:
    return f"{start + (end > start)},{end - start}"
