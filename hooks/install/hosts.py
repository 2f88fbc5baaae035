"""Where each host keeps its hooks, MCP servers and skills, and what it calls each event."""

import os
import shutil
from pathlib import Path
from typing import Literal

from msgspec import Struct

from ..call import Event
from ..hosts import cursor, gemini, standard


class Host(Struct, frozen=True, kw_only=True):
    name: str
    title: str
    programs: tuple[str, ...]
    signs: tuple[str, ...]  # paths that show the host is used in a project
    homes: tuple[str, ...]  # its folder under ~, then those of other editions
    home_variable: str = ""  # moves that folder
    settings: str
    user_settings: str  # below its home
    local_settings: str = ""  # loaded beside `settings`, and never committed
    shape: Literal["nested", "flat", "plugin"] = "nested"
    events: dict[str, Event]  # by the host's own name for each
    versioned: bool = False  # the file has "version": 1
    comments: bool = False  # the file may have them
    timeout_unit: int = 1  # per second
    fail_closed: dict[str, object] = {}  # keys that make the host deny a call whose hook failed
    project_variable: str = ""  # where the session began
    mcp: tuple[str, ...]
    skills: str = ".agents/skills"
    by_hand: str = ""  # what a person must do before the hooks run

    def home(self) -> Path:
        return Path(os.environ.get(self.home_variable) or Path.home() / self.homes[0])

    def user_files(self) -> list[Path]:
        editions = (Path.home() / name for name in self.homes[1:])
        return [home / self.user_settings for home in (self.home(), *filter(Path.is_dir, editions))]

    def is_on_machine(self) -> bool:
        homes = (self.home(), *(Path.home() / name for name in self.homes))
        return any(map(shutil.which, self.programs)) or any(map(Path.is_dir, homes))

    def is_used_in(self, root: Path) -> bool:
        return any((root / sign).exists() for sign in self.signs)


def _events(*more: str) -> dict[str, Event]:
    names = ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop", *more)
    return {name: standard.EVENTS[name] for name in names}


# Never WorktreeCreate: a hook on it replaces git's own making of the worktree.
# On Qoder the same goes for WorktreeRemove.
_LATER_EVENTS = ("PostToolUseFailure", "SubagentStop", "SessionEnd", "ConfigChange")
_TABLE = (
    Host(
        name="claude",
        title="Claude Code",
        programs=("claude",),
        signs=(".claude",),
        homes=(".claude",),
        home_variable="CLAUDE_CONFIG_DIR",
        settings=".claude/settings.json",
        user_settings="settings.json",
        local_settings=".claude/settings.local.json",
        events=_events(*_LATER_EVENTS, "WorktreeRemove"),
        fail_closed={"onFailure": "block"},
        project_variable="CLAUDE_PROJECT_DIR",
        mcp=(".mcp.json",),
        skills=".claude/skills",
        by_hand="Trust the folder when Claude Code asks, and restart any session that is open.",
    ),
    Host(
        name="qoder",
        title="Qoder",
        programs=("qodercli", "qoder", "qoderclicn"),
        signs=(".qoder",),
        homes=(".qoder", ".qoder-cn", ".lingma"),
        home_variable="QODER_CONFIG_DIR",
        settings=".qoder/settings.json",
        user_settings="settings.json",
        local_settings=".qoder/settings.local.json",
        events=_events(*_LATER_EVENTS),
        comments=True,
        project_variable="QODER_PROJECT_DIR",
        mcp=(".mcp.json",),
        skills=".qoder/skills",
        by_hand="Trust the folder when Qoder asks. Restart the IDE, which reads its hooks only at start.",
    ),
    Host(
        name="trae",
        title="Trae",
        programs=("trae", "trae-cn"),
        signs=(".trae",),
        homes=(".trae", ".trae-cn"),
        settings=".trae/hooks.json",
        user_settings="hooks.json",
        events=_events(),
        versioned=True,
        project_variable="TRAE_PROJECT_DIR",
        mcp=(".trae/mcp.json",),
        skills=".trae/skills",
        by_hand="Trust the folder, then enable the hooks in Settings > Hooks and let them run outside the sandbox. "
        "Enable project servers in Settings > MCP.",
    ),
    Host(
        name="codex",
        title="Codex",
        programs=("codex",),
        signs=(".codex",),
        homes=(".codex",),
        home_variable="CODEX_HOME",
        settings=".codex/hooks.json",
        user_settings="hooks.json",
        events=_events("SubagentStop", "SessionEnd"),
        mcp=(".codex/config.toml",),
        by_hand="Start Codex here, trust the project, and approve steward's hooks in /hooks.",
    ),
    Host(
        name="gemini",
        title="Gemini CLI",
        programs=("gemini",),
        signs=(".gemini",),
        homes=(".gemini",),
        settings=".gemini/settings.json",
        user_settings="settings.json",
        events=gemini.EVENTS,
        comments=True,
        timeout_unit=1000,
        mcp=(".gemini/settings.json",),
        by_hand="Trust the folder when Gemini asks.",
    ),
    Host(
        name="cursor",
        title="Cursor",
        programs=("cursor", "cursor-agent"),
        signs=(".cursor",),
        homes=(".cursor",),
        settings=".cursor/hooks.json",
        user_settings="hooks.json",
        shape="flat",
        events=cursor.EVENTS,
        versioned=True,
        fail_closed={"failClosed": True},
        project_variable="CURSOR_PROJECT_DIR",
        mcp=(".cursor/mcp.json",),
        by_hand="Trust the workspace, and check that Settings > Hooks lists the hooks.",
    ),
    Host(
        name="copilot",
        title="Copilot",
        programs=("copilot",),
        signs=(".github/hooks", ".github/copilot", ".github/copilot-instructions.md"),
        homes=(".copilot",),
        home_variable="COPILOT_HOME",
        settings=".github/hooks/steward.json",
        user_settings="hooks/steward.json",
        shape="flat",
        # Claude's spellings give the same payload as when Copilot runs Claude's hooks, so it counts once.
        events=_events("PostToolUseFailure", "SessionEnd"),
        versioned=True,
        mcp=(".mcp.json", ".vscode/mcp.json"),
        by_hand="Trust the folder. For `copilot -p`, set GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS=true.",
    ),
    Host(
        name="opencode",
        title="OpenCode",
        programs=("opencode",),
        signs=(".opencode", "opencode.json", "opencode.jsonc"),
        homes=(".config/opencode",),
        settings=".opencode/plugins/steward.js",
        user_settings="plugins/steward.js",
        shape="plugin",
        events=_events("PostToolUseFailure", "SessionEnd"),
        mcp=("opencode.json",),
    ),
)
GEMINI_SUBFOLDERS = "To guard sessions that start in a subfolder too, run: steward init --user --host gemini"
HOSTS = {host.name: host for host in _TABLE}
