"""Judging shell commands in process, by the real rules."""

from steward.core import context
from steward.hooks.call import Call
from steward.hooks.judging import dry_run
from steward.hooks.shell.analyser import analyse


def scoped(project, *writable, config=""):
    project.write({".steward/config.yaml": config, ".git/info/exclude": ".steward\n.agent-context.yaml\n"})
    context.create(project.repo, list(writable))
    return project


def objections(project, command, rule=None, cwd="."):
    call = Call(
        host="claude", event="PreToolUse", cwd=str(project.root / cwd), action="shell", command=command
    )
    return [one for one in dry_run(project.repo, call)[1] if rule in (None, one.rule)]


def written(project, command):
    """The paths that the command would change, from the root where they lie in it."""
    effects = analyse(command, str(project.root))
    assert not effects.error and not effects.unresolved, effects
    return {write.path.removeprefix(f"{project.root}/") for write in effects.writes}
