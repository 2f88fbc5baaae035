"""Classifications, from public to secret."""

import re

LEVELS = ("public", "internal", "confidential", "secret")
PUBLIC, INTERNAL, CONFIDENTIAL, SECRET = range(4)

# The key as people mistype it, and the first word after it.
_CLAIM = re.compile(
    r"""^[ \t>*"'{,-]*cl[a-z]{0,2}s+if[a-z]{0,4}ion\w*["'*]*[ \t]*[:：=]?[\s"'*\[]*(\w*)""", re.I | re.M
)


def rank(classification: str) -> int:
    """A word that is no classification counts as secret."""
    word = classification.strip().lower()
    return LEVELS.index(word) if word in LEVELS else SECRET


def claimed_in(text: str) -> int:
    """The highest level that a line like `classification: x` claims, and never less than internal."""
    return max([INTERNAL, *map(rank, _CLAIM.findall(text))])


def marked_in(prose: str) -> int:
    """The same for a page's own text, where a line may start with that word and mean something else."""
    return max([INTERNAL, *(rank(word) for word in _CLAIM.findall(prose) if word.lower() in LEVELS)])


def worst_reading(broken: str) -> int:
    """The highest level that front matter which does not parse could have meant."""
    named = [level for level, word in enumerate(LEVELS) if re.search(rf"\b{word}\b", broken, re.I)]
    return max([claimed_in(broken), *named])
