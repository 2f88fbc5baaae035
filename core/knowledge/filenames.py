"""Where entries are kept, and what their files are called. Every hook call loads this, so it imports nothing."""

KNOWLEDGE_FOLDER = "docs/knowledge"
SUFFIXES = (".md", ".markdown")
MAP_FILE = "_index.yaml"
