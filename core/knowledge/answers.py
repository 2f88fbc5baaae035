"""The answers to a briefing's four questions. Each must cite entries and symbols that exist."""

import re
from typing import Any

from msgspec import Struct

from .. import documents, yamlio
from ..documents import Document
from ..errors import StewardError
from ..repo import Repo
from . import briefed, retrieval, shelves
from .briefing import HOW_TO_ANSWER, QUESTIONS
from .filenames import KNOWLEDGE_FOLDER
from .index import Index, consult
from .symbols import Resolver, split

_MENTION = re.compile(r"[^\s,;()\[\]`'\"，。；：、（）]+")
_ASCII_RUN = re.compile(r"[!-~]+")
_SYMBOL = re.compile(r"[^:]+\.\w+(?:#|::).+")


class Answer(Document):
    answer: str = ""
    entries: list[str] | str = []
    symbols: list[str] | str = []
    none: str = ""  # why nothing applies
    # So that the questions of `task --json` can be filled in and sent back.
    id: str = ""
    question: str = ""


# A sentence with ids and references in it, or a list of them, will do for an Answer.
Given = Answer | str | list[str]


class Answers(Document):
    touches: Given
    definitions: Given
    decisions: Given
    terms: Given


class Accepted(Struct):
    branch: str | None
    entries: list[str]
    symbols: list[str]
    briefed: bool = True


def accept(repo: Repo, text: str, source: str) -> Accepted:
    """Check the answers, and count the branch as briefed. A refusal lists all that is wrong."""
    answers = _parse(text, source)
    accepted, problems = consult(repo, lambda index: _checked(index, answers))
    if problems:
        listed = "".join(f"\n  {problem}" for problem in problems)
        raise StewardError(
            f"{source}: the answers were not accepted.{listed}", "Mend them and send all four again."
        )
    briefed.settle(repo, shelves.agent(repo), accepted.entries, accepted.symbols)
    return accepted


def _parse(text: str, source: str) -> dict[str, Answer]:
    text = documents.as_meant(text)
    data: Any = yamlio.parse(text, source, scalars_as_text=True)
    if isinstance(data, dict):
        data = data.get("answers") or data.get("questions") or data
    if isinstance(data, list) and len(data) <= len(QUESTIONS):
        keys = [str(isinstance(item, dict) and item.get("id")) for item in data]
        data = dict(zip(keys if set(keys) <= set(QUESTIONS) else QUESTIONS, data, strict=False))
    try:
        given = documents.convert(data or {}, Answers)
    except documents.FieldError as error:
        line = yamlio.line_of(text, error.location)
        hint = f"The questions are {', '.join(QUESTIONS)}. {HOW_TO_ANSWER}"
        raise StewardError(f"{source}:{line}: {error}", hint) from error
    return {key: _as_answer(getattr(given, key)) for key in QUESTIONS}


def _as_answer(given: Given) -> Answer:
    if isinstance(given, list):
        symbols = [each for each in given if _SYMBOL.fullmatch(each)]
        return Answer(entries=[each for each in given if each not in symbols], symbols=symbols)
    return Answer(given) if isinstance(given, str) else given


def _checked(index: Index, answers: dict[str, Answer]) -> tuple[Accepted, list[str]]:
    resolver = Resolver(index.repo.root)
    cited: list[str] = []
    resolved: list[str] = []
    problems: list[str] = []
    for key, answer in answers.items():
        entries, symbols = _citations(index, answer)
        for name in entries:
            if pages := retrieval.lookup(index, name):
                cited += [page.id for page in pages]
            else:
                problems.append(f"{key}.entries: there is no entry {name!r} within your clearance.")
        for reference in symbols:
            # Whether it resolves would tell of a hidden entry's headings.
            is_entry = split(reference)[0].startswith(f"{KNOWLEDGE_FOLDER}/")
            if problem := "cite a page under `entries`." if is_entry else resolver.problem(reference):
                problems.append(f"{key}.symbols: {problem}")
        resolved += symbols
        may_be_none = key != "touches" or not index.count()
        if not (entries or symbols or (answer.none.strip() and may_be_none)):
            instead = " If nothing applies, say why under `none`." if may_be_none else ""
            problems.append(f"{key}: cites no entry and no symbol.{instead}")
    return Accepted(index.repo.branch(), list(dict.fromkeys(cited)), list(dict.fromkeys(resolved))), problems


def _citations(index: Index, answer: Answer) -> tuple[list[str], list[str]]:
    """What the answer lists or, with no lists, the ids and references in its text."""
    entries, symbols = (
        [each] if isinstance(each, str) else each for each in (answer.entries, answer.symbols)
    )
    if entries or symbols:
        return entries, symbols
    mentions = [mention.rstrip(".:") for mention in _MENTION.findall(answer.answer)[:500]]
    # Chinese puts no space around an id.
    inner = [run for mention in mentions for run in _ASCII_RUN.findall(mention)]
    entries = [each for each in dict.fromkeys([*mentions, *inner]) if index.pages("id = ?", each)]
    return entries, [each for each in mentions if _SYMBOL.fullmatch(each)]
