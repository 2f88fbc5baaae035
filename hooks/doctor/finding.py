"""What a check found."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

# fail: calls go unguarded, or are all denied. warn: that may be so, and a person should look.
Status = Literal["ok", "warn", "fail"]


class Finding(Struct, frozen=True):
    status: Status
    check: str
    message: str
    mend: str = ""
    host: str = ""


Findings = Iterator[Finding]


def ok(check: str, message: str) -> Finding:
    return Finding("ok", check, message)


def warn(check: str, message: str, mend: str) -> Finding:
    return Finding("warn", check, message, mend)


def fail(check: str, message: str, mend: str) -> Finding:
    return Finding("fail", check, message, mend)
