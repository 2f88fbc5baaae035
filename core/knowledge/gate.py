"""`steward knowledge check`: the checks of a repository's own entries."""

import os
from collections.abc import Iterable, Iterator

from .. import config, documents, files
from ..impact import owners
from ..repo import CONFIG_FILE, Repo
from ..runs import checks
from ..runs import tree as trees
from ..runs.ledger import Ledger
from ..runs.model import Run
from ..runs.tree import Tree
from . import entry, four_pieces, front_matter, retrieval, routing_map, symbols
from .entry import Entry
from .filenames import KNOWLEDGE_FOLDER, MAP_FILE
from .front_matter import Fault
from .hub import layout, naming

PRODUCER = "steward-knowledge"


def run(repo: Repo, *, rule_coverage: bool = False, fix: bool = False, base: str | None = None) -> Run:
    retrieval.mend_maps(repo, tracked_too=fix)
    tree = trees.of_worktree(repo, base, needs_base=False)
    chosen = {"knowledge": check} | ({"rule-coverage": coverage} if rule_coverage else {})
    return checks.execute(tree, PRODUCER, chosen, mode="coverage" if rule_coverage else "full")


def check(tree: Tree, ledger: Ledger) -> None:
    """Front matter, references to code, the four pieces and the routing map. It runs no command."""
    resolver = symbols.Resolver(tree.root)
    codeowners = owners.load(
        lambda path: files.read_bytes(tree.root / path) if (tree.root / path).is_file() else None
    )
    # A branch may bring an entry together with its command. Only running that waits for the merge.
    own = tree.root / CONFIG_FILE
    configs = [tree.config, *([documents.load(own, config.Config)] if own.is_file() else [])]
    tests = {name for each in configs for name in each.tests}
    for folder in _folders(tree):
        pages = {page.name: page for page in entry.read_all(tree.root / folder)}
        ledger.observe(
            "local_checkout", f"{folder}/", f"{len(pages)} {'entry' if len(pages) == 1 else 'entries'}"
        )
        classified = {
            name: page for page in pages.values() if not page.quotable for name in naming.wiki_names(page)
        }
        first_with_id: dict[str, str] = {}
        for name, page in pages.items():
            path = f"{folder}/{name}"
            _report(ledger, "front-matter", path, front_matter.faults(page))
            if (first := first_with_id.setdefault(page.id.lower(), path)) != path:
                _report(ledger, "front-matter", path, [Fault(page.line_of("id"), f"id: {first} has it too.")])
            _report(ledger, "sources", path, _references(page, resolver, tests, is_hub=folder == layout.WIKI))
            _report(
                ledger, "four-pieces", path, four_pieces.faults(tree.root, configs, path, page, codeowners)
            )
            _report(ledger, "classification", path, _links_upward(page, pages, classified))
        map_path = f"{folder}/{MAP_FILE}"
        if (tree.root / map_path).exists() and not routing_map.holds(
            tree.root / folder, routing_map.render(pages.values())
        ):
            stale = Fault(
                1, "The routing map is stale. `steward knowledge check --fix` writes it again.", False
            )
            _report(ledger, "routing-map", map_path, [stale])


def coverage(tree: Tree, ledger: Ledger) -> None:
    """Each machine rule must pass its good examples and fail its bad ones."""
    for folder in _folders(tree):
        for page in entry.read_all(tree.root / folder):
            four_pieces.cover(tree, ledger, f"{folder}/{page.name}", page)


def _folders(tree: Tree) -> list[str]:
    folders = [KNOWLEDGE_FOLDER, *([layout.WIKI] if layout.is_hub(tree.root) else [])]
    return [folder for folder in folders if os.path.isdir(tree.root / folder)]


def _references(page: Entry, resolver: symbols.Resolver, tests: set[str], *, is_hub: bool) -> Iterator[Fault]:
    for key in ("sources", "required_tests"):
        for place, reference in enumerate(page.items(key)):
            if "://" in reference or (key == "required_tests" and reference in tests):
                continue
            # A hub's pages speak of code in the services' repositories, which is not here.
            if is_hub and not symbols.names_a_line(reference):
                continue
            if problem := resolver.problem(reference):
                said = problem if page.quotable else f"item {place + 1} does not resolve to a file or symbol."
                yield Fault(page.line_of(key, place), f"{key}: {said}")


def _links_upward(page: Entry, pages: dict[str, Entry], classified: dict[str, Entry]) -> Iterator[Fault]:
    """`pages` are by path, and the `classified` ones by what a wikilink may call them."""
    for link in page.outline.links:
        if link.kind == "wiki":
            target = classified.get(naming.wiki_name(link.target.partition("#")[0]))
        else:
            target = pages.get(page.linked_name(link.target) or "")
        if target and not target.quotable and target.level > page.level:
            yield Fault(
                link.line, "It links to a more classified entry, and so may give that one away.", False
            )


def _report(ledger: Ledger, check_name: str, path: str, faults: Iterable[Fault]) -> None:
    for line, message, blocking in faults:
        ledger.find("blocking" if blocking else "warning", message, path=path, line=line, check=check_name)
