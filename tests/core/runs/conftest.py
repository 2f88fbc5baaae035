import pytest

from steward.core.runs.forges import http
from support.forge import TOKEN, MockForge


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr(http, "RETRY_PAUSES", (0, 0))


def serve(kind, project, monkeypatch):
    monkeypatch.setenv(f"{kind.upper()}_TOKEN", TOKEN)
    forge = MockForge(kind, project)
    yield forge
    forge.stop()


@pytest.fixture(params=["github", "gitlab"])
def forge(request, project, monkeypatch):
    yield from serve(request.param, project, monkeypatch)


@pytest.fixture
def github(project, monkeypatch):
    yield from serve("github", project, monkeypatch)


@pytest.fixture
def gitlab(project, monkeypatch):
    yield from serve("gitlab", project, monkeypatch)
