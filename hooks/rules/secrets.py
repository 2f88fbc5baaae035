"""Rule `secrets`: private keys, credential stores and .env files stay out of an agent's context."""

import os
import re
from collections.abc import Sequence

from ...core.releases.request import Objection
from ...core.secret_files import is_secret_name
from ...core.text import listed
from ..effects import Read
from ..scene import Scene
from .rule import Rule

# In a home folder these hold logins. A project's own hold its deployment files.
_LOGIN_FOLDERS = ("/.aws", "/.azure", "/.docker", "/.kube", "/.config/gh")
_PEEK_BYTES = 1 << 16


class Secrets(Rule):
    name = "secrets"

    def judge(self, scene: Scene) -> Sequence[Objection]:
        found = [read.path for read in scene.effects.reads if _shows_secret(scene, read)]
        if not found:
            return ()
        shown = tuple(dict.fromkeys(map(scene.shown, found)))
        reason = (
            f"{listed(shown)} may hold secrets, which agents do not read. "
            "Use an example file such as .env.example, or ask a person for what you need."
        )
        return [Objection("secrets", reason, shown, reading=True)]


def _shows_secret(scene: Scene, read: Read) -> bool:
    if read.names_only:
        return False
    if read.path.endswith(_LOGIN_FOLDERS):
        return scene.inside(read.path) is None
    return is_secret_name(read.path) and not _is_namesake(read.path)


def _is_namesake(path: str) -> bool:
    """Whether it only has a secret's name: a virtual environment, plain npm settings, a certificate, slides."""
    if path.endswith(".env"):
        return os.path.isdir(path)
    if not path.endswith((".pem", ".key", ".npmrc")) or not os.path.isfile(path):
        return False
    try:
        with open(path, "rb") as file:
            start = file.read(_PEEK_BYTES)
    except OSError:
        return False
    if path.endswith(".npmrc"):
        return not re.search(rb"(?i)_(?:auth|authToken|password) *= *(?!\$\{)\S", start)
    is_public = re.search(rb"-----BEGIN [A-Z ]*(?:CERTIFICATE|PUBLIC KEY)|\APK\x03\x04", start)
    return bool(is_public) and b"PRIVATE KEY" not in start


RULES = [Secrets()]
