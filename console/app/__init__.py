"""The Textual application: its frame, and what every tab stands on."""
