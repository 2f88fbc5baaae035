"""Whole `sh -c` hook calls beside the peers, with every rule on and a new payload each call.

It runs in network and process namespaces of its own, so no peer reaches the network and no daemon outlives it.
"""

import fcntl
import itertools
import json
import os
import socket
import statistics
import struct
import subprocess
import sys
import time
from pathlib import Path

import peers
from timing import Project, Report, scratch, seconds, side_by_side

ROUNDS = 60
CASES = ("simple", "compound", "4 KB write")
TIMES_FASTER = {"hol-guard": 2, "nah": 15, "cc-safety-net": 15}
# Where each host keeps its command, and what it calls its shell and its writing tool.
HOSTS = {
    "claude": (".claude/settings.json", "PreToolUse", "Bash", "Write"),
    "qoder": (".qoder/settings.json", "PreToolUse", "Bash", "Write"),
    "trae": (".trae/hooks.json", "PreToolUse", "RunCommand", "Write"),
    "codex": (".codex/hooks.json", "PreToolUse", "Bash", "apply_patch"),
    "gemini": (".gemini/settings.json", "BeforeTool", "run_shell_command", "write_file"),
    "cursor": (".cursor/hooks.json", "preToolUse", "Shell", "Write"),
    "copilot": (".github/hooks/steward.json", "PreToolUse", "Bash", "Write"),
}
serial = itertools.count()


def payload(root, case, host):
    _, event, shell, write = HOSTS[host]
    n = next(serial)
    if case == "simple":
        tool, arguments = shell, {"command": f"ls -la src/dir{n}"}
    elif case == "compound":
        tool, arguments = (
            shell,
            {"command": f"cat a | grep x{n} > src/out{n}.txt && sed -i s/a/b{n}/ src/b.py"},
        )
    else:
        lines = [
            f"value_{n}_{i} = compute({i}, 'text')".ljust(63) for i in range(64 if "4 KB" in case else 16384)
        ]
        tool, arguments = write, {"file_path": f"{root}/src/new{n}.py", "content": "\n".join(lines) + "\n"}
        if write == "apply_patch":
            body = "".join(f"+{line}\n" for line in lines)
            arguments = {"command": f"*** Begin Patch\n*** Add File: src/new{n}.py\n{body}*** End Patch\n"}
    fields = {"session_id": f"bench-{host}", "transcript_path": "/dev/null", "cwd": str(root)}
    fields |= {"permission_mode": "default", "hook_event_name": event, "tool_use_id": f"toolu_{n}"}
    return json.dumps({**fields, "tool_name": tool, "tool_input": arguments}).encode()


def caller(command, root, environment, case, host="claude"):
    """A function that makes one call, with its payload built beforehand."""
    waiting = [payload(root, case, host) for _ in range(ROUNDS + 4)]

    def call():
        done = subprocess.run(
            ["sh", "-c", command], input=waiting.pop(), cwd=root, env=environment, capture_output=True
        )
        assert done.returncode == 0 and b"deny" not in done.stdout and b"block" not in done.stdout, done

    return call


def registered_command(project, host):
    file, event, *_ = HOSTS[host]
    hooks = {name.lower(): entries for name, entries in json.loads(project.read(file))["hooks"].items()}
    entry = hooks[event.lower()][0]
    handler = entry.get("hooks", [entry])[0]
    return handler.get("command") or handler["bash"]


def main():
    report = Report()
    with scratch() as folder:
        project = Project.create(folder / "shop", {"a": "x\n", "src/b.py": "a = 1\n"})
        root = project.root

        def environment_of(name):
            (folder / name).mkdir(exist_ok=True)
            return {
                **{
                    "PATH": os.environ["PATH"],
                    "HOME": str(folder / name),
                    "SHELL": "/bin/bash",
                    "LANG": "C.UTF-8",
                },
                **{"DO_NOT_TRACK": "1", "CLAUDE_PROJECT_DIR": str(root)},
            }

        commands = peers.commands(project, environment_of)
        project.steward("init", "--writable", "src/", *(f"--host={host}" for host in HOSTS))
        commands["steward"] = registered_command(project, "claude")
        calls = {
            (name, case): caller(command, root, environment_of(name), case)
            for name, command in {**commands, "true": "/bin/true"}.items()
            for case in CASES
        }
        cold = []
        for _ in range(5):
            project.steward("engine", "stop")
            cold.append(seconds(caller(commands["steward"], root, environment_of("steward"), "simple")))
        hol_cold = seconds(calls["hol-guard", "simple"])
        time.sleep(12)  # its daemons are still starting
        ours = environment_of("steward")
        calls["steward", "1 MB write"] = caller(commands["steward"], root, ours, "1 MB write")
        for host, case in itertools.product(list(HOSTS)[1:], CASES):
            calls[host, case] = caller(registered_command(project, host), root, ours, case, host)
        ms = {name: 1000 * taken for name, taken in side_by_side(calls, ROUNDS, warm_up=3).items()}

        for case in CASES:
            for name in ("true", "steward", *TIMES_FASTER):
                report.figure(f"{case}: {name}", ms[name, case], "ms")
            slowest = max(list(HOSTS)[1:], key=lambda host, case=case: ms[host, case])
            for (peer, target), name in itertools.product(TIMES_FASTER.items(), ("steward", slowest)):
                who = "claude" if name == "steward" else f"{name}, the slowest other host"
                report.at_least(
                    f"{case}: times faster than {peer} ({who})", ms[peer, case] / ms[name, case], target
                )
        report.figure("1 MB write: steward", ms["steward", "1 MB write"], "ms")
        report.at_most(
            "1 MB write over 4 KB write", ms["steward", "1 MB write"] / ms["steward", "4 KB write"], 10
        )
        report.figure("cold first call: steward", 1000 * statistics.median(cold), "ms")
        report.at_least("cold first call: times faster than hol-guard", hol_cold / statistics.median(cold), 5)
        status = Path(f"/proc/{project.json('engine', 'status')['pid']}/status").read_text()
        report.at_most("engine's peak memory", int(status.split("VmHWM:")[1].split()[0]) / 1024, 60, "MB")
        assert {record["verdict"] for record in project.journal("decision")} == {"pass"}
    report.finish()


if __name__ == "__main__":
    if sys.argv[1:] != ["--isolated"]:
        peers.install()
        unshare = [
            "unshare",
            "--net",
            "--pid",
            "--fork",
            "--mount-proc",
            *(["--map-root-user"] if os.geteuid() else []),
        ]
        os.execvp("unshare", [*unshare, sys.executable, __file__, "--isolated"])
    with socket.socket() as any_socket:
        set_interface_flags, up = 0x8914, 1
        fcntl.ioctl(any_socket, set_interface_flags, struct.pack("16sH22x", b"lo", up))
    main()
