"""Running the loops unattended: from this user's crontab, or from the forge's CI."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from msgspec import Struct

from .. import files
from ..errors import StewardError, UsageError
from ..knowledge.hub import ci
from .results import LOOPS, Loop
from .subject import Subject

DEFAULT_TIME = "06:17"  # forges delay jobs that are due on the hour


class Plan(Struct):
    where: str  # cron, github or gitlab
    lines: list[str] = []
    files: list[str] = []
    steps: list[str] = []  # for a person to take
    changed: bool = False
    dry_run: bool = False


def jobs(*, in_hub: bool, at: str = DEFAULT_TIME) -> list[ci.Job]:
    sharing = " --commit" if in_hub else ""
    return [
        ci.Job(
            f"steward-{loop}",
            f"steward health {loop} --scheduled{sharing}",
            cron=_times(loop, at),
            pushes=in_hub,
        )
        for loop in LOOPS
    ]


def in_ci(subject: Subject, forge: str, at: str, *, dry_run: bool = False) -> Plan:
    if not subject.whole_repository:
        raise UsageError("--path goes with cron.", "For CI, name the folder in health.paths of the config.")
    listed = jobs(in_hub=subject.hub is not None, at=at)
    texts, steps = ci.files(subject.root, forge, listed)
    paths = {subject.root / name: text for name, text in texts.items()}
    differing = {
        path: text for path, text in paths.items() if not path.exists() or files.read_text(path) != text
    }
    for path, text in () if dry_run else differing.items():
        files.write_atomic(path, text)
    lines = [f"{job.cron} {job.command}" for job in listed]
    return Plan(forge, lines, list(texts), ["Commit these files.", *steps], bool(differing), dry_run)


def in_cron(subject: Subject, at: str, *, remove: bool = False, dry_run: bool = False) -> Plan:
    """Add, renew or remove this subject's two lines. Every other line of the crontab stays as it is."""
    mark = f"# steward health {subject.state.name}"
    lines = [] if remove else [f"{_times(loop, at)} {_command(subject, loop)} {mark}" for loop in LOOPS]
    if dry_run:
        return Plan("cron", lines, dry_run=True)
    if not shutil.which("crontab"):
        hint = "Use --ci github|gitlab, or give these to another scheduler:\n" + "\n".join(lines)
        raise StewardError("This machine has no crontab command.", hint)
    old = _crontab("-l")
    kept = [line for line in old.splitlines() if not line.rstrip().endswith(mark)]
    if changed := sorted(old.splitlines()) != sorted(kept + lines):
        subject.home.ensure_state()
        subject.state.mkdir(parents=True, exist_ok=True)
        _crontab("-", "".join(f"{line}\n" for line in kept + lines))
    return Plan("cron", lines, changed=changed)


def _times(loop: Loop, at: str) -> str:
    """The weekly loop runs on Monday, at the same time as the daily one."""
    found = re.fullmatch(r"([01]?\d|2[0-3]):([0-5]\d)", at.strip())
    if not found:
        raise UsageError(f"{at!r} is not a time of day.", "Give --at as HH:MM, such as 06:30.")
    return f"{int(found[2])} {int(found[1])} * * {'*' if loop == 'daily' else 1}"


def _command(subject: Subject, loop: Loop) -> str:
    # cron's PATH is too short to find steward, and may be too short to find git.
    folders = [
        Path(sys.executable).parent,
        *(Path(found).parent for found in map(shutil.which, ("steward", "git")) if found),
    ]
    path = os.pathsep.join(dict.fromkeys([*map(str, folders), "/usr/bin", "/bin"]))
    start = subject.home.root if subject.home.root.joinpath(".git").exists() else subject.root
    words = ["steward", "-C", str(start), "health", loop, "--scheduled"]
    words += [] if subject.whole_repository else ["--path", str(subject.root)]
    command = f"PATH={shlex.quote(path)} {shlex.join(words)} >{shlex.quote(str(subject.state / f'{loop}.log'))} 2>&1"
    if "\n" in command or "\\%" in command:
        raise StewardError(f"cron cannot spell the path {subject.root}.", "Rename the folder, or use --ci.")
    return command.replace("%", r"\%")


def _crontab(option: str, text: str = "") -> str:
    done = subprocess.run(
        ["crontab", option],
        input=text,
        capture_output=True,
        errors="surrogateescape",
        env=os.environ | {"LC_ALL": "C"},
    )
    # Any other failure to read must not be taken for an empty crontab, which would then be overwritten.
    empty = option == "-l" and re.search(r"(?i)no crontab|no such file|^\s*\Z", done.stderr)
    if done.returncode and not empty:
        raise StewardError(f"crontab refused: {done.stderr.strip()}")
    return done.stdout
