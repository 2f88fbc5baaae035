"""For rules that speak up at `git push`."""

from ...core import git
from ..effects import Run
from ..scene import Scene

_GIT_OPTIONS_WITH_VALUES = ("-C", "-c", "--git-dir", "--work-tree", "--namespace")


def is_git_push(run: Run) -> bool:
    if run.program != "git":
        return False
    words = iter(run.args)
    for word in words:
        if word in _GIT_OPTIONS_WITH_VALUES:
            next(words, None)
        elif not (word or "").startswith("-"):
            return word == "push"
    return False


def changed_since_fork(scene: Scene) -> tuple[str, list[str]]:
    """Where the work began, and what differs from there. The same command may commit it before it pushes."""
    root = scene.repo.root
    starts = ("@{upstream}", scene.context and scene.context.base_commit)
    base = git.base_ref(root, scene.config.base_branch)
    forks = (git.ask(root, "merge-base", "HEAD", start) for start in (base, *starts) if start)
    head = git.commit_of(root, "HEAD")
    fork = next((commit for commit in forks if commit not in (None, head)), "HEAD")
    changed = git.names(root, "diff", "--name-only", "-z", str(fork), "--")
    return str(fork), changed + git.names(root, "ls-files", "-z", "--others", "--exclude-standard")
