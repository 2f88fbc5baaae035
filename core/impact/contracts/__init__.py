"""Comparers for API contracts. Each turns two versions of one into a list of changes."""
