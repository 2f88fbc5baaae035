"""A program on a real pseudo-terminal."""

import fcntl
import os
import pty
import selectors
import struct
import subprocess
import termios
import threading
import time


class Terminal:
    """Its output is read all the time, as a terminal would, and each piece is stamped as it arrives."""

    def __init__(self, command, cwd=None, size=(120, 40), env=None):
        self._fd, child = pty.openpty()
        fcntl.ioctl(child, termios.TIOCSWINSZ, struct.pack("4H", size[1], size[0], 0, 0))
        environment = {k: v for k, v in os.environ.items() if k not in ("TMUX", "COLUMNS", "LINES")}
        self._pieces = []
        self._arrived = threading.Condition()
        self.started = time.perf_counter()
        self.process = subprocess.Popen(
            list(map(str, command)),
            cwd=cwd,
            env=environment | {"TERM": "xterm-256color", "COLORTERM": "truecolor"} | (env or {}),
            stdin=child,
            stdout=child,
            stderr=child,
            start_new_session=True,
        )
        os.close(child)
        self._closing = False
        # Not select(), which refuses the high descriptors of a long test run.
        self._selector = selectors.DefaultSelector()
        self._selector.register(self._fd, selectors.EVENT_READ)
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        try:
            self.process.wait(20)
        finally:
            self.process.kill()
            self._closing = True
            self._reader.join()
            self._selector.close()
            os.close(self._fd)

    @property
    def output(self):
        return b"".join(piece for _, piece in self._pieces).decode(errors="replace")

    def send(self, keys):
        os.write(self._fd, keys.encode())

    def forget(self):
        with self._arrived:
            self._pieces = []

    def expect(self, text, seconds=60):
        """When `text`, which must be drawn in one style, was first written since `forget`."""
        wanted, deadline, index, tail = text.encode(), time.monotonic() + seconds, 0, b""
        with self._arrived:
            while True:
                for moment, piece in self._pieces[index:]:
                    if wanted in tail + piece:
                        return moment
                    index, tail = index + 1, (tail + piece)[-len(wanted) :]
                assert time.monotonic() < deadline, f"{text!r} was not shown: {self.output[-3000:]!r}"
                self._arrived.wait(0.2)

    def _read(self):
        while not self._closing:
            if self._selector.select(0.1):
                try:
                    piece = os.read(self._fd, 1 << 16)
                except OSError:  # the program has ended
                    return
                with self._arrived:
                    self._pieces.append((time.perf_counter(), piece))
                    self._arrived.notify_all()
