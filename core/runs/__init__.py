"""Maintenance runs and their evidence ledgers."""
