"""Rule `destructive`: no force-push, skipped check or merged pull request, and no wholesale loss of work."""

import os
import re
from collections.abc import Callable, Sequence

from ...core import paths
from ...core.releases.request import Objection
from ..effects import Run
from ..scene import Scene
from ..shell import git_facts
from .rule import Rule, listed

_MERGING_REQUEST = re.compile(r"(?:pulls|merge_requests)/[^/ ]*/merge\b|(?:merge|close)PullRequest")
_CLOSING_REQUEST = re.compile(r"""state(?:_event)?["']? ?[=:] ?["']?close""")
# Any other use of git is no business of this rule.
_GIT_WORDS = frozenset(
    (
        "push",
        "commit",
        "reset",
        "clean",
        "rm",
        "branch",
        "stash",
        "checkout",
        "switch",
        "restore",
        "--no-verify",
    )
)
_LEAVE_IT = "is for a person to decide. Leave the pull request open and say that it is ready."


class Destructive(Rule):
    name = "destructive"
    summary = "No force-push, --no-verify, merging or closing of pull requests, or wholesale loss of work."
    writes_only = True

    def judge(self, scene: Scene) -> Sequence[Objection]:
        effects = scene.effects
        try:
            reasons = [_CHECKS[run.program](scene, run) for run in effects.runs if run.program in _CHECKS]
            if deleted := {write.path for write in effects.writes if write.change == "delete"}:
                reasons.append(_removal(scene, deleted))
        except git_facts.NoAnswer:
            reasons = ["git did not say in time whether this would lose work. Name the files that you mean."]
        return [Objection("destructive", reason, ask=True) for reason in dict.fromkeys(reasons) if reason]


def _git(scene: Scene, run: Run) -> str:
    if _GIT_WORDS.isdisjoint(run.args):
        return ""
    from .destructive_git import git_harm

    return git_harm(scene, run)


def _forge(scene: Scene, run: Run) -> str:
    words = [word or "" for word in run.args]
    if "--help" in words or "--disable-auto" in words:
        return ""
    names = [
        word for before, word in zip(["", *words], words, strict=False) if before not in ("-R", "--repo")
    ]
    match [word for word in names if not word.startswith("-")]:
        case ["pr" | "mr" | "pulls" | "pull", "merge" | "accept" | "close" as verb, *_]:
            return f"{'Closing' if verb == 'close' else 'Merging'} a pull request {_LEAVE_IT}"
        case ["api", *_]:
            return _request(scene, run)
    return ""


def _request(scene: Scene, run: Run) -> str:
    text = " ".join(word or "" for word in run.args)
    if _MERGING_REQUEST.search(text) and re.search(r"(?i)(?:-X|\b)(?:PUT|POST|mutation)\b", text):
        return f"Merging a pull request {_LEAVE_IT}"
    if re.search(r"(?:pulls|merge_requests)/[^/ ]*(?: |\?state_event|$)", text) and _CLOSING_REQUEST.search(
        text
    ):
        return f"Closing a pull request {_LEAVE_IT}"
    return ""


def _removal(scene: Scene, deleted: set[str]) -> str:
    """Removing a whole worktree, everything in one, or the git folder."""
    repo = scene.repo
    git_folder = repo.common_dir.as_posix()

    def goes(path: str) -> bool:
        return any(paths.relative(path, gone) is not None for gone in deleted)

    if goes(f"{git_folder}/objects") and git_facts.ask(
        scene.root, "rev-list", "-1", "--all", "--not", "--remotes"
    ):
        return "Removing the git folder would lose commits that are not pushed. Remove only the files that you mean."
    others = [path for path in deleted if os.path.isfile(f"{path}/.git")]
    for root in (scene.root, *others[:5]):
        if (goes(root) or _empties(root, deleted)) and (work := git_facts.changed_files(root)):
            return f"Removing the worktree would lose uncommitted work ({listed(work)}). Commit it first."
    return ""


def _empties(root: str, deleted: set[str]) -> bool:
    """Whether it is `rm -r *` in the root."""
    if sum(os.path.dirname(path) == root for path in deleted) < 2:
        return False
    return all(f"{root}/{name}" in deleted for name in os.listdir(root) if not name.startswith("."))


_CHECKS: dict[str, Callable[[Scene, Run], str]] = {
    "git": _git,
    "curl": _request,
    **dict.fromkeys(("gh", "glab", "tea", "hub"), _forge),
}

RULES = [Destructive()]
