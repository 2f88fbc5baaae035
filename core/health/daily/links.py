"""`links`: files, anchors, images, wikilinks and source symbols. No network is used."""

from ...runs.ledger import Ledger
from ...text import count
from ..corpus import Corpus, report
from ..facts import Page
from .targets import Fault, Targets


def check(corpus: Corpus, ledger: Ledger) -> None:
    offered: set[str] = set()
    for page in corpus.pages:
        offered.update(page.offers.split("\n"))
    offered.add("")
    targets = Targets(corpus)
    unchecked = 0
    for page in corpus.pages:
        if page.problem:
            message = f"The page cannot be read in full: {page.problem.text}"
            ledger.find("warning", message, path=page.name, line=page.problem.line)
        needs = page.needs.split("\n")
        if not offered.issuperset(needs):
            faults = {need: targets.fault(need) for need in needs if need not in offered}
            offered.update(need for need, fault in faults.items() if fault is None)
            if any(faults.values()):
                _report_links(ledger, page, faults)
        for source in page.sources:
            if targets.is_elsewhere(source.text):
                unchecked += "://" not in source.text
            elif problem := targets.source_problem(source.text):
                report(ledger, "blocking", page, source.line, f"Source {problem}")
    if unchecked:
        ledger.limit(
            f"Only a service's own loop can check the {count(unchecked, 'source')} in its repository."
        )


def _report_links(ledger: Ledger, page: Page, faults: dict[str, Fault | None]) -> None:
    for link in page.links():
        if fault := faults.get(link.need):
            written = f"[[{link.written}]]" if link.kind == "wiki" else link.written
            what = {"image": "Image", "wiki": "Wikilink", "code": "Reference"}.get(link.kind, "Link")
            message = f"{what} {written} is broken: {fault.problem}"
            report(ledger, "blocking", page, link.line, message, hint=fault.hint)
