"""`staleness`: pages that nobody has confirmed lately, and pages whose sources have changed since."""

import re
import time
from functools import cached_property

from ... import clock, paths
from ...knowledge.symbols import split
from ...runs.ledger import Ledger
from ...text import count
from .. import history
from ..corpus import Corpus, report
from ..facts import Page
from ..history import Commit

DAY = 86400
_DATE = re.compile(r"(\d{4}) ?[-/.年] ?(\d\d?) ?[-/.月] ?(\d\d?)(?: ?日)?")
_HINT = "Check that it is still true, then set `updated`."


class Commits:
    """git is asked only if some page has sources, or no `updated`."""

    def __init__(self, corpus: Corpus, head: str | None) -> None:
        self.subject, self.head = corpus.subject, head
        repo = self.subject.repo
        self._prefix = f"{corpus.root.relative_to(repo.root).as_posix()}/".removeprefix("./") if repo else ""
        self._sources: dict[str, Commit | None] = {}

    def of_page(self, page: Page) -> Commit | None:
        return self._files.get(self._prefix + page.name)

    def of_source(self, source: str) -> Commit | None:
        path = split(source)[0]
        if path not in self._sources:
            self._sources[path] = self._latest(path) or self._latest(self._prefix + path)
        return self._sources[path]

    def _latest(self, path: str) -> Commit | None:
        if paths.literal_part(path) == path:
            return self._files.get(path) or self._folders.get(path)
        pattern = paths.PathSet([path])
        return max((commit for name, commit in self._files.items() if pattern.covers(name)), default=None)

    @cached_property
    def _files(self) -> dict[str, Commit]:
        repo = self.subject.repo
        return history.last_commits(repo, self.head, self.subject.state) if repo and self.head else {}

    @cached_property
    def _folders(self) -> dict[str, Commit]:
        found: dict[str, Commit] = {}
        for name, commit in self._files.items():
            while (name := name.rpartition("/")[0]) and found.get(name, ()) < commit:
                found[name] = commit
        return found


def check(corpus: Corpus, ledger: Ledger, head: str | None) -> None:
    commits, days = Commits(corpus, head), corpus.subject.settings.stale_days
    oldest_day = time.time() // DAY - days
    undated = 0
    dates = {text: _moment(text) for text in {page.updated.text for page in corpus.pages if page.updated}}
    for page in corpus.pages:
        if page.retired:
            continue
        line, stated = (page.updated.line, dates[page.updated.text]) if page.updated else (1, None)
        if page.updated and not stated:
            message = f"`updated` is {page.updated.text[:40]!r}, which is no date."
            report(ledger, "warning", page, line, message, hint="Write it as 2027-01-31.")
        commit = commits.of_page(page) if page.sources or not stated else None
        if (since := stated[0] if stated else commit and commit.time) is None:
            undated += 1
            continue
        if since // DAY < oldest_day:
            what = "Not updated" if stated else "Not committed"
            message = f"{what} since {clock.stamp(since)[:10]}, more than {days} days ago."
            report(ledger, "warning", page, line, message, hint=_HINT)
        for source in page.sources:
            changed = commits.of_source(source.text)
            if changed and _came_after(changed, commit, stated):
                message = f"Source {source.text} changed on {clock.stamp(changed.time)[:10]}, after the page."
                report(ledger, "warning", page, source.line, message, hint=_HINT)
    if undated:
        ledger.limit(
            f"The age of {count(undated, 'page')} is unknown, with no `updated` and no commit in this clone."
        )


def _came_after(source: Commit, page: Commit | None, stated: tuple[float, float] | None) -> bool:
    if source == page:  # they were changed together
        return False
    later_commit = page is not None and source.order > page.order
    if stated is None:
        return later_commit
    # On the day that the page was confirmed, only the order of commits can tell.
    return source.time > stated[1] or (source.time >= stated[0] and later_commit)


def _moment(text: str) -> tuple[float, float] | None:
    """The first and the last second that a date or a time can mean."""
    try:
        if date := _DATE.fullmatch(text):
            start = clock.epoch(f"{date[1]}-{int(date[2]):02d}-{int(date[3]):02d}")
            return start, start + DAY - 1
        moment = clock.epoch(text.upper())
        return moment, moment
    except ValueError, OverflowError:
        return None
