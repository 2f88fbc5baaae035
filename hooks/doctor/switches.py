"""Settings that turn a host's hooks off."""

import json
import os
import sys
from pathlib import Path
from typing import NamedTuple

from ..install.hosts import Host
from .finding import Findings, fail, warn
from .site import Site, lookup, settings_in


class Switch(NamedTuple):
    keys: tuple[str, ...]
    off: object  # the value that turns hooks off, or for a list, the item


_ALL_OFF = Switch(("disableAllHooks",), True)
_NOT_ENABLED = Switch(("hooksConfig", "enabled"), False)
_LISTED = Switch(("hooksConfig", "disabled"), "steward")
SWITCHES = {
    "claude": (_ALL_OFF, Switch(("allowManagedHooksOnly",), True), Switch(("env", "STEWARD_OFF"), "1")),
    "qoder": (_ALL_OFF, _NOT_ENABLED, _LISTED, Switch(("env", "STEWARD_OFF"), "1")),
    "codex": (
        Switch(("features", "hooks"), False),
        Switch(("features", "codex_hooks"), False),
        Switch(("allow_managed_hooks_only",), True),
    ),
    "gemini": (_NOT_ENABLED, _LISTED),
    "copilot": (
        _ALL_OFF,
        Switch(("chat.useHooks",), False),
        Switch(("chat.hookFilesLocations", ".github/hooks"), False),
    ),
    "opencode": (Switch(("plugins",), "-steward"), Switch(("plugins",), "-*")),
}
# What flags such as --bare, --safe-mode and --pure set, and a shell profile may set too.
VARIABLES = {
    "claude": ("CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"),
    "opencode": ("OPENCODE_PURE", "OPENCODE_DISABLE_PROJECT_CONFIG"),
}
_IN_PROJECT = {
    "codex": (".codex/config.toml",),
    "copilot": (
        ".github/copilot/settings.json",
        ".github/copilot/settings.local.json",
        ".vscode/settings.json",
    ),
    "opencode": ("opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc"),
}
_IN_HOME = {
    "codex": ("config.toml", "requirements.toml"),
    "copilot": ("settings.json", "config.json"),
    "opencode": ("opencode.json", "opencode.jsonc"),
}
_MAC = "/Library/Application Support"
_ON_MACHINE = {
    "claude": ("/etc/claude-code/managed-settings.json", f"{_MAC}/ClaudeCode/managed-settings.json"),
    "codex": ("/etc/codex/requirements.toml", "/etc/codex/managed_config.toml", "/etc/codex/config.toml"),
    "gemini": ("/etc/gemini-cli/settings.json", f"{_MAC}/GeminiCli/settings.json"),
    "copilot": (f"~{_MAC if sys.platform == 'darwin' else '/.config'}/Code/User/settings.json",),
}


def check(site: Site, host: Host) -> Findings:
    for path in layers(site, host):
        settings = settings_in(path)
        for switch in SWITCHES.get(host.name, ()):
            value = lookup(settings, *switch.keys)
            if _is_off(value, switch.off):
                key = ".".join(switch.keys)
                how = f"lists {switch.off}" if isinstance(value, list) else f"is {json.dumps(value)}"
                message = f"{site.shown(path)}: {key} {how}, which switches the hooks off."
                yield fail("switches", message, "Take that setting out, or ask whoever manages the file.")
    for name in () if site.ci else VARIABLES.get(host.name, ()):
        if os.environ.get(name, "").lower() in ("1", "true"):
            yield warn("switches", f"{name} is set, so {host.title} loads no hooks.", f"Run: unset {name}")


def layers(site: Site, host: Host) -> list[Path]:
    """Every file that the host reads its settings from."""
    names = [name for name in (host.settings, host.local_settings, *_IN_PROJECT.get(host.name, ())) if name]
    roots = () if site.user else (site.repo.main, site.repo.root)
    found = [root / name for root in roots for name in names]
    if not site.ci:
        found += [*host.user_files(), *(host.home() / name for name in _IN_HOME.get(host.name, ()))]
        found += [Path(name).expanduser() for name in _ON_MACHINE.get(host.name, ())]
    return [path for path in dict.fromkeys(found) if path.suffix != ".js"]


def _is_off(value: object, off: object) -> bool:
    if isinstance(value, list):  # a hook may be listed by its command instead of its name
        return any(item == off or (off == "steward" and ".steward/hook" in str(item)) for item in value)
    return value is off if isinstance(off, bool) else str(value) == off
