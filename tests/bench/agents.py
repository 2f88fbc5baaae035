"""The agent commands with 20 agents in a repository of 5,000 files, each beside the git work that it stands on."""

import itertools

from timing import Report, scratch, seconds, side_by_side

from support.agents import new_agent
from support.project import Project

AGENTS = 20


def main():
    report, numbers = Report(), itertools.count()
    with scratch() as folder:
        project = Project.create(
            folder / "shop", {f"src/{n // 50}/file{n}.py": f"{n}\n" for n in range(5000)}
        )
        project.steward("init", "--host", "claude")
        for number in range(AGENTS):
            agent = new_agent(project, f"a{number}", f"src/{number}/")
            agent.commit({f"src/{number}/committed.py": "x\n"})
            agent.write({f"src/{number}/uncommitted.py": "x\n"})
        cases = {
            "steward --version": lambda: project.steward("--version"),
            "git status in each worktree": lambda: [
                Project(each.root).git("status") for each in project.repo.worktrees()
            ],
            "agent list": lambda: project.steward("agent", "list"),
            "agent check": lambda: project.steward("agent", "check", "a0"),
            "agent run -- true": lambda: project.steward("agent", "run", "a0", "--", "true"),
        }
        for name, taken in side_by_side(cases, rounds=3).items():
            report.figure(name, taken * 1000, "ms")
        making = {
            "git worktree add": lambda: project.git(
                "worktree", "add", "-q", str(folder / f"w{next(numbers)}")
            ),
            "agent new": lambda: project.steward("agent", "new", f"n{next(numbers)}", "--writable", "src/"),
        }
        for name, work in making.items():
            report.figure(name, seconds(work) * 1000, "ms")
    report.finish()


if __name__ == "__main__":
    main()
