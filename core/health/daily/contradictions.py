"""`contradictions`: a field with two types, a superseded decision still relied on, and two figures for one subject."""

from pathlib import PurePosixPath

from ...knowledge.hub.meanings import Figures, figures_differ, fold
from ...runs.ledger import Ledger
from ..corpus import Corpus, report
from ..facts import Field, Figure, Page
from .supersession import Supersession

_NUMBERS = {"number", "int", "long", "float", "double", "decimal"}


def check(corpus: Corpus, ledger: Ledger) -> None:
    supersession = Supersession(corpus)
    current = [page for page in corpus.pages if not page.retired and page.name not in supersession.successors]
    _check_fields(current, ledger)
    supersession.check(current, ledger)
    _check_figures(
        [page for page in current if page.decision and page.status not in ("draft", "proposed")], ledger
    )


def _check_fields(pages: list[Page], ledger: Ledger) -> None:
    entities = {fold(page.title) for page in pages if page.kind == "entity"}
    # An entity's own page comes first, so that the finding is on the page that strays from it.
    typed = sorted((page for page in pages if page.fields), key=_distance)
    known = entities | {field.key[0] for page in typed for field in page.fields if field.sure}
    first: dict[tuple[str, str], tuple[Page, Field]] = {}
    for page in typed:
        for field in page.fields:
            if field.key[0] not in known:
                continue
            other, standing = first.setdefault(field.key, (page, field))
            if standing.type_key != field.type_key and not _is_refinement(standing.type_key, field.type_key):
                # With no page for the entity, or within one page, two tables may be about different things.
                certain = field.key[0] in entities and other is not page
                _report_types(ledger, page, field, other, standing, certain)


def _report_types(
    ledger: Ledger, page: Page, field: Field, other: Page, standing: Field, certain: bool
) -> None:
    where = "above" if other is page else f"in {other.name}"
    report(
        ledger,
        "blocking" if certain else "warning",
        page,
        field.line,
        f"{field.entity}.{field.name} is {field.type} here, but {standing.type} {where}.",
        other=(other, standing.line),
        basis="observed" if certain else "derived",
        hint="Take the type from the code.",
    )


def _distance(page: Page) -> tuple[bool, bool]:
    return page.kind != "entity", fold(PurePosixPath(page.name).stem) != fold(page.title)


def _is_refinement(one: str, other: str) -> bool:
    """decimal(10,2) is a decimal, and a decimal is a number."""
    if "number" in (one, other):
        return {one.partition("(")[0], other.partition("(")[0]} <= _NUMBERS
    return one.startswith(f"{other}(") or other.startswith(f"{one}(")


def _check_figures(decisions: list[Page], ledger: Ledger) -> None:
    first: dict[str, tuple[Page, list[Figure]]] = {}
    for page in decisions:
        assert page.decision
        subjects: dict[str, list[Figure]] = {}
        for figure in page.decision.figures:
            for subject in filter(None, (page.decision.subject, figure.claim and f"={figure.claim}")):
                subjects.setdefault(subject, []).append(figure)
        earlier = [
            (figures, *first.setdefault(subject, (page, figures))) for subject, figures in subjects.items()
        ]
        for figures, other, standing in earlier:
            if other is not page and (pair := figures_differ(_grouped(figures), _grouped(standing))):
                lines = [
                    next(each.line for each in side if each.written == written)
                    for side, written in zip((figures, standing), pair, strict=True)
                ]
                message = f"{page.title} says {pair[0]}, but {other.name} says {pair[1]} on the same subject."
                hint = "If one replaces the other, give the old one `status: superseded` and `superseded_by`."
                report(
                    ledger,
                    "warning",
                    page,
                    lines[0],
                    message,
                    other=(other, lines[1]),
                    basis="derived",
                    hint=hint,
                )
                break


def _grouped(figures: list[Figure]) -> Figures:
    found: Figures = {}
    for figure in figures:
        found.setdefault(figure.dimension, {}).setdefault(figure.value, figure.written)
    return found
