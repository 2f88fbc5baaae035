"""Many callers at once while the engine is killed at random."""

import collections
import contextlib
import os
import random
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

from steward.core.journal import verify
from steward.hooks.engine import control


@contextlib.contextmanager
def killing(victim, every_seconds, seed=0):
    """Kill the process that `victim()` names, at random moments. Yields the list of kills."""
    done, kills, chance = threading.Event(), [], random.Random(seed)

    def kill():
        while not done.wait(chance.uniform(0, 2 * every_seconds)):
            if pid := victim():
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
                    kills.append(pid)

    killer = threading.Thread(target=kill)
    killer.start()
    try:
        yield kills
    finally:
        done.set()
        killer.join()


def storm(project, callers, calls, kill_every_seconds):
    """Check every verdict and the journal. Returns how many kills there were, and how many calls they denied."""

    def send(number):
        path = f"{'docs' if number % 5 == 0 else 'src'}/{number}"
        return path, project.write_tool(path, session_id=f"s{number % callers}", tool_use_id=f"call-{number}")

    with (
        killing(lambda: control.pid_of(project.repo), kill_every_seconds) as kills,
        ThreadPoolExecutor(callers) as pool,
    ):
        replies = list(pool.map(send, range(calls)))
    journalled = collections.defaultdict(list)
    for record in project.journal("decision"):
        journalled[record.get("call")].append(record["verdict"])
    casualties = 0
    for number, (path, reply) in enumerate(replies):
        right = "deny" if path.startswith("docs") else "pass"
        found = journalled[f"call-{number}"]
        if reply.decision == "pass" or "write set" in reply.reason:
            assert (reply.decision, found) == (right, [right]), (number, reply, found)
        else:
            casualties += 1
            # Only the launcher's own denial, which no engine gave, may be missing from the journal.
            assert reply.decision == "deny", (number, reply)
            assert len(found) == 1 or (not found and "could not judge" not in reply.reason), (
                number,
                reply,
                found,
            )
    assert verify.verify(project.repo.state).ok
    return len(kills), casualties
