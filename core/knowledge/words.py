"""Words for the index. SQLite splits at spaces only, so Chinese becomes overlapping pairs and camelCase its parts."""

import re
import unicodedata
from operator import add

_UNSPACED = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\U00020000-\U0002ffff"
_RUN = re.compile(f"[{_UNSPACED}]+")
_WORD = re.compile(rf"[{_UNSPACED}]+|[^\W_{_UNSPACED}]+")
_UNIT = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+")
_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_CAMEL = re.compile(r"(?<![A-Za-z0-9])[A-Za-z][a-z0-9]*+[A-Z][A-Za-z0-9]*")

# What a question is wrapped in, and says nothing of its subject.
_FILLER = frozenset(
    """a about after all also am an and any are as at be been before being but by can could did do does doing for
    from get had has have how i if in into is it its just let me mean must my no not of on or our out please s shall
    should so some t than that the their them then there these they this those to up us was we were what when
    where which while who whom whose why will with would you your""".split()
)
_FILLER_RUNS = re.compile(
    "什么意思|为什么|怎么样|怎么办|怎么|怎样|如何|什么|哪些|哪个|哪里|是否|多少|请问|可以|应该|我们|一下|一个|这个|那个|帮我"
)
_PARTICLES = re.compile("[的了吗呢吧啊是]")
_QUESTION = re.compile("[?？吗呢哪谁几]|什么|怎么|怎样|如何|是否|能否|能不能|多[少久长]")
# Words of any programming task.
_SHOP_TALK = frozenset(
    """add app bug build change check code create delete file find fix function go help hello implement index line list
    look make method need new note now ok one overview project read readme remove rename run see set show start
    tell test thank time today try two typo update use using want work write yes
    修改 修复 添加 增加 删除 实现 更新 代码 文件 测试 问题 功能 使用 运行 检查 说明 需要 项目 方法 函数 今天""".split()
)


def indexed(text: str) -> str:
    """`text` as FTS5 should see it."""
    if not text.isascii():
        text = _RUN.sub(_pairs_and_last, unicodedata.normalize("NFKC", text))
    return _CAMEL.sub(_parts_and_whole, text)


def terms(query: str) -> list[str]:
    """What to look for: words in lower case and pairs of characters, less the filler if anything else is left."""
    query = unicodedata.normalize("NFKC", query)
    telling = [
        term
        for term in _terms(_FILLER_RUNS.sub(" ", query))
        if term not in _FILLER and not _PARTICLES.search(term)
    ]
    return list(dict.fromkeys(telling or _terms(query)))


def subjects(task: str) -> list[str]:
    """The terms that say what a task is about, as against what is to be done."""
    return [term for term in terms(task) if term not in _FILLER and singular(term) not in _SHOP_TALK]


def runs(query: str) -> list[str]:
    """The stretches of unspaced writing in a query that are longer than a pair."""
    return [run for run in _RUN.findall(query) if len(run) > 2]


def loose_characters(query: str) -> list[str]:
    """The characters of a question in Chinese, less its filler. A query of keywords has none: it means just those."""
    if not _QUESTION.search(query):
        return []
    telling = _PARTICLES.sub("", _FILLER_RUNS.sub("", query))
    return list(dict.fromkeys("".join(_RUN.findall(telling))))


def pairs(run: str) -> list[str]:
    return list(map(add, run, run[1:], strict=False)) or [run]


def is_unspaced(term: str) -> bool:
    return _RUN.match(term) is not None


def is_bilingual(text: str) -> bool:
    return len(set(map(is_unspaced, _WORD.findall(text)))) == 2


def units(text: str) -> list[str]:
    """Words and single characters, in a form in which two spellings of one name are equal."""
    spaced = _HUMP.sub(" ", unicodedata.normalize("NFKC", text)).casefold()
    return [singular(unit) for unit in _UNIT.findall(spaced)]


def is_name(parts: list[str]) -> bool:
    """Whether these units are distinct enough to say that a text which holds them names something."""
    return sum(len(part) for part in parts if part not in _FILLER) > 1


def _terms(text: str) -> list[str]:
    found: list[str] = []
    for word in _WORD.findall(text):
        found += pairs(word) if is_unspaced(word) else _CAMEL.sub(_parts_and_whole, word).lower().split()
    return found


def _pairs_and_last(run: re.Match[str]) -> str:
    # Every character then starts some token, so a prefix query finds a single one.
    text = run[0]
    return f" {' '.join(map(add, text, text[1:], strict=False))} {text[-1]} "


def _parts_and_whole(name: re.Match[str]) -> str:
    parts = _HUMP.sub(" ", name[0])
    return parts if parts == name[0] else f"{parts} {name[0]}"


def singular(word: str) -> str:
    if word[-1] != "s" or len(word) < 4 or word in _FILLER or word.endswith(("ss", "us", "is")):
        return word
    if word.endswith("ies"):
        return f"{word[:-3]}y"
    return word[:-2] if word.endswith(("sses", "xes", "tches", "nches", "shes", "uses")) else word[:-1]
