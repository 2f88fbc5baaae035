"""Real agent clients, run against a scripted mock model so that real hooks fire. Start at `session.py`."""
