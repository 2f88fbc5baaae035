"""For rules that speak up at `git push`."""

from ...core import git
from ..effects import Run
from ..scene import Scene
from ..shell.git_command import git_command


def is_git_push(run: Run) -> bool:
    return run.program == "git" and "push" in run.args and git_command(run, "").verb == "push"


def changed_since_fork(scene: Scene) -> tuple[str, list[str]]:
    """Where the work began, and what differs from there. The same command may commit it before it pushes."""
    root = scene.repo.root
    starts = ("@{upstream}", scene.context and scene.context.base_commit)
    base = git.base_ref(root, scene.config.base_branch)
    forks = (git.ask(root, "merge-base", "HEAD", start) for start in (base, *starts) if start)
    head = git.commit_of(root, "HEAD")
    fork = next((commit for commit in forks if commit not in (None, head)), "HEAD")
    changed = git.names(root, "diff", "--name-only", "-z", str(fork), "--")
    return str(fork), changed + git.untracked(root)
