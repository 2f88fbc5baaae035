"""The hub's answers to a signal: an ACK once it is digested, or a hold that says why it is not."""

from typing import Literal

import msgspec
from msgspec import Struct

from ... import documents, files, yamlio
from ...errors import StewardError
from .change import Change


class Ack(Struct):
    version: Literal[1]
    hash: str
    digested_at: str
    sequence: int  # the order of digestion: where two changes differ, the later one stands
    pages: dict[str, list[str]]  # by kind, the id of the page that each item went to
    content: Change  # what the pages are made from, even after the signal has been replaced


class Hold(Struct):
    version: Literal[1]
    hash: str
    status: Literal["conflict", "invalid", "rejected"]
    reason: str


def encode(receipt: Ack | Hold) -> bytes:
    return yamlio.dump(msgspec.to_builtins(receipt)).encode()


def decode[Receipt: (Ack, Hold)](data: bytes | None, model: type[Receipt]) -> Receipt | None:
    """None for a receipt that is missing or damaged. Digest then writes it again."""
    try:
        return documents.parse(files.decode(data, ""), "", model) if data else None
    except StewardError:
        return None
