"""`metrics`: the period's figures against their targets."""

from ...metrics import report
from ...repo import Repo
from ...runs.ledger import Ledger


def check(repo: Repo, since: str, hook_load: tuple[int, int] | None, ledger: Ledger) -> None:
    figures = report.measure(repo, since, hook_load).figures
    ledger.data["metrics"] = [
        {
            "metric": name,
            "value": figure.shown,
            "target": figure.target,
            "met": {True: "yes", False: "no", None: "unknown"}[figure.met],
            "trend": figure.trend,
            "samples": figure.sample_size,
        }
        for name, figure in figures.items()
    ]
    if unknown := [name for name, figure in figures.items() if not figure.sample_size]:
        ledger.limit(f"This clone has no samples in the period for {', '.join(unknown)}.")
