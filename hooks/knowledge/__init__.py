"""Knowledge as agents meet it: the MCP server, and what the knowledge rules share."""
