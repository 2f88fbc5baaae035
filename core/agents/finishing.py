"""`agent finish`: fetch, rebase, check, test and gate a branch. It never merges and never pushes."""

import os
from collections.abc import Callable
from pathlib import PurePosixPath

from .. import context, git, locks
from ..errors import StewardError
from ..runs import checks, commands
from ..runs import tree as trees
from ..runs.ledger import Ledger
from ..runs.model import Run
from ..runs.tree import Tree
from ..text import listed
from . import branches, checking, ignoring, merged, worktrees
from .worktrees import Agent
lazy from ..impact import gate, review
lazy from ..knowledge.hub import reminder

PRODUCER = "steward-finish"
_GIT_SECONDS = 600
# These undo settings that would move other branches, or stash, behind the agent's back.
_REBASE_OPTIONS = ("--quiet", "--no-update-refs", "--no-autostash", "--no-autosquash")


def finish(agent: Agent, on_step: Callable[[str], None] = lambda step: None) -> Run:
    repo = agent.repo
    _refuse_unless_ready(agent)
    repo.ensure_state()
    lock = worktrees.finish_lock(repo)
    if locks.is_held(lock):
        raise StewardError(
            f"Another `steward agent finish` is at work on {agent.name}.", "Wait for it to end."
        )
    with locks.locked(lock):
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
        if rebased and (advice := reminder.at_finish(repo, merged.changed(repo.root, base, "HEAD"))):
            ledger.find("info", advice, ["cmd:steward hub status"], check="backflow")
        return checks.conclude(tree, PRODUCER, ledger)


def _refuse_unless_ready(agent: Agent) -> None:
    repo = agent.repo
    if repo.state.exists() and not os.access(repo.state, os.W_OK):
        hint = f"Ask a person to run `steward agent finish {agent.name}`. `steward agent check` works here."
        raise StewardError(
            "A rebase may touch files that are read-only here, so it is done outside the mount.", hint
        )
    branches.refuse_if_unfinished(repo)
    if agent.branch is None:
        raise StewardError(f"{agent.name} is on no branch.", f"Switch to one in {repo.root}.")
    if dirty := [path for _, path in ignoring.status(repo, "--untracked-files=no")]:
        raise StewardError(f"{agent.name} has uncommitted changes: {listed(dirty)}.", "Commit them first.")


def _fetch(agent: Agent, ledger: Ledger) -> None:
    repo, base = agent.repo, branches.base_of(agent)
    # Two fetches at once fail on each other's refs.
    with locks.locked(repo.state / "fetch.lock", _GIT_SECONDS):
        for remote in git.run(repo.main, "remote").split():
            command = f"git fetch {remote}"
            try:
                # In the main checkout, from which a remote's relative path starts.
                git.run(repo.main, "fetch", "--quiet", "--no-write-fetch-head", remote, timeout=_GIT_SECONDS)
            except git.GitError as error:
                reason = (
                    error.message.splitlines()[0].removeprefix("git fetch failed: ").removeprefix("fatal: ")
                )
                has_the_base = remote == "origin" or base.startswith(f"{remote}/")
                ledger.observe("local_checkout", command, reason, status="failed", required=has_the_base)
            else:
                ledger.observe("local_checkout", command, "Fetched.")


def _rebase(agent: Agent, base: str, ledger: Ledger) -> bool:
    root = agent.repo.root
    if git.is_ancestor(root, base, "HEAD"):
        ledger.observe("local_checkout", f"git rebase {base}", "Up to date already.")
        return True
    _refuse_unless_ready(agent)  # the agent may have gone on during the fetch
    _refuse_to_overwrite_ignored(agent, base)
    # Commits that were squashed into the base would conflict with themselves, so they are left out.
    squashed = merged.newest_squashed(root, base)
    span = ["--onto", base, squashed] if squashed else [base]
    command = f"git rebase {' '.join(span)}"
    try:
        done = git.call(root, "rebase", *_REBASE_OPTIONS, *span, timeout=_GIT_SECONDS)
        conflicts = git.names(root, "diff", "-z", "--name-only", "--diff-filter=U") if done.returncode else []
    finally:
        if branches.unfinished_operation(agent.repo):
            git.run(root, "rebase", "--abort", timeout=_GIT_SECONDS)
    if not done.returncode:
        ledger.observe("local_checkout", command, "Rebased.")
        if agent.context:
            agent.context = context.update(agent.repo, base_commit=git.commit_of(root, base))
        return True
    said = (done.stderr or done.stdout).decode(errors="replace").strip()
    summary = f"Aborted: conflicts in {', '.join(conflicts)}." if conflicts else f"Aborted: {said}"
    entry = ledger.observe("local_checkout", command, summary)
    hint = f"The branch is as it was. Run `{command}` in {root} and resolve it."
    for path in conflicts or [None]:
        message = f"The rebase on {base} met a conflict here." if path else f"The rebase failed: {said}"
        ledger.find("blocking", message, [entry], path=path, hint=hint, check="rebase")
    ledger.limit("The check, the tests and the gate were not run.")
    return False


def _refuse_to_overwrite_ignored(agent: Agent, base: str) -> None:
    """git stops before it overwrites an untracked file, but not an ignored one."""
    root = agent.repo.root
    added = git.names(root, "diff-tree", "-r", "-z", "--name-only", "--diff-filter=A", "HEAD", base)
    # A file that the branch added and then untracked is written again on the way.
    replayed = git.names(root, "log", "-z", "--format=", "--name-only", "--no-renames", f"{base}..HEAD", "--")
    written = {*added, *replayed}
    folders = {str(folder) for path in written for folder in PurePosixPath(path).parents}
    in_the_way = [path for path in written if os.path.lexists(root / path)]
    in_the_way += [folder for folder in folders if (root / folder).is_file()]
    if lost := sorted(ignoring.ignored(agent.repo, in_the_way)):
        raise StewardError(f"The rebase would overwrite ignored files: {listed(lost)}.", "Move them away.")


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
    if untracked := git.untracked(agent.repo.root):
        ledger.find("warning", f"Not committed, so not part of the branch: {listed(untracked)}.", [entry])


def _tests(tree: Tree, ledger: Ledger) -> None:
    commands.all_tests(tree, ledger)
    if not tree.config.tests:
        ledger.limit(f"No tests were run: the config on {tree.base_ref} names none under `tests:`.")
