"""The skills and AGENTS.md sections that steward installs for agents."""
