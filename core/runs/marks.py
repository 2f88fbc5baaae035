"""The hidden last line of a published comment, by which any clone can tell that a run was published."""

import re
from typing import NamedTuple
from urllib.parse import quote, unquote

from .forges.forge import Comment, Forge, Pull
from .forges.http import ForgeError
from .model import Run

_MARK = re.compile(r"^<!-- steward-run v1 (\S+) (\S+) -->\s*\Z", re.M)


class Mark(NamedTuple):
    key: str
    fingerprint: str  # of what the run looked at; two clones may have given that different keys
    comment: Comment

    def is_of(self, run: Run) -> bool:
        return self.key == run.key or self.fingerprint == run.data.get("fingerprint")


def marked(body: str, run: Run) -> str:
    key, fingerprint = (quote(str(each), safe=":/") for each in (run.key, run.data.get("fingerprint") or "-"))
    return f"{_MARK.sub('', body).rstrip()}\n\n<!-- steward-run v1 {key} {fingerprint} -->"


def on(forge: Forge, pull: Pull) -> list[Mark]:
    """Oldest first. A mark by the pull request's author does not count, or authors could silence reviews."""
    found = [(_MARK.search(each.body), each) for each in forge.comments(pull.number)]
    marks = [Mark(unquote(mark[1]), unquote(mark[2]), comment) for mark, comment in found if mark]
    if any(mark.comment.author == pull.author for mark in marks) and not _may_be_us(forge, pull.author):
        marks = [mark for mark in marks if mark.comment.author != pull.author]
    return sorted(marks, key=lambda mark: mark.comment.id)


def _may_be_us(forge: Forge, user: str) -> bool:
    try:
        return forge.own_name() == user
    except ForgeError as error:
        if error.status in (401, 403, 404):  # an app's or a narrow token may not ask who it is
            return True
        raise
