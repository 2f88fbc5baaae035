"""Judging past calls again under other settings, to try a write set or rule before enforcing it."""
