"""Running one real client through a script.

    done = session.run("claude", project.root, [{"tool": "write", "path": "src/a", "content": "one\\n"}])
    assert "denied" not in done.calls[0].result

A step is one response of the model: a call, or a list of calls issued together. Paths are from the repository.

    {"tool": "write", "path": "a.txt", "content": "one\\n"}
    {"tool": "edit", "path": "a.txt", "old": "one", "new": "two"}
    {"tool": "shell", "command": "ls", "workdir": "sub"}     (workdir: optional, not Claude)
    {"tool": "read", "path": "a.txt"}
    {"tool": "grep", "pattern": "two", "path": "."}
    {"tool": "raw", "name": "NativeToolName", "input": {}}

Clients come only from the folder that CLIENTS_BIN names, never from PATH. They get the test's scratch HOME,
a dummy key, and the mock as their proxy, which refuses whatever is not a model request.
"""

import contextlib
import json
import os
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest

from .claude import Claude
from .codex import Codex
from .copilot import Copilot
from .gemini import Gemini
from .model import Script, serve
from .opencode import OpenCode, OpenCode2

CLIENTS = {
    "claude": Claude,
    "codex": Codex,
    "gemini": Gemini,
    "copilot": Copilot,
    "opencode": OpenCode,
    "opencode2": OpenCode2,
}
TIMEOUT_SECONDS = 240


class Session:
    def __init__(self, script, process, output):
        self.script, self.process, self._output = script, process, output
        self.calls = script.calls  # each with `.result`, what the model was told
        self.output = ""

    @property
    def heard(self):
        """Everything that was sent to the model, as JSON text."""
        return json.dumps(self.script.requests, ensure_ascii=False)

    def wait(self):
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(TIMEOUT_SECONDS)
        self._output.seek(0)
        self.output = self._output.read().decode(errors="replace")
        assert self.process.returncode == 0, self.output[-4000:]
        assert all(call.result is not None for call in self.calls), (self.calls, self.output[-4000:])
        return self


def program(name):
    """The client's executable. Skips the test where it is not installed."""
    folder = os.environ.get("CLIENTS_BIN")
    # Both of OpenCode's packages name their program `opencode`.
    path = Path(folder or "", "../opencode-ai/bin/opencode.exe" if name == "opencode" else name)
    if not folder or not path.exists():
        pytest.skip(f"{name} is not in CLIENTS_BIN (see tests/clients/package.json)")
    return path.absolute()


def environment(url=None):
    passed = {name: os.environ[name] for name in ("PATH", "HOME", "GIT_CONFIG_NOSYSTEM")}
    proxy = dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY"), url) if url else {}
    return passed | proxy | {"NO_PROXY": "127.0.0.1", "LANG": "C.UTF-8", "NO_COLOR": "1"}


@contextlib.contextmanager
def start(
    name, root, steps, *, cwd=".", prompt="Do the steps.", model=None, trust=True, args=(), env=(), wrapper=()
):
    """Start the client, behind the command `wrapper` if given, and yield its Session. Leaving kills it."""
    executable = program(name)
    client = CLIENTS[name](root, root / cwd, Path(os.environ["HOME"]), model, trust)
    script = Script(client, steps)
    # Output goes to a file, so that a process which the client leaves behind cannot hold the test up.
    with serve(script) as url, tempfile.TemporaryFile() as output:
        own_args, own_env = client.launch(url, prompt)
        process = subprocess.Popen(
            [*wrapper, executable, *own_args, *args],
            cwd=client.cwd,
            env=environment(url) | own_env | dict(env),
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
        try:
            yield Session(script, process, output)
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()


def run(name, root, steps, **options):
    """Run the client to its end, and check that it answered every call."""
    with start(name, root, steps, **options) as session:
        return session.wait()
