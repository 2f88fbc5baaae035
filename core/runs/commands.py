"""The one runner of configured commands."""

import contextlib
import os
import re
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Generator
from pathlib import Path
from typing import NamedTuple

from ..masking import MASK, mask
from ..repo import CONFIG_FILE
from .ledger import Ledger
from .model import EvidenceKind
from .tree import Tree

# Of a longer output, this much of its start and of its end is kept.
KEPT_BYTES = 256 * 1024
_FORGE_CREDENTIAL = re.compile(
    r"(?:STEWARD|GH|GITHUB|GL|GLAB|GITLAB|GITEA|FORGEJO|TEA|CI|ACTIONS)_(?:\w*_)?(?:TOKEN|PASSWORD|JWT|PAT)(?:_\w*)?"
)
_SECRET_NAME = re.compile(r"TOKEN|SECRET|PASSWORD|API_?KEY")
_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")


class Finished(NamedTuple):
    exit_code: int | None  # None when its time ran out
    output: str


def all_tests(tree: Tree, ledger: Ledger) -> None:
    """The check that runs every test of the base's config."""
    for name in tree.config.tests:
        run_test(tree, ledger, name)


def run_test(tree: Tree, ledger: Ledger, name: str) -> bool | None:
    """Run a test of the base's config and enter the result. None if it did not run, which shuts the gate."""
    if name not in ledger.tests:
        ledger.tests[name] = _run_test(tree, ledger, name)
    return ledger.tests[name]


def _run_test(tree: Tree, ledger: Ledger, name: str) -> bool | None:
    command, kind = tree.config.tests.get(name, "").strip(), _kind_of(name)
    if not command:
        entry = ledger.observe(kind, name, "The base's config gives it no command.", status="not_run")
        hint = f"Add it under `tests:` in {CONFIG_FILE} on {tree.base_ref or 'the base branch'}."
        message = f"The required test {name} has no command, so it is not_run."
        ledger.find("blocking", message, [entry, f"file:{CONFIG_FILE}"], hint=hint)
        return None
    if not tree.may_run:
        ledger.observe(kind, command, f"The test {name} is run only with --run-tests.", status="not_run")
        return None
    seconds = tree.config.test_timeout_seconds
    code, output = run(command, tree.root, seconds)
    result = "passed" if code == 0 else f"failed with exit code {code}"
    summary = f"The test {name} {f'timed out after {seconds:g} s' if code is None else result}."
    status = "failed" if code is None else "complete"
    entry = ledger.observe(kind, command, summary, status=status, exit_code=code, output=output or "\n")
    if code != 0:
        ledger.find("blocking", summary, [entry])
    return code == 0


def _kind_of(name: str) -> EvidenceKind:
    if "contract" in name:
        return "contract_test"
    return "integration_test" if "integration" in name else "test_output"


def run(command: str, folder: Path, seconds: float) -> Finished:
    """Run a shell command without forge tokens. Whatever it started is killed when it ends or its time is up."""
    process = subprocess.Popen(
        [shutil.which("bash") or "sh", "-c", command],
        cwd=folder,
        env=environment(),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        bufsize=0,
        start_new_session=True,
    )
    capture = _Capture(process)
    capture.start()
    try:
        with _exiting_on_termination():
            code = process.wait(seconds)
    except subprocess.TimeoutExpired:
        code = None
    finally:
        _kill_group(process)
    capture.join(2)  # a daemon that left the group may hold the pipe open for ever
    return Finished(code, _without_secrets(capture.text()))


def environment() -> dict[str, str]:
    """This process's variables but forge credentials, and any that repeats one, as a clone URL may."""
    hidden = {name for name in os.environ if _FORGE_CREDENTIAL.fullmatch(name)}
    tokens = [os.environ[name] for name in hidden if len(os.environ[name]) >= 8]
    return {
        name: value
        for name, value in os.environ.items()
        if name not in hidden and not any(token in value for token in tokens)
    }


def _without_secrets(output: str) -> str:
    for name, value in os.environ.items():
        if len(value) >= 8 and (_SECRET_NAME.search(name) or _FORGE_CREDENTIAL.fullmatch(name)):
            output = output.replace(value, MASK)
    return mask(output)


@contextlib.contextmanager
def _exiting_on_termination() -> Generator[None]:
    """The command has a session of its own, so a signal that ended steward at once would leave it running."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


def _kill_group(process: subprocess.Popen[bytes]) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        if hasattr(os, "killpg"):
            os.killpg(process.pid, signal.SIGKILL)
        else:
            process.kill()
    process.wait()


class _Capture(threading.Thread):
    """Drains a process's output in bounded memory."""

    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        super().__init__(daemon=True)
        assert process.stdout
        self._pipe = process.stdout
        self._kept = bytearray()
        self._dropped = 0

    def run(self) -> None:
        with self._pipe:
            while chunk := self._pipe.read(KEPT_BYTES):
                self._kept += chunk
                self._dropped += max(0, len(self._kept) - 2 * KEPT_BYTES)
                del self._kept[KEPT_BYTES:-KEPT_BYTES]

    def text(self) -> str:
        kept = bytes(self._kept)
        if self._dropped:
            # Cut at line ends, so that no half of a secret escapes masking.
            start, end = kept[:KEPT_BYTES].rpartition(b"\n")[0], kept[KEPT_BYTES:].partition(b"\n")[2]
            kept = b"%b\n[about %d bytes left out]\n%b" % (start, self._dropped, end)
        return _COLOUR.sub("", kept.decode(errors="replace"))
