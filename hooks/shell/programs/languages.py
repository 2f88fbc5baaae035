"""Shells and interpreters. Code that the command spells out is analysed; a script on disk is opaque."""

import re

from msgspec.structs import replace

from ..values import MAYBE, UNKNOWN, Input, Status
from .arguments import Syntax, names
from .model import Program, Use, program
from .roles import fill, input_then_output, read, write
from .roles import replace as replace_file
lazy from ..inline import awk, javascript, perl, python
lazy from . import archives

_SHELL_VALUES = "-o -O --rcfile"
_SHELL = Syntax(names(_SHELL_VALUES), ordered=True)


def _code(use: Use, *inline_options: str) -> tuple[str, list[str]]:
    """The program's text and its own arguments, the first of which is its name. No text means opaque."""
    if use.has(*inline_options):
        return "\n".join(use.values(*inline_options)), [inline_options[0], *use.operands]
    path = use.operands[0] if use.operands else "-"
    code = use.shell.spelled_out(path)
    if not code.strip(UNKNOWN + "\n"):
        code = ""
        use.shell.opaque(use.name)
    return code, use.operands or ["-"]


def _shell(use: Use) -> Status:
    if use.operands and use.operands[0].startswith("+"):
        # Options that are switched off, such as `+e` and `+o posix`, hide those that follow them.
        use.options, use.operands = _SHELL.parse(use.operands[2 if use.operands[0].endswith("o") else 1 :])
        return _shell(use)
    shell, operands = use.shell, use.operands
    if use.has("-c"):
        script, arguments = "".join(operands[:1]), operands[1:] or [use.name]
    else:
        use.operands = ["-", *operands] if use.has("-s") else operands
        script, arguments = _code(use)

    def run() -> Status:
        state = shell.state
        inherited = {
            name: value for name, value in state.variables.items() if name in (*state.exported, "PWD")
        }
        # Variables that were never exported are not set in the new shell.
        variables = dict.fromkeys(state.variables.keys() - {"HOME", "TMPDIR", "PATH", "IFS"}) | inherited
        options = set(use.values("-O", "-o"))
        if use.has("-e"):
            options.add("errexit")
        shell.state = replace(
            state, variables=variables, arguments=tuple(arguments), options=frozenset(options)
        )
        return shell.evaluate(script)

    if not script:
        shell.stdout.append(UNKNOWN)
        return MAYBE
    stdin = shell.stdin
    shell.stdin = Input(UNKNOWN) if arguments[0] == "-" else stdin
    status = shell.isolated(run)
    shell.stdin = stdin
    return status


def _python(use: Use) -> Status:
    # Whatever follows `-c CODE` or `-m MODULE` belongs to the program, even if it looks like an option.
    at = next((at for at, arg in enumerate(use.args) if re.fullmatch(r"-[A-Za-z]*[cm]", arg)), None)
    if at is not None and use.has("-c", "-m"):
        use.options, use.operands = {"-" + use.args[at][-1]: use.args[at + 1 : at + 2]}, use.args[at + 2 :]
    if module := use.value("-m"):
        return use.shell.run([module, *use.operands])
    code, arguments = ("", []) if use.has("-V") else _code(use, "-c")
    printed = UNKNOWN
    if code:
        printed = python.analyse(use, code, arguments)
    use.shell.stdout.append(printed)
    return MAYBE


def _node(use: Use) -> Status:
    if use.value("-p") == "e":
        use.options["-p"], use.operands = use.operands[:1], use.operands[1:]
    code, arguments = ("", []) if use.has("-v") else _code(use, "-e", "--eval", "-p", "--print")
    printed = UNKNOWN
    if code:
        given = arguments[1:] if arguments[0] == "-e" else arguments
        printed = javascript.analyse(use, code, [use.name, *given])
    use.shell.stdout.append(printed)
    return MAYBE


def _perl_or_ruby(use: Use) -> None:
    code, arguments = _code(use, "-e", "-E") if use.name.startswith("perl") else _code(use, "-e")
    suffix = use.value("-i")
    for path in arguments[1:] if suffix is not None or use.has("-p", "-n") else []:
        (read if suffix is None else replace_file)(use, path)
        if suffix:
            use.shell.write(
                suffix.replace("*", path) if "*" in suffix else path + suffix, use.name, follow=False
            )
    perl.analyse(use, code, arguments[1:])


def _awk(use: Use) -> None:
    script, operands = use.script("-e", "--source")
    settings = [word for word in operands if re.match(r"[\w:]+=", word)]
    paths = [word for word in operands if word not in settings[:100]]
    assignments = [setting.partition("=") for setting in use.values("-v", "--assign") + settings]
    variables = {name: value for name, _, value in assignments}
    in_place = any(name.startswith("inplace") for name in use.values("-i", "--include"))
    for path in paths:
        (replace_file if in_place else read)(use, path)
        if in_place and (suffix := variables.get("inplace::suffix") or variables.get("INPLACE_SUFFIX")):
            write(use, path + suffix)
    awk.analyse(use, script, variables, paths)
    use.shell.stdout.append(use.deferred(lambda _: awk.printed(use, script, paths)))


def _archive_module(use: Use) -> None:
    if use.has("-c", "--create"):
        write(use, "".join(use.operands[:1]))
    elif use.has("-e", "--extract") and use.operands:
        archives.unpack(use.shell, use.name, use.operands[0], "".join(use.operands[1:2]) or ".")


TABLE: dict[str, Program] = {
    "sh bash zsh dash ksh": program(
        valued=_SHELL_VALUES, ordered=True, dry="-n", handler=_shell, output=None
    ),
    "python pypy": program(valued="-c -m -W -X", ordered=True, handler=_python, output=None),
    "node nodejs": program(
        valued="-e --eval -p --print -r --require --input-type --import",
        ordered=True,
        dry="-c --check",
        handler=_node,
        output=None,
    ),
    "perl": program(
        valued="-e -E -I", attached="-i -M -m -F -C -x", ordered=True, dry="-v -c", handler=_perl_or_ruby
    ),
    "ruby": program(valued="-e -I -r", attached="-i -F -W", ordered=True, dry="-v -c", handler=_perl_or_ruby),
    "awk gawk mawk nawk": program(
        valued="-F --field-separator -v --assign -f --file -e --source -i --include",
        ordered=True,
        handler=_awk,
        output=None,
    ),
    # These are reached through `python -m`.
    "json json.tool": program(valued="--indent", handler=input_then_output),
    "zipfile tarfile": program(handler=_archive_module),
    "venv virtualenv": program(fill, "-p --python --prompt", nature="opaque"),
}
