"""The command that a host's settings hold: it finds the launcher and runs it in the same process.

It is one simple command, with no backslash and no path of one machine, so that any shell can run it or pipe into it.
"""

import shlex

from ...core.repo import LAUNCHER_FILE
from ..call import PASS, Event, Verdict
from ..hosts.registry import adapter_for
from .hosts import Host

# Without --norc, bash reads ~/.bashrc when its input is a socket. -p ignores BASH_ENV and exported functions.
BASH = ("bash", "--norc", "-pc")
# From folder $d upwards, set $m to each main checkout: a linked worktree's .git file leads to it.
_WALK = (
    'for d in {starts}; do while [[ $d = */* ]]; do m=$d; [ -f "$d/.git" ] && read -r _ g <"$d/.git" && '
    "[[ $g = */.git/worktrees/* ]] && m=${{g%/.git/*}}; [[ $m = .* ]] && m=$d/$m; [ {found} ] && {run}; "
    "d=${{d%/*}}; done; done"
)
_RUN = '[ -s "{folder}/{launcher}" ] && {{ . "{folder}/{launcher}" {arguments}; exit; }}'


def line(host: Host, event: Event, *, user: bool = False) -> str:
    # Loading a locale would be a tenth of the whole call.
    return "LC_ALL=C exec " + shlex.join(argv(host, event, user=user))


def argv(host: Host, event: Event, *, user: bool = False) -> list[str]:
    answers = filter(None, dict.fromkeys(_own_answers(host, event, user)))
    return [*BASH, script(host, event, user=user), "steward", host.name, event, *answers]


def script(host: Host, event: Event, *, user: bool = False) -> str:
    """Takes the host and the event, then what to print if the launcher is missing, and if steward is off."""
    missing, off = _own_answers(host, event, user)
    steps = ['[ "$STEWARD_OFF" = 1 ] && ' + (f'exec echo "${3 if off == missing else 4}"' if off else "exit")]
    if not user:
        steps += _search(host, '-e "$d/.git"')
    elif host.name == "gemini":
        # Started in a subfolder, it loads only the hooks in ~. A state folder shows that the person
        # has used steward in this clone, so no stranger's launcher is run.
        steps += _search(host, '-d "$m/.git/steward"')
    if user:
        steps.append(_RUN.format(folder="${HOME%/}", launcher=LAUNCHER_FILE, arguments='"$1" "$2" user'))
    steps.append("cat >/dev/null")  # some hosts take an unread payload for a hook that failed
    if missing:
        steps.append('echo "$3"')
    if event == "PreToolUse" and host.name == "copilot":
        steps.append('echo "$3" >&2; exit 2')
    return "; ".join(steps)


def is_ours(command: object) -> bool:
    return isinstance(command, str) and LAUNCHER_FILE in command and f"{LAUNCHER_FILE}s" not in command


def _search(host: Host, found: str) -> list[str]:
    # Hosts replace a bare $NAME with its text, which the shell would then read as code.
    starts = " ".join(f'"${{{name}%/}}"' for name in (host.project_variable, "PWD") if name)
    run = _RUN.format(folder="$m", launcher=LAUNCHER_FILE, arguments='"$1" "$2"')
    return ["cd -P . 2>&-", _WALK.format(starts=starts, found=found, run=run)]


def _own_answers(host: Host, event: Event, user: bool) -> tuple[str, str]:
    adapter = adapter_for(host.name, None)
    passing = adapter.answer(event, PASS).stdout
    if event != "PreToolUse":
        return passing, passing
    reason = (
        f"steward: the launcher {'~/' if user else ''}{LAUNCHER_FILE} is missing, so this call cannot be checked. "
        f"A person can mend it with: steward init{' --user' if user else ''} "
        "(pip install steward-console), or opt out by starting the host with STEWARD_OFF=1."
    )
    return adapter.answer(event, Verdict("error", reason=reason)).stdout, passing
