"""Briefing a task: the entries that it needs, and four questions to answer from them."""

from msgspec import Struct

from .. import clock
from ..errors import StewardError, UsageError
from ..repo import Repo
from . import ranking, retrieval
from .hub import layout
from .index import Index, Page, Progress, consult
from .retrieval import Hit
lazy from .hub import service

QUESTIONS = {
    "touches": "Which entities and modules does the task touch?",
    "definitions": "Do their definitions match the code?",
    "decisions": "Which decisions constrain the task?",
    "terms": "Which glossary terms should name things?",
}
HOW_TO_ANSWER = (
    "Give `steward knowledge answer` YAML on stdin with a line for each question, such as "
    "`touches: {answer: TEXT, entries: [ID], symbols: [path#Class#method]}`. "
    "Where nothing applies, any but the first may be `{none: WHY}`."
)
_MOST_HITS = 8
_MOST_OF_A_KIND = 6
_LINKED_KINDS = ("entity", "module", "decision", "term")


class Question(Struct):
    id: str
    question: str


class HubState(Struct):
    pulled: bool
    pulled_at: str | None
    note: str  # offline: how old the clone is, and why


class Briefing(Struct):
    trace_id: str
    hub: HubState | None
    entries: list[Hit]
    questions: list[Question]
    how_to_answer: str = HOW_TO_ANSWER


def task(repo: Repo, text: str, progress: Progress | None = None) -> Briefing:
    if not text.strip():
        raise UsageError("The task is empty.", "Say in a sentence what is to be done.")
    hub = _pull(repo) if layout.joined(repo) else None
    trace = retrieval.new_trace()

    def gather(index: Index) -> list[Hit]:
        index.read_texts(progress)
        query = ranking.understood(index, text, is_task=True)
        return retrieval.hits(index, _needed(index, query), query.terms, trace)

    entries = consult(repo, gather)
    retrieval.journal(repo, trace, "cli", "task", text, [hit.chunk() for hit in entries])
    return Briefing(trace, hub, entries, [Question(*each) for each in QUESTIONS.items()])


def _needed(index: Index, query: ranking.Query) -> list[Page]:
    named = [page for page, _ in query.named]
    found = list(dict.fromkeys([*ranking.best(index, query, _MOST_HITS), *named]))
    linked = ranking.linked(index, found)
    # Only entities lead a step further: a term names an entity, whose module and decisions matter too.
    linked += ranking.linked(index, [page for page in linked if page.kind == "entity"][:_MOST_OF_A_KIND])
    linked += [term for page in found for term, _ in ranking.named(index, page.title) if term.kind == "term"]
    fresh = [page for page in dict.fromkeys(linked) if page not in found]
    for kind in _LINKED_KINDS:
        found += [page for page in fresh if page.kind == kind][:_MOST_OF_A_KIND]
    return found


def _pull(repo: Repo) -> HubState:
    try:
        service.pull(repo)
    except StewardError as error:
        when = layout.pulled_at(repo)
        clone = f"Its clone is {clock.age(when)} old." if when else "There is no clone of it yet."
        return HubState(False, when, f"The hub could not be pulled. {clone} {error.message}")
    return HubState(True, layout.pulled_at(repo), "")
