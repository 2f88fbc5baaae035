"""How a request is shown, on Live and in the Inbox alike."""

import math
import time

from rich.console import RenderableType

from ...core import clock
from ...core.releases import answers
from ...core.releases.request import Request
from ..widgets import parts
from ..widgets.detail import Detail
from ..widgets.painter import Span

# A prompt this short is whole in the line above the diff.
PROMPT_FITS = 50
_WAITING = {"call": "✗ blocked", "breach": "! breach", "run": "! run", "conflict": "! conflict"}
_MEANINGS = {
    "breach": "`a` keeps the change. `r` reverts it, and keeps a copy.",
    "run": "`a` releases the run, and publishes this draft. `r` withholds it.",
    "conflict": "`a` makes the new definition the wiki's. `r` keeps the old one, and tells the service why.",
}
_SCOPES = {"once": " once", "session": " for the session", "path": " with its path added"}
ENDINGS = {
    "approved": ("✓ approved", "success"),
    "rejected": ("✗ rejected", "error"),
    "revoked": ("↩ revoked", "warning"),
    "expired": ("· expired", "muted"),
    "closed": ("· closed", "muted"),
}


def state_of(request: Request) -> tuple[str, str]:
    if request.is_held:
        minutes, seconds = divmod(math.ceil(clock.epoch(request.held_until or "") - time.time()), 60)
        return f"◷ held {minutes}:{seconds:02}", "bold warning"
    if request.status == "pending":
        return _WAITING[request.kind], "error" if request.kind == "call" else "warning"
    return ("✓ in force", "bold success") if answers.is_revocable(request) else ENDINGS[request.status]


def describe(request: Request) -> Detail:
    """What must be judged comes first, since a small pane shows little else."""
    body: list[RenderableType] = []
    if request.status != "pending":
        body.append(parts.text(*answer_of(request)))
    elif meaning := _MEANINGS.get(request.kind):
        body.append(parts.hint(meaning))
    if request.prompt:
        asked = parts.text(("Asked: ", "muted"), (" ".join(request.prompt.split()), "italic"))
        body.append(parts.one_line(asked))
    if request.masked:
        body.append(parts.text(("! Secrets in it are masked.", "warning")))
    body.append(
        parts.content(request.detail, request.syntax) if request.detail else parts.code(request.subject)
    )
    facts = {
        "Reason": request.reason,
        "Rule": list(dict.fromkeys(each.rule for each in request.objections)) or request.rule,
        "Paths": request.paths,
        "Added": request.added_paths,
        "Prompt": request.prompt if len(request.prompt) > PROMPT_FITS else "",
        "Agent": joined(request.agent, request.host, request.tool, request.session),
        "Worktree": request.worktree,
        "Request": joined(request.id, parts.local_time(request.time)),
    }
    title = request.subject if request.kind == "run" else headline(request.reason) or request.subject
    return Detail(title, [*body, "", parts.facts(facts)], request.detail or request.subject)


def answer_of(request: Request) -> list[Span]:
    words, style = ENDINGS[request.status]
    if request.status == "approved":
        words += _SCOPES.get(request.scope or "", "")
    who = f" by {request.answered_by}" if request.answered_by else ""
    when = f", {parts.local_time(request.answered_at)}" if request.answered_at else ""
    note = f": {request.note}" if request.note else ""
    return [(words, f"bold {style}"), who, when, note]


def headline(reason: str) -> str:
    """A reason's first sentence says what was blocked. The rest is advice for the agent."""
    return reason[:300].partition("\n")[0].partition(". ")[0].removeprefix("steward: ").removesuffix(".")


def joined(*words: object) -> str:
    return " · ".join(str(word) for word in words if word)
