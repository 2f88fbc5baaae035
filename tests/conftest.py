import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from steward.core import store
from steward.core.journal import writer
from steward.hooks.agent_shell import AGENT_VARIABLES
from support.project import GIT_CONFIG, Project, stop_engines

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """A scratch HOME and an environment with no host, forge or CI in it."""
    folder = tmp_path_factory.mktemp("home")
    (folder / ".gitconfig").write_text(GIT_CONFIG)
    foreign = ("GIT_", "GITHUB_", "GITLAB_", "GITEA_", "GH_", "CI_", "XDG_", "CLAUDE", "STEWARD_")
    for name in list(os.environ):
        if name in (*AGENT_VARIABLES, "CI", "NO_COLOR", "EDITOR", "VISUAL") or name.startswith(foreign):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("PATH", f"{Project.BIN}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    return folder


@pytest.fixture(autouse=True)
def open_files(monkeypatch):
    """A process keeps each repository's journal and store open, and a test run sees thousands."""
    monkeypatch.setattr(writer, "_journals", {})
    monkeypatch.setattr(store, "_thread", store._Thread())


@pytest.fixture
def project(tmp_path, home):
    """A git repository with one commit, in which steward is not installed."""
    yield Project.create(tmp_path / "shop")
    stop_engines(tmp_path, home)


@pytest.fixture
def guarded(project):
    """That repository with the launcher in place and the write set src/."""
    project.guard("src/")
    return project


@pytest.fixture(scope="session")
def shared_data():
    """Public test data, which is kept beside the checkout and not in it."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public test data is not beside this checkout")
    return folder
