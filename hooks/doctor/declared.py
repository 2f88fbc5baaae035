"""The hooks that a host's settings declare: that they parse, are whole, and name commands that exist."""

import os
import re
import shlex
import shutil
from pathlib import Path

from ...core import files, git
from ...core.errors import StewardError
from ...core.repo import LAUNCHER_FILE
from ..install import entries
from ..install.entries import Entry, HookEntries
from ..install.hosts import Host
from .finding import Findings, fail, ok, warn
from .site import Site, settings_in

_CURSOR_EVENTS = frozenset(
    [
        "sessionStart",
        "sessionEnd",
        "beforeSubmitPrompt",
        "preToolUse",
        "postToolUse",
        "postToolUseFailure",
        "stop",
        "preCompact",
        "beforeShellExecution",
        "afterShellExecution",
        "beforeMCPExecution",
        "afterMCPExecution",
        "beforeReadFile",
        "afterFileEdit",
        "subagentStart",
        "subagentStop",
        "afterAgentResponse",
        "afterAgentThought",
        "beforeTabFileRead",
        "afterTabFileEdit",
        "workspaceOpen",
    ]
)
_PROJECT_FOLDER = re.compile(r"\$\{?\w+_PROJECT_DIR\}?")
_INTERPRETER = re.compile(r"(ba|z)?sh|python[\d.]*|node|bun|ruby|perl")
_SHELL_WORDS = frozenset(
    [
        ".",
        ":",
        "[",
        "[[",
        "case",
        "cd",
        "command",
        "eval",
        "exit",
        "export",
        "for",
        "if",
        "read",
        "set",
        "source",
        "test",
        "true",
        "while",
    ]
)


def entries_in(path: Path, host: Host) -> list[Entry]:
    """Raises StewardError for a file that the host could not parse either."""
    if host.shape == "plugin" or not os.path.exists(path):
        return []
    return list(entries.declared(HookEntries(path, host).parse(files.read_text(path))))


def check(site: Site, host: Host) -> Findings:
    findings = [finding for path in site.hook_files(host) for finding in _check_file(site, host, path)]
    yield from findings
    if all(finding.status != "fail" for finding in findings):
        yield ok("settings", f"{site.shown(site.hook_files(host)[0])} has all {len(host.events)} hooks.")


def missing_program(site: Site, entry: Entry) -> str | None:
    """The program or script that a hook names and that is not there. None if it is, or if that cannot be told."""
    if entry.is_ours:
        if not shutil.which("bash"):
            return "bash"
        return None if (site.repo.main / LAUNCHER_FILE).is_file() else LAUNCHER_FILE
    try:
        words = [
            _PROJECT_FOLDER.sub(lambda _: str(site.repo.main), word) for word in shlex.split(entry.command)
        ]
    except ValueError:
        return entry.command
    words = [word for word in words if word not in ("exec", "env") and not re.match(r"\w+=", word)]
    if not words or words[0] in _SHELL_WORDS or re.search(r"[$`({;|&]", words[0]):
        return None
    program, *arguments = words
    if not shutil.which(site.repo.main / os.path.expanduser(program) if "/" in program else program):
        return program
    script = arguments[0] if arguments and _INTERPRETER.fullmatch(os.path.basename(program)) else "-"
    if re.match(r"-|.*[$`;|&<>*]", script) or not re.search(r"[./]", script):
        return None
    return None if (site.repo.main / os.path.expanduser(script)).exists() else script


def _check_file(site: Site, host: Host, path: Path) -> Findings:
    name = site.shown(path)
    try:
        if host.shape == "plugin":
            if files.read_text(path) != entries.plugin(host, user=site.user):
                yield fail(
                    "settings", f"{name} is not this version's plugin, and may not load.", site.init(host)
                )
            return
        found = entries_in(path, host)
    except StewardError as error:
        yield fail("settings", f"{error.message} {host.title} loads no hook from it.", "Mend the file.")
        return
    if any(entry.is_ours for entry in found):
        yield from _check_ours(site, host, path, [entry for entry in found if entry.is_ours])
    elif name == host.local_settings:
        if host.name == "claude":
            yield warn(
                "subfolders",
                f"Without hooks in {name}, a session in a subfolder is not guarded.",
                site.init(host),
            )
    else:
        yield fail("settings", f"{name} has none of steward's hooks.", site.init(host))
    for entry in found:
        if not entry.is_ours and (program := missing_program(site, entry)):
            message = f"{name}: another {entry.event} hook runs {program}, which does not exist or is not executable."
            report = warn if _may_be_there_for_the_host(site, program) else fail
            yield report("commands", message, "Put it back, or take the hook out.")
        if host.name == "cursor" and entry.event not in _CURSOR_EVENTS:
            message = f"{name}: for the unknown event {entry.event!r}, Cursor's CLI ignores the whole file."
            yield fail("settings", message, "Rename the event, or take it out.")
    if host.versioned and host.name != "trae" and settings_in(path).get("version") != 1:
        yield fail("settings", f"{name} is ignored without its version.", 'Set "version": 1 in it.')


def _may_be_there_for_the_host(site: Site, program: str) -> bool:
    """A host may have another PATH than this shell, and CI has only what is committed."""
    if "/" not in program and "." not in program:
        return True
    path = site.repo.main / os.path.expanduser(program)
    if not site.ci:
        return False
    return not path.is_relative_to(site.repo.main) or bool(git.ask(site.repo.main, "check-ignore", str(path)))


def _check_ours(site: Site, host: Host, path: Path, ours: list[Entry]) -> Findings:
    name, mend = site.shown(path), site.init(host)
    wanted = HookEntries(path, host, user=site.user)
    if absent := [event for event in host.events if all(entry.event != event for entry in ours)]:
        yield fail("settings", f"{name} has no hook for {', '.join(absent)}.", mend)
    problems: dict[str, list[str]] = {}
    for entry in ours:
        if entry.event not in host.events:
            problem = "is on an event that is not steward's"
        else:
            problem = _problem(entry, wanted.handler(host.events[entry.event]), host)
        if problem:
            problems.setdefault(problem, []).append(entry.event)
    for problem, events in problems.items():
        yield fail("settings", f"{name}: the hook for {', '.join(events)} {problem}.", mend)


def _problem(entry: Entry, wanted: dict[str, object], host: Host) -> str:
    handler, least = entry.handler, wanted["timeout"]
    timeout = handler.get("timeoutSec", handler.get("timeout"))
    if entry.matcher not in (None, "", "*", ".*") or "if" in handler:
        return "has a matcher or an `if`, so it misses some calls"
    if handler.get("async") or handler.get("asyncRewake"):
        return "is async, so it cannot block anything"
    if handler.get("type", "command") != "command":
        return "is not of the type `command`"
    if isinstance(least, int) and not (isinstance(timeout, int | float) and timeout >= least):
        unit = "ms" if host.timeout_unit > 1 else "s"
        return f"has a timeout under {least} {unit}, and a call whose hook times out goes through"
    if entry.command != wanted["command"]:
        return "has a command that is not this version's"
    return ""
