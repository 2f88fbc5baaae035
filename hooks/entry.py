"""What the launcher starts when no engine answers: it judges that call, and stays on as the engine."""

import os
import re
import sys

from .agent_shell import AGENT_VARIABLES
lazy from .engine.lines import Switchboard
lazy from .engine.startup import serve

_SECRET_NAME = re.compile(
    r"(?!GIT_CONFIG_).*(KEY|TOKEN|SECRET|PASSW|CREDENTIAL|_PAT\Z|_HEADERS)", re.IGNORECASE
)


def main() -> None:
    """Arguments: HOST EVENT ROOT USER CAUSE. USER is "user" or empty; CAUSE says why the launcher had no answer."""
    if len(sys.argv) != 6:
        sys.exit("steward-hook is started by .steward/hook, and is not for use by hand.")
    host, event, root, user, cause = sys.argv[1:]
    _leave_the_host()
    # Before the slow imports, so that the launcher hears a heartbeat however busy the machine is.
    switchboard = Switchboard()
    line = switchboard.open(lambda data: sys.stdout.buffer.write(data) and sys.stdout.buffer.flush())

    serve(switchboard, line, host, event, cause, root, for_user=bool(user))
    os._exit(0)  # a worker may still be waiting, and holds nothing that needs closing


def _leave_the_host() -> None:
    """Keep none of the host's API keys, descriptors or process group."""
    kept = {k: v for k, v in os.environ.items() if not _SECRET_NAME.match(k) and k not in AGENT_VARIABLES}
    if sys.platform == "win32":
        os.environ.clear()
        os.environ.update(kept)
        return
    if len(kept) < len(os.environ) or not sys.flags.utf8_mode:
        # Only a new program image takes them out of what /proc shows.
        os.execve(sys.executable, [sys.executable, "-EP", "-m", __spec__.name, *sys.argv[1:]], kept)
    os.closerange(3, 256)
    if os.getpgrp() != os.getpid():
        os.setsid()


if __name__ == "__main__":
    main()
