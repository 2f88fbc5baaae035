"""`agent finish`: fetch, rebase, check, test and gate a branch. It never merges and never pushes."""

import os
from collections.abc import Callable

from .. import context, git, locks
from ..errors import StewardError
from ..runs import checks, commands
from ..runs import tree as trees
from ..runs.ledger import Ledger
from ..runs.model import Run
from ..runs.tree import Tree
from . import branches, breaches, checking, ignoring, watches
from .worktrees import Agent

PRODUCER = "steward-finish"
_GIT_SECONDS = 600
_UNFINISHED = {
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
}


def finish(agent: Agent, on_step: Callable[[str], None] = lambda step: None) -> Run:
    from ..impact import gate, review
    from ..knowledge.hub import reminder

    repo = agent.repo
    _refuse_unless_ready(agent)
    with locks.locked(repo.ensure_state() / "running" / f"{watches.key_of(repo)}.finish.lock", timeout=0):
        ledger = Ledger()
        if commit := review.commit_waiting(repo):
            ledger.observe("local_checkout", commit[:12], "Committed the manifest's review.")
        on_step("Fetching")
        _fetch(agent, ledger)
        base = branches.base_of(agent)
        on_step(f"Rebasing on {base}")
        rebased = _rebase(agent, base, ledger)
        tree = trees.of_worktree(repo, base)
        ledger.scope = tree.scope
        for evidence in ledger.evidence:
            evidence.scope = tree.scope
        steps = {"check": lambda tree, ledger: _check(agent, ledger), "tests": _tests, "gate": gate.check}
        for name, step in steps.items() if rebased else ():
            on_step(f"Running the {name}")
            checks.apply(tree, {name: step}, ledger)
        if rebased and (advice := reminder.at_finish(repo, branches.changed(repo.root, base, "HEAD"))):
            ledger.find("info", advice, ["cmd:steward hub status"], check="backflow")
        return checks.conclude(tree, PRODUCER, ledger)


def _refuse_unless_ready(agent: Agent) -> None:
    repo = agent.repo
    if repo.state.exists() and not os.access(repo.state, os.W_OK):
        hint = f"Ask a person to run `steward agent finish {agent.name}`. `steward agent check` works here."
        raise StewardError(
            "A rebase may touch files that are read-only here, so it is done outside the mount.", hint
        )
    for marker, what in _UNFINISHED.items():
        if (repo.git_dir / marker).exists():
            hint = f"Conclude it, or run `git {what} --abort` there."
            raise StewardError(f"A {what} is unfinished in {repo.root}.", hint)
    if agent.branch is None:
        raise StewardError(f"{agent.name} is on no branch.", f"Switch to one in {repo.root}.")
    if dirty := [path for _, path in ignoring.status(repo, "--untracked-files=no")]:
        raise StewardError(
            f"{agent.name} has uncommitted changes: {breaches.listed(dirty)}.", "Commit them first."
        )


def _fetch(agent: Agent, ledger: Ledger) -> None:
    if git.run(agent.repo.root, "remote"):
        try:
            git.run(agent.repo.root, "fetch", "--quiet", "--all", timeout=_GIT_SECONDS)
        except git.GitError as error:
            ledger.observe(
                "local_checkout", "git fetch", f"The base may be out of date: {error}", status="failed"
            )
        else:
            ledger.observe("local_checkout", "git fetch", "Fetched.")


def _rebase(agent: Agent, base: str, ledger: Ledger) -> bool:
    root = agent.repo.root
    if not branches.distance(agent, base)[1]:
        ledger.observe("local_checkout", f"git rebase {base}", "Up to date already.")
        return True
    _refuse_to_overwrite_ignored(agent, base)
    # The options undo settings that would move other branches or stash behind the agent's back.
    settings = (
        "-c",
        "rebase.updateRefs=false",
        "-c",
        "rebase.autoStash=false",
        "-c",
        "rebase.autoSquash=false",
    )
    try:
        done = git.call(root, *settings, "rebase", "--quiet", base, timeout=_GIT_SECONDS)
        conflicts = git.names(root, "diff", "-z", "--name-only", "--diff-filter=U") if done.returncode else []
    finally:
        if any((agent.repo.git_dir / marker).exists() for marker in ("rebase-merge", "rebase-apply")):
            git.run(root, "rebase", "--abort", timeout=_GIT_SECONDS)
    if done.returncode:
        said = (done.stderr or done.stdout).decode(errors="replace").strip()
        summary = f"Aborted: conflicts in {', '.join(conflicts)}." if conflicts else f"Aborted: {said}"
        entry = ledger.observe("local_checkout", f"git rebase {base}", summary)
        hint = f"The branch is as it was. Run `git rebase {base}` in {root} and resolve it."
        for path in conflicts or [None]:
            message = f"The rebase on {base} met a conflict here." if path else f"The rebase failed: {said}"
            ledger.find("blocking", message, [entry], path=path, hint=hint, check="rebase")
        ledger.limit("The check, the tests and the gate were not run.")
        return False
    ledger.observe("local_checkout", f"git rebase {base}", "Rebased.")
    if agent.context:
        agent.context = context.update(agent.repo, base_commit=git.commit_of(root, base))
    return True


def _refuse_to_overwrite_ignored(agent: Agent, base: str) -> None:
    """git stops before it overwrites an untracked file, but not an ignored one."""
    root = agent.repo.root
    added = git.names(root, "diff-tree", "-r", "-z", "--name-only", "--diff-filter=A", "HEAD", base)
    if lost := sorted(ignoring.ignored(agent.repo, [path for path in added if (root / path).is_file()])):
        raise StewardError(
            f"The rebase would overwrite ignored files: {breaches.listed(lost)}.", "Move them away."
        )


def _check(agent: Agent, ledger: Ledger) -> None:
    report = checking.check(agent)
    summary = f"{len(report.changed)} changed, {len(report.outside)} outside the write set."
    entry = ledger.observe("diff", "steward agent check", summary)
    for path in report.outside:
        ledger.find("blocking", f"Changed outside {agent.name}'s write set.", [entry], path=path)
    for conflict in report.conflicts:
        # Whichever of two branches merges second has the conflict to resolve.
        severity = "blocking" if conflict.kind == "base" else "warning"
        for path in conflict.files:
            ledger.find(severity, f"Will conflict with {conflict}.", [entry], path=path)
    for path, holder in report.leased.items():
        ledger.find("warning", f"{holder} holds the lease on this contract.", [entry], path=path)
    if untracked := branches.uncommitted(agent.repo):
        ledger.find(
            "warning", f"Not committed, so not part of the branch: {breaches.listed(untracked)}.", [entry]
        )


def _tests(tree: Tree, ledger: Ledger) -> None:
    commands.all_tests(tree, ledger)
    if not tree.config.tests:
        ledger.limit(f"No tests were run: the config on {tree.base_ref} names none under `tests:`.")
