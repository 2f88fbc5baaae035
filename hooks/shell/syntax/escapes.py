"""Backslash escapes, as `$'...'`, `printf` and `echo -e` read them."""

import os
import re

_ESCAPE = re.compile(
    r"\\(?:(0?[0-7]{1,3})|x([0-9a-fA-F]{1,2})|u([0-9a-fA-F]{1,4})|U([0-9a-fA-F]{1,8})|(.))", re.S
)
_BYTES = re.compile("[\udc80-\udcff]{2,}")
_NAMED = dict(zip("abeEfnrtv\\'\"?", "\a\b\x1b\x1b\f\n\r\t\v\\'\"?", strict=True))


def unescape(text: str) -> str:
    if "\\" not in text:
        return text
    # Numeric escapes are bytes, and several of them may spell one character.
    return _BYTES.sub(lambda run: os.fsdecode(os.fsencode(run[0])), _ESCAPE.sub(_character, text))


def _character(match: re.Match[str]) -> str:
    octal, byte, short, long, other = match.groups()
    if other:
        return _NAMED.get(other, match[0])
    if octal or byte:
        value = int(octal, 8) & 0xFF if octal else int(byte, 16)
        return bytes([value]).decode(errors="surrogateescape")
    point = int(short or long, 16)
    return chr(point) if point < 0xD800 or 0xE000 <= point <= 0x10FFFF else "\ufffd"
