"""The tabs, in order. Each is `screens/NAME.py`, and is imported when it is first opened."""

TABS = ("live", "inbox", "manifests", "backflow", "ledger", "health", "agents", "metrics")
# Those that have a badge or a figure in the status line, from `glances/NAME.py`.
GLANCED = ("live", "inbox", "manifests", "backflow", "health")
