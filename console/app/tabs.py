"""The tabs, in order. Each is `screens/NAME.py`, and may have a `glances/NAME.py`."""

TABS = ("live", "inbox", "manifests", "backflow", "ledger", "health", "agents", "metrics")
