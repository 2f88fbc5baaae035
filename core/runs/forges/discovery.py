"""Finding the forge behind a clone's remote."""

import os
import re
from collections.abc import Generator
from contextlib import closing, contextmanager
from urllib.parse import urlsplit

import httpx2

from ... import config
from ...errors import StewardError
from ...repo import Repo
from .. import remote as remotes
from ..remote import Remote
from . import tokens
from .forge import Forge
from .gitea import Gitea
from .github import GitHub
from .gitlab import GitLab
from .http import Api

# From the environment and never the config, so that a branch cannot choose where the token goes.
URL_VARIABLE = "STEWARD_FORGE_URL"
_CLIENTS = {"gitea": (Gitea, "/api/v1"), "gitlab": (GitLab, "/api/v4"), "github": (GitHub, "/api/v3")}
_KNOWN_HOSTS = {"github.com": "github", "gitlab.com": "gitlab", "codeberg.org": "gitea", "gitea.com": "gitea"}
_SSH_HOSTS = {
    "https://ssh.github.com": "https://github.com",
    "https://altssh.gitlab.com": "https://gitlab.com",
}


class NoForge(StewardError):
    """The repository has no remote on a forge that steward knows."""


def remote_of(repo: Repo) -> Remote:
    if found := remotes.find(repo.root, config.load(repo).runs.remote):
        return found
    hint = "Add one with `git remote add origin URL`. `steward runs review` with no number needs none."
    raise NoForge("This repository has no remote on a forge.", hint)


@contextmanager
def connect(repo: Repo) -> Generator[Forge]:
    settings = config.load(repo).runs
    remote = remote_of(repo)
    site = _given_site() or _SSH_HOSTS.get(remote.origin, remote.origin)
    project = remote.path.removeprefix(f"{urlsplit(site).path}/".lstrip("/"))
    host = urlsplit(site).hostname or ""
    kind = "gitea" if settings.forge == "forgejo" else settings.forge
    kind = kind or _KNOWN_HOSTS.get(host) or _probe(site, project, settings.forge_timeout_seconds)
    if kind != "gitlab":
        site, project = _without_folder(site, project)
    client, api_path = _CLIENTS[kind]
    url = "https://api.github.com" if host == "github.com" else site + api_path
    name, token = tokens.find(kind, host)
    with closing(Api(url, settings.forge_timeout_seconds, token, name)) as api:
        yield client(api, remote, project)


def _given_site() -> str:
    site = os.environ.get(URL_VARIABLE, "").strip().rstrip("/")
    if site and not re.fullmatch(r"https?://([\w.-]+|\[[0-9a-fA-F:]+\])(:\d{1,5})?(/[\w./-]*)?", site):
        raise StewardError(
            f"{URL_VARIABLE} is not a forge's address.", "Write it as https://git.example.com."
        )
    return site


def _without_folder(site: str, project: str) -> tuple[str, str]:
    """Only GitLab has subgroups. Elsewhere, what stands before owner/repo is the folder the forge is served from."""
    *folders, owner, name = project.split("/")
    return "/".join([site, *folders]), f"{owner}/{name}"


def _probe(site: str, project: str, seconds: float) -> str:
    """Ask without a token. Each forge answers its own API in JSON, even to refuse a stranger."""
    addresses = {
        "gitea": f"{_without_folder(site, project)[0]}/api/v1/version",
        "gitlab": f"{site}/api/v4/version",
        "github": f"{site}/api/v3/meta",
    }
    with closing(Api(site, seconds)) as api:
        for kind, address in addresses.items():
            response = api.follow("GET", httpx2.URL(address)).response
            if response.is_server_error or response.status_code == 429:
                response = api.send("GET", httpx2.URL(address)).response
            if "x-github-request-id" in response.headers:
                return "github"
            if response.status_code in (200, 401, 403) and "json" in response.headers.get("content-type", ""):
                return kind
    hint = f"Set runs.forge in the config, or {URL_VARIABLE} if its web address differs from the remote's."
    raise NoForge(f"{site} does not answer as GitHub, GitLab or Gitea.", hint)
