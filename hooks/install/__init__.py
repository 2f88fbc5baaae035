"""Putting steward into a repository and its hosts' settings, and taking it out again."""
