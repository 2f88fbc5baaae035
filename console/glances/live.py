"""How many agents are at work, and whether the hooks are."""

import statistics
import time
from itertools import islice

from ...core import clock, sessions
from ...core.journal import reader
from ...core.repo import Repo
from ...core.text import count
from ...hooks.doctor import pulse
from .glance import Figure, Glance

KINDS = ("decision", "alert", "session", "install")
RECORDS_JUDGED = 500
ALERT_SECONDS = 3600


def glance(repo: Repo) -> Glance:
    newest = list(islice(reader.newest(repo.state), RECORDS_JUDGED))
    decisions = [record for record in newest if record["kind"] == "decision"]
    alarms = [*pulse.alarms(repo), *_standing_alert(newest)]
    agents = {session.id for session in sessions.live(repo)}
    figures = [Figure(count(len(agents), "agent"))] if agents else []
    judged = sum(record.get("verdict") != "error" for record in decisions)
    share = f" {100 * judged // len(decisions)}%" if decisions else ""
    if alarms:
        figures.append(Figure(f"hooks ✗{share}" if judged < len(decisions) else "hooks ✗", "bold error"))
    elif not decisions and not pulse.is_installed(repo):
        figures.append(Figure("no hooks: run steward init", "bold warning"))
    elif judged < len(decisions):
        figures.append(Figure(f"hooks !{share}", "bold warning"))
    else:
        figures.append(
            Figure(f"hooks ✓{share}", "bold success") if decisions else Figure("hooks: no call yet", "muted")
        )
    if times := [ms for record in decisions if isinstance(ms := record.get("ms"), int | float)]:
        typical = statistics.median(times)
        figures.append(Figure(f"{typical:.{int(typical < 1)}f} ms", "muted"))
    return Glance(figures=figures, alarms=alarms)


def _standing_alert(newest: list[dict[str, object]]) -> list[str]:
    """An alert stands until a later call has been judged."""
    recent = clock.stamp(time.time() - ALERT_SECONDS)
    for record in newest:
        if record["kind"] == "decision" and record.get("verdict") != "error":
            break
        if record["kind"] == "alert" and str(record["time"]) > recent:
            return [str(record.get("reason", "A hook failed."))]
    return []
