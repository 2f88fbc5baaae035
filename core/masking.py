"""Hides tokens, passwords and keys in text before it is stored or shown."""

import functools
import re

MASK = "[masked]"

_NAME = r"(?:passw(?:or)?d|passphrase|_pwd|_pass\b|secret|token|(?:api|access|private|auth|signing)[_-]?key|credentials?)"
_VALUE = r"""(?:\\"[^"\n]{1,500}?\\"|"[^"\n]{1,500}"|'[^'\n]{1,500}'|[^\s"'&;|<>(),\\]{1,2000})"""
_PREFIXED_TOKENS = (
    r"gh[pousr]_[A-Za-z0-9]{20,}",
    r"github_pat_\w{20,}",
    r"gl(?:pat|rt|dt|ptt|cbt)-[\w.-]{16,}",
    r"sk-[\w-]{20,}",
    r"[sr]k_(?:live|test)_\w{10,}",
    r"xox[abeprs]-[\w-]{10,}",
    r"(?:AKIA|ASIA|LTAI)[A-Za-z0-9]{12,}",
    r"AIza[\w-]{30,}",
    r"ya29\.[\w.-]{20,}",
    r"(?:npm|hf)_[A-Za-z0-9]{30,}",
    r"pypi-[\w-]{30,}",
    r"eyJ[\w-]{8,2000}\.[\w-]{8,8000}\.[\w-]*",
)
# Each pattern runs only on text that holds one of its words; its group `secret` is what is hidden.
_PATTERNS: dict[str, tuple[str, ...]] = {
    r"(?s)-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----(?P<secret>.*?)(?=-----END|\Z)": (
        "private key",
    ),
    rf"(?<![\w-])(?P<secret>{'|'.join(_PREFIXED_TOKENS)})": (
        *(
            "ghp_",
            "gho_",
            "ghu_",
            "ghs_",
            "ghr_",
            "github_pat",
            "glpat-",
            "glrt-",
            "gldt-",
            "glptt-",
            "glcbt-",
        ),
        *(
            "sk-",
            "k_live",
            "k_test",
            "xox",
            "akia",
            "asia",
            "ltai",
            "aiza",
            "ya29",
            "npm_",
            "hf_",
            "pypi-",
            "eyj",
        ),
    ),
    r"://[^\s/:@]{0,200}:(?P<secret>[^\s/]{1,200})@": ("://",),
    r"hooks\.slack\.com/services/(?P<secret>[\w/]+)": ("hooks.slack",),
    r"""(?i)authorization\\?["']?\s{0,3}[:=]\s{0,3}\\?["']?(?:[a-z]{3,10} )?(?P<secret>[^\s"'\\]{4,})""": (
        "authorization",
    ),
    r"(?i)\bbearer (?P<secret>[\w.~+/=-]{12,})": ("bearer",),
    r"""(?i)\bcookie: ?(?P<secret>[^\n"']{4,})""": ("cookie:",),
    rf"""(?i){_NAME}(?:[_-]?(?:key|id|base|value|[0-9]))?\\?["']?(?: {{0,3}}(?:=|:=?)(?!=) {{0,3}})(?P<secret>{_VALUE})""": (
        *("pass", "_pwd", "secret", "token", "key", "credential"),
    ),
    rf"(?i)(?:--[a-z-]{{0,30}}{_NAME}|\baws_secret_access_key|_authToken) +(?!-)(?P<secret>{_VALUE})": (
        *("pass", "secret", "token", "key"),
    ),
    r"(?i)\b(?:identified by|password) (?P<secret>'[^'\n]{1,200}')": ("identified by", "password"),
    r"""\bcurl\b[^\n|;]{0,500}? (?:-u ?|--user[ =])["']?[^\s:]{0,100}:(?P<secret>[^\s"']+)""": ("curl",),
    rf"\b(?:mysql\w*|mariadb\S*)\b[^\n|;]{{0,300}}? -p(?P<secret>{_VALUE})": ("mysql", "mariadb"),
    rf"\b(?:sshpass|login)\b[^\n|;]{{0,300}}? -p ?(?P<secret>{_VALUE})": ("sshpass", "login"),
    rf"\bredis-cli\b[^\n|;]{{0,300}}? -a (?P<secret>{_VALUE})": ("redis-cli",),
}
_WORDS = tuple(dict.fromkeys(word for words in _PATTERNS.values() for word in words))
_ANY_WORD = re.compile("|".join(map(re.escape, _WORDS)))
# A reference to a secret, or a plain setting, is no secret.
_HARMLESS = re.compile(
    r"""\\?["']?(?:\$[{(A-Za-z_]|\$\Z|\[masked\]|(?:true|false|none|null|str|string)\Z)""", re.I
)

_compiled = functools.cache(re.compile)


def mask(text: str) -> str:
    """The text with each secret replaced by `[masked]`, and safe to encode as UTF-8."""
    if not text.isascii():
        text = text.encode(errors="backslashreplace").decode()
    lowered = text.lower()
    if not _ANY_WORD.search(lowered):
        return text
    for pattern, words in _PATTERNS.items():
        if any(word in lowered for word in words):
            text = _compiled(pattern).sub(_hide, text)
    return text


def _hide(found: re.Match[str]) -> str:
    secret = found["secret"]
    if _HARMLESS.match(secret):
        return found[0]
    start, end = (offset - found.start() for offset in found.span("secret"))
    quote = secret[0] if secret[:1] in ("'", '"') else ""
    return f"{found[0][:start]}{quote}{MASK}{quote}{found[0][end:]}"
