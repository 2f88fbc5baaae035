"""The run of a job whose forge gave no answer: everything is unknown, and it is soon due again."""

from .. import clock
from ..repo import Repo
from . import archive
from .forges.http import ForgeError
from .keys import Key
from .ledger import Ledger
from .model import UNKNOWN, Header, NextRun, Run, Trigger

RETRY_MINUTES = 5


def record(repo: Repo, key: Key, trigger: Trigger, started_at: str, error: ForgeError) -> Run:
    ledger, scope = Ledger(UNKNOWN), key.scope
    if key.subject == "queue":
        kind, ref = "queue_snapshot", "open pull requests"
        message = "The open pull requests are unknown."
    else:
        kind, ref = "pr_api", f"pull request {key.subject}"
        message = "The pull request's commit, reviews and CI are unknown."
        scope["number"] = int(key.subject)
    entry = ledger.observe(kind, ref, str(error), status="failed", source="forge", observed_at=UNKNOWN)
    ledger.find("candidate", message, [entry], basis="unknown")
    ledger.unknown(message)
    header = Header(str(key), trigger, key.mode, started_at, clock.now())
    again = NextRun("the forge gave no answer", RETRY_MINUTES)
    return archive.add_local(repo, ledger.close(header, scope, again))
