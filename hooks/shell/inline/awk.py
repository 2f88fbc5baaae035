"""awk programs: the files that they print to, the commands that they start, and what simple ones print."""

import re

from ..conditions import negate
from ..patterns import posix_regex
from ..programs.model import Use
from ..syntax.escapes import unescape
from ..values import SOME_NAME, UNKNOWN, join_lines, split_lines

# A slash starts a regular expression only where no value comes before it.
_TOKEN = re.compile(
    r'"(?:[^"\\\n]++|\\.)*+"|#[^\n]*|(?:^|(?<=[(,~!{};&|\n]))[ \t]*+/(?:[^/\\\n]++|\\.)*+/'
    r'|ENVIRON\["\w+"\]|\$?\w+|>>|\|\||[<>=!]=|\n|\S'
)
_ENDS = (";", "}", "\n")
_TEST = re.compile(
    r'NR *> *(?P<after>[0-9]{1,6})|(?P<field>\$[0-9]|\$NF)? *(?P<not>!)?(?:==? *"(?P<text>[^"]*)"|~? */(?P<pattern>[^/]*)/)'
)
_PRINTER = re.compile(r'([^{]*)(?:\{\s*print((?:\s*(?:"[^"]*"|\$(?:[0-9]|NF)|,))*+)[\s;]*\})?\s*')


def analyse(use: Use, script: str, variables: dict[str, str], paths: list[str]) -> None:
    shell = use.shell
    if UNKNOWN in script:
        shell.opaque(use.name)
    if not any(sign in script for sign in (">", "|", "system", "getline")):
        return
    shell.budget.spend(len(script) // 5)
    tokens = [*_TOKEN.findall(script[:100_000]), ";"]
    variables |= {
        token: shell.scalar(token.split('"')[1]) for token in tokens if token.startswith("ENVIRON[")
    }
    for path in paths[:100] if "FILENAME" in tokens and paths else [UNKNOWN]:
        _scan(use, tokens, variables | {"FILENAME": path})


def _scan(use: Use, tokens: list[str], variables: dict[str, str]) -> None:
    shell, printing, depth = use.shell, False, 0
    for at, token in enumerate(tokens):
        shell.budget.spend()
        depth += (token == "(") - (token == ")")
        if token in ("print", "printf"):
            printing, depth = True, 0
        elif token in _ENDS:
            printing = False
        elif token == "=" and at:
            variables[tokens[at - 1]] = _value(tokens, at + 1, variables)
        elif printing and not depth and token in (">", ">>"):
            shell.write(_value(tokens, at + 1, variables), use.name)
        elif token == "system" or (token == "|" and printing and not depth):
            shell.run(["sh", "-c", _value(tokens, at + 1, variables)])
        elif token == "<" and "getline" in tokens[max(at - 2, 0) : at]:
            shell.read(_single(tokens[at + 1], variables), use.name)
        elif token == "|" and tokens[at + 1] == "getline":
            shell.run(["sh", "-c", _value([tokens[at - 1]], 0, variables)])


def _value(tokens: list[str], start: int, variables: dict[str, str]) -> str:
    """The concatenation that starts here."""
    pieces, depth = [], 0
    for at, token in enumerate(tokens[start : start + 40], start):
        depth += (token == "(") - (token == ")")
        if token in _ENDS or depth < 0 or (token == ")" and not depth and tokens[start] == "("):
            break
        if token == "sprintf" and tokens[at + 2 : at + 3] and tokens[at + 2].startswith('"'):
            return "".join(pieces) + _formatted(tokens[at + 2 : at + 40], variables)
        if token not in "()":
            # A field that is given an ending, as in `$1 ".txt"`, is taken for a plain name.
            named = token.startswith("$") and tokens[at + 1].startswith('"')
            pieces.append(SOME_NAME if named else _single(token, variables))
    return "".join(pieces)[:5000]


def _single(token: str, variables: dict[str, str]) -> str:
    if token.startswith('"'):
        return unescape(token[1:-1])
    return variables.get(token, "1" if token in ("NR", "FNR") else UNKNOWN)


def _formatted(tokens: list[str], variables: dict[str, str]) -> str:
    """What `sprintf` gives. Its arguments are worked out for as long as each is a single token."""
    values = []
    for comma, token, following in zip(tokens[1::2], tokens[2::2], tokens[3::2], strict=False):
        if comma != "," or following not in ",)":
            break
        values.append(_single(token, variables))
    return re.sub(
        r"%[-0-9.]*[a-z]", lambda _: values.pop(0) if values else UNKNOWN, _single(tokens[0], variables)
    )


def printed(use: Use, script: str, paths: list[str]) -> str:
    """The output of the usual one-liner: simple tests joined by `&&`, and a print of fields and strings."""
    form = _PRINTER.fullmatch(script) if len(script) < 200 else None
    divider = unescape(use.value("-F", "--field-separator") or " ")
    if not form or len(divider) > 1:
        return UNKNOWN
    tests = [_TEST.fullmatch(test.strip()) for test in form[1].split("&&") if test.strip()]
    if not all(tests):
        return UNKNOWN
    pieces, lines = _TOKEN.findall(form[2] or "$0"), []
    for number, line in enumerate(split_lines(use.input(paths)), 1):
        use.shell.budget.spend((1 + len(line) // 20) * (len(pieces) + len(tests)))
        fields = _fields(line, divider)
        if UNKNOWN in line or all(_holds(test, fields, number) is not False for test in tests if test):
            lines.append("".join(_single(piece, fields) for piece in pieces))
    return join_lines(lines)


def _fields(line: str, divider: str) -> dict[str, str]:
    """What each of the tokens in a print stands for."""
    words = [line, *line.split(None if divider == " " else divider)]
    fields = {f"${at}": UNKNOWN if UNKNOWN in line else "" for at in range(10)}
    return fields | {f"${at}": word for at, word in enumerate(words[:10])} | {"$NF": words[-1], ",": " "}


def _holds(test: re.Match[str], fields: dict[str, str], number: int) -> bool | None:
    if test["after"]:
        return number > int(test["after"])
    subject = fields[test["field"] or "$0"]
    if test["text"] is not None:
        found = subject == test["text"]
    else:
        regex = posix_regex(test["pattern"], extended=True)
        found = regex.found_in(subject) if regex else None
    return negate(found) if test["not"] else found
