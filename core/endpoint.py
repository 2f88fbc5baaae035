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

    def __init__(self, state: Path, cause: Exception) -> None:
        super().__init__(f"The engine of {state} does not answer: {cause}.")


def connect(state: Path, host: str, event: str, timeout: float = 3) -> socket.socket:
    """A line to the engine, which has proved itself and waits for a payload that ends in NUL."""
    line = socket.socket()
    try:
        port, knock, proof = (state / FILE).read_text("ascii").split()
        line.settimeout(timeout)
        line.connect(("127.0.0.1", int(port)))
        line.sendall(f"{knock} {host} {event}\n".encode())
        if line.recv(len(proof)) != proof.encode():
            raise ValueError("it gave no proof")
    except (OSError, ValueError) as error:
        line.close()
        raise EngineUnreachable(state, error) from error
    return line


def ask(state: Path, operation: str, payload: bytes = b"", timeout: float = 3) -> str:
    """Have the engine perform one of its own operations, and return what it printed."""
    try:
        with connect(state, "engine", operation, timeout) as line, line.makefile("rb") as reply:
            line.sendall(payload + b"\0")
            code, _, printed = reply.read().decode().lstrip("\n").partition("\n")
        stdout, _, stderr = printed.removesuffix("\0").partition("\0")
        if int(code):
            raise StewardError(stderr)
    except (OSError, ValueError) as error:
        raise EngineUnreachable(state, error) from error
    return stdout
