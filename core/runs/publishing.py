"""Posting a run's comment exactly once, or keeping it as a draft for the steward."""

import contextlib
from contextlib import AbstractContextManager

from .. import clock, files, store
from ..errors import StewardError
from ..masking import mask
from ..releases import inbox
from ..releases.request import Request
from ..repo import Repo
from . import archive, bodies, conditions, keys, markdown, marks
from .forges import discovery
from .forges.forge import Comment, Forge, Pull
from .forges.http import ForgeError
from .model import Evidence, Publication, Run

# GitHub takes 65,536 characters.
COMMENT_LIMIT = 60_000
_NOWHERE = "It has no pull request on a forge, so releasing it saves the comment as a file."


def publish(repo: Repo, key: str) -> Run:
    """Post a stored run's comment if the four conditions hold. If not, it waits in the inbox as a blocked run."""
    with _lock(repo, key):
        run, number = archive.get(repo, key), _number(repo, key)
        if run.publication_status in ("published", "rejected"):
            return run
        if number:
            _attempt(repo, run, number)
        else:
            block(repo, run, [*conditions.failures(run, draft_of(run), None, False), _NOWHERE])
    return archive.get(repo, key)


def _attempt(repo: Repo, run: Run, number: int) -> None:
    draft, pull = draft_of(run), None
    waiting = inbox.find_pending(repo, "run", run.key)
    try:
        with discovery.connect(repo) as forge:
            pull = forge.pull(number)
            posted = _posted(forge, pull, run)
            failed = conditions.failures(run, draft, pull, already_published=bool(posted))
            if waiting and waiting.data.get("edited"):
                failed = failed or ["The steward has edited the draft, and has yet to release it."]
            if not failed:
                posted = _post(forge, pull, run, draft)
    except ForgeError as error:
        posted = None
        failed = [*conditions.failures(run, draft, pull, False), f"It could not be posted. {error}"]
    if posted:
        _settle(repo, run.key, Publication("published", url=posted.url, time=clock.now()))
        if waiting:
            inbox.close(repo, waiting, "It has been published.")
    else:
        block(repo, run, failed)


def block(repo: Repo, run: Run, failed: list[str]) -> Request:
    """Put a run's draft in the inbox with the conditions that failed. One that waits there keeps its edits."""
    key = keys.of(run.key)
    subject = f"#{key.subject}" if key.subject.isdecimal() else key.subject
    with store.transaction(repo):
        request = inbox.find_pending(repo, "run", run.key) or Request(
            kind="run",
            key=run.key,
            subject=f"{key.producer} comment on {key.project} {subject}",
            rule="publishing",
            worktree=str(repo.root),
            detail=draft_of(run),
            syntax="markdown",
        )
        request.reason = " ".join(failed)
        request.data |= {"run": run.key, "failed_conditions": failed}
        request = inbox.submit(repo, request)
        _settle(repo, run.key, Publication("blocked", failed, request.id))
    return request


def draft_of(run: Run) -> str:
    """The report, with fewer lines in each section if a forge would not take it whole."""
    drafts = (mask(markdown.render(run, limit=limit)) for limit in (50, 10, 1))
    return next((draft for draft in drafts if len(draft) <= COMMENT_LIMIT), markdown.render(run, limit=0))


def waiting_request(repo: Repo, name: str) -> Request:
    """The pending request of a blocked run, given the run's key or the request's id."""
    waiting = [each for each in inbox.pending(repo) if each.kind == "run"]
    by_id = [each for each in waiting if each.id == name]
    if found := by_id or [each for each in waiting if each.key == archive.get(repo, name).key]:
        return found[0]
    raise StewardError(f"No blocked run {name} is waiting.", "See `steward release list`.")


def edit(repo: Repo, name: str, text: str) -> Request:
    """Replace a blocked run's draft with the steward's own words."""
    if not text.strip() or len(text) > COMMENT_LIMIT:
        raise StewardError(f"A comment has from 1 to {COMMENT_LIMIT} characters.", "The draft is as it was.")
    if command := conditions.COMMAND.search(text):
        line = text.count("\n", 0, command.start()) + 1
        problem = f"Line {line} starts with {command[0].strip()}, which a forge would carry out."
        raise StewardError(problem, "steward only comments. Reword the line; the draft is as it was.")
    with store.transaction(repo):
        request = waiting_request(repo, name)
        request.detail, request.data["edited"] = text, True
        return inbox.submit(repo, request)


def supersede(repo: Repo, run: Run) -> None:
    """Take the drafts of a job's earlier runs out of the inbox."""
    series = archive.series(keys.of(run.key))
    for request in inbox.pending(repo):
        if (
            request.kind == "run"
            and request.key != run.key
            and archive.series(keys.of(request.key)) == series
        ):
            with _lock(repo, request.key), store.transaction(repo):
                if archive.get(repo, request.key).publication_status == "blocked":
                    inbox.close(repo, request, f"A newer run took its place: {run.key}")
                    _settle(repo, request.key, Publication("superseded", request=request.id))


def on_approve(repo: Repo, request: Request) -> None:
    """Release a blocked run: post the draft that the steward saw, once, and enter who decided so."""
    with _lock(repo, request.key):
        run = bodies.read(repo, request.key)
        if run.publication_status != "published":
            url = _deliver(repo, run, request)
            outcome = Publication(
                "published", request.data["failed_conditions"], request.id, url, clock.now()
            )
            verb = "Edited and released" if request.data.get("edited") else "Released"
            _settle(repo, run.key, outcome, _policy(run, request, verb))


def _deliver(repo: Repo, run: Run, request: Request) -> str:
    if number := _number(repo, run.key):
        with discovery.connect(repo) as forge:
            pull = forge.pull(number)
            return (_posted(forge, pull, run) or _post(forge, pull, run, request.detail)).url
    path = repo.state / "runs" / "released" / f"{request.id}.md"
    files.write_atomic(path, request.detail)
    return str(path)


def on_reject(repo: Repo, request: Request) -> None:
    with _lock(repo, request.key):
        run = bodies.read(repo, request.key)
        if run.publication_status != "published":
            outcome = Publication("rejected", request.data["failed_conditions"], request.id, time=clock.now())
            _settle(repo, run.key, outcome, _policy(run, request, "Withheld"))


def _policy(run: Run, request: Request, verb: str) -> Evidence:
    taken = {each.id for each in run.evidence}
    name = next(f"E-{n}" for n in range(len(taken) + 1, 2 * len(taken) + 2) if f"E-{n}" not in taken)
    summary = f"{verb} by {request.answered_by}. {request.note}".strip()
    return Evidence(
        name, "human_policy", "steward", "complete", clock.now(), f"request {request.id}", run.key, summary
    )


def _posted(forge: Forge, pull: Pull, run: Run) -> Comment | None:
    """The forge is asked, not only the store: a process may have died between posting and noting it."""
    return next((mark.comment for mark in marks.on(forge, pull) if mark.is_of(run)), None)


def _post(forge: Forge, pull: Pull, run: Run, body: str) -> Comment:
    try:
        ours = forge.post_comment(pull.number, marks.marked(body, run))
    except ForgeError:
        if arrived := _posted(forge, pull, run):  # only the answer was lost
            return arrived
        raise
    # No lock reaches another machine. Where two have posted at once, the later one takes its comment back.
    with contextlib.suppress(ForgeError):
        if (first := _posted(forge, pull, run)) and first.id < ours.id:
            forge.delete_comment(pull.number, ours)
            return first
    return ours


def _settle(repo: Repo, key: str, publication: Publication, *evidence: Evidence) -> None:
    run = bodies.read(repo, key)
    run.publication = publication
    run.evidence += evidence
    archive.amend(repo, run)


def _number(repo: Repo, key: str) -> int | None:
    """The pull request that a run is about, if this repository has a forge to find it on."""
    parts = keys.of(key)
    try:
        path = discovery.remote_of(repo).path
    except discovery.NoForge:
        return None
    if not parts.subject.isdecimal() or bodies.read(repo, key).scope.get("branch") == parts.subject:
        return None
    if not f"/{path}".lower().endswith(f"/{parts.project}".lower()):
        raise StewardError(
            f"The run is about {parts.project}, and this repository is {path}.", "Publish it there."
        )
    return int(parts.subject)


def _lock(repo: Repo, key: str) -> AbstractContextManager[None]:
    return archive.locked(repo, f"publish-{keys.digest(key)[:2]}", timeout=300)
