"""What an agent is told of the knowledge base: at the start of a session, and with each prompt. Never an entry's text."""

from ..repo import Repo
from . import levels, ranking, words
from .index import Index, Page, consult

_TOOL = "the search_knowledge tool (or `steward knowledge search`)"
_MOST_ROUTES = 3
_MOST_PROMPT_TERMS = 24
# A word that more titles than this share points at none of them.
_COMMON = 100


def prepare(repo: Repo) -> None:
    """Build the catalogue now, so that the first session does not wait for it."""
    consult(repo, Index.count)


def named(repo: Repo, prompt: str) -> list[str]:
    """The ids of the entries whose title, or glossary term, the prompt names outright."""
    return consult(repo, lambda index: [page.id for page, _ in ranking.named(index, prompt, _MOST_ROUTES)])


def advice(repo: Repo, prompt: str) -> str:
    """A line that says what to search for, or "" if the prompt matches nothing."""
    pages = consult(
        repo, lambda index: [page for page, _ in ranking.named(index, prompt)] or _alike(index, prompt)
    )
    titles = list(dict.fromkeys(f'"{_short(page.title)}"' for page in pages))[:_MOST_ROUTES]
    return f"The team's knowledge covers this. Search for {', '.join(titles)} with {_TOOL}." if titles else ""


def overview(repo: Repo, room: int) -> str:
    """How many entries can be searched, and as much of the public routing map as fits in `room` characters."""
    return consult(repo, lambda index: _overview(index, room))


def _alike(index: Index, prompt: str) -> list[Page]:
    """The pages whose title, aliases or keywords share a telling word with the prompt."""
    terms = [
        ranking.expression(term)
        for term in words.subjects(prompt[:2000])
        if len(term) > 1 and not term.isdigit()
    ]
    count = f"SELECT count(*) FROM (SELECT 1 FROM titles WHERE titles MATCH ? LIMIT {_COMMON + 1})"
    telling = [
        term
        for term in terms[:_MOST_PROMPT_TERMS]
        if 0 < index.db.execute(count, (term,)).fetchone()[0] <= _COMMON
    ]
    if not telling:
        return []
    query = f"SELECT rowid FROM titles WHERE titles MATCH ? ORDER BY bm25(titles) LIMIT {_MOST_ROUTES}"
    return index.by_keys([key for (key,) in index.db.execute(query, (" OR ".join(telling),))])


def _overview(index: Index, room: int) -> str:
    total = index.count()
    if not total:
        return ""
    lines = [f"Team knowledge: {total} {'entry' if total == 1 else 'entries'} can be searched with {_TOOL}."]
    public = index.pages("level = ? ORDER BY source DESC, name", levels.PUBLIC)
    lines += ["Public entries, by id:"] if public else []
    room -= sum(map(len, lines)) + 40
    for listed, page in enumerate(public):
        line = f"- {_short(page.id)}: {_short(page.title)} ({_short(page.kind)})"
        if (room := room - len(line) - 1) < 0:
            lines.append(f"… and {len(public) - listed} more.")
            break
        lines.append(line)
    return "\n".join(lines)


def _short(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= 80 else f"{text[:79]}…"
