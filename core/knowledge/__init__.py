"""Entries: their parser, index, checks and briefings."""
