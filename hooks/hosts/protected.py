"""The files that decide whether a host runs steward's hooks."""

# Files or folders, from a worktree's root or from `~`.
PROJECT_SETTINGS = (
    *(".claude/settings.json", ".claude/settings.local.json"),
    *(".qoder/settings.json", ".qoder/settings.local.json"),
    *(".lingma/settings.json", ".lingma/settings.local.json"),
    *(".trae/hooks.json", ".trae/cli/hooks.json"),
    *(".codex/hooks.json", ".codex/config.toml"),
    ".gemini/settings.json",
    ".cursor/hooks.json",
    *(".github/hooks", ".github/copilot/settings.json", ".github/copilot/settings.local.json"),
    *(".opencode/plugins", ".opencode/plugin", ".opencode/opencode.json", ".opencode/opencode.jsonc"),
    *("opencode.json", "opencode.jsonc"),
)
USER_SETTINGS = (
    *("~/.claude/settings.json", "~/.claude/settings.local.json", "~/.claude.json"),
    *("~/.qoder/settings.json", "~/.qoder-cn/settings.json", "~/.lingma/settings.json"),
    *("~/.trae/hooks.json", "~/.trae-cn/hooks.json"),
    *("~/.codex/hooks.json", "~/.codex/config.toml"),
    *("~/.gemini/settings.json", "~/.gemini/trustedFolders.json"),
    "~/.cursor/hooks.json",
    *("~/.copilot/hooks", "~/.copilot/settings.json", "~/.copilot/config.json"),
    *("~/.config/opencode/plugins", "~/.config/opencode/plugin"),
    *("~/.config/opencode/opencode.json", "~/.config/opencode/opencode.jsonc"),
)
SETTINGS_FILES = PROJECT_SETTINGS + USER_SETTINGS
