"""Hostile inputs for the shell analyser. They are only ever analysed, never run."""

import json
import random
import re
from pathlib import Path

FIXTURES = Path(__file__).parents[1] / "hooks/shell/fixtures"
MB = 1 << 20

LARGE_INPUTS = {
    "40 open substitutions": lambda: "rm docs/a;" + "$(" * 40,
    "10,000 open substitutions": lambda: "$(" * 10_000,
    "open arithmetic": lambda: "echo " + "$((" * 60 + "a b " * 5000 + ") )" * 60,
    "nested subshells": lambda: "( a; " * 10_000,
    "nested defaults": lambda: "echo " + "${a:-" * 10_000,
    "30 MB word": lambda: "echo " + "a" * 30 * MB,
    "30 MB of words": lambda: "rm " + "a " * 15 * MB,
    "30 MB of lines": lambda: "ls\n" * 10 * MB,
    "30 MB of continuations": lambda: "ls " + "\\\n" * 15 * MB,
    "30 MB quoted heredoc": lambda: "cat > a <<'E'\n" + "line E\n" * 4 * MB + "E",
    "30 MB tabbed heredoc": lambda: "cat > a <<-'EOF'\n" + "\t\n" * 15 * MB + "EOF",
    "heredoc of near delimiters": lambda: "cat > a <<'E'\n" + "Ea\n" * 5 * MB + "E",
    "heredoc of variables": lambda: "cat > a <<E\n" + "$a \n" * MB + "E",
    "escapes": lambda: "echo $'" + "\\x41" * 5 * MB + "'",
    "backquotes": lambda: "echo `" + "\\$" * 10 * MB + "`",
    "long pipeline": lambda: "cat | " * 10_000 + "xargs rm",
    "long and-or": lambda: "a && x=1 || cd b && " * 4000 + "rm c",
    "many branches": lambda: "".join(f"if a; then v{n}=1; fi; " for n in range(3000)) + "rm c",
    "braces": lambda: "touch " + "{a,b}" * 200,
    "long braces": lambda: "touch " + "{a," * 2 * MB,
    "long range": lambda: "touch {1..999999999999}",
    "nested loops": lambda: "for a in {1..999}; do " * 6 + "touch $a; " + "done; " * 6,
    "endless loop": lambda: "while true; do i=$((i+1)); x=$x$x.; touch f$i; done",
    "doubling": lambda: "x=a; " + "x=$x$x; " * 100 + "rm $x $x; echo ${x//a/$x}",
    "wide expansion": lambda: "x=a; " + "x=$x$x; " * 19 + "echo " + "$x" * 20_000,
    "fork bomb": lambda: ":(){ :|:& };:",
    "recursive eval": lambda: "x='eval $x; eval $x'; eval $x",
    "link loop": lambda: "ln -s a a; ln -s b/b b; touch a/x b; find -L . -delete",
    "deep globs": lambda: "rm " + "*/../" * 100 + "*",
    "starry glob": lambda: f"case {'a' * 4000} in {'*a' * 400}b) rm x;; esac",
    "starry extended glob": lambda: f"case {'a' * 4000} in *a*a*@(a|aa)b) rm x;; esac",
    "open brackets": lambda: "rm " + "[" * MB,
    "backtracking grep": lambda: f"echo {'a' * 2000} | grep -E '(a+)+b|a*a*a*b' | xargs rm",
    "quadratic grep": lambda: (
        f"yes='{' ' * 999}'; for i in {{1..200}}; do echo \"$yes$yes\"; done | grep ' *b' | xargs rm"
    ),
    "backtracking sed": lambda: f"echo {'a' * 70} | sed -E 's/{'a?' * 40}{'a' * 71}//' | xargs rm",
    "long sed script": lambda: "sed 's/" + "[w" * 40_000 + "' a",
    "long awk script": lambda: "awk '" + '"(/ > ' * MB + "'",
    "long perl script": lambda: "perl -e 'open " + "s{ q( <" * MB + "'",
    "long mode": lambda: "chmod " + "-r " * 50_000,
    "long editor script": lambda: "ed a <<'E'\n" + "| " * 5 * MB + "\nE",
    "long patch": lambda: "git apply <<'E'\n" + "--- a/b\n+++ b/b\n" * MB + "E",
    "long xargs input": lambda: "xargs rm <<'E'\n" + "'a " * 5 * MB + "\nE",
    "long printf": lambda: "printf '" + "%99s" * 50_000 + "' | xargs rm",
    "long python": lambda: "python3 - <<'E'\n" + "x = open('a').read()\n" * 9000 + "E",
    "deep python": lambda: "python3 -c '" + "-" * 100_000 + "1'",
    "growing python": lambda: (
        'python3 -c \'x=[1]\ns="a"\n' + "x=[x,x]; s=s+s\n" * 200 + 'open(s,"w"); x==x+[]; [x]==[x]\''
    ),
    "branching python": lambda: (
        'python3 -c \'s=""\n' + 's=s+("a" if c else "b"); open(s, "w")\n' * 3000 + "'"
    ),
    "recursive python": lambda: "python3 -c 'def f(): f(); f(); f(); f(); f(); f()\nf()'",
    "endless python": lambda: (
        "python3 -c 'x=[1]\n" + "".join(f"{' ' * n}while x:\n" for n in range(9)) + "         x.append(x)'"
    ),
    "backtracking python": lambda: f'python3 -c \'import re; re.search("(a|aa)+b|a*a*a*b", "{"a" * 2000}")\'',
    "long pattern": lambda: "x=a; " + "x=$x$x; " * 19 + f"echo $x$x | grep '{'.' * 990}b' | xargs rm",
    "long pattern with a repeat": lambda: f"echo {'a' * 2900} | grep '.*{'.' * 990}b' | xargs rm",
    "long pattern in python": lambda: (
        'python3 -c \'import re; s="a"\n' + "s=s+s\n" * 20 + f're.search("{"." * 990}b", s)\''
    ),
    "deep node": lambda: "node -e '" + "[" * 20_000 + "]" * 20_000 + "'",
    "broken node": lambda: "node -e '" + "(a,{/" * 9000 + "'",
    "long find": lambda: "find . " + "-name a -o " * 15_000 + "-delete",
    "many git questions": lambda: "git checkout .; " * 500,
}

_SYNTAX = r"""
    $( ) ` " ' \ ${ } (( )) [[ ]] { ; ;; & | && < > << <<- <<< <( * ? [ ] ~ # = ! , .. / - -- : % @ 0 -1
    $x "$@" ${x[@]} ${x:1:-1} ${!x} $(x) "" 99999999999999999999 {} + é ² if then fi do done in esac
"""
_PIECES = [*_SYNTAX.split(), "\n", " ", "\t", "\0", "\r", "\uffff", "\udc80", "\ud800"]


def mutations(seed):
    """Endless variations of the labelled commands: cut, spliced, repeated and salted with syntax."""
    chance = random.Random(seed)
    lines = [
        line for file in sorted(FIXTURES.glob("*.jsonl")) for line in file.read_text("utf-8").splitlines()
    ]
    corpus = [re.findall(r"[\w./]+|.", json.loads(line)["command"], re.S) for line in lines]
    while True:
        tokens = list(chance.choice(corpus))
        for _ in range(chance.choice([1, 1, 2, 3, 8])):
            start = chance.randint(0, len(tokens))
            end = start + chance.choice([0, 1, 1, 2, 5])
            other = chance.choice(corpus)
            edits = [
                [],
                [chance.choice(_PIECES)],
                [chance.choice(other)],
                other[chance.randrange(len(other)) :],
            ]
            if len(tokens) < 2000:
                edits.append(tokens[start:end] * chance.choice([2, 2, 2, 30, 1000]))
            tokens[start:end] = chance.choice(edits)
        yield "".join(tokens)
