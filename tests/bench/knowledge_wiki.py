"""A seeded wiki of any size around the labelled entries of knowledge_shop.yaml."""

import itertools
import random
import re
from pathlib import Path

import yaml

SHOP, CLINIC, CHARGING = (
    yaml.safe_load(Path(__file__).with_name(f"knowledge_{name}.yaml").read_text("utf-8"))
    for name in ("shop", "clinic", "charging")
)
KINDS = ("entity", "module", "decision", "rule", "note")


def labelled(wiki):
    pages = {
        f"labelled/{name}.md": _page(name, title, kind, text)
        for name, (kind, title, text) in wiki["entries"].items()
    }
    for number, (cn, en, definition) in enumerate(wiki["glossary"]):
        pages[f"glossary/{number}.md"] = _page(f"term-{number}", en, "term", definition, f"aliases: [{cn}]\n")
    return pages


def filler(count):
    """Pages of about 1.5 KB, half in Chinese. Their words follow Zipf's law, and include the labelled entries' own."""
    chance = random.Random(0)
    text = " ".join(f"{title} {body}" for _, title, body in SHOP["entries"].values())
    english = {*re.findall(r"[a-z]{3,}", text.lower())}
    chinese = {*re.findall(r"[\u4e00-\u9fff]{2}", text)}
    syllables = ["".join(pair) for pair in itertools.product("bdfgklmnprstvz", "aeiou")]
    english |= {"".join(chance.choices(syllables, k=3)) for _ in range(12_000)}
    chinese |= {"".join(chr(chance.randrange(0x4E00, 0x5A00)) for _ in range(2)) for _ in range(12_000)}
    languages = []
    for words, common, space, stop in (
        (english, "the of a to and is in for", " ", ". "),
        (chinese, "的 了 和 是", "", "。"),
    ):
        vocabulary = [*common.split(), *chance.sample(sorted(words), len(words))]
        weights = list(itertools.accumulate(1 / rank for rank in range(1, len(vocabulary) + 1)))
        languages.append((vocabulary, weights, space, stop))
    pages = {}
    for number in range(count):
        vocabulary, weights, space, stop = languages[number % 2]
        lines = [space.join(chance.choices(vocabulary, cum_weights=weights, k=14)) + stop for _ in range(16)]
        body = "\n\n".join("".join(lines[start : start + 4]) for start in range(0, 16, 4))
        title = space.join(chance.sample(vocabulary, 3))
        more = "classification: secret\n" if number % 50 == 0 else ""
        pages[f"area-{number % 40}/{number}.md"] = _page(
            f"page-{number}", title, chance.choice(KINDS), body, more
        )
    return pages


def _page(name, title, kind, body, more=""):
    return f"---\nid: {name}\ntitle: {title}\nkind: {kind}\n{more}---\n# {title}\n\n{body}\n"
