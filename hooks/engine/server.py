"""The resident engine's loopback server: a token each way, then one payload and one answer."""

import gc
import hmac
import os
import signal
import socket
import struct
import threading
import time
from contextlib import ExitStack, suppress
lazy import ctypes

from ...core import endpoint, files, locks, reserve, store
from ...core.endpoint import Endpoint
from ...core.errors import StewardError
from ..hosts.adapter import Answer
from . import control, operations, payloads
from .dispatch import Engine
from .lines import DEADLINE_SECONDS, Switchboard

IDLE_SECONDS = 600
MAX_WORKERS = 512
SPARE_WORKERS = 4
_LONGEST_GREETING = 8192
_QUICKACK = getattr(socket, "TCP_QUICKACK", None)


class Server:
    @classmethod
    def claim(cls, engine: Engine, switchboard: Switchboard) -> Server | None:
        """Become the repository's engine, unless it has one, or no lock or port can be had here."""
        path = engine.repo.state / control.LOCK_FILE
        with suppress(locks.LockTimeout, OSError), ExitStack() as undo:
            lock = locks.open_lock(path)
            undo.callback(os.close, lock)
            locks.acquire(lock, path, timeout=0.01)
            server = cls(engine, switchboard, lock)
            undo.pop_all()
            return server
        return None

    def __init__(self, engine: Engine, switchboard: Switchboard, lock: int) -> None:
        self._engine, self._switchboard, self._lock = engine, switchboard, lock
        self._code = files.fingerprint(__file__)
        self._retiring = threading.Event()
        self._counting = threading.Lock()
        self._workers = self._idle_workers = 0
        self._freed_much = False
        os.write(lock, b"%-10d\n" % os.getpid())
        self._listener = socket.create_server(("127.0.0.1", 0), backlog=4096)
        self._listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        # Connections inherit these. The kernel's own timeouts cost no call to `poll`, as Python's do.
        for timeout in (socket.SO_RCVTIMEO, socket.SO_SNDTIMEO):
            self._listener.setsockopt(socket.SOL_SOCKET, timeout, struct.pack("ll", DEADLINE_SECONDS, 0))
        address = Endpoint(self._listener.getsockname()[1], os.urandom(16).hex(), os.urandom(12).hex())
        self._knock, self._proof = address.knock.encode(), address.proof.encode()
        self._file = engine.repo.state / endpoint.FILE
        files.write_atomic(self._file, address.encode(), 0o600)
        self._published = files.fingerprint(self._file)
        self._state_names: set[bytes] = set()
        signal.signal(signal.SIGTERM, lambda *_: self._retiring.set())
        self._add_worker()
        self._add_worker()

    def run_until_unwanted(self) -> None:
        """Return when idle, stopped, upgraded, or left without a repository."""
        reserve.keep(self._engine.repo)
        with suppress(StewardError, OSError):
            # An open connection keeps the files that readers inside `agent run` need.
            store.connect(self._engine.repo)
        gc.freeze()
        while not self._retiring.wait(1) and self._is_wanted():
            if self._freed_much:
                self._freed_much = False
                _give_memory_back()
        self._retiring.set()
        if files.fingerprint(self._file) == self._published:
            self._file.unlink(missing_ok=True)
        os.close(self._lock)
        # A call that is still held then goes back to its launcher, which asks the next engine.
        patience = time.monotonic() + 2
        while self._switchboard.lines and time.monotonic() < patience:
            time.sleep(0.01)

    def _is_wanted(self) -> bool:
        idle = not self._switchboard.lines and time.monotonic() - self._switchboard.last_call > IDLE_SECONDS
        same_place = files.fingerprint(self._file) == self._published and self._engine.repo.main.exists()
        return same_place and not idle and files.fingerprint(__file__) == self._code

    def _add_worker(self) -> None:
        self._workers += 1
        self._idle_workers += 1
        threading.Thread(target=self._work, name="worker", daemon=True).start()

    def _work(self) -> None:
        """Every worker waits in `accept`, so that no hand-over between threads delays a call."""
        while True:
            try:
                connection, _ = self._listener.accept()
            except OSError:  # nobody came in time, or descriptors have run out for now
                time.sleep(0.001)
                continue
            with self._counting:
                self._idle_workers -= 1
                if not self._idle_workers and self._workers < MAX_WORKERS:
                    self._add_worker()
            try:
                self._serve(connection)
            except OSError, ValueError:
                pass  # the caller went away, or never was one
            finally:
                connection.close()
            with self._counting:
                if self._idle_workers >= SPARE_WORKERS:
                    self._workers -= 1
                    self._freed_much = True
                    return
                self._idle_workers += 1

    def _serve(self, connection: socket.socket) -> None:
        greeting = connection.recv(_LONGEST_GREETING)
        while b"\n" not in greeting and len(greeting) < _LONGEST_GREETING and (more := connection.recv(256)):
            greeting += more
        knock, host, event, *state = greeting.removesuffix(b"\n").split(b" ", 3)
        if not hmac.compare_digest(knock, self._knock) or not all(map(self._is_own_state, state)):
            return
        if files.fingerprint(__file__) != self._code:
            self._retiring.set()
        if self._retiring.is_set():
            return
        connection.sendall(self._proof)
        line = self._switchboard.open(connection.sendall)
        try:
            payload = _receive(connection)
            if host == b"engine":
                line.answer(self._operate(event.decode(), payload))
            else:
                line.answer(self._engine.handle(line, host.decode(), event.decode(), payload))
            if len(payload) > files.MIB:
                self._freed_much = True
            if len(payload) > payloads.LIMIT:
                # Closing with unread input would reset the connection, and lose the answer.
                connection.shutdown(socket.SHUT_WR)
                while connection.recv(files.MIB):
                    pass
        finally:
            self._switchboard.close(line)

    def _is_own_state(self, state: bytes) -> bool:
        """A repository that was copied or moved takes this engine's address along, and needs its own."""
        if state not in self._state_names:
            if files.fingerprint(f"{os.fsdecode(state)}/{endpoint.FILE}") != files.fingerprint(self._file):
                if not self._is_wanted():
                    self._retiring.set()
                return False
            self._state_names.add(state)
        return True

    def _operate(self, operation: str, payload: bytes) -> Answer:
        try:
            return Answer(operations.perform(self._engine, operation, payload))
        except StewardError as error:
            return Answer(stderr=str(error), code=1)


def _receive(connection: socket.socket) -> bytes:
    """The bytes before the closing NUL, or a little more than the limit."""
    pieces: list[bytes] = []
    size = 0
    while size <= payloads.LIMIT + 1:
        # bash sends in small pieces, and waits for each to be acknowledged: 40 ms, unless we hurry.
        if _QUICKACK:
            connection.setsockopt(socket.IPPROTO_TCP, _QUICKACK, 1)
        elif 0 < len(pieces) < 64:
            connection.sendall(b"\n")
        piece = connection.recv(files.MIB // 4 if size > 65536 else 32768)
        if not piece:
            raise ConnectionError
        if not piece[-1]:
            pieces.append(piece[:-1])
            break
        pieces.append(piece)
        size += len(piece)
    return b"".join(pieces)


def _give_memory_back() -> None:
    """glibc keeps what a large payload or a burst of threads has freed, unless it is asked."""
    gc.collect()
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
