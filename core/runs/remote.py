"""Which project on which server a clone belongs to."""

import re
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from .. import git

_SCP_LIKE = re.compile(r"(?:[^@/]+@)?([^:/\\]{2,}):(?!//)(.+)")


class Remote(NamedTuple):
    name: str
    origin: str  # the web server, as scheme://host[:port]
    path: str  # owner/repo, after any folder that the forge is served from

    @property
    def host(self) -> str:
        return urlsplit(self.origin).hostname or ""


def find(root: Path, preferred: str = "origin") -> Remote | None:
    """The remote called `preferred`, else the first that is on a server."""
    listed = git.ask(root, "config", "--get-regexp", r"^remote\..*\.url$") or ""
    urls = {key[7:-4]: url for key, _, url in (line.partition(" ") for line in listed.splitlines())}
    names = [preferred] if preferred in urls else list(urls)
    return next(filter(None, (parse(name, urls[name]) for name in names)), None)


def parse(name: str, url: str) -> Remote | None:
    """None for a remote that is a folder. Any user name and password are left out."""
    if short := _SCP_LIKE.fullmatch(url):
        url = f"ssh://{short[1]}/{short[2]}"
    try:
        parts = urlsplit(url)
        host, port = parts.hostname, parts.port
    except ValueError:
        return None
    path = unquote(parts.path).strip("/").removesuffix(".git")
    if not host or parts.scheme == "file" or not re.fullmatch(r"[^/]+(/[^/]+)+", path):
        return None
    host = f"[{host}]" if ":" in host else host
    if parts.scheme in ("http", "https"):
        return Remote(name, f"{parts.scheme}://{host}{f':{port}' if port else ''}", path)
    return Remote(name, f"https://{host}", path)
