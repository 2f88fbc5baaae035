"""Perl and Ruby one-liners: the calls that change a file that they name."""

import itertools
import re
from collections.abc import Callable

from ..patterns import expand_glob
from ..printing import printf_text
from ..programs.copying import copy_path, destination_in, move_path
from ..programs.model import Use, spread
from ..programs.roles import change_mode, make_folder, read, replace, write
from ..values import UNKNOWN, summary

_STRING = r""""(?:[^"\\]++|\\.)*+"|'(?:[^'\\]++|\\.)*+'|`[^`]*+`|\bq[qw]?(?:\([^)]*+\)|\{[^}]*+\}|/[^/]*+/)"""
# Substitutions and patterns are single tokens, so that a word inside one is not taken for a call.
_PATTERN = (
    r"\b(?:s|tr|y)(?P<d>[/|#!,:@])(?:(?:\\.|(?!(?P=d)).)*+(?P=d)){2}|\bs\{[^}]*+\}\{[^}]*+\}"
    r"|(?:^|(?<=[(~!{;&|,])|(?<=if)|(?<=unless)) *+m?/(?:[^/\\]++|\\.)*+/"
)
_COMMENT = r"(?<![^\s;])#[^\n]*"
_ENVIRONMENT = r"""\$?ENV[{\[]["']?(?P<name>\w+)["']?[}\]]"""
_TOKEN = re.compile(
    rf"{_COMMENT}|{_STRING}|{_PATTERN}|<[\w./*?-]*\*[\w./*?-]*>|\$?ARGV\[[0-9]\]|{_ENVIRONMENT}|[$@]?\w+(?:(?:::|->(?=cat)|\.(?=[a-z]))\w+)*|=[~=>]|\S",
    re.S,
)
_ENDS = frozenset({";", "}", "{", "or", "and", "if", "unless", "for", "foreach", "do", "|", "&"})
_VARIABLE = re.compile(r"\$\{?(\w+)\}?|#\{(\w+)\}")


def _open(use: Use, args: list[str]) -> None:
    """Perl's `open(F, ">", path)` and `open(F, ">path")`."""
    spelled = "".join(args[1:3]).strip()
    if piped := re.fullmatch(r"(?:\|-?|-\|)(.*)|(.*)\|", " ".join(args[1:]).strip(), re.S):
        use.shell.run(["sh", "-c", piped[1] or piped[2] or ""])
        return
    mode = re.match(r"(\+?>>?|\+<|<?)(?::\S+?\)|:utf8|:raw)?\s*", spelled)
    if mode and not spelled.startswith("&", mode.end()):
        (use.shell.write if mode[1] not in ("", "<") else use.shell.read)(spelled[mode.end() :], use.name)


def _open_in_ruby(use: Use, args: list[str]) -> None:
    writes = len(args) > 1 and re.match(r"[wa]|r\+", args[1])
    (use.shell.write if writes else use.shell.read)(args[0], use.name)


def _each(
    act: Callable[[Use, str], object], first: int = 0, last: int | None = None
) -> Callable[[Use, list[str]], object]:
    return lambda use, args: [act(use, path) for path in args[first:last]]


def _transfer(act: Callable[..., None]) -> Callable[[Use, list[str]], object]:
    return lambda use, args: (
        args[1:] and act(use.shell, use.name, args[0], destination_in(use.shell, *args[:2]))
    )


_CALLS = {
    "open": _open,
    "sysopen": lambda use, args: _open(use, ["", "<" if args[2:3] == ["O_RDONLY"] else ">", *args[1:2]]),
    "File.open File.new": _open_in_ruby,
    "File.write IO.write File.binwrite truncate": _each(write, last=1),
    "File.read File.readlines": _each(read, last=1),
    "FileUtils.touch": _each(write),
    "symlink link File.symlink": _each(replace, 1, 2),
    "unlink rmdir rmtree remove_tree File.delete File.unlink "
    "FileUtils.rm FileUtils.rm_f FileUtils.rm_r FileUtils.rm_rf": _each(
        lambda use, path: use.shell.remove(path, use.name, tree=True)
    ),
    "mkdir mkpath Dir.mkdir FileUtils.mkdir_p": _each(make_folder, last=1),
    "make_path": _each(make_folder),
    "chmod File.chmod": _each(change_mode, 1),
    "utime": _each(change_mode, 2),
    "rename move mv File::Copy::move File.rename FileUtils.mv": _transfer(move_path),
    "copy cp File::Copy::copy FileUtils.cp FileUtils.cp_r": _transfer(copy_path),
    "system exec": lambda use, args: use.shell.run(args if args[1:] else ["sh", "-c", *args]),
    "chdir Dir.chdir": lambda use, args: use.shell.enter(args[0]),
}
# These make one path of their arguments, and are taken to end the list that they are in.
_BUILDERS: dict[str, Callable[[list[str]], str]] = spread(
    {
        "join": lambda parts: parts[0].join(parts[1:]),
        "catfile catdir File::Spec->catfile File::Spec->catdir File.join": "/".join,
        "sprintf": printf_text,
    }
)
_BY_NAME = spread(_CALLS)
# Code with none of these words only filters text.
_MAY_TOUCH_FILES = re.compile(
    rf"\b(?:{'|'.join(map(re.escape, _BY_NAME))}|qx|require|use|eval|File\w*|Dir|IO|Pathname)\b|`|\$\^I"
)


def analyse(use: Use, code: str, arguments: list[str]) -> None:
    shell = use.shell
    if not _MAY_TOUCH_FILES.search(code) and UNKNOWN not in code and not use.has("-M", "-m", "-r"):
        return
    shell.budget.spend(len(code) // 5)
    tokens = [match[0] for match in _TOKEN.finditer(code[:20_000]) if match[0][0] != "#"] + [";"]
    variables = {
        f"{sigil}ARGV[{at}]": [value] for at, value in enumerate(arguments[:10]) for sigil in ("$", "")
    }
    variables |= {"@ARGV": arguments, "$ARGV": arguments, "shift": arguments[:1], "O_RDONLY": ["O_RDONLY"]}
    variables |= {
        match[0]: [shell.scalar(match["name"])] for match in re.finditer(_ENVIRONMENT, code[:20_000])
    }
    state = shell.state
    for at, token in enumerate(tokens):
        shell.budget.spend()
        name = "File.open" if token == "open" and use.name.startswith("ruby") else token
        if token == "I" and tokens[at - 2 : at] == ["$", "^"]:
            variables["$^I"] = []
        elif token == "=" and tokens[at - 1] == ")":
            names = list(itertools.takewhile(lambda one: one != "(", tokens[max(at - 20, 0) : at - 1][::-1]))
            values = _arguments(use, tokens, at + 1, variables)
            variables |= {name: [value] for name, value in zip(names[::-2], values, strict=False)}
        elif token == "=" and at:
            variables[tokens[at - 1]] = _arguments(use, tokens, at + 1, variables)
        elif token in ("for", "foreach") and "(" in tokens[at : at + 4]:
            start = tokens.index("(", at)
            variables[tokens[start - 1] if start > at + 1 else "$_"] = _arguments(
                use, tokens, start, variables
            )
        elif token in ("find", "finddepth") and "}" in tokens[at : at + 200]:
            # File::Find, whose folders follow the block that is given each file.
            folders = _arguments(use, tokens, tokens.index("}", at) + 1, variables)
            variables["$_"] = variables["$File::Find::name"] = [f"{one}/{UNKNOWN}" for one in folders]
        elif token.startswith("`"):
            shell.run(["sh", "-c", _text(token, variables)])
        elif name in _BY_NAME:
            # In `unlink for @files`, the list comes after the call that uses it.
            statement = list(itertools.takewhile(lambda one: one not in ";{}", tokens[at : at + 30]))
            if loop := next((index for index, one in enumerate(statement) if one in ("for", "foreach")), 0):
                variables["$_"] = _arguments(use, tokens, at + loop + 1, variables)
            implied = variables.get("$_", []) if name in ("unlink", "mkdir", "rmdir") else []
            if args := _arguments(use, tokens, at + 1, variables) or implied:
                _BY_NAME[name](use, args)
    # Setting `$^I` is the long way to say `-i`.
    for path in variables["@ARGV"] if "$^I" in variables else ():
        replace(use, path)
    shell.state = state
    shell.opaque(use.name)


def _text(token: str, variables: dict[str, list[str]]) -> str:
    def value(match: re.Match[str]) -> str:
        values = variables.get(f"${match[1]}" if match[1] else match[2], [])
        return values[0] if len(values) == 1 else summary(values or [""])

    return token[1:-1] if token[0] == "'" else _VARIABLE.sub(value, token[1:-1])[:5000]


def _arguments(use: Use, tokens: list[str], start: int, variables: dict[str, list[str]]) -> list[str]:
    """The values of the comma-separated list that starts here."""
    args: list[str] = []
    depth, joins, globbing = 0, False, False
    for at, token in enumerate(tokens[start : start + 60], start):
        depth += (token == "(") - (token == ")")
        if token in _ENDS or depth < 0 or (token == ")" and not depth):
            break
        if build := _BUILDERS.get(token):
            use.shell.budget.spend(60)
            parts = _arguments(use, tokens[at + 1 : start + 60], 0, variables)
            built = build(parts[:20] or [UNKNOWN])[:5000]
            return [*args[:-1], args[-1] + built] if joins and args else [*args, built]
        globbing |= token in ("glob", "Dir.glob")
        if token in ("(", ")", ".", "+", ",", "my", "glob", "Dir.glob"):
            joins &= token != ","
            continue
        quoted = len(token) > 1 and token[0] in "\"'<"
        values = [_text(token, variables)] if quoted else variables.get(token, [UNKNOWN])
        if quoting := re.fullmatch(r"q([qw]?)[({/](.*).", token, re.S):
            values = quoting[2].split() if quoting[1] == "w" else [_text(f'"{quoting[2]}"', variables)]
        elif quoted and (globbing or token[0] == "<"):
            values = expand_glob(use.shell.disk, use.shell.state.cwd, values[0])
        if joins and args and values:
            args[-1] = (args[-1] + values[0])[:5000]
        else:
            args += values[:1000]
        joins = True
    return args[:1000]
