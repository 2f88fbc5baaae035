"""Where several files could define a thing, the nearest one is meant."""

import posixpath


def shared_depth(one: str, other: str) -> int:
    """How many folders two paths share from the root."""
    return posixpath.commonpath([f"/{one}", f"/{other}"]).rstrip("/").count("/")
