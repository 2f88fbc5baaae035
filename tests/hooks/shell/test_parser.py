import json
import random
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import pytest
from msgspec import Struct, structs

from steward.hooks.shell.syntax import nodes
from steward.hooks.shell.syntax.escapes import unescape
from steward.hooks.shell.syntax.parser import parse

FIXTURES = Path(__file__).parent / "fixtures"
needs_shfmt = pytest.mark.skipif(not shutil.which("shfmt"), reason="shfmt is not installed")
EXPANSION = "\0"

PROBES = [
    "( (cd a && rm x) )",
    "((cd a; ls) ; pwd)",
    "echo $((1 + $(wc -l < f))) $( (ls) )",
    'git commit -m "$(cat <<\'EOF\'\n1) a :) " b\nEOF\n)"',
    "cat <<PY 2>&1 | tail\n$(rm a) `rm b`\nPY\nls",
    "cat > f <<< hi; echo 1<> g {fd}>h 3>&- &>>log",
    "a | b | c\nrm d",
    'echo ${x:-$(rm a)} "${y//\\//$(rm b)}" ${#z} ${a[$(rm c)]}',
    "case $x in (a|b) rm a;& c) ;;& *) echo $(case y in y) rm b;; esac);; esac",
    "[[ $a =~ ^(x|y z)$ && b < c ]] && rm d",
    "for ((i = 0; i < 2; i++)) { rm $i; }; for a; do rm $a; done",
    "function f { rm a; }; g() ( rm b ); ! f |& g; time g",
    "declare -A m=([a]=$(rm a) [b]=2); x[1]+=y z=(1 # c\n2)",
    "echo `echo \\`rm a\\``; echo a#b $'c\\'d' # rm e",
    "cat <<A <<-'B'\none\nA\n\ttwo\n\tB\necho done fi",
    'x[y[1]]=1 x["]"]=2',
    "ec\\\nho a\\\n b; coproc ls",
]


def walk(node):
    yield node
    if isinstance(node, Struct):
        node = structs.astuple(node)
    elif isinstance(node, dict):
        node = list(node.values())
    for child in node if isinstance(node, list | tuple) else ():
        yield from walk(child)


def our_word(word):
    """A word's text without its quotes, and a mark for each expansion."""
    if isinstance(word, str):
        return word
    return "".join(
        p if isinstance(p, str) else p.text if isinstance(p, nodes.Quoted) else EXPANSION for p in word.parts
    )


def our_facts(tree):
    for node in walk(tree):
        if (
            isinstance(node, nodes.Simple)
            and node.words
            and node.words[0] not in ("declare", "export", "local", "let", "readonly")
        ):
            yield "command", *map(our_word, node.words)
        elif isinstance(node, nodes.Redirect):
            yield "redirect", node.descriptor, our_word(node.target).replace("\t", "")
        elif isinstance(node, nodes.Assignment) and node.name:
            yield "assignment", node.name


def unquoted(text, escapable):
    pieces = iter(text)
    for char in pieces:
        following = next(pieces, "") if char == "\\" else ""
        if following != "\n":
            yield (
                following if following and (escapable is None or following in escapable) else char + following
            )


def their_word(word, escapable=None):
    def text(part):
        match part["Type"]:
            case "Lit":
                return "".join(unquoted(part["Value"], escapable)) if escapable != "" else part["Value"]
            case "SglQuoted":
                return unescape(part.get("Value", "")) if part.get("Dollar") else part.get("Value", "")
            case "DblQuoted":
                return their_word(part, '$`\\"')
        return EXPANSION

    return "".join(map(text, word.get("Parts", [])))


def their_facts(tree):
    for node in (node for node in walk(tree) if isinstance(node, dict)):
        if node.get("Type") == "CallExpr" and node.get("Args"):
            yield "command", *map(their_word, node["Args"])
        for one in node.get("Assigns", []) + (node["Args"] if node.get("Type") == "DeclClause" else []):
            if "Name" in one and not one.get("Naked"):
                yield "assignment", one["Name"]["Value"]
        for redirect in node.get("Redirs", []):
            target = their_word(redirect["Word"])
            if "Hdoc" in redirect:
                plain = [
                    part.get("Value") for part in redirect["Word"]["Parts"] if part["Type"] == "Lit"
                ] == [target]
                target = their_word(redirect["Hdoc"], "$`\\" if plain else "")
            yield "redirect", redirect.get("N", {}).get("Value", ""), target.replace("\t", "")


def commands_in(*files):
    return [json.loads(line)["command"] for file in files for line in file.read_text("utf-8").splitlines()]


def disagreements(commands):
    """Each batch goes to shfmt as one script, which is as good a test and starts fewer processes."""
    for start in range(0, len(commands), 100):
        batch = commands[start : start + 100]
        script = "\n\n".join(batch) + "\n"
        done = subprocess.run(
            ["shfmt", "-ln=bash", "--to-json"], input=script, capture_output=True, encoding="utf-8"
        )
        assert done.returncode == 0, done.stderr
        parsed = [parse(command) for command in batch]
        yield from (problem for _, problem in parsed if problem)
        ours = Counter(fact for tree, _ in parsed for fact in our_facts(tree))
        theirs = Counter(their_facts(json.loads(done.stdout)))
        yield from (("only ours", fact) for fact in ours - theirs)
        yield from (("only shfmt's", fact) for fact in theirs - ours)


@needs_shfmt
def test_agrees_with_shfmt_on_hard_syntax():
    probes = [probe for probe in PROBES if not probe.startswith("((cd")]  # bash takes it; shfmt does not
    assert list(disagreements(probes + commands_in(FIXTURES / "cases.jsonl"))) == []


@needs_shfmt
def test_agrees_with_shfmt_on_real_commands(shared_data):
    assert list(disagreements(commands_in(shared_data / "agents/agent-commands.jsonl"))) == []


def test_accepts_what_bash_accepts_when_commands_are_cut_short():
    chance = random.Random(1)
    every_start = [probe[:length] for probe in PROBES for length in range(1, len(probe) + 1)]
    some_starts = [one[: chance.randint(1, len(one))] for one in commands_in(FIXTURES / "cases.jsonl")]
    wrong = []
    for command in every_start + some_starts:
        done = subprocess.run(["bash", "-n", "-c", command], capture_output=True)
        valid = (
            done.returncode == 0 and b"syntax error" not in done.stderr and b"unexpected" not in done.stderr
        )
        # Bash looks into a heredoc only when it runs, so a fault in one is found here alone.
        if valid == bool(problem := parse(command)[1]) and "heredoc" not in problem:
            wrong.append((command, problem))
    assert wrong == []


def test_an_error_names_its_line_and_keeps_the_commands_before_it():
    tree, problem = parse("rm a\nif true; then\n")
    assert problem.startswith("line 3: ")
    assert list(our_facts(tree)) == [("command", "rm", "a")]
