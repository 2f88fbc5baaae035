"""`.steward/config.yaml`: every setting, with its default."""

import functools
import re
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta, field

from . import documents, files
from .agents.settings import AgentSettings
from .documents import Document
from .health.settings import HealthSettings
from .impact.settings import ManifestSettings
from .knowledge.hub.settings import HubSettings
from .knowledge.settings import KnowledgeSettings
from .repo import CONFIG_FILE, Repo
from .runs.settings import RunSettings
lazy from . import git

Mode = Literal["enforce", "observe", "off"]
RuleName = Literal[
    "self",
    "write-set",
    "worktree",
    "lease",
    "destructive",
    "secrets",
    "team",
    "knowledge",
    "briefing",
    "manifest",
    "backflow",
    "batching",
]
Mark = Literal["A", "B", "C", "D", "E", "F", "I"]

OUTSIDE_WRITABLE = """
    $TMPDIR /tmp /var/tmp /var/folders /dev/shm
    /dev/null /dev/zero /dev/full /dev/tty /dev/stdout /dev/stderr /dev/fd /proc/self/fd
    ~/.claude/plans ~/.claude/projects/*/memory/ ~/.claude/todos ~/.codex/memories ~/.gemini/tmp
    ~/.cursor/plans ~/.qoder/plans ~/.qoder/memories ~/.copilot/session-state ~/.local/share/opencode/plans
""".split()
BUILD_OUTPUT = """
    __pycache__ .pytest_cache .mypy_cache .ruff_cache .hypothesis .tox .nox .venv venv *.egg-info *.pyc
    .coverage htmlcov coverage coverage.out
    node_modules .next .nuxt .turbo .vite .svelte-kit .parcel-cache .cache *.tsbuildinfo
    build dist out target bin obj .gradle
""".split()


class Examples(Document):
    match: list[str] = []
    no_match: list[str] = []


class TeamRule(Document):
    """Applies to a call that meets every condition given."""

    name: str
    message: str
    command: Annotated[str, Meta(description="A regular expression for each command that is run.")] = ""
    path: Annotated[str, Meta(description="A folder, file or glob that is written.")] = ""
    content: Annotated[str, Meta(description="A regular expression for the text that is written.")] = ""
    action: Literal["deny", "remind"] = "deny"
    mode: Mode = "enforce"
    owner: str = ""
    entry: Annotated[str, Meta(description="The id of the knowledge entry that explains the rule.")] = ""
    examples: Examples = field(default_factory=Examples)

    def __post_init__(self) -> None:
        if not (self.command or self.path or self.content):
            raise ValueError("a team rule needs a command, a path or a content to match.")
        for key in ("command", "content"):
            try:
                re.compile(getattr(self, key))
            except re.error as error:
                raise ValueError(f"{key} is not a regular expression: {error}.") from error


class McpTool(Document):
    """Which of an MCP tool's arguments name files."""

    writes: list[str] = []
    reads: list[str] = []


class BatchingSettings(Document):
    step_seconds: Annotated[float, Meta(ge=0, description="Calls closer than this are one step.")] = 1.5
    max_denials: Annotated[int, Meta(ge=0)] = 3
    max_reminders: Annotated[int, Meta(ge=0)] = 2
    thresholds: Annotated[
        dict[Mark, Annotated[int, Meta(ge=1)]], Meta(description="Calls in a streak; for F, bytes.")
    ] = {}
    modes: dict[Mark, Literal["deny", "remind", "off"]] = {}


class Config(Document, dict=True):
    """Settings for steward, shared by all worktrees of a repository."""

    version: Literal[1] = 1
    default_writable: Annotated[list[str], Meta(description="The write set of a new clone or worktree.")] = (
        field(default_factory=lambda: ["."])
    )
    base_branch: Annotated[str | None, Meta(description="Default: origin's, else main or master.")] = None
    rules: Annotated[dict[RuleName, Mode], Meta(description="A rule that is not named is enforced.")] = {}
    hold_seconds: Annotated[float, Meta(ge=0, le=570, description="How long a call waits for an answer.")] = (
        60
    )
    outside_writable: Annotated[
        tuple[str, ...], Meta(description="What agents may write outside the repository.")
    ] = tuple(OUTSIDE_WRITABLE)
    build_output: Annotated[
        tuple[str, ...],
        Meta(description="Names that are always writable, at any depth, if git ignores them."),
    ] = tuple(BUILD_OUTPUT)
    mcp_tools: dict[str, McpTool] = {}
    team_rules: list[TeamRule] = []
    batching: BatchingSettings = field(default_factory=BatchingSettings)
    tests: Annotated[dict[str, str], Meta(description="Commands that gates and runs may execute.")] = {}
    test_timeout_seconds: Annotated[float, Meta(gt=0)] = 900
    agents: AgentSettings = field(default_factory=AgentSettings)
    manifest: ManifestSettings = field(default_factory=ManifestSettings)
    knowledge: KnowledgeSettings = field(default_factory=KnowledgeSettings)
    hub: HubSettings = field(default_factory=HubSettings)
    health: HealthSettings = field(default_factory=HealthSettings)
    runs: RunSettings = field(default_factory=RunSettings)

    def __post_init__(self) -> None:
        names = [rule.name for rule in self.team_rules]
        if twice := [name for name in names if names.count(name) > 1]:
            raise ValueError(f"two of team_rules are named {twice[0]!r}.")

    def mode(self, rule: RuleName) -> Mode:
        return self.rules.get(rule, "enforce")


DEFAULTS = Config()


def path_of(repo: Repo) -> Path:
    return repo.main / CONFIG_FILE


def load(repo: Repo) -> Config:
    """The main checkout's config as it is now, or the defaults before `init`. Treat it as read-only."""
    path = f"{repo.main}/{CONFIG_FILE}"
    fingerprint = files.fingerprint(path)
    return _load(path, fingerprint) if fingerprint else DEFAULTS


def at_commit(repo: Repo, ref: str) -> Config:
    """The config as committed at `ref`, so that a branch cannot loosen what judges it."""
    data = git.blob(repo.root, ref, CONFIG_FILE)
    name = f"{ref}:{CONFIG_FILE}"
    return DEFAULTS if data is None else documents.parse(files.decode(data, name), name, Config)


@functools.lru_cache(maxsize=16)
def _load(path: str, fingerprint: object) -> Config:
    return documents.load(Path(path), Config)
