"""The string operators of `${name...}`: trimming, replacing, slicing and changing case."""

import shlex

from .patterns import has_magic, matches, unescape_glob
from .values import MAX_TEXT, UNKNOWN, Budget

_TRANSFORMS = {"Q": shlex.quote, "U": str.upper, "L": str.lower}


def sliced(values: list[str], start: int | None, length: int | None, many: bool) -> list[str]:
    if start is None or length is None:
        return [UNKNOWN]
    if many:
        return values[start:][:length]
    return [UNKNOWN if UNKNOWN in value else value[start:][:length] for value in values]


def edited(value: str, sign: str, glob: str, replacement: str, budget: Budget) -> str:
    if sign[0] in "^,":
        count = len(value) if len(sign) == 2 else 1
        return (value[:count].upper() if sign[0] == "^" else value[:count].lower()) + value[count:]
    if sign == "@" and glob in _TRANSFORMS:
        return _TRANSFORMS[glob](value)
    if sign == "@" or UNKNOWN in glob or len(value) > 1000:
        return UNKNOWN
    if UNKNOWN in value:
        # Trimming the end of a partly known path leaves its known folder, nearly always.
        return value[: value.index(UNKNOWN) + 1] if sign == "%" else UNKNOWN
    if sign in ("/", "//") and not has_magic(glob):
        if len(replacement) * len(value) > MAX_TEXT:
            return UNKNOWN
        return value.replace(unescape_glob(glob), replacement, -1 if sign == "//" else 1) if glob else value

    def fits(start: int, end: int) -> bool:
        budget.spend()
        return bool(matches(glob, value[start:end]))

    size = len(value)
    rising, falling = range(size + 1), range(size, -1, -1)
    if sign in ("#", "##", "/#"):
        end = next((end for end in (rising if sign == "#" else falling) if fits(0, end)), None)
        return value if end is None else replacement + value[end:]
    if sign in ("%", "%%", "/%"):
        start = next((start for start in (falling if sign == "%" else rising) if fits(start, size)), None)
        return value if start is None else value[:start] + replacement
    result, start = "", 0
    while start < size:
        end = next((end for end in range(size, start, -1) if fits(start, end)), None)
        result += value[start] if end is None else replacement
        start = end or start + 1
        if end and (sign == "/" or len(result) > MAX_TEXT):
            break
    return result + value[start:]
