"""How to reach the resident engine. The file that says so is readable only by its owner."""

import socket
from pathlib import Path
from typing import NamedTuple

from .errors import StewardError

FILE = "engine"


class Endpoint(NamedTuple):
    port: int
    knock: str  # the caller says this first, so that no other user gets in
    proof: str  # the engine answers with this, so that no stranger on a stale port is sent anything

    def encode(self) -> str:
        return f"{self.port} {self.knock} {self.proof}\n"


class EngineUnreachable(StewardError):
    """No engine of this repository answered."""


def ask(state: Path, operation: str, payload: bytes = b"", timeout: float = 3) -> str:
    """Send one request as the launcher does, and return what the engine printed."""
    try:
        port, knock, proof = (state / FILE).read_text("ascii").split()
        with (
            socket.create_connection(("127.0.0.1", int(port)), timeout) as line,
            line.makefile("rb") as reply,
        ):
            line.sendall(f"{knock} engine {operation}\n".encode())
            if reply.readline(100) != f"{proof}\n".encode():
                raise ValueError("another program has its port")
            line.sendall(payload + b"\0")
            code, _, printed = reply.read().decode().lstrip("\n").partition("\n")
            stdout, _, stderr = printed.removesuffix("\0").partition("\0")
            if int(code):
                raise StewardError(stderr)
    except (OSError, ValueError) as error:
        raise EngineUnreachable(f"The engine of {state} does not answer: {error}.") from error
    return stdout
