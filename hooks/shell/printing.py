"""What `echo` and `printf` print."""

import re
import shlex

from .syntax.escapes import unescape
from .values import MAX_TEXT, UNKNOWN, integer

_ECHO_OPTION = re.compile(r"-[neE]+")
_CONVERSION = re.compile(r"%([-+ 0#]{0,5}[0-9]{0,2}(?:\.[0-9]{1,3})?)(\([^)]{0,50}\)T|.)", re.S)


def echo_text(args: list[str]) -> str:
    count = 0
    while count < len(args) and _ECHO_OPTION.fullmatch(args[count]):
        count += 1
    options, text = "".join(args[:count]), " ".join(args[count:])
    if "e" in options:
        text = unescape(text) if len(text) <= MAX_TEXT // 4 else UNKNOWN
    return text if "n" in options else text + "\n"


def printf_text(args: list[str]) -> str:
    if not args:
        return ""
    if len(args[0]) * len(args) > MAX_TEXT or sum(map(len, args)) > MAX_TEXT // 4:
        return UNKNOWN
    template, values = unescape(args[0]), args[:0:-1]

    def convert(match: re.Match[str]) -> str:
        flags, kind = match.groups()
        if kind == "%":
            return "%"
        value = values.pop() if values else ""
        if kind == "q":
            return shlex.quote(value)
        if kind == "b":
            return unescape(value)
        if kind == "s":
            return value if UNKNOWN in value else f"%{flags}s" % value
        number = integer(value or "0")
        return f"%{flags}{kind}" % number if kind in "dixXof" and number is not None else UNKNOWN

    # The format is used again for as long as it takes arguments.
    rounds = []
    while True:
        left = len(values)
        rounds.append(_CONVERSION.sub(convert, template))
        if len(values) in (0, left):
            return "".join(rounds)
