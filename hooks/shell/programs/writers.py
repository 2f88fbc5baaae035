"""The everyday programs that create, change and remove files."""

import os
import re
from urllib.parse import urlsplit

from ..disk import child
from ..shell import temp_folder
from ..values import UNKNOWN
from . import copying, filters, find, patches, sed
from .model import Program, Role, Use, program
from .roles import (
    change_mode,
    fill,
    input_then_output,
    listed,
    make_folder,
    read,
    remove,
    replace,
    touch,
    write,
)

_SAVES = r"(?m)(?:^|\|)[ :%,0-9$]{0,20}(?:wq?a?|x|update)!?(?: +([^\s|]+))? *(?:$|\|)"
_MODE = re.compile(r"-[rwxXst]+(?:,.*)?")


def _tee(use: Use) -> None:
    for path in use.operands:
        use.shell.write(path, use.name, use.stdin.text, append=use.has("-a", "--append"))
    use.shell.stdout.append(use.stdin.text)


def _change_mode(use: Use) -> None:
    """chmod, whose mode may look like an option."""
    mode_given = use.has("--reference") or any(map(_MODE.fullmatch, use.args))
    for path in use.operands[0 if mode_given else 1 :]:
        if not _MODE.fullmatch(path):
            change_mode(use, path)


def _truncate(use: Use, path: str) -> None:
    if not use.has("-c", "--no-create") or use.shell.kind(path) != "missing":
        write(use, path)


def _remove_folder(use: Use, path: str) -> None:
    shell, tolerant = use.shell, use.has("--ignore-fail-on-non-empty")
    while path.strip("/."):
        if UNKNOWN not in path and shell.disk.names(shell.resolve(path)) and not shell.disk.stale:
            break
        shell.remove(path, use.name, if_there=tolerant)
        path = os.path.dirname(path.rstrip("/")) if use.has("-p", "--parents") else ""
    shell.acts()


def _dd(use: Use) -> None:
    for key, _, path in (operand.partition("=") for operand in use.operands):
        if role := {"if": read, "of": write}.get(key):
            role(use, path)


def _split(use: Use) -> None:
    named = use.value("-f", "--prefix") if use.name == "csplit" else "".join(use.operands[1:2])
    read(use, "".join(use.operands[:1]))
    if use.has("--filter"):
        use.shell.opaque(use.name)
    else:
        write(use, (named or "x") + UNKNOWN + (use.value("--additional-suffix") or ""))
        use.shell.disk.stale = True


def _make_temporary(use: Use) -> None:
    shell = use.shell
    template = use.operands[0] if use.operands else "tmp.XXXXXXXXXX"
    in_temp = not use.operands or use.has("-t", "--tmpdir")
    folder = use.value("-p", "--tmpdir") or (shell.scalar("TMPDIR") or temp_folder() if in_temp else "")
    path = f"{template}{len(shell.disk.changed) or ''}{use.value('--suffix') or ''}"
    path = child(folder, path) if folder else path
    if use.has("-d", "--directory"):
        shell.make_folder(path, use.name)
    elif not use.has("-u", "--dry-run"):
        shell.write(path, use.name, "")
    shell.stdout.append(path + "\n")


def _name_in(url: str) -> str:
    try:
        return urlsplit(url).path.rpartition("/")[2] or "index.html"
    except ValueError:
        return UNKNOWN


def _curl(use: Use) -> None:
    names = use.values("-o", "--output")
    if use.has("-O", "--remote-name", "--remote-name-all"):
        names += ["./" + _name_in(url) for url in use.operands + use.values("--url")]
    for name in names:
        write(use, os.path.join(use.value("--output-dir") or "", name))
    for data in use.values("-d", "--data", "--data-binary", "-F", "--form"):
        if uploaded := re.match(r"(?:\w+=)?@([^;]+)", data):
            read(use, uploaded[1])


def _wget(use: Use) -> None:
    folder = use.value("-P", "--directory-prefix") or "."
    if use.has("-r", "--recursive", "-m", "--mirror", "-i"):
        fill(use, folder)
    elif not use.has("-O", "--output-document", "--spider"):
        for url in use.operands:
            write(use, child(folder, _name_in(url)))


def _rename(use: Use, path: str) -> None:
    """The new name is not worked out, and is taken to be in the same folder."""
    if use.shell.kind(path, follow=False) != "missing" or UNKNOWN in path:
        use.shell.remove(path, use.name)
        write(use, child(os.path.dirname(path) or ".", UNKNOWN))


def _if_file(role: Role) -> Role:
    """For a program whose operands are expressions as well as files."""
    return lambda use, path: role(use, path) if use.shell.kind(path) == "file" else None


def _editor(use: Use) -> None:
    """ed, ex and vim, driven by a script: they write their file if the script says so."""
    script = "\n".join([*use.values("-c", "--cmd"), *(arg[1:] for arg in use.operands if arg[:1] == "+")])
    script += "\n" + use.input([])
    paths = [path for path in use.operands if not path.startswith("+")]
    for path in paths:
        read(use, path)
    for saved in re.finditer(_SAVES, script):
        for path in [saved[1]] if saved[1] else paths:
            write(use, path)


_TARGET = "-t --target-directory -S --suffix"
_CURL_VALUES = (
    "-o --output --output-dir --url -d --data --data-binary --data-raw --data-urlencode --json -F --form -H --header "
    "-X --request -u --user -A --user-agent -e -b --cookie -m --max-time --connect-timeout --retry -w --write-out "
    "-x --proxy -r -C -E --cacert"
)
_SPLIT_VALUES = "-l --lines -b --bytes -n --number -a --suffix-length -C -t --additional-suffix --filter"
_RSYNC_VALUES = (
    "-e --rsh --exclude --include --exclude-from --include-from --files-from -f --filter --chmod --chown --suffix "
    "--link-dest --compare-dest --timeout --port --max-size --min-size --bwlimit --rsync-path"
)

TABLE: dict[str, Program] = {
    "rm": program(remove, recursive="-r -R --recursive", output=""),
    "unlink": program(remove, output=""),
    "trash trash-put rimraf": program(
        lambda use, path: use.shell.remove(path, use.name, tree=True), output=""
    ),
    "rmdir": program(_remove_folder, output=""),
    "shred": program(write, "-n -s --iterations --size", output=""),
    "mkdir": program(make_folder, "-m --mode", output=""),
    "touch": program(touch, "-d --date -t -r --reference -A --time", output=""),
    "truncate fallocate": program(_truncate, "-s --size -r --reference -l --length -o", output=""),
    "mkfifo": program(write, "-m --mode", output=""),
    "chmod": program(valued="--reference", recursive="-R --recursive", handler=_change_mode, output=""),
    "chown chgrp chflags": program(
        change_mode,
        "--reference",
        leading=1,
        leading_unless="--reference",
        recursive="-R --recursive",
        output="",
    ),
    "setfacl": program(change_mode, "-m -x", recursive="-R", output=""),
    "cp gcp ditto": program(valued=_TARGET, handler=copying.copy, output=""),
    "mv gmv": program(valued=_TARGET, handler=copying.move, output=""),
    "ln link": program(valued=_TARGET, handler=copying.link, output=""),
    "install": program(
        valued=f"{_TARGET} -m --mode -o --owner -g --group", handler=copying.install, output=""
    ),
    "rsync": program(
        valued=_RSYNC_VALUES,
        nature="acts",
        files={"--log-file": write, "--backup-dir": fill},
        dry="-n --dry-run --list-only",
        handler=copying.synchronise,
    ),
    "scp": program(valued="-P -i -o -F -J -l -c", nature="acts", handler=copying.synchronise),
    "rename": program(_rename, "-e", leading=1, leading_unless="-e", dry="-n --no-act --dry-run"),
    "tee sponge": program(handler=_tee, output=None),
    "dd": program(handler=_dd),
    "mktemp": program(valued="-p --suffix", handler=_make_temporary, output=None),
    "sed gsed": program(valued=sed.VALUED, attached="-i -I", handler=sed.sed, output=None),
    "find gfind": program(ordered=True, clusters=False, handler=find.find, output=None),
    "sort": program(
        read, "-k --key -t --field-separator -S -T", files={"-o --output": write}, output=filters.sorted_lines
    ),
    "shuf": program(read, "-n -i", files={"-o --output": write}, switches={"-e": lambda use, text: None}),
    "uniq": program(
        valued="-f --skip-fields -s --skip-chars -w --check-chars",
        handler=input_then_output,
        output=filters.unique_lines,
    ),
    "xxd": program(valued="-l -s -c -g -o -n", clusters=False, handler=input_then_output),
    "split": program(valued=_SPLIT_VALUES, handler=_split),
    "csplit": program(valued="-f --prefix -b --suffix-format -n --digits", handler=_split),
    "iconv": program(read, "-f -t --from-code --to-code", files={"-o --output": write}),
    "base64 base32": program(read, "-w -b", files={"-o --output": write}, output=filters.decoded),
    "tree": program(listed, "-L -I -P", default=".", files={"-o": write}),
    "dos2unix unix2dos": program(replace, dry="-i --info"),
    "sd": program(replace, "-f -n", leading=2, dry="-p --preview"),
    "yq": program(
        _if_file(read), "-o -p -I --output-format", switches={"-i --inplace --in-place": _if_file(write)}
    ),
    "ed ex vi vim nvim view nano": program(valued="-c --cmd -u -S -p", nature="opaque", handler=_editor),
    "patch": program(
        valued="-p --strip -i --input -o --output -r --reject-file -z --suffix -B -F --fuzz -V -D",
        enters="-d --directory",
        dry="--dry-run --check -C -v",
        handler=patches.patch,
    ),
    "apply_patch applypatch": program(ordered=True, handler=patches.apply_patch),
    "curl": program(
        valued=_CURL_VALUES,
        nature="acts",
        files={
            "-D --dump-header -c --cookie-jar --trace --stderr": write,
            "-T --upload-file -K --config": read,
        },
        handler=_curl,
    ),
    "wget": program(
        valued="-P --directory-prefix -i -t -T --header -U --post-data",
        nature="acts",
        files={"-O --output-document -o --output-file -a": write},
        handler=_wget,
    ),
    "kill pkill killall ping dig nslookup host pbcopy pbpaste open say": program(nature="acts"),
}
