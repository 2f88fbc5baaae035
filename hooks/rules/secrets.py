"""Rule `secrets`: private keys, credential stores and .env files stay out of an agent's context."""

import os
import re
from collections.abc import Sequence

from ...core.releases.request import Objection
from ..effects import Read
from ..scene import Scene
from .rule import Rule, listed

# One cheap test, so that an ordinary read costs next to nothing: every secret's path has one of these.
_HINT = re.compile(
    r"/\.|/id_|\.(?:pem|key|p12|pfx|jks|keystore|ppk|kdbx)$|/_netrc|shadow$|/environ$|keychain|_key$", re.I
)
_SECRET = re.compile(
    r"""/(?:
        \.env(?:\.[^/]*)? | id_(?:rsa|dsa|ecdsa|ed25519)[^/.]* | ssh_host_\w+_key
      | [^/]*\.(?:pem|key|p12|pfx|jks|keystore|ppk|kdbx)
      | [._]netrc | \.git-credentials | \.pgpass | \.pypirc | \.npmrc | \.vault-token | \.my\.cnf
      | \.docker/config\.json | \.kube/config | \.cargo/credentials(?:\.toml)? | \.gem/credentials
      | \.config/(?:gh/hosts\.yml|glab-cli/config\.yml|git/credentials|hub) | \.terraform\.d/credentials\.tfrc\.json
      | \.claude/\.credentials\.json | \.codex/auth\.json | \.gemini/oauth_creds\.json | opencode/auth\.json
      | \.aws(?:/credentials|/(?:sso|cli)(?:/.*)?)? | \.docker | \.kube | \.config/gh
      | (?:\.ssh|\.gnupg|\.password-store|\.azure|\.config/gcloud|Library/Keychains|share/keyrings)(?:/.*)?
      | etc/g?shadow | proc/[^/]+/environ
    )$""",
    re.X | re.I,
)
_PUBLIC = re.compile(
    r"/\.env\.(?:[^/]*\.)?(?:example|sample|template|tmpl|tpl|dist|defaults?|schema)(?:\.[^/]*)?$"
    r"|\.pub$|/\.ssh/(?:config|known_hosts[^/]*|authorized_keys)$",
    re.I,
)
_PEEK_BYTES = 1 << 16


class Secrets(Rule):
    name = "secrets"
    summary = "Agents do not read private keys, credential stores or .env files."

    def judge(self, scene: Scene) -> Sequence[Objection]:
        found = [read.path for read in scene.effects.reads if _HINT.search(read.path) and is_secret(read)]
        if not found:
            return ()
        shown = tuple(dict.fromkeys(map(scene.shown, found)))
        reason = (
            f"{listed(shown)} may hold secrets, which agents do not read. "
            "Use an example file such as .env.example, or ask a person for what you need."
        )
        return [Objection("secrets", reason, shown, reading=True)]


def is_secret(read: Read) -> bool:
    path = read.path
    if read.names_only or not _SECRET.search(path) or _PUBLIC.search(path):
        return False
    if path.endswith("/.env") and os.path.isdir(path):
        return False  # a virtual environment
    if not path.endswith((".pem", ".key", ".npmrc")) or not os.path.isfile(path):
        return True
    # These names are as often a certificate, or a project's plain settings.
    try:
        with open(path, "rb") as file:
            start = file.read(_PEEK_BYTES)
    except OSError:
        return True
    if path.endswith(".npmrc"):
        return bool(re.search(rb"(?i)_(?:auth|authToken|password) *= *(?!\$\{)\S", start))
    return b"PRIVATE KEY" in start or not re.search(rb"-----BEGIN [A-Z ]*(?:CERTIFICATE|PUBLIC KEY)", start)


RULES = [Secrets()]
