"""Whatever waits for a person, and what their answers allow."""
