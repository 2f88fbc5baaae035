"""Programs that cannot change a file, whatever they are given."""

from ..values import MAYBE, SOME_NAME, Status
from . import filters, grep
from .model import Program, Use, program
from .roles import listed, read, search


def _jq_files(use: Use) -> None:
    for path in use.values("--slurpfile", "--rawfile"):
        read(use, path)


def _either_way(_: Use) -> Status:
    return MAYBE


_GREP_VALUES = (
    "-e --regexp -m --max-count -A -B -C --context --after-context --before-context -d -D "
    "--include --exclude --exclude-dir --label"
)
_RIPGREP_VALUES = (
    "-e --regexp -m --max-count -A -B -C --context --after-context --before-context -g --glob --iglob -t --type "
    "-T --type-not -r --replace -j --threads -M --max-columns -d --max-depth -E --encoding --color --sort --type-add"
)

TABLE: dict[str, Program] = {
    "cat": program(read, handler=filters.concatenated, output=None),
    "head tail": program(read, "-n --lines -c --bytes -s --pid", output=filters.head_or_tail),
    "tac": program(read, "-s", output=filters.reversed_lines),
    "rev": program(read, output=filters.reversed_characters),
    "cut": program(read, "-d --delimiter -f --fields -c --characters -b --bytes", output=filters.cut),
    "tr": program(output=filters.translated),
    "wc": program(read, output=filters.counted),
    "less more zless cksum sum md5 md5sum sha1sum sha256sum sha512sum b2sum": program(read),
    "shasum": program(read, "-a"),
    "nl": program(read, "-b -n -s -w -v -i"),
    "od hexdump": program(read, "-A -t -N -j -n -s -e"),
    "strings": program(read, "-n -t"),
    "fold fmt expand unexpand pr": program(read, "-w -t"),
    "column": program(read, "-s -c -o"),
    "paste": program(read, "-d --delimiters", output=filters.pasted),
    "join": program(read, "-t -1 -2 -j -o -a -v -e"),
    "comm": program(read, output=filters.common_lines),
    "bat batcat": program(read, "-l --language -r --line-range --style --theme"),
    "cmp": program(read, "-n -i", handler=filters.compared),
    "diff colordiff": program(search, "-U -C -x --exclude -I -L --label -W", handler=filters.compared),
    "grep egrep fgrep zgrep ggrep": program(
        read,
        _GREP_VALUES,
        leading=1,
        leading_unless="-e --regexp -f --file",
        files={"-f --file": read},
        recursive="-r -R --recursive --dereference-recursive",
        handler=grep.outcome,
        output=grep.found,
    ),
    "rg": program(
        search,
        _RIPGREP_VALUES,
        leading=1,
        leading_unless="-e --regexp -f --file --files",
        files={"-f --file": read},
        switches={"--files": listed},
        handler=grep.outcome,
        output=grep.found,
    ),
    "ag ack": program(search, "-A -B -C -G -m --ignore", leading=1, default="."),
    "jq gojq": program(
        read,
        "--indent -L",
        pairs="--arg --argjson --slurpfile --rawfile",
        leading=1,
        switches={"--args --jsonargs": listed},
        handler=_jq_files,
        output=filters.json_fields,
    ),
    "ls": program(listed, "-I --ignore -w", default=".", recursive="-R", output=filters.listing),
    "eza exa": program(listed, "-L --level -I -s", default="."),
    "du": program(listed, "-d --max-depth --exclude -B -t", default="."),
    "stat": program(listed, "-c --format --printf -f -t"),
    "file": program(listed, "-m"),
    "basename": program(valued="-s --suffix", output=filters.base_name),
    "dirname": program(output=filters.folder_name),
    "realpath readlink": program(valued="--relative-to", output=filters.real_path),
    "seq": program(valued="-s -f", output=filters.numbers),
    "date": program(valued="-d --date -r -v -f", attached="-I", output=filters.date),
    "which": program(handler=filters.located, output=None),
    "type whereis hash pgrep expr": program(handler=_either_way),
    "whoami id uname hostname arch nproc uuidgen": program(output=SOME_NAME + "\n"),
    "groups uptime free df ps lsof printenv locale tty getconf sw_vers "
    "cal bc yes man help history jobs dirs times tput clear envsubst netstat ss": program(),
    "sleep wait umask ulimit alias unalias disown sync": program(nature="acts", output=""),
}
