"""The health loops in the status line: the last daily result and its age, or that a loop is overdue."""

from ...core import clock
from ...core.health import results, subject
from ...core.repo import Repo
from .glance import Figure, Glance

KINDS = ("health",)


def glance(repo: Repo) -> Glance:
    wiki = subject.of_repository(repo)
    if damaged := [loop for loop in results.LOOPS if results.is_damaged(wiki, loop)]:
        return Glance(len(damaged), [Figure("health result damaged", "error")])
    last = [found for loop in results.LOOPS if (found := results.summary(wiki, loop))]
    if not last:
        return Glance()
    if overdue := [each.loop for each in last if each.overdue]:
        return Glance(len(overdue), [Figure(f"{' and '.join(overdue)} health overdue", "warning")])
    blocking = sum(point.blocking for each in last for point in each.trend[-1:])
    # The status line is read again only each minute, so seconds would soon be wrong.
    age = "<1m" if (age := clock.age(last[0].as_of)).endswith("s") else age
    return Glance(blocking, [Figure(f"health ✗ {age}", "error") if blocking else Figure(f"health ✓ {age}")])
