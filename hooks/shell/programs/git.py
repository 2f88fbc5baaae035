"""The table of git's subcommands, and what those that list files would print."""

import os
import re

from ..disk import child
from ..git_facts import NoAnswer
from ..patterns import has_magic
from ..values import MAYBE, UNKNOWN, Status, join_lines, split_lines, status_of
from . import copying, git_index, git_worktree
from .archives import listing_of
from .arguments import names
from .git_index import ask, asking, root_of
from .model import Handler, Nature, Output, Program, Use, program
from .roles import fill, read, remove_tree, search, write

_GLOBAL_VALUES = "-c --git-dir --namespace --config-env --exec-path"
_COMMIT_VALUES = "-m --message -F --file -C -c --author --date --fixup --squash -t --trailer --cleanup"

# A listing is put to git only when every option in it is one of these, which can only choose or format names.
_LISTING_OPTIONS = re.compile(
    r"--|-[zmodcsuilLnwEFI1e]+|--(name-only|name-status|cached|staged|others|modified|deleted|exclude-standard|full-name"
    r"|porcelain|short|relative|no-renames|files-with-matches|null|untracked|ignored|show-current|abbrev-ref|verify"
    r"|show-prefix|show-cdup|git-dir|git-common-dir|absolute-git-dir|no-commit-id|diff-filter=[A-Za-z]+)|-r"
)
# These change neither which files a diff holds nor how it names them.
_DIFF_OPTIONS = re.compile(
    r"--|-[Rpu]|-U[0-9]+|--(cached|staged|binary|no-color|no-ext-diff|unified=[0-9]+|quiet|exit-code)"
)
_NAMES_ONLY = names("--name-only --name-status --stat --numstat --shortstat --quiet -l")
_CONFIG_CHANGES = names("--unset --unset-all --add --remove-section --rename-section -e --edit")
_BRANCH_FILTERS = names("--merged --no-merged --list --contains --show-current --format --no-color -r -a")
_NEVER_RUN_DRIVERS = {
    "diff": ["--no-ext-diff", "--no-textconv", "--ignore-submodules"],
    "status": ["--ignore-submodules"],
}


def _answer(use: Use, *question: str) -> str:
    try:
        return ask(use, *question) or ""
    except NoAnswer:
        return UNKNOWN


def _listing(use: Use) -> str:
    verb = use.name.removeprefix("git ")
    if not all(_LISTING_OPTIONS.fullmatch(arg) for arg in use.args if arg.startswith("-")):
        return UNKNOWN
    return _answer(use, verb, *_NEVER_RUN_DRIVERS.get(verb, []), *use.args)


def _files(use: Use) -> str:
    """ls-files. git is not asked for a mere reader, which is taken to read the whole of each folder."""
    if use.shell.budget.glance_ends and not use.has("-m", "--modified", "-o", "--others"):
        for path in use.operands or ["."]:
            if not has_magic(path):
                search(use, path)
    return _listing(use)


def _changed_names(use: Use) -> str:
    """The files that a diff compares and finds to differ, with a NUL after each."""
    if not all(_DIFF_OPTIONS.fullmatch(arg) for arg in use.args if arg.startswith("-")):
        return UNKNOWN
    words = [arg for arg in use.args if not arg.startswith("-") or arg in ("--", "--cached", "--staged")]
    return _answer(use, "diff", *_NEVER_RUN_DRIVERS["diff"], "--name-only", "--no-renames", "-z", *words)


def _difference(use: Use) -> str:
    """The names of changed files, or a diff that has only their headers, which is all `git apply` needs."""
    if use.has("--name-only", "--name-status"):
        return _listing(use)
    changed = _changed_names(use)
    if UNKNOWN in changed:
        return UNKNOWN
    headers = [
        f"diff --git a/{name} b/{name}\n--- a/{name}\n+++ b/{name}" for name in split_lines(changed, "\0")
    ]
    return join_lines([*headers, UNKNOWN]) if headers else ""


def _committed_names(use: Use) -> str:
    """log and show, when they print only the names of files."""
    others = [arg for arg in use.args if not re.fullmatch(r"--(format|pretty)=(t?format:)?", arg)]
    plain = all(re.fullmatch(r"[^-].*|--|--name-only|-n?[0-9]*|--diff-filter=\w+", arg) for arg in others)
    if not plain or others == use.args or not use.has("--name-only"):
        return UNKNOWN
    return _answer(use, use.name.removeprefix("git "), "--no-show-signature", "--format=", *others)


def _revision(use: Use) -> str:
    if use.args == ["--show-toplevel"] and UNKNOWN not in use.state.cwd:
        return root_of(use) + "\n"
    return _listing(use)


def _branches(use: Use) -> str:
    """git is asked only where the options surely make it list."""
    lists = use.has("--merged", "--no-merged", "--list", "--contains") or not use.operands
    plain = use.options.keys() <= _BRANCH_FILTERS and use.value("--format") in (None, "%(refname:short)")
    return _answer(use, "branch", *use.args) if lists and plain else UNKNOWN


def _current_branch(use: Use) -> str:
    plain = use.operands == ["HEAD"] and use.options.keys() <= {"--short", "-q", "--quiet"}
    return _answer(use, "symbolic-ref", *use.args) if plain else UNKNOWN


def _diff(use: Use) -> Status | None:
    """Notes the files that `--no-index` reads, and works out the status of a quiet diff that is a condition."""
    shell = use.shell
    if use.has("--no-index"):
        for path in use.operands:
            search(use, path)
    else:
        _show_files(use)
    if not use.has("--quiet", "--exit-code"):
        return None
    is_as_found = not (shell.disk.changed or shell.disk.stale or shell.git_history)
    changed = _changed_names(use) if shell.testing and is_as_found else UNKNOWN
    return MAYBE if UNKNOWN in changed else status_of(not changed)


def _show_files(use: Use, skip: int = 0) -> None:
    """A subcommand that prints lines of the files that it is given reads them."""
    if _NAMES_ONLY.isdisjoint(use.options):
        for path in use.operands[skip:]:
            if use.shell.kind(path) == "file":
                read(use, path)


def _log(use: Use) -> None:
    if use.has("-p", "-u", "--patch"):
        _show_files(use)


def _grep(use: Use) -> None:
    _show_files(use, skip=0 if use.has("-e") else 1)


def _show(use: Use) -> None:
    """`REVISION:PATH` reads a version of the file."""
    _show_files(use)
    for operand in use.operands:
        revision, _, path = operand.partition(":")
        if path and UNKNOWN not in use.state.cwd and " " not in revision:
            read(use, path if path.startswith(("./", "../")) else child(root_of(use), path))


def _rebase(use: Use) -> None:
    for script in use.values("-x", "--exec"):
        use.shell.run(["sh", "-c", script])


def _archive(use: Use) -> None:
    def members(_: Use) -> str:
        tree, *paths = use.operands or ["-"]
        if tree.startswith("-"):
            return listing_of([UNKNOWN])
        files = split_lines(_answer(use, "ls-tree", "-r", "-z", "--name-only", tree, "--", *paths), "\0")
        return listing_of([(use.value("--prefix") or "") + name for name in files])

    if path := use.value("-o", "--output"):
        use.shell.write(path, use.name, use.deferred(members))
    else:
        use.shell.stdout.append(use.deferred(members))


def _clone(use: Use) -> None:
    if use.operands:
        named = os.path.basename(use.operands[0].rstrip("/")).removesuffix(".git")
        _new_tree(use, use.operands[1] if len(use.operands) > 1 else named)


def _new_tree(use: Use, path: str) -> None:
    use.shell.make_folder(path, use.name)
    fill(use, path)


def _initialise(use: Use, path: str) -> None:
    if use.shell.kind(child(path, ".git")) == "missing":
        use.shell.make_folder(path, use.name)
        use.shell.make_folder(child(path, "." if use.has("--bare") else ".git"), use.name)


def _format_patch(use: Use) -> None:
    if not use.has("--stdout", "--output"):
        write(use, child(use.value("-o", "--output-directory") or ".", UNKNOWN + ".patch"))


def _configure(use: Use) -> None:
    gets = use.has("--get", "--get-all", "--get-regexp") or use.operands[:1] == ["get"]
    if not _CONFIG_CHANGES.isdisjoint(use.options) or (len(use.operands) > 1 and not gets):
        use.shell.acts()
        write(use, use.value("-f", "--file") or "")


def _acts_if_given_names(use: Use) -> None:
    """branch, tag and remote only list, unless they are told what to change."""
    listing = use.has("-l", "--list", "--contains", "--merged", "--no-merged", "--points-at")
    names_one = use.operands and use.operands[0] not in ("show", "get-url")
    if (names_one and not listing) or use.has("--unset-upstream"):
        use.shell.acts()


def _looking(output: Output | str = UNKNOWN, handler: Handler | None = None) -> Program:
    valued = "-S -G -L -n -e --grep --author --format"
    return program(valued=valued, files={"--output": write}, handler=handler, output=output)


def _changing(handler: Handler, valued: str = "", dry: str = "", nature: Nature = "acts") -> Program:
    return program(valued=f"--pathspec-from-file {valued}", nature=nature, dry=dry, handler=asking(handler))


_SUBCOMMANDS = {
    "log": _looking(_committed_names, _log),
    "blame annotate": _looking(handler=_show_files),
    "shortlog describe rev-list merge-base name-rev show-ref for-each-ref cherry "
    "whatchanged check-ignore check-attr count-objects range-diff diff-index diff-files show-branch var version help "
    "ls-remote verify-commit": _looking(),
    "show": _looking(_committed_names, _show),
    "cat-file": _looking(handler=_show),
    "status ls-tree diff-tree": program(output=_listing),
    "ls-files": program(output=_files),
    "grep": _looking(lambda use: _listing(use) if use.has("-l", "-L", "--name-only") else UNKNOWN, _grep),
    "diff": _looking(_difference, _diff),
    "rev-parse": program(output=_revision),
    "branch": program(valued="--format", handler=_acts_if_given_names, output=_branches),
    "symbolic-ref": program(handler=_acts_if_given_names, output=_current_branch),
    "tag remote reflog notes": program(handler=_acts_if_given_names),
    "config": program(valued="-f --file --type --default", handler=_configure),
    "fetch update-ref update-index gc prune repack fsck hash-object write-tree commit-tree mktree": program(
        nature="acts"
    ),
    "add stage": program(nature="acts", dry="-n --dry-run", handler=git_index.add, output=""),
    # Commits, pushes and changes of branch run the repository's hooks, which may change files.
    "commit": program(
        valued=_COMMIT_VALUES, attached="-S -u", nature="opaque", dry="--dry-run", handler=git_index.commit
    ),
    "push": program(valued="-o --push-option --repo --receive-pack", nature="opaque"),
    "merge pull cherry-pick": program(valued="-m --message -F -s -X", nature="opaque"),
    "rebase": program(valued="-s -X --onto -x --exec", nature="opaque", handler=_rebase),
    "checkout": _changing(git_worktree.checkout, "-b -B --orphan", nature="opaque"),
    "switch": _changing(git_worktree.switch, "-c -C --create --force-create", nature="opaque"),
    "restore": _changing(git_worktree.restore, "-s --source"),
    "reset": _changing(git_worktree.reset),
    "checkout-index read-tree": _changing(git_worktree.force_from_index, "--prefix"),
    "stash": _changing(git_worktree.stash, "-m --message", nature="looks"),
    "clean": _changing(git_worktree.clean, "-e --exclude", "-n --dry-run"),
    "rm": _changing(git_worktree.remove, dry="-n --dry-run"),
    "mv": _changing(copying.move, dry="-n --dry-run"),
    "revert": _changing(git_worktree.revert, "-m --mainline", nature="opaque"),
    "apply": _changing(
        git_worktree.apply, "-p -C --include --exclude --directory --whitespace", nature="looks"
    ),
    "am": _changing(git_worktree.apply, "-p -C --directory", "--abort --continue --skip --quit", "opaque"),
    "merge-file": program(
        valued="-L", dry="-p --stdout", handler=lambda use: write(use, "".join(use.operands[:1]))
    ),
    "archive": program(valued="-o --output --prefix --format --remote", handler=_archive, output=None),
    "format-patch": program(valued="-o --output-directory", files={"--output": write}, handler=_format_patch),
    "bundle": program(
        subcommands={"create": program(handler=lambda use: write(use, "".join(use.operands[:1])))}
    ),
    "clone": program(
        valued="-b --branch --depth -o -c --reference --filter -j", nature="acts", handler=_clone
    ),
    "init": program(_initialise, "-b --initial-branch --template", nature="acts", default="."),
    "worktree": program(
        nature="acts",
        subcommands={
            "list": program(),
            "add": program(
                valued="-b -B --reason", handler=lambda use: _new_tree(use, "".join(use.operands[:1]))
            ),
            "remove": program(remove_tree, nature="acts"),
            "move": program(handler=copying.move),
        },
    ),
}

GIT = program(valued=_GLOBAL_VALUES, nature="opaque", enters="-C --work-tree", subcommands=_SUBCOMMANDS)
TABLE: dict[str, Program] = {"git": GIT}
