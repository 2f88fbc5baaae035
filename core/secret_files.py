"""Which files hold secrets, going by their names."""

import re

# One cheap test, so that an ordinary path costs next to nothing: every name below has one of these.
_HINT = re.compile(
    r"/\.|/id_|\.(?:env|pem|key|p12|pfx|jks|keystore|ppk|kdbx)$|_(?:netrc|key)$|shadow$|/environ$|/auth\.|/keyrings|/keychains"
)
_SECRET = r"""(?xi)/(?:
    \.env(?:\.[^/]*)? | id_(?:rsa|dsa|ecdsa|ed25519)[^/.]* | ssh_host_\w+_key
  | [^/]*\.(?:env|pem|key|p12|pfx|jks|keystore|ppk|kdbx)
  | [._]netrc | \.git-credentials | \.pgpass | \.pypirc | \.npmrc | \.vault-token | \.my\.cnf
  | \.docker/config\.json | \.kube/config | \.cargo/credentials(?:\.toml)? | \.gem/credentials
  | \.config/(?:gh/hosts\.yml|glab-cli/config\.yml|git/credentials|hub) | \.terraform\.d/credentials\.tfrc\.json
  | \.claude/\.credentials\.json | \.codex/auth\.json | \.gemini/oauth_creds\.json | opencode/auth\.json
  | \.aws/(?:credentials|(?:sso|cli)(?:/.*)?) | \.azure/[^/]*(?:token|principal)[^/]* | \.streamlit/secrets\.toml
  | (?:\.ssh|\.gnupg|\.password-store|\.config/gcloud|Library/Keychains|share/keyrings)(?:/.*)?
  | etc/g?shadow | proc/[^/]+/environ
)$"""
_EXAMPLE = "(?:example|sample|template|tmpl|tpl|dist|defaults?|schema)"
_PUBLIC = rf"""(?xi)
    \.env\.(?:[^/]*\.)? (?:{_EXAMPLE}(?:\.[^/]*)? | ts | js | mjs | py | md) $ | [/._-]{_EXAMPLE}\.env$
  | \.pub$ | /\.ssh/(?:config|known_hosts[^/]*|authorized_keys)$
"""


def is_secret_name(path: str) -> bool:
    """Whether the path, absolute or not, is that of a private key, a credential store or an .env file."""
    path = f"/{path}"
    return bool(_HINT.search(path.lower()) and re.search(_SECRET, path) and not re.search(_PUBLIC, path))
