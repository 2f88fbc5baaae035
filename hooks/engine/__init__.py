"""The engine: from a payload to an answer, resident or one-shot."""
