"""The four conditions under which a comment is posted without a person."""

import re

from ..text import count
from . import keys
from .forges.forge import Pull
from .model import STATUS_PHRASES, UNKNOWN, Run

# Forges and their bots carry these out: /merge, /close, /assign.
COMMAND = re.compile(r"^[ \t]*/[a-z][\w-]*(?=\s|$)", re.I | re.M)
_MENTION = re.compile(r"(?<!\w)@\w")
_VERDICT_DECISION = re.compile(r"(auto.?)?(approve|merge|close|reject|assign)d?|(reject|assign)ed|lgtm", re.I)
_VERDICT = re.compile(
    r"\bLGTM\b|\b(?:I|we) (?:hereby |will |have )?(?:approve|merge|close|reject|assign)"
    r"|\b(?:approving|merging|closing|rejecting|assigning) (?:this|it|now)\b|\bapproved (?:to|for) merge\b"
    r"|批准合并|同意合并|予以(?:关闭|拒绝)",
    re.I,
)


def failures(run: Run, comment: str, pull: Pull | None, already_published: bool) -> list[str]:
    """Each condition that does not hold, under its number, with the reasons. `pull` is None if unknown."""
    reasons = {
        1: ["it was published under this key before"] if already_published else [],
        2: _incomplete(run, pull),
        3: _risky(run),
        4: _more_than_advice(run, comment),
    }
    return [f"Condition {number}: {'; '.join(found)}." for number, found in reasons.items() if found]


def _incomplete(run: Run, pull: Pull | None) -> list[str]:
    commit = keys.of(run.key).commit
    reasons = [
        f"evidence {each.id} ({each.kind}) {STATUS_PHRASES[each.status]}"
        for each in run.evidence
        if each.status != "complete"
    ]
    if not run.evidence:
        reasons.append("it has no evidence")
    if not reasons and (
        run.decision == "incomplete" or any(each.basis == "unknown" for each in run.findings)
    ):
        reasons.append("something that it depends on is unknown")
    if pull is None:
        reasons.append("it is not known to have an open pull request")
    elif pull.state != "open":
        reasons.append(f"the pull request is {pull.state}")
    elif commit and not keys.same_commit(commit, pull.head):
        reasons.append("the pull request has a newer commit")
    if not commit or not run.scope:
        reasons.append("it does not state its scope")
    if run.run.as_of == UNKNOWN:
        reasons.append("it does not state its time")
    return reasons


def _risky(run: Run) -> list[str]:
    reasons = [f"it has {count(len(run.blocking), 'blocking finding')}"] if run.blocking else []
    return reasons + [
        f"{each.id} is an unconfirmed high-risk security finding"
        for each in run.findings
        if each.category.lower() == "security"
        and each.risk in ("critical", "high", None)
        and not each.confirmed
    ]


def _more_than_advice(run: Run, comment: str) -> list[str]:
    reasons = [
        f"{each.id} gives a verdict"
        for each in run.findings
        if _VERDICT.search(f"{each.message} {each.hint}")
    ]
    if _VERDICT_DECISION.fullmatch(run.decision):
        reasons.append(f"its decision, {run.decision}, is a person's to take")
    if COMMAND.search(comment):
        reasons.append("the comment holds a slash command")
    if _MENTION.search(comment):
        reasons.append("the comment mentions someone")
    return reasons
