"""A call through the OpenCode plugin, beside the `sh -c` call that hook.py compares with the peers.

The peers' ratios hold for OpenCode if the plugin is no slower than that call.
"""

import itertools
import json
import statistics
import subprocess

from timing import Project, Report, scratch, seconds

from support.installed import registered, through_plugin

ROUNDS = 200
serial = itertools.count()


def arguments(case):
    n = next(serial)
    return {
        "simple": {"command": f"ls -la src/dir{n}"},
        "compound": {"command": f"cat src/a | grep x{n} > src/out{n}.txt && sed -i s/a/b{n}/ src/b.py"},
        "4 KB write": {
            "file_path": f"src/new{n}.py",
            "filePath": f"src/new{n}.py",
            "content": f"x = {n:11}\n" * 256,
        },
    }[case]


def main():
    report = Report()
    with scratch() as folder:
        project = Project.create(folder / "shop")
        project.steward("init", "--host", "claude", "--host", "opencode", "--writable", "src/")
        command = ["sh", "-c", registered(project.root / ".claude/settings.json")]

        def through_shell(tool, case):
            payload = json.dumps(project.tool_payload(tool, arguments(case))).encode()
            return 1000 * seconds(
                lambda: subprocess.run(command, input=payload, cwd=project.root, capture_output=True)
            )

        for case in ("simple", "compound", "4 KB write"):
            tool = "Write" if "write" in case else "Bash"
            shell = statistics.median(through_shell(tool, case) for _ in range(ROUNDS))
            results = through_plugin(project, [(tool.lower(), arguments(case)) for _ in range(ROUNDS)])
            assert not any(each["denial"] for each in results), results[0]
            plugin = statistics.median(each["ms"] for each in results)
            report.figure(f"{case}: sh -c", shell, "ms")
            report.figure(f"{case}: plugin", plugin, "ms")
            report.at_most(f"{case}: plugin / sh -c", plugin / shell, 1, "x")
    report.finish()


if __name__ == "__main__":
    main()
