"""When two names, types or statements mean the same. Digest and the health loops judge alike."""

import re
import unicodedata
from collections import defaultdict

lazy from rapidfuzz import fuzz

SAME_WORDING = 88

_TYPE_SYNONYMS = {"str": "string", "integer": "int", "boolean": "bool", "array": "list", "字符串": "string"}
_TYPE_SYNONYMS |= {"整数": "int", "布尔": "bool"}
_DAY = 86400
# Each unit's dimension, and its size in that dimension.
_UNITS: dict[str, tuple[str, float]] = {
    word: (dimension, size)
    for dimension, size, words in (
        ("time", 0.001, "ms millisecond 毫秒"),
        ("time", 1, "s sec second 秒"),
        ("time", 60, "min minute 分钟"),
        ("time", 3600, "h hr hour 小时 个小时"),
        ("time", _DAY, "d day 天 日 个工作日 个自然日"),
        ("time", 7 * _DAY, "week 周 星期 个星期"),
        ("time", 30 * _DAY, "month 个月"),
        ("time", 360 * _DAY, "year 年"),
        ("size", 1, "byte 字节"),
        ("size", 1 << 10, "kb kib"),
        ("size", 1 << 20, "mb mib"),
        ("size", 1 << 30, "gb gib"),
        ("share", 1, "% percent"),
        ("tries", 1, "time retries retry attempt tries 次"),
        ("yuan", 1, "元 yuan cny rmb ¥"),
        ("dollars", 1, "美元 dollar usd $"),
        ("euros", 1, "欧元 euro eur €"),
    )
    for word in words.split()
}
_CHINESE_UNITS = "|".join(sorted((word for word in _UNITS if not word.isascii()), key=len, reverse=True))
_SPELLED = {
    word: value for value, word in enumerate("one two three four five six seven eight nine ten".split(), 1)
}
_CHINESE_DIGITS = {word: value for value, word in enumerate("零一二三四五六七八九")} | {"两": 2}
_NOT_FIGURES = re.compile(
    r"\d{4}-\d\d(?:-\d\d)?|\d{4} ?年(?: ?\d\d? ?月)?|\d\d? ?月 ?\d\d? ?日|\]\([^)]*\)|https?://\S+|\bv?\d+(?:\.\d+){2,}"
    r"|(?:\b(?:adr|decision|rfc|http|version|step|issue)|第|#)[ -]?\d+|^ *\d+[.)] ",
    re.M,
)
_FIGURE = re.compile(
    rf"(?:([$¥€]) ?|(?<![a-z0-9_./-]))"
    rf"(\d{{1,15}}(?:,\d{{3}})*(?:\.\d+)?|(?:{'|'.join(_SPELLED)})\b|[一二两三四五六七八九十百]{{1,5}})"
    rf"[ -]?(?:(?:business|calendar|working) )?({_CHINESE_UNITS}|%|[a-z]+|[个条位件笔人份台])?"
)
_FILLERS = frozenset(
    "a an and as at but by for from if in is of on or per so than that the to was when with".split()
)


def fold(name: str) -> str:
    """One key for RefundRequest, refund_request and Refund request."""
    return "".join(unicodedata.normalize("NFKC", name).casefold().split()).replace("_", "").replace("-", "")


def type_key(name: str) -> str:
    plain = unicodedata.normalize("NFKC", name).casefold()
    return re.sub(r"[\s`]+", "", re.sub(r"\w+", lambda word: _TYPE_SYNONYMS.get(word[0], word[0]), plain))


def wording_key(text: str) -> str:
    return re.sub(r"\b(?:an?|the)\b|[\W_]+", "", unicodedata.normalize("NFKC", text).casefold())


def is_chinese(text: str) -> bool:
    return re.search(r"[\u3400-\u9fff]", text) is not None


def definitions_differ(one: str, other: str) -> bool:
    """A definition in Chinese and one in English cannot be compared, but for their figures."""
    if figures_differ(figures(one), figures(other)):
        return True
    first, second = sorted((wording_key(one), wording_key(other)), key=len)
    if is_chinese(one) != is_chinese(other) or second.startswith(first):
        return False
    return fuzz.ratio(first, second) < SAME_WORDING


Figures = dict[str, dict[float, str]]


def figures(text: str) -> Figures:
    """The quantities in a text by dimension, each with its wording. Dates, versions and references are none."""
    found: Figures = defaultdict(dict)
    plain = _NOT_FIGURES.sub(" ", re.sub(r"[*`]", "", unicodedata.normalize("NFKC", text).lower()))
    for match in _FIGURE.finditer(plain):
        _, number, word = match.groups("")
        unit = _unit(match)
        if number[0].isdigit():
            counted = "" if word in _FILLERS or not word.isascii() else word.removesuffix("s")
            dimension, size = unit or (counted, 1)
            shown = match[0] if unit or counted else number
            found[dimension][float(number.replace(",", "")) * size] = shown.strip()
        elif unit and (number, unit[0]) not in (("一", "tries"), ("one", "tries")):
            found[unit[0]][(_SPELLED.get(number) or _chinese_number(number)) * unit[1]] = match[0]
    return dict(found)


def without_quantities(text: str) -> str:
    """The text in lower case, without its figures that have a unit."""
    plain = unicodedata.normalize("NFKC", text).lower()
    return _FIGURE.sub(lambda match: " " if _unit(match) else match[0], plain)


def figures_differ(one: Figures, other: Figures) -> tuple[str, str] | None:
    """A quantity that each gives and the other does not, of one dimension."""
    for dimension in sorted(one.keys() & other.keys()):
        mine, theirs = one[dimension], other[dimension]
        only_mine, only_theirs = mine.keys() - theirs.keys(), theirs.keys() - mine.keys()
        if only_mine and only_theirs:
            return mine[min(only_mine)], theirs[min(only_theirs)]
    return None


def _unit(figure: re.Match[str]) -> tuple[str, float] | None:
    currency, _, word = figure.groups("")
    return _UNITS.get(currency or word) or _UNITS.get(word.removesuffix("s"))


def _chinese_number(word: str) -> int:
    total = digit = 0
    for character in word:
        if character in "十百":
            total, digit = total + (digit or 1) * (10 if character == "十" else 100), 0
        else:
            digit = _CHINESE_DIGITS[character]
    return total + digit
