"""Which of the environment's tokens is meant for a forge."""

import itertools
import os
from urllib.parse import urlsplit

from ...errors import StewardError

ANY_FORGE = "STEWARD_FORGE_TOKEN"
_NAMES = {
    "github": ("GITHUB_TOKEN", "GH_TOKEN"),
    "gitlab": ("GITLAB_TOKEN", "GL_TOKEN"),
    "gitea": ("GITEA_TOKEN", "FORGEJO_TOKEN"),
}
_ENTERPRISE = ("GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN")
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")


def any_is_set() -> bool:
    return any(map(os.environ.get, itertools.chain([ANY_FORGE], _ENTERPRISE, *_NAMES.values())))


def find(kind: str, host: str) -> tuple[str, str]:
    """The variable's name and its token, or the name to set and nothing."""
    names = _names(kind, host)
    for name in (ANY_FORGE, *names):
        if token := os.environ.get(name, "").strip():
            if not (token.isascii() and token.isprintable()):
                raise StewardError(f"{name} holds characters that no token has.", "Set it again.")
            return name, token
    return names[0], ""


def _names(kind: str, host: str) -> tuple[str, ...]:
    # GITHUB_TOKEN is github.com's unless the environment names another server, as GitHub's and Gitea's runners do.
    named = host in (urlsplit(os.environ.get("GITHUB_SERVER_URL", "")).hostname, os.environ.get("GH_HOST"))
    if kind != "github":
        return _NAMES[kind] + (_NAMES["github"] if named else ())
    if host == "github.com":
        return _NAMES[kind]
    return _ENTERPRISE + (_NAMES[kind] if named or host in _THIS_MACHINE else ())
