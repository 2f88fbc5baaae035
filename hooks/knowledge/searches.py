"""Whether a recursive search could print a line of some file. When in doubt, it could.

Without this, one secret entry would cost every agent its `grep -r` at the root of the repository.
"""

import re
from typing import NamedTuple

lazy from wcmatch import glob as globbing

from ..effects import Read, Run
from ..scene import Scene
lazy from ..shell.programs.table import table

PROGRAMS = ("grep", "egrep", "fgrep", "rg", "git grep")
# Only options that neither invert a match nor take patterns from elsewhere.
_PLAIN_OPTIONS = frozenset(
    """-- -0 -1 -2 -3 -4 -5 -6 -7 -8 -9 -A -B -C -E -F -G -H -I -M -N -P -R -S -T -U -Z -a -b -c -e -g -h -i -j -l -m -n
    -o -q -r -s -t -u -w -x --after-context --before-context --binary-files --case-sensitive --color --column --context
    --count --count-matches --exclude --exclude-dir --extended-regexp --files-with-matches --fixed-strings --glob
    --heading --hidden --ignore-case --include --json --line-number --line-regexp --max-columns --max-count --max-depth
    --multiline --name-only --no-filename --no-heading --no-ignore --no-line-number --no-messages --null --only-matching
    --pcre2 --perl-regexp --quiet --recursive --regexp --smart-case --sort --stats --text --trim --type --type-not
    --untracked --vimgrep --with-filename --word-regexp""".split()
)
_MARKDOWN_TYPES = {"md", "markdown", "all"}
_OPTIONAL_GROUP = re.compile(r"(?<![\\(])\(\w[\w |]*\)[?*](?![?*+{\\])")
# Any other group that may be left out, a look-around, or an escape or class whose extent is not plain to see.
_UNCLEAR = re.compile(r"\)\\?[?*+{]|\(\?|\\(?![bBsSwWdD])\w|\[[^\]]*[\[\\]|\\\\")
_NOT_LITERAL = re.compile(r"\\[\w\[\]]|\[\^?\]?[^\]|]*\]|\w?(?:\\?[?*+]|\\?\{[^}|]*\})+")


class Search(NamedTuple):
    patterns: list[str]
    only: list[str]  # globs
    skipped: list[str]
    types: list[str]
    fixed: bool = False

    def could_print(self, path: str, text: str) -> bool:
        """`path` is a Markdown file's, from the folder where the search starts."""
        if self.only:
            # Only the last part is compared, since tools differ on where the rest starts.
            reached = any(_matches(path, glob.rstrip("/").rpartition("/")[2]) for glob in self.only)
        else:
            reached = not self.types or bool(_MARKDOWN_TYPES & set(self.types))
            reached = reached and not any(_matches(path, glob) for glob in self.skipped)
        folded = text.casefold()
        return reached and any(could_match(each, folded, fixed=self.fixed) for each in self.patterns)


def behind(scene: Scene, read: Read) -> list[Search] | None:
    """The searches that may have made this read, or None if it is no search or not a plain one."""
    if scene.call.action == "search":
        found = [_of_tool(scene.call.input)]
    else:
        runs = [run for run in scene.effects.runs if read.by == name_of(run) in PROGRAMS]
        found = [_of_run(run) for run in runs if not _only_filters(run)]
    searches = [search for search in found if search]
    return searches if searches and len(searches) == len(found) else None


def name_of(run: Run) -> str:
    return f"git {git_words(run)[0]}" if run.program == "git" else run.program


def git_words(run: Run) -> tuple[str | None, ...]:
    """From the subcommand on."""
    words = run.args
    while words and words[0] and words[0].startswith("-"):
        words = words[2 if words[0] in ("-C", "-c") else 1 :]
    return words or ("",)


def could_match(pattern: str, folded_text: str, *, fixed: bool = False) -> bool:
    """False only if each alternative of the pattern, in any of grep's dialects, needs a word that the text lacks."""
    if fixed:
        return any(line.casefold() in folded_text for line in pattern.split("\n"))
    pattern = _OPTIONAL_GROUP.sub(" ", pattern)
    if _UNCLEAR.search(pattern) or re.search(r"\[\^?\]?[^\]]*\|", pattern):
        return True
    alternatives = re.split(r"[|\n]", _NOT_LITERAL.sub(" ", pattern))
    return any(
        all(word in folded_text for word in re.findall(r"\w+", each.casefold())) for each in alternatives
    )


def _of_tool(arguments: object) -> Search | None:
    if not isinstance(arguments, dict) or not isinstance(pattern := arguments.get("pattern"), str):
        return None
    given = [arguments.get(key) for key in ("glob", "include", "include_pattern")]
    # Hosts take several globs in one string.
    globs = [
        each for text in given if isinstance(text, str) for each in re.findall(r"(?:\{[^}]*\}|[^\s,])+", text)
    ]
    kind = arguments.get("type")
    return _with_globs([pattern], globs, [kind] if kind and isinstance(kind, str) else [])


def _of_run(run: Run) -> Search | None:
    if None in run.args:
        return None
    options, operands = _parsed(run)

    def values(*names: str) -> list[str]:
        return [value for name in names for value in options.get(name, ())]

    patterns = values("-e", "--regexp") or operands[:1]
    # Given both, grep may also read the files that neither names.
    if not patterns or options.keys() - _PLAIN_OPTIONS or (values("--exclude") and values("--include")):
        return None
    globs = values("-g", "--glob", "--include")
    globs += [f"!{each}" for each in values("--exclude")]
    globs += [f"!{each}/" for each in values("--exclude-dir") if "/" not in each.rstrip("/")]
    if run.program == "git" and "--" in options:
        pathspecs = operands[int(options["--"][0]) :]
        globs += pathspecs if all("*." in each and each[0] != ":" for each in pathspecs) else []
    fixed = run.program == "fgrep" or bool(values("-F", "--fixed-strings"))
    return _with_globs(patterns, globs, values("-t", "--type"))._replace(fixed=fixed)


def _parsed(run: Run) -> tuple[dict[str, list[str]], list[str]]:
    words = git_words(run)[1:] if run.program == "git" else run.args
    syntax = table("readers")["rg" if run.program == "rg" else "grep"].syntax
    return syntax.parse([word or "" for word in words])


def _only_filters(run: Run) -> bool:
    """True of the last grep in `grep -r x . | grep -v test`."""
    if run.program in ("rg", "git") or None in run.args:
        return False
    options, operands = _parsed(run)
    return len(operands) == 1 and not options.keys() & {"-r", "-R", "-d", "-e", "-f", "--recursive"}


def _with_globs(patterns: list[str], globs: list[str], types: list[str]) -> Search:
    skipped = [glob[1:] for glob in globs if glob.startswith("!")]
    return Search(patterns, [glob for glob in globs if not glob.startswith("!")], skipped, types)


def _matches(path: str, glob: str) -> bool:
    """As in .gitignore: with no slash a glob is for a name at any depth, and a folder brings all below it."""
    stem = glob.rstrip("/") if "/" in glob.rstrip("/") else f"**/{glob.rstrip('/')}"
    globs = [f"{stem}/**"] if glob.endswith("/") else [stem, f"{stem}/**"]
    return globbing.globmatch(path, globs, flags=globbing.GLOBSTAR | globbing.DOTGLOB | globbing.BRACE)
