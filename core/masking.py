"""Hides tokens, passwords and keys in text before it is stored or shown.

It never hides anything that could run: the steward must see the whole of a command to judge it.
"""

import functools
import re

MASK = "[masked]"

_NAME = (
    r"(?:(?i:passw(?:or)?d|passphrase|_pwd|_pass\b|secret|token|credentials?"
    r"|(?:api|access|private|auth|signing|encryption|license)[_-]?key)|[A-Z]_KEY|\b(?:PASS|KEY|PWD_[A-Z]+))"
)
_NAME_WORDS = "pass _pwd pwd_ secret token key credential"
_ASSIGNED = r"""(?i:[_-]?(?:key|id|base|value|[0-9]))?\\?["']? {0,3}(?:=|:=?)(?!=) {0,3}"""
# Quoted text, or a word that is not the start of a call.
_VALUE = r"""(?:\\"[^"\n]{1,500}?\\"|"[^"\n]{1,500}"|'[^'\n]{1,500}'|[^\s"'`&;|<>(),\\]{1,2000}+(?!\())"""
_WITH_DIGIT = r"(?=[^\s,，。]{0,100}[0-9])[\w!#%*+./=@^~-]{6,200}"
_PIPED_TO_LOGIN = r"(?= ?\|[^\n|;]{0,300}?(?:--password-stdin|--with-token))"
_KEY_GAP = r"""(?:[\s"'+,]|\\[rn]){0,80}+"""
_KEY_BODY = (
    rf"(?:{_KEY_GAP}(?:[A-Za-z0-9+/=]{{16,}}+|(?:Proc-Type|DEK-Info|Version): [\w,.-]+))++"
    rf"(?:(?:{_KEY_GAP}[A-Za-z0-9+/=]{{1,15}}){{0,2}}(?={_KEY_GAP}-----END))?"
)
_TOKENS = (
    r"gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,}|gl(?:pat|rt|dt|ptt|cbt)-[\w.-]{16,}"
    r"|sk-[\w-]{20,}|[sr]k_(?:live|test)_\w{10,}|xox[abeprs]-[\w-]{10,}|(?:AKIA|ASIA|LTAI)[A-Za-z0-9]{12,}"
    r"|AIza[\w-]{30,}|ya29\.[\w.-]{20,}|(?:npm|hf)_[A-Za-z0-9]{30,}|pypi-[\w-]{30,}"
    r"|eyJ[\w-]{8,2000}\.[\w-]{8,8000}\.[\w-]*"
)
_TOKEN_WORDS = (
    "ghp_ gho_ ghu_ ghs_ ghr_ github_pat glpat- glrt- gldt- glptt- glcbt- sk- k_live k_test xox"
    " akia asia ltai aiza ya29 npm_ hf_ pypi- eyj"
)
# The words without which a pattern need not run, what stands before the secret, and the secret.
_PATTERNS = (
    ("-----begin", r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----", _KEY_BODY),
    (_TOKEN_WORDS, r"(?<![A-Za-z0-9_])", _TOKENS),
    ("://", r"://[^\s/:@]{0,200}:", r"[^\s/;|<>]{1,200}(?=@)"),
    ("://", r"://", r"(?=[A-Za-z_-]{0,100}[0-9])[\w-]{20,200}(?=@)"),
    ("hooks.slack", r"hooks\.slack\.com/services/", r"[\w/]+"),
    ("authorization", r"""(?i)authorization\\?["']? ?[:=] ?\\?["']?(?:[a-z]{3,10} )?+""", r"[\w.~+/=:-]{4,}"),
    ("bearer", r"(?i)\bbearer ", r"[\w.~+/=-]{12,}"),
    ("cookie:", r"(?i)\bcookie: ?", r"[\w.-]+=[\w.%+/=-]*(?:; ?[\w.-]+=[\w.%+/=-]*)*"),
    (_NAME_WORDS, _NAME + _ASSIGNED, _VALUE),
    (_NAME_WORDS, rf"(?:--[a-z-]{{0,30}}{_NAME}|\baws_secret_access_key|_authToken) +(?!-)", _VALUE),
    (_NAME_WORDS, rf"{_NAME} is ", _WITH_DIGIT),
    ("密码 密钥 口令 令牌", r"(?a)(?:密码|密钥|口令|令牌) ?[是为:：=] ?", r"[\w!#%*+./=@^~-]{4,200}"),
    ("identified password", r"(?i)\b(?:identified by|password) ", r"'[^'\n]{1,200}'"),
    ("curl", r"""\bcurl\b[^\n|;]{0,500}? (?:-u ?|--user[ =])["']?[^\s:]{0,100}:""", r"""[^\s"';&|<>]+"""),
    ("mysql mariadb", r"\b(?:mysql|mariadb)[^\n|;]{0,300}? -p", _VALUE),
    ("sshpass login", r"\b(?:sshpass|login)\b[^\n|;]{0,300}? -p ?", _VALUE),
    ("-stdin --with-token", r"\b(?:echo|printf) (?:-n |['\"]?%s['\"]? )?", _VALUE + _PIPED_TO_LOGIN),
    ("pass:", r"-pass(?:in|out|word)? pass:", _VALUE),
    ("zip", r"\b(?:un)?zip\b[^\n|;]{0,300}? -P ?", _VALUE),
    ("redis-cli", r"\bredis-cli\b[^\n|;]{0,300}? -a ", _VALUE),
)
_ANY_WORD = re.compile("|".join({re.escape(word) for words, _, _ in _PATTERNS for word in words.split()}))
# A reference to a secret or a plain setting is no secret, and neither is text with a command in it.
_HARMLESS = re.compile(
    r"""\\?["']?(?:\$[{A-Z_]\w*\}?|\$|\[masked\]|(?i:true|false|none|null|str|string))\\?["']?\Z"""
    r"|.*(?:\$\(|`| [;&|]|[;&|] )"
)

_compiled = functools.cache(re.compile)


def mask(text: str) -> str:
    """The text with each secret replaced by `[masked]`, and safe to encode as UTF-8."""
    if not text.isascii():
        text = text.encode(errors="backslashreplace").decode()
    lowered = text.lower()
    if len(text) < 2000 and not _ANY_WORD.search(lowered):
        return text
    for words, before, secret in _PATTERNS:
        if any(word in lowered for word in words.split()):
            text = _compiled(f"{before}(?P<secret>{secret})").sub(_hide, text)
    return text


def _hide(found: re.Match[str]) -> str:
    secret = found["secret"]
    if _HARMLESS.match(secret):
        return found[0]
    quote = secret[0] if secret[0] in "'\"" and secret[0] == secret[-1] else '\\"' * secret.startswith('\\"')
    return f"{found[0][: -len(secret)]}{quote}{MASK}{quote}"
