"""Which parts an install has, and where."""

from pathlib import Path
from typing import get_args

from ...core.errors import StewardError
from ...core.repo import CONFIG_FILE, LAUNCHER_FILE, Repo
from .. import launcher
from ..skills import bundle
from . import changes, config_file
from .entries import hooks_part
from .hosts import HOSTS, Host
from .parts import Lines, Part, WholeFile, mcp_server


def own_parts(repo: Repo) -> list[Part]:
    folder = (repo.main / CONFIG_FILE).parent
    return [
        WholeFile(folder / config_file.SCHEMA_NAME, config_file.schema_text()),
        WholeFile(repo.main / LAUNCHER_FILE, launcher.text()),
        Lines(folder / ".gitattributes", launcher.ATTRIBUTES),
    ]


def hook_files(root: Path, host: Host, *, user: bool = False) -> list[Path]:
    if user:
        return host.user_files()
    # Started in a subfolder, Claude loads only the local file. It runs a command that is in both once.
    return [root / name for name in (host.settings, host.local_settings) if name]


def hook_parts(root: Path, host: Host, *, user: bool = False) -> list[Part]:
    return [hooks_part(path, host, user=user) for path in hook_files(root, host, user=user)]


def knowledge_parts(root: Path, host: Host) -> list[Part]:
    """The MCP server and the skills."""
    parts = [mcp_server(root / name) for name in host.mcp]
    for skill in get_args(bundle.Skill):
        parts += [
            WholeFile(root / host.skills / name, text) for name, text in bundle.skill_files(skill).items()
        ]
    return parts


def has_hooks(path: Path) -> bool:
    """Whether a file is steward's own or names its hooks, even if it cannot be parsed."""
    try:
        content = changes.read(path)
        return content is not None and (path.stem == "steward" or LAUNCHER_FILE.encode() in content)
    except StewardError:
        return False


def installed_hosts(root: Path, *, user: bool = False) -> list[Host]:
    return [host for host in HOSTS.values() if any(map(has_hooks, hook_files(root, host, user=user)))]


def shown(repo: Repo, path: Path) -> str:
    """A path as messages give it: from the main checkout or from ~, if it lies below one."""
    home = Path.home().resolve()
    if repo.main != home and path.is_relative_to(repo.main):
        return path.relative_to(repo.main).as_posix()
    return f"~/{path.relative_to(home).as_posix()}" if path.is_relative_to(home) else str(path)
