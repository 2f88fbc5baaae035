"""Reading a Markdown page for what the health loops compare."""
