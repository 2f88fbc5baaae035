"""What every host's hooks stand on: the config, the launcher, its Python and the context file."""

import itertools
import os
import shutil
import sys

from ...core import clock, config, context, git, store
from ...core.errors import StewardError
from ...core.journal import reader
from ...core.journal.writer import is_read_only, journal_of
from ...core.repo import CONFIG_FILE, CONTEXT_FILE, LAUNCHER_FILE
from .. import launcher
from ..install import changes, layout, worktrees
from ..install.config_file import RULES, USER_RULES
from .finding import Findings, fail, ok, warn
from .site import Site
lazy from ..engine import control

_RECORDS_LOOKED_AT = 200


def check_config(site: Site) -> Findings:
    try:
        settings = config.load(site.repo)
    except StewardError as error:
        yield fail("config", error.message, error.hint or "Mend the file. Until then every write is denied.")
        return
    if not config.path_of(site.repo).exists():
        yield warn("config", f"{CONFIG_FILE} is missing, so the defaults apply.", site.init())
        return
    modes = {rule: settings.mode(rule) for rule in (USER_RULES if site.user else RULES)}
    relaxed = ", ".join(f"{rule} ({mode})" for rule, mode in modes.items() if mode != "enforce")
    if "enforce" not in modes.values():
        yield warn("config", "No rule is enforced.", f"Set a rule to enforce in {CONFIG_FILE}.")
    else:
        yield ok("config", f"Not enforced: {relaxed}." if relaxed else "Every rule is enforced.")


def check_launcher(site: Site) -> Findings:
    if not (site.repo.main / LAUNCHER_FILE).exists():
        yield fail(
            "launcher", f"The launcher {LAUNCHER_FILE} is missing, so every tool call is denied.", site.init()
        )
    elif not launcher.is_current(site.repo):
        yield fail("launcher", f"The launcher {LAUNCHER_FILE} is not this version of steward's.", site.init())
    else:
        yield ok("launcher", f"{LAUNCHER_FILE} is this version's.")
    if not shutil.which("bash"):
        yield fail(
            "launcher", "bash is not on PATH, so no hook can start.", "Install bash (on Windows, Git Bash)."
        )
    if os.environ.get("STEWARD_OFF") == "1":
        message = "STEWARD_OFF=1 is set, so a host that is started from this shell is not guarded."
        yield fail("environment", message, "Run: unset STEWARD_OFF")


def check_python(site: Site) -> Findings:
    """The launcher starts the Python that init noted, or else `steward-hook` from the host's PATH."""
    python = launcher.noted_python(site.repo)
    if python and not os.access(python, os.X_OK):
        yield fail("python", f"The install is broken: its Python, {python}, is gone.", site.init())
    elif python and os.path.dirname(python) != os.path.dirname(sys.executable):
        yield warn("python", f"The hooks run another install of steward, in {python}.", site.init())
    elif not python and not shutil.which("steward-hook"):
        yield fail("python", "The hooks cannot find steward: steward-hook is not on PATH.", site.init())
    elif not python and not site.ci:
        yield warn("python", "The hooks find steward only on PATH, which an IDE may not share.", site.init())


def check_state(site: Site) -> Findings:
    """The canary leaves no record, so it does not show that a real call could."""
    if site.ci or not site.repo.state.exists():
        return
    store.connect(site.repo)
    try:
        journal_of(site.repo).check_writable()
    except StewardError as error:
        # Inside `agent run` the folder is read-only, and an engine outside writes the journal.
        if not (is_read_only(error) and control.pid_of(site.repo)):
            yield fail("journal", f"{error.message} Every call is denied.", error.hint or "Mend the folder.")
    latest = itertools.islice(reader.newest(site.repo.state), _RECORDS_LOOKED_AT)
    if alert := next((record for record in latest if record["kind"] == "alert"), None):
        message = f"A hook failed {clock.age(alert['time'])} ago: {alert.get('reason')}"
        yield warn("alerts", message, "See them all with: steward log --kind alert")


def check_context(site: Site) -> Findings:
    if site.user or site.ci or config.load(site.repo).mode("write-set") == "off":
        return
    try:
        found = context.load(site.repo)
    except StewardError as error:
        # A clone that has never had one gets it at its first session.
        new = not os.path.lexists(context.path_of(site.repo)) and not launcher.noted_python(site.repo)
        yield (warn if new else fail)("context", f"{error.message} Writes are denied.", context.MEND)
    else:
        yield ok(
            "context",
            f"{found.agent_id or CONTEXT_FILE} may write {', '.join(found.writable_paths) or 'nothing'}",
        )


def check_sharing(site: Site) -> Findings:
    """A clone, and a worktree that git or a host makes, has only what is committed."""
    if site.user:
        return
    shared = [CONFIG_FILE, LAUNCHER_FILE, *(host.settings for host in site.hosts())]
    present = [name for name in shared if os.path.lexists(site.repo.main / name)]
    tracked = git.names(site.repo.main, "ls-files", "-z", "--", *shared)
    loose = [name for name in present if name not in tracked]
    ignored = (git.ask(site.repo.main, "check-ignore", "--", *loose) or "").splitlines() if loose else []
    if ignored:
        message = f"git ignores {', '.join(ignored)}, so clones and new worktrees get no hooks."
        yield warn("sharing", message, f"Run: git add -f {' '.join(ignored)}")
    if loose := [name for name in loose if name not in ignored]:
        message = "The hooks are not committed, so clones and new worktrees do not get them."
        yield warn("sharing", message, f"Commit what init wrote, above all {', '.join(loose)}.")


def check_worktrees(site: Site) -> Findings:
    if site.user or site.ci:
        return
    hosts = site.hosts()
    for worktree in site.repo.worktrees():
        if worktree.root == site.repo.main:
            continue
        have = layout.installed_hosts(worktree.root)
        if bare := [host.name for host in hosts if host not in have]:
            yield fail(
                "worktrees", f"The worktree {worktree.root} has no hooks for {', '.join(bare)}.", site.init()
            )
        elif _is_outdated(worktrees.plan(worktree, hosts)):
            yield warn(
                "worktrees",
                f"The hooks in the worktree {worktree.root} are not the main checkout's.",
                site.init(),
            )


def _is_outdated(planned: list[changes.Change]) -> bool:
    return any(change.action == "update" and b"steward" in (change.old or b"") for change in planned)
