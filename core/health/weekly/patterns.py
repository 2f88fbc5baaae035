"""`patterns`: which services gave backflow in the period, and which modules it was about."""

from collections import Counter, defaultdict

from ...knowledge.hub import layout
from ...runs.ledger import Ledger
lazy from ...knowledge.hub.progress import Progress

HOT_FROM = 3


def check(changes: list[Progress], since: str, ledger: Ledger) -> None:
    services: dict[str, Counter[str]] = defaultdict(Counter)
    latest: dict[str, str] = {}
    modules: dict[str, list[Progress]] = defaultdict(list)
    for each in changes:
        counts = services[each.service]
        latest[each.service] = max(latest.get(each.service, ""), each.since)
        if each.content and (not each.since or each.since >= since):
            counts.update(changes=1, waiting=int(each.state != "ACKED"))
            counts.update({kind: len(items) for kind, items in each.content.by_kind().items()})
            for name in {module.name for module in each.content.modules_updated}:
                modules[name].append(each)
    columns = {
        "changes": "changes",
        "entities": "entity",
        "modules": "module",
        "decisions": "decision",
        "terms": "term",
    }
    ledger.data["services"] = [
        {"service": name}
        | {column: counts[key] for column, key in columns.items()}
        | {"waiting": counts["waiting"], "last": latest[name][:10]}
        for name, counts in sorted(services.items(), key=lambda item: (-item[1]["changes"], item[0]))
    ]
    busiest = sorted(modules.items(), key=lambda item: (-len(item[1]), item[0]))
    ledger.data["modules"] = [
        {"module": name, "changes": len(touching), "services": sorted({each.service for each in touching})}
        for name, touching in busiest
    ]
    for name, touching in busiest:
        if len(touching) >= HOT_FROM:
            paths = sorted(layout.signal_path(each.service, each.change) for each in touching)
            message = (
                f"Module {name} keeps changing, in {', '.join(sorted({each.service for each in touching}))}."
            )
            hint = (
                f"{len(touching)} changes touched it. Its page may need a summary, or its design a decision."
            )
            evidence = [f"file:{path}" for path in paths[:10]]
            ledger.find("info", message, evidence, basis="derived", path=paths[0], line=1, hint=hint)
