"""`gaps`: code that changed a lot with no backflow, searches that found nothing, and things never defined."""

import posixpath
import re
from collections import Counter, defaultdict

from ... import git
from ...journal import reader
from ...knowledge import entry as entries
from ...knowledge.filenames import MAP_FILE
from ...knowledge.hub import layout
from ...knowledge.hub.meanings import fold
from ...knowledge.hub.reminder import is_code
from ...knowledge.symbols import split
from ...repo import Repo
from ...runs.ledger import Ledger
from ...text import count
from ..corpus import Corpus, report
from ..facts import Link, Page
from ..subject import Subject
lazy from ...knowledge.hub.progress import Progress

MOST_SEARCHES = 20
BUSY_COMMITS = 10
_NOT_DESIGN = re.compile(
    r"(?:^|/)(?:tests?|__tests__|testdata|fixtures|vendor|third_party|node_modules|dist|generated)/|(?:^|/)test_"
    r"|[._](?:test|spec|min|pb|pb2)\.|[.-]lock\b|\.(?:sum|svg|snap|csv|jsonl?|po)$"
)
_PLAIN_FOLDERS = frozenset(
    "src lib app apps pkg internal main java com org cmd services packages module".split()
)
_STANDARD_TYPES = frozenset(
    """string text char varchar int integer long short byte bytes float double decimal numeric number bigint bigdecimal
    biginteger bool boolean date time datetime timestamp localdate localtime localdatetime offsetdatetime zoneddatetime
    instant duration list array arraylist set hashset map hashmap dict record tuple optional union object any enum json
    uuid none null nullable required javascript typescript graphql""".split()
)


def check_code(corpus: Corpus, changes: list[Progress], since: str, ledger: Ledger) -> None:
    repo = corpus.subject.repo
    if corpus.subject.hub or not (
        repo and corpus.subject.whole_repository and git.commit_of(repo.root, "HEAD")
    ):
        ledger.limit(
            "Code without backflow is found by a weekly loop in each service's repository, not here."
        )
        return
    lines, commits = _churn(repo, since)
    told = _told_of(changes, since)
    confirmed = (page for page in corpus.pages if page.updated and page.updated.text >= since[:10])
    documented = [split(source.text)[0] + "/" for page in confirmed for source in page.sources]
    folders: dict[str, list[str]] = defaultdict(list)
    for path, _ in lines.most_common():
        folders[path.rpartition("/")[0]].append(path)
    for folder, paths in folders.items():
        changed = sum(lines[path] for path in paths)
        touching = len({each for path in paths for each in commits[path]})
        if changed < corpus.subject.settings.churn_lines and touching < BUSY_COMMITS:
            continue
        named = _words(f"{folder} {paths[0].rpartition('/')[2].partition('.')[0]}")
        if told.isdisjoint(named) and not any(_overlaps(source, folder) for source in documented):
            message = (
                f"{folder or 'The top folder'} changed a lot, and no backflow or entry says what was learned."
            )
            hint = f"{count(changed, 'line')} in {count(touching, 'commit')}. Send what is new with `steward hub push`."
            evidence = [f"cmd:git log --since={since[:10]} --numstat -- {folder or '.'}"]
            ledger.find("warning", message, evidence, basis="derived", path=paths[0], line=1, hint=hint)


def check_searches(subject: Subject, since: str, ledger: Ledger) -> None:
    misses: Counter[str] = Counter()
    for _, line in reader.lines_backward(subject.home.state):
        # Nearly every record is a hook's, and need not be parsed.
        if b'"kind":"retrieval"' not in line:
            if (time := re.search(rb'"time":"([^"]+)"', line)) and time[1].decode(errors="replace") < since:
                break
            continue
        record = reader.parse(line)
        if (
            str(record["time"]) >= since
            and record.get("action") in ("search", "task")
            and record.get("query")
        ):
            query = " ".join(str(record["query"]).split())[:120]
            # Newest first: a search that finds something now is no gap any more.
            if record.get("hits"):
                misses.setdefault(query, 0)
            elif misses.get(query) != 0:
                misses[query] += 1
    index = posixpath.join(subject.folders[0], MAP_FILE)
    for query, times in (+misses).most_common(MOST_SEARCHES):
        hint = f"Seen in {count(times, 'lookup')}. Write the entry, or give an existing one this alias."
        message = f"A search for {query!r} found nothing."
        ledger.find("info", message, ["cmd:steward log --kind retrieval"], path=index, line=1, hint=hint)


def check_names(corpus: Corpus, ledger: Ledger) -> None:
    uses: dict[str, list[tuple[Page, int, str, bool]]] = defaultdict(list)
    for page in corpus.pages:
        if page.retired or not page.quotable:
            continue
        sure = [(each.line, each.text) for each in page.related]
        sure += [(each.line, each.written.partition("#")[0]) for each in _wikilinks(page)]
        typed = (each for each in page.fields if each.sure)
        sure += [(each.line, name) for each in typed for name in re.findall(r"\b[A-Z][a-z]\w+", each.type)]
        for line, name in sure:
            uses[fold(name)].append((page, line, name, True))
        for each in page.type_names:
            uses[fold(each.text)].append((page, each.line, each.text, False))
    undefined = uses.keys() - _defined(corpus) - _STANDARD_TYPES - {""}
    for key in sorted(undefined):
        pages = {page.name for page, *_ in uses[key]}
        page, line, name, sure = max(uses[key], key=lambda use: use[3])
        if sure or (len(pages) > 1 and not key.endswith(("error", "exception"))):
            hint = f"It is on {count(len(pages), 'page')}. Give it a page, or a term in the glossary."
            report(
                ledger, "info", page, line, f"{name} is named, but never defined.", basis="derived", hint=hint
            )


def _wikilinks(page: Page) -> list[Link]:
    found = (link for link in page.links() if link.need.startswith("[[")) if "[[" in page.needs else ()
    return [link for link in found if "." not in link.written]


def _defined(corpus: Corpus) -> set[str]:
    names = set(corpus.by_wiki_name)
    for page in corpus.pages:
        names.update(fold(name) for term in page.terms for name in (term.cn, term.en))
        names.update(field.key[0] for field in page.fields)
        names.update(fold(name) for source in page.sources for name in split(source.text)[1])
        names.update(fold(offer.partition("#")[2]) for offer in page.offers.split("\n"))
    repo = corpus.subject.repo
    if repo and not corpus.subject.hub and (wiki := layout.wiki(repo)):
        for entry in entries.read_all(wiki):
            names.update(map(fold, (entry.id, entry.title, *entry.items("aliases"))))
    return names


def _churn(repo: Repo, since: str) -> tuple[Counter[str], dict[str, list[int]]]:
    """For each file of code that is still there, its changed lines and the commits that changed it."""
    lines: Counter[str] = Counter()
    commits: dict[str, list[int]] = defaultdict(list)
    log = git.run(
        repo.root, "log", f"--since={since[:19]}Z", "--format=%x01", "--numstat", "-M", "-z", timeout=600
    )
    for number, commit in enumerate(log.split("\x01")):
        for added, removed, path in re.findall(r"(\d+)\t(\d+)\t(?:\0[^\0]*\0)?([^\0]+)", commit):
            if is_code(path) and not _NOT_DESIGN.search(path) and (repo.root / path).exists():
                lines[path] += int(added) + int(removed)
                commits[path].append(number)
    return lines, commits


def _told_of(changes: list[Progress], since: str) -> set[str]:
    recent = [each.content for each in changes if each.content and (not each.since or each.since >= since)]
    names = (item.name for content in recent for item in (*content.entities, *content.modules_updated))
    return _words(" ".join([*names, *(content.change_name for content in recent)]))


def _words(text: str) -> set[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower()
    return {
        word.removesuffix("s") for word in re.findall(r"[^\W_]{2,}", spaced) if word not in _PLAIN_FOLDERS
    }


def _overlaps(source: str, folder: str) -> bool:
    return f"{folder}/".startswith(source) or source[:-1].rpartition("/")[0] == folder
