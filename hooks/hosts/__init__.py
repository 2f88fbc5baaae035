"""One adapter for each agent host."""
