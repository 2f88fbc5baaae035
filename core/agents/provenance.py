"""Tells content that git brought from another commit, as by a rebase, from content that a program wrote."""

import os
from collections.abc import Collection, Iterable

from .. import git
from ..repo import Repo
from . import gitmarks, versions
from .gitmarks import GitMarks, Move
from .versions import Change, Version, same

# Content is looked for at this many branches and tags, and in this many of the newest commits.
_COMMITS_SEARCHED = 1000
_SEARCH_SECONDS = 1.5


def brought_by_git(repo: Repo, changes: list[Change], old: GitMarks, new: GitMarks) -> set[str]:
    """The paths among these changes that are git's doing."""
    if not changes or old == new:
        return set()
    before = {change.path: change.before for change in changes}
    now = versions.as_git_would_add(repo, {change.path: change.after for change in changes})
    moves = gitmarks.moves_since(repo, old)
    head = git.commit_of(repo.root, "HEAD")
    start = git.commit_of(repo.root, moves[0].old) if moves else head
    at_head = versions.in_commit(repo, head, now)
    at_start = versions.in_commit(repo, start, now) if moves else at_head
    committed = _committed(repo, old, now)
    # With no reflog, nothing can be told about HEAD's moves.
    may_go_back = old.merging or old.stashes != new.stashes or not new.reflog_bytes

    def came_with_head(path: str) -> bool:
        has_moved = not same(at_head.get(path), at_start.get(path))
        if same(now[path], at_head.get(path)):
            return has_moved or may_go_back
        # Uncommitted work that was stashed, and merged into the new version.
        return has_moved and path not in committed and not same(before[path], at_start.get(path))

    # Committing a change does not hide it, and neither does a rebase after that.
    candidates = {path for path in now if path not in committed or same(committed[path], before[path])}
    brought = set(filter(came_with_head, candidates))
    brought |= _merged_in(repo, {path: now[path] for path in candidates - brought}, old, new)
    # A file that went back to its commit has lost its earlier content, unless another commit holds that.
    wanted = {
        path: before[path] if same(now[path], at_start.get(path)) else now[path]
        for path in now.keys() - brought
    }
    return brought | _in_earlier_commits(repo, wanted, start, old, moves)


def _committed(repo: Repo, since: GitMarks, paths: Collection[str]) -> dict[str, Version | None]:
    """What new commits made of these paths."""
    found: dict[str, Version | None] = {}
    for commit, changed in gitmarks.authored_since(repo, since).items():
        ours = [path for path in changed if path in paths]
        found |= dict.fromkeys(ours) | versions.in_commit(repo, commit, ours)
    return found


def _merged_in(repo: Repo, now: dict[str, Version | None], old: GitMarks, new: GitMarks) -> set[str]:
    """Files in conflict, and files that are as an uncommitted merge or an applied stash left them."""
    if not now or not (new.merging or old.stashes):
        return set()
    merged = set(now) if new.merging else {change.path for change in _changes_in(repo, old.stashes, now)}
    if not merged:
        return set()
    in_conflict = {row.partition("\t")[2] for row in git.names(repo.root, "ls-files", "-z", "--unmerged")}
    if tree := git.ask(repo.root, "rev-parse", "--verify", "--quiet", "AUTO_MERGE"):
        result = versions.in_commit(repo, tree, merged)
        return {path for path in merged if path in in_conflict or same(now[path], result.get(path))}
    return merged & in_conflict


def _in_earlier_commits(
    repo: Repo, wanted: dict[str, Version | None], start: str | None, old: GitMarks, moves: list[Move]
) -> set[str]:
    """The paths that have the wanted version in a commit or stash that was not made since `old`."""
    if not wanted or not start:
        return set()
    made_since = {move.new for move in moves if move.made_a_commit}

    def commits(*options: str) -> list[str]:
        refs = (start, "FETCH_HEAD", "--branches", "--remotes", "--tags", *old.stashes)
        limits = ("--ignore-missing", f"--max-count={_COMMITS_SEARCHED}")
        listed = git.run(repo.root, "rev-list", *limits, *refs, *options, "--").split()
        return [commit for commit in listed if commit not in made_since]

    found: set[str] = set()
    if present := _in_object_store(repo, wanted):
        tips = [f"{tip} {start}" for tip in commits("--no-walk")]
        for change in _changes_in(repo, commits() + tips, present):
            if same(wanted[change.path], change.before) or same(wanted[change.path], change.after):
                found.add(change.path)
    if absent := {path for path, version in wanted.items() if version is None}:
        found |= {each.path for each in _changes_in(repo, commits(f"^{start}"), absent) if each.after is None}
    return found


def _in_object_store(repo: Repo, wanted: dict[str, Version | None]) -> set[str]:
    """Content that git has never seen needs no search."""
    ids = {path: version.id for path, version in wanted.items() if version and version.id}
    listed = "".join(f"{blob}\n" for blob in ids.values()).encode()
    answers = git.run(repo.root, "cat-file", "--batch-check=known", stdin=listed).splitlines()
    return {path for path, answer in zip(ids, answers, strict=True) if answer == "known"}


def _changes_in(repo: Repo, commits: Iterable[str], paths: Collection[str]) -> list[Change]:
    """What each commit did to these paths. A commit may be followed by the one to compare it with."""
    named = paths if len(paths) <= versions.PATHS_PER_COMMAND else {path.split("/")[0] for path in paths}
    options = ("--stdin", "-r", "-z", "--root", "--no-commit-id", "--diff-merges=first-parent", "--raw")
    command = ("--literal-pathspecs", "diff-tree", *options, "--", *named)
    listed = os.fsencode("".join(f"{commit}\n" for commit in commits))
    try:
        fields = git.run(repo.root, *command, stdin=listed, timeout=_SEARCH_SECONDS).split("\0")
    except git.GitError:  # too slow: the change is reported, for the steward to judge
        return []
    changes: list[Change] = []
    for facts, path in zip(fields[::2], fields[1::2], strict=False):
        if path in paths:
            old_mode, new_mode, old_id, new_id, _ = facts.removeprefix(":").split()
            changes.append(Change(path, _version(old_id, old_mode), _version(new_id, new_mode)))
    return changes


def _version(blob: str, mode: str) -> Version | None:
    return Version(blob, int(mode, 8)) if int(mode, 8) else None
