"""Reviewing a pull request or the local branch: diff, reviews, CI, manifest gate, knowledge check and tests."""

import contextlib
import time
from typing import Any

from msgspec import Struct

from .. import clock, config, git
from ..errors import StewardError
from ..impact import gate as manifest_gate
from ..knowledge import gate as knowledge_gate
from ..masking import mask
from ..repo import Repo
from . import (
    approvals,
    archive,
    changes,
    checkout,
    checks,
    commands,
    keys,
    marks,
    outage,
    publishing,
    snapshot,
    tree,
)
from .checks import Check
from .forges import discovery
from .forges.forge import Forge, Pull
from .forges.http import ForgeError
from .keys import Key
from .ledger import Ledger
from .model import UNKNOWN, Header, NextRun, Run, Trigger
from .snapshot import Snapshot

PRODUCER = "steward-review"
MODE = "full"
CHECKS: dict[str, Check] = {
    "diff": changes.check,
    "manifest": manifest_gate.check,
    "knowledge": knowledge_gate.check,
    "tests": commands.all_tests,
}


class Options(Struct, frozen=True):
    trigger: Trigger = "manual"
    publish: bool = False
    run_tests: bool = False
    recheck: bool = False
    wait: float = 0  # seconds to give CI that is still running


_DEFAULTS = Options()


def local(repo: Repo, base: str | None = None, options: Options = _DEFAULTS) -> Run:
    """Review the branch that is checked out, uncommitted work included. Its tests are the user's own, and run."""
    here = tree.of_worktree(repo, base)
    ledger = Ledger(here.scope)
    if found := approvals.pull_of(here, ledger):
        here.approvals = snapshot.judge_reviews(found, ledger)
        snapshot.judge_ci(found, ledger, here.config.runs.require_ci)
    elif not ledger.evidence:
        why = "No open pull request is known for this commit."
        ledger.observe("review", "reviews", why, status="not_run", source="forge", required=False)
        ledger.observe("ci", "builds", why, status="not_run", source="forge", required=False)
    here.approvals = here.approvals or []
    checks.apply(here, CHECKS, ledger)
    inputs = [found and found.state, options.recheck and clock.now()]
    run = checks.conclude(here, PRODUCER, ledger, trigger=options.trigger, inputs=inputs)
    if not options.publish:
        return run
    publishing.supersede(repo, run)
    return publishing.publish(repo, run.key)


def pull_request(repo: Repo, number: int, options: Options) -> Run:
    """Review a pull request. While its head, reviews and CI result stay the same, the stored run is the answer."""
    project = keys.part(discovery.remote_of(repo).path)
    waiting = 2 * config.load(repo).test_timeout_seconds
    with archive.locked(repo, f"review-{number}", waiting):
        started = clock.now()
        try:
            with discovery.connect(repo) as forge:
                snapshot.wait_for_ci(forge, number, options.wait)
                run = _review(repo, forge, number, options)
            publishing.supersede(repo, run)
        except ForgeError as error:
            if error.status == 404:
                hint = f"Check the number. {error.hint}"
                raise StewardError(f"{project} shows no pull request {number}.", hint) from error
            key = Key(PRODUCER, project, str(number), UNKNOWN, MODE)
            run = outage.record(repo, key, options.trigger, started, error)
        return publishing.publish(repo, run.key) if options.publish else run


def _review(repo: Repo, forge: Forge, number: int, options: Options) -> Run:
    for attempts_left in reversed(range(snapshot.ATTEMPTS)):
        started = clock.now()
        seen = snapshot.take(forge, number)
        pull, as_of = seen.pull, clock.now()
        archive.note_head(repo, f"{forge.project}:{number}", pull.head, as_of, is_open=pull.state == "open")
        earlier = archive.at_head(repo, PRODUCER, f"{forge.project}:{number}", pull.head)
        if not options.recheck and (same := _reusable(earlier, seen, options)):
            same.scope["state"] = pull.state
            archive.touch(repo, same, as_of)
            return archive.get(repo, same.key)
        try:
            ledger = _examine(repo, forge, seen, options)
        except checkout.HeadMoved:
            time.sleep(0.3 if attempts_left else 0)
            continue
        ledger.data["fingerprint"] = keys.digest(pull.head, ledger.data, options.recheck and as_of)
        key = _key(forge, pull, ledger.data["fingerprint"], earlier, options)
        minutes = config.load(repo).runs.recheck_minutes
        again = (
            NextRun("waiting for a new commit, review or CI result", minutes)
            if pull.state == "open"
            else None
        )
        header = Header(key, options.trigger, MODE, started, as_of)
        return archive.add(repo, ledger.close(header, keys.of(key).scope | _scope(pull), again))[0]
    raise snapshot.keeps_moving(number)


def _reusable(earlier: list[Run], seen: Snapshot, options: Options) -> Run | None:
    for run in earlier:
        tested_enough = run.data.get("run_tests") or not options.run_tests
        if run.data.get("state") == seen.state and run.data.get("fetched") and tested_enough:
            return run
    return None


def _examine(repo: Repo, forge: Forge, seen: Snapshot, options: Options) -> Ledger:
    pull = seen.pull
    ledger = Ledger(f"head:{pull.head[:12]}")
    summary = f"It is {pull.state}{', a draft' if pull.draft else ''}: {pull.branch} into {pull.base_branch}."
    ledger.observe("pr_api", f"pull request {pull.number}", summary, source=seen.source)
    verdicts = snapshot.judge_reviews(seen, ledger)
    with contextlib.ExitStack() as cleanup:
        try:
            base = checkout.fetch(repo, forge, pull)
            files = cleanup.enter_context(
                checkout.tree_of(repo, forge.project, pull, base, may_run=options.run_tests)
            )
        except checkout.HeadMoved:
            raise
        except StewardError as error:
            files = None
            ledger.observe("local_checkout", "git fetch", f"The files are unknown. {error}", status="failed")
        snapshot.judge_ci(seen, ledger, files.config.runs.require_ci if files else True)
        if files:
            files.approvals = verdicts or []
            checks.apply(files, CHECKS, ledger)
            if files.base and git.is_ancestor(files.root, pull.head, files.base):
                ledger.unknown(
                    f"What it changed is unknown, since {pull.base_branch} already holds all of it."
                )
    ledger.data |= {"state": seen.state, "run_tests": options.run_tests, "fetched": files is not None}
    return ledger


def _key(forge: Forge, pull: Pull, fingerprint: str, earlier: list[Run], options: Options) -> str:
    """A commit's first run has no suffix. Comments count too, since each CI job starts with an empty store."""
    plain = Key(PRODUCER, forge.project, str(pull.number), pull.head[:7], MODE)
    known = {run.key: run.data.get("fingerprint") for run in earlier}
    if options.publish:
        with contextlib.suppress(ForgeError):  # publishing asks again, and reports it
            known = {mark.key: mark.fingerprint for mark in marks.on(forge, pull)} | known
    suffixed = str(plain._replace(version=f"{plain.version}-{fingerprint}"))
    if options.recheck or suffixed in known:
        return suffixed
    return str(plain) if known.get(str(plain), fingerprint) == fingerprint else suffixed


def _scope(pull: Pull) -> dict[str, Any]:
    return {
        "number": pull.number,
        "title": mask(pull.title),
        "branch": pull.branch,
        "head": pull.head,
        "base": pull.base_branch,
        "state": pull.state,
    }
