"""Times are RFC 3339 UTC with milliseconds, so that they sort as text."""

import re
import time
from datetime import UTC, datetime

from .errors import UsageError

_UNIT_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}


def now() -> str:
    return stamp(time.time())


def stamp(epoch: float) -> str:
    return f"{time.strftime('%Y-%m-%dT%H:%M:%S', time.gmtime(epoch))}.{int(epoch % 1 * 1000):03d}Z"


def epoch(text: str) -> float:
    """Seconds since 1970 for an ISO date or time. One with no zone is UTC."""
    moment = datetime.fromisoformat(text)
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def from_user(text: str) -> str:
    """A time as a person gives it: a date, a full time, or an age such as `2h` or `7d`."""
    try:
        if age := re.fullmatch(r"(\d+(?:\.\d+)?) ?([smhdw])", text.strip()):
            return stamp(max(0, time.time() - float(age[1]) * _UNIT_SECONDS[age[2]]))
        return stamp(epoch(text.strip().upper()))
    except (ValueError, OverflowError) as error:
        hint = "Give a date (2027-01-31), a time (2027-01-31T09:00:00Z) or an age (30m, 2h, 7d)."
        raise UsageError(f"{text!r} is not a time.", hint) from error


def age(text: str) -> str:
    """How long ago a time was, in its largest unit: `4m`, `6h`, `3d`."""
    seconds = max(0, time.time() - epoch(text))
    unit = next((unit for unit in "dhm" if seconds >= _UNIT_SECONDS[unit]), "s")
    return f"{int(seconds // _UNIT_SECONDS[unit])}{unit}"
