"""The command that a host's settings hold: it finds the launcher and runs it in the same process.

It is one simple command, with no backslash and no path of one machine, so that any shell can run it or pipe
into it. Variables are written `${NAME%/}`, since some hosts paste a bare `$NAME` into the text as code.
"""

import shlex

from ...core.repo import LAUNCHER_FILE
from ..call import PASS, Event, Verdict
from ..hosts.registry import adapter_for
from .hosts import Host

# Without --norc, bash reads ~/.bashrc when its input is a socket. -p ignores BASH_ENV and exported functions.
_BASH = ("bash", "--norc", "-pc")
_ARGUMENTS = '"$1" "$2"'
# A linked worktree's .git file leads from the folder $d to the clone's git folder $g, and so to the main
# checkout $m. A bare clone has none of its own, and the state folder names the one that stands in.
_FIND_MAIN = (
    'm=$d; [ -f "$d/.git" ] && read -r _ g <"$d/.git" && [[ ${g%/*} = */worktrees ]] && { '
    "g=${g%/*/*}; [[ $g = .* ]] && g=$d/$g; [[ $g = */.git ]] && m=${g%/*}; "
    '[ -f "$g/steward/main" ] && read -r n <"$g/steward/main" && [ -d "$g/$n" ] && m=$g/$n; }'
)


def line(host: Host, event: Event, *, user: bool = False) -> str:
    # Loading a locale would be a tenth of the whole call.
    return "LC_ALL=C exec " + shlex.join(argv(host, event, user=user))


def argv(host: Host, event: Event, *, user: bool = False) -> list[str]:
    """The script takes the host, the event, and what it prints when it has to answer by itself."""
    adapter = adapter_for(host.name, None)
    passing = adapter.answer(event, PASS)
    missing = (
        adapter.answer(event, Verdict("error", reason=_missing(user))) if event == "PreToolUse" else passing
    )
    printed = [text for text in dict.fromkeys((missing.stdout, passing.stdout)) if text]
    opt_out = '[ "$STEWARD_OFF" = 1 ] && ' + (
        f'exec echo "${2 + len(printed)}";' if passing.stdout else "exec cat >/dev/null;"
    )
    if user:
        steps = [opt_out, *_from_home(host)]
    elif passing.stdout:
        steps = [opt_out, _from_root(host), _from_below(host)]
    else:  # the launcher knows STEWARD_OFF too
        steps = [_from_root(host), opt_out, _from_below(host)]
    steps.append("cat >/dev/null;")  # some hosts take an unread payload for a hook that failed
    if missing.stdout:
        steps.append('echo "$3";')
    if missing.code:
        steps.append(f'echo "$3" >&2; exit {missing.code}')
    return [*_BASH, " ".join(steps), "steward", host.name, event, *printed]


def is_ours(command: object) -> bool:
    return isinstance(command, str) and LAUNCHER_FILE in command and f"{LAUNCHER_FILE}s" not in command


def _from_root(host: Host) -> str:
    """The usual case, on a line of its own, so that bash parses nothing after it."""
    start = "d=${PWD%/};"
    if host.project_variable:
        start = f'd=${{{host.project_variable}%/}}; [ "$d" ] || {start}'
    return f'{start} [ -d "$d/.git" ] && {_run("$d")}\n'


def _from_below(host: Host, sign: str = '-e "$d/.git"') -> str:
    """Walk up from where the session began, then from where it is now."""
    starts = " ".join(f'"${{{name}%/}}"' for name in (host.project_variable, "PWD") if name)
    step = f"{_FIND_MAIN}; [ {sign} ] && {_run('$m')} d=${{d%/*}}"
    return f"cd -P . 2>&-; for d in {starts}; do while [[ $d = */* ]]; do {step}; done; done;"


def _from_home(host: Host) -> list[str]:
    own = _run("${HOME%/}", "user")
    # Started in a subfolder, Gemini loads only the hooks in ~. A state folder shows that the person has
    # used steward in that clone, so no stranger's launcher is run.
    return [_from_below(host, '-d "$m/.git/steward"'), own] if host.name == "gemini" else [own]


def _run(folder: str, *more: str) -> str:
    launcher = f'"{folder}/{LAUNCHER_FILE}"'
    # A whole launcher never returns, so one that is damaged counts as missing.
    return f"[ -s {launcher} ] && . {' '.join((launcher, _ARGUMENTS, *more))};"


def _missing(user: bool) -> str:
    launcher, flag = (f"~/{LAUNCHER_FILE}", " --user") if user else (LAUNCHER_FILE, "")
    return (
        f"steward: the launcher {launcher} is missing or damaged, so this call cannot be checked. A person can mend it "
        f"with: steward init{flag}. To work without steward, start the host with STEWARD_OFF=1."
    )
