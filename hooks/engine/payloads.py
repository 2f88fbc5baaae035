"""A hook's input, from bytes to plain data."""

import json
from typing import Any

import msgspec

from ...core.errors import StewardError
from ...core.files import MIB
from ...core.yamlio import MAX_DEPTH

LIMIT = 32 * MIB

_decode = msgspec.json.Decoder().decode
_TOO_DEEP = f"The hook payload is nested deeper than the limit of {MAX_DEPTH} levels."


def parse(raw: bytes) -> dict[str, Any]:
    if len(raw) > LIMIT:
        raise StewardError(f"The hook payload is larger than the limit of {LIMIT // MIB} MiB.")
    try:
        payload = _parse(raw)
    except RecursionError as error:
        raise StewardError(_TOO_DEEP) from error
    except ValueError as error:
        problem = f"is cut off or is not UTF-8 JSON ({error})" if raw.strip() else "is empty"
        raise StewardError(f"The hook payload {problem}.") from error
    if type(payload) is not dict:
        raise StewardError("The hook payload is not a JSON object.")
    if raw.count(b"{") + raw.count(b"[") <= MAX_DEPTH:
        return payload
    level: list[Any] = [payload]
    for _ in range(MAX_DEPTH):
        values = (parent.values() if type(parent) is dict else parent for parent in level)
        if not (level := [child for children in values for child in children if type(child) in (dict, list)]):
            return payload
    raise StewardError(_TOO_DEEP)


def _parse(raw: bytes) -> Any:
    try:
        return _decode(raw)
    except ValueError:
        # Slower, but it takes what hosts really send: a BOM, or half an emoji where they cut text short.
        return json.loads(raw.decode("utf-8-sig"))
