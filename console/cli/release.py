"""`steward release`: the inbox, from the command line."""

import click
lazy import msgspec

from . import installs, output
lazy from ...core import clock
lazy from ...core.releases import answers, inbox
lazy from ...core.releases.request import Reach, Request

_DIFF_STYLES = {"+": "green", "-": "red", "@": "cyan"}
_REACH = {"once": "once", "session": "for the session", "path": "by path"}


def _pending_ids(context: click.Context, parameter: click.Parameter, typed: str) -> list[str]:
    return [request.id for request in inbox.pending(output.current_repo()) if request.id.startswith(typed)]


request_id = click.argument("request_id", metavar="ID", shell_complete=_pending_ids)


@click.group("release")
def command() -> None:
    """Answer what waits for a person: blocked calls, breaches, blocked runs and digest conflicts."""


@command.command("list")
@click.option("--all", "with_answered", is_flag=True, help="Show past answers too.")
@installs.common
def list_requests(with_answered: bool, as_json: bool) -> None:
    """List the pending requests, oldest first."""
    repo = installs.chosen()
    requests = inbox.pending(repo) + (inbox.answered(repo) if with_answered else [])
    if as_json:
        output.print_json(
            [{k: v for k, v in msgspec.to_builtins(each).items() if k != "detail"} for each in requests]
        )
        return
    rows = (
        (each.id, clock.age(each.time), each.kind, _status(each), each.agent, each.rule, each.subject[:200])
        for each in requests
    )
    output.table(
        ("ID", "Age", "Kind", "Status", "Agent", "Rule", "Subject"), rows, empty="Nothing is waiting."
    )


@command.command()
@request_id
@installs.common
def show(request_id: str, as_json: bool) -> None:
    """Show a request with its whole command or diff."""
    repo = installs.chosen()
    inbox.expire(repo)
    request = inbox.get(repo, request_id)
    if as_json:
        output.print_json(request)
        return
    output.say(f"{request.id}  {request.kind}  {_status(request)[0]}", style="bold")
    facts = {
        "Subject": request.subject,
        "Reason": request.reason,
        "Rules": ", ".join(dict.fromkeys(each.rule for each in request.objections)) or request.rule,
        "Agent": " ".join(filter(None, (request.agent, request.host, request.tool))),
        "Worktree": request.worktree,
        "Prompt": request.prompt,
        "Time": request.time,
        "Answer": request.answered_by and f"{request.answered_by} at {request.answered_at}",
        "Note": request.note,
        "Secrets": "masked below" * request.masked,
    }
    for name, value in facts.items():
        if value:
            output.say(f"{name:<9}{output.visible(value)}")
    if request.detail:
        output.say()
        for line in request.detail.removesuffix("\n").split("\n"):
            output.say(line, style=_DIFF_STYLES.get(line[:1], "") if request.syntax == "diff" else "")


@command.command()
@request_id
@click.option(
    "--scope",
    type=click.Choice(["once", "session", "path"]),
    help="This call once (the default); its paths for the session; or its paths for good.",
)
@click.option("--path", help="Add this folder to the write set, in place of the request's files.")
@click.option("--note", default="", help="Why. It is journalled, and reaches the agent.")
@installs.common
def approve(request_id: str, scope: Reach | None, path: str | None, note: str, as_json: bool) -> None:
    """Let a call through, keep a breach's change, or release a blocked run."""
    output.require_person("release approve")
    scope = scope or ("path" if path else "once")
    request = answers.approve(installs.chosen(), request_id, scope, path=path, note=note)
    added = f" Added: {', '.join(request.added_paths)}." if request.added_paths else ""
    _report(request, f"Approved {request.id} {_REACH[scope]}.{added}", as_json)


@command.command()
@request_id
@click.option("--note", default="", help="What to do instead. It reaches the agent.")
@installs.common
def reject(request_id: str, note: str, as_json: bool) -> None:
    """Refuse a call, revert a breach (a copy is kept), or drop a blocked run's draft."""
    output.require_person("release reject")
    request = answers.reject(installs.chosen(), request_id, note)
    _report(request, f"Rejected {request.id}.", as_json)


@command.command()
@click.argument("request_id", metavar="ID")
@installs.common
def revoke(request_id: str, as_json: bool) -> None:
    """Take back an approval that still allows something."""
    output.require_person("release revoke")
    request = answers.revoke(installs.chosen(), request_id)
    _report(request, f"Revoked {request.id}.", as_json)


def _status(request: Request) -> tuple[str, str]:
    if request.is_held:
        return "held", "yellow"
    return request.status, {"approved": "green", "rejected": "red"}.get(request.status, "")


def _report(request: Request, message: str, as_json: bool) -> None:
    if as_json:
        output.print_json(request)
    else:
        output.say(message)
