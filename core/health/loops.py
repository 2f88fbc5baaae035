"""The daily and the weekly loop: each is a list of checks, a comparison with its last result, and a report."""

import os
import time
from collections.abc import Callable

import msgspec

from .. import clock, files
from ..errors import StewardError
from ..journal.writer import record
from ..knowledge.hub import layout
from ..repo import Repo
from ..runs import checks, tree
from ..runs.checks import Check
from ..runs.ledger import Ledger
from ..runs.model import NextRun, Run, Trigger
from ..text import count
from . import backflow, report, results
from .corpus import Corpus, Progress
from .results import Loop, Point, Result
from .subject import Subject
lazy from ..knowledge.hub import digest
lazy from ..knowledge.hub.checkout import Draft
lazy from .daily import contradictions, links, staleness, terms
lazy from .weekly import abstractions, gaps, metrics, patterns

PRODUCER = "steward-health"


def run(
    subject: Subject,
    loop: Loop,
    *,
    trigger: Trigger = "manual",
    days: int = 7,
    hook_load: Callable[[Repo], tuple[int, int]] | None = None,
    commit: bool = False,
    parallel: bool = False,
    progress: Progress | None = None,
) -> Run:
    """With `commit`, the report goes into the hub's history, where every checkout finds it.

    `hook_load` tells how many hooks work and how many are declared, which only hooks/ knows.
    """
    if commit and not (subject.hub and subject.whole_repository):
        raise StewardError("--commit shares a report through a hub, and this is none.", "Leave it out.")
    where = tree.of_folder(subject.root, subject.home)
    ledger = Ledger(where.scope)
    corpus = Corpus(subject, parallel=parallel, progress=progress)
    looked_at = ", ".join(f"{folder or '.'}/" for folder in subject.folders)
    ledger.observe(
        "local_checkout", looked_at, f"{count(len(corpus.pages), 'page')}, {corpus.read_count} read anew"
    )
    if not corpus.pages:
        ledger.limit(f"There is no Markdown page in {subject.root / subject.folders[0]}.")
    since = clock.stamp(time.time() - days * 86400)
    listed = (
        _daily(corpus) if loop == "daily" else _weekly(corpus, since, hook_load and hook_load(subject.home))
    )
    checks.apply(where, listed, ledger)
    corpus.save()

    before = results.latest(subject, loop)
    resolved = results.compare(ledger.findings, before.findings if before else [])
    new = sum(finding.change == "new" for finding in ledger.findings)
    today = clock.now()[:10]
    folder = subject.reports / results.SHARED if commit else subject.reports
    path = folder / f"{loop}-{today}.md"
    writable = os.access(subject.home.ensure_state(), os.W_OK)
    ledger.data |= {
        "checks": list(listed),
        "pages": len(corpus.pages),
        "report": str(path) if writable else None,
        "compared_with": before and before.as_of,
        "new": new,
        "resolved": len(resolved),
        "unchanged": len(ledger.findings) - new,
        "resolved_findings": msgspec.to_builtins(resolved),
    }
    again = NextRun(f"the {loop} loop", results.PERIOD_MINUTES[loop])
    done = checks.conclude(
        where, PRODUCER, ledger, mode=loop, trigger=trigger, inputs=[today], next_run=again
    )
    if not writable:
        return done

    as_of = done.run.as_of
    trend = [*(before.trend if before else ()), Point(as_of, len(done.findings), len(done.blocking))]
    result = Result(
        version=1,
        loop=loop,
        run=done.key,
        as_of=as_of,
        decision=done.decision,
        report=path.name,
        pages=len(corpus.pages),
        trend=trend[-results.TREND_POINTS :],
        findings=done.findings,
        resolved=resolved,
        limitations=done.limitations,
    )
    text = report.render(done, result, subject.root, folder if subject.hub else None)
    results.save(subject, result)
    if commit:
        _share(subject, result, text)
    else:
        files.write_atomic(path, text)
    record(
        subject.home, "health", loop=loop, run=done.key, subject=str(path), new=new, resolved=len(resolved)
    )
    return done


def _daily(corpus: Corpus) -> dict[str, Check]:
    return {
        "links": lambda _, ledger: links.check(corpus, ledger),
        "contradictions": lambda _, ledger: contradictions.check(corpus, ledger),
        "terms": lambda _, ledger: terms.check(corpus, ledger),
        "staleness": lambda where, ledger: staleness.check(corpus, ledger, where.head),
        "backflow": lambda _, ledger: backflow.check_stuck(corpus.subject, ledger),
    }


def _weekly(corpus: Corpus, since: str, hook_load: tuple[int, int] | None) -> dict[str, Check]:
    subject = corpus.subject
    changes = backflow.changes(subject)

    def find_gaps(_: tree.Tree, ledger: Ledger) -> None:
        gaps.check_code(corpus, changes, since, ledger)
        gaps.check_searches(subject, since, ledger)
        gaps.check_names(corpus, ledger)

    return {
        "patterns": lambda _, ledger: patterns.check(changes, since, ledger),
        "gaps": find_gaps,
        "abstractions": lambda _, ledger: abstractions.check(corpus, changes, ledger),
        "metrics": lambda _, ledger: metrics.check(subject.home, since, hook_load, ledger),
    }


def _share(subject: Subject, result: Result, text: str) -> None:
    folder = f"{layout.OUTPUTS}/{results.SHARED}"
    state = msgspec.json.format(msgspec.json.encode(result), indent=1) + b"\n"
    shared: dict[str, bytes | None] = {
        f"{folder}/{result.report}": text.encode(),
        f"{folder}/{result.loop}.json": state,
    }
    with digest.held(subject.home) as checkout:
        draft = Draft(f"Report {result.loop} health for {result.as_of[:10]}", shared)
        landing = digest.land(checkout, lambda _: draft, offline=False)
    if landing.error:
        raise StewardError(landing.error)
