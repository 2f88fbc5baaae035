"""Programs and services outside the console: the editor, the clipboard and the terminal's notifications."""

import os
import shlex
import shutil
import subprocess
from pathlib import Path

from ...core.errors import StewardError
from ..text import visible

# Each is used where its variable, if it needs one, is set.
_CLIPBOARDS = {
    "pbcopy": "",
    "wl-copy": "WAYLAND_DISPLAY",
    "xclip -selection clipboard": "DISPLAY",
    "xsel --clipboard --input": "DISPLAY",
    "tmux load-buffer -w -": "TMUX",
}
_GOTO_EDITORS = ("code", "codium", "cursor")
_COLON_EDITORS = ("subl", "zed", "hx")
_PLUS_EDITORS = ("vi", "vim", "nvim", "nano", "emacs", "emacsclient", "micro", "kak", "joe", "gedit")


def editor_command(preferred: str, path: Path, line: int) -> list[str]:
    typed = preferred or os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
    try:
        words = shlex.split(typed)
    except ValueError as error:
        raise StewardError(f"The editor command {typed!r} cannot be read: {error}.") from error
    if not words or not shutil.which(words[0]):
        raise StewardError(f"The editor {typed!r} is not installed.", "Set $EDITOR to one that is.")
    name, file = Path(words[0]).stem, str(path.absolute())
    if line and name in _PLUS_EDITORS:
        return [*words, f"+{line}", file]
    if line and name in _GOTO_EDITORS:
        return [*words, "--goto", f"{file}:{line}"]
    if line and name in _COLON_EDITORS:
        return [*words, f"{file}:{line}"]
    return [*words, file]


def copy_natively(text: str) -> None:
    """For terminals that ignore OSC 52."""
    for command, variable in _CLIPBOARDS.items():
        words = command.split()
        if (not variable or os.environ.get(variable)) and shutil.which(words[0]):
            quiet = subprocess.DEVNULL
            subprocess.run(words, input=text.encode(errors="replace"), stdout=quiet, stderr=quiet, timeout=5)
            return


def notification(text: str) -> str:
    """The escape sequence with which this terminal shows a desktop notification."""
    body = visible(text[:200]).replace(";", ",")
    terminal = os.environ.get("TERM", "")
    if "KITTY_WINDOW_ID" in os.environ:
        sequence = f"\x1b]99;;steward: {body}\x1b\\"
    elif "VTE_VERSION" in os.environ or terminal.startswith(("foot", "rxvt")):
        sequence = f"\x1b]777;notify;steward;{body}\x1b\\"
    else:
        sequence = f"\x1b]9;steward: {body}\x1b\\"
    if "TMUX" in os.environ:
        return "\x1bPtmux;{}\x1b\\".format(sequence.replace("\x1b", "\x1b\x1b"))
    return sequence
