import pytest

from steward.core import config, yamlio
from steward.core.errors import StewardError
from steward.hooks.install import hub as setup
from steward.hooks.install.removal import uninstall
from support.hub import Hub
from support.project import Project


def test_init_makes_one_commit_even_for_someone_git_does_not_know(project, home):
    (home / ".gitconfig").write_text("[user]\nuseConfigOnly = true\n")
    for _ in range(2):
        project.steward("hub", "init", "../知识 库")
    hub = Project(project.root.with_name("知识 库"))
    assert {"AGENTS.md", "wiki", "signals", "outputs"} <= set(
        hub.git("ls-tree", "--name-only", "HEAD").split()
    )
    assert (hub.git("rev-list", "--count", "HEAD"), hub.git("status", "--porcelain")) == ("1", "")
    assert (hub.root / ".claude/skills/steward-wiki/SKILL.md").exists()


@pytest.mark.parametrize(("forge", "folder"), [("github", ".github/workflows"), ("gitlab", ".gitlab/ci")])
def test_ci_jobs_digest_and_run_both_loops(tmp_path, forge, folder):
    report = setup.init(tmp_path / "hub", forge)
    jobs = {path.stem: path.read_text() for path in (tmp_path / "hub" / folder).iterdir()}
    assert all(yamlio.parse(text, name) and "@ $STEWARD_SOURCE" in text for name, text in jobs.items())
    assert "steward hub digest" in jobs["steward-digest"]
    assert all(
        f"steward health {loop} --scheduled --commit" in jobs[f"steward-{loop}"]
        for loop in ("daily", "weekly")
    )
    assert "STEWARD_SOURCE" in report.steps[0]
    assert Project(tmp_path / "hub").git("status", "--porcelain") == ""


def test_join_keeps_what_people_wrote(project, tmp_path):
    hub = Hub.found(tmp_path)
    settings = "# ours\nhold_seconds: 5  # short\n"
    project.commit({"AGENTS.md": "# Ours\r\n\r\nBe kind.\r\n", ".steward/config.yaml": settings})
    for name in ("first", "billing", "billing"):
        report = project.json("hub", "join", "../../hub.git", "--service", name, cwd="src")
    assert {each["action"] for each in report["files"]} == {"keep"}
    assert config.load(project.repo).hub.url == str(hub.remote)
    assert project.read(".steward/config.yaml").startswith(settings)
    agents = (project.root / "AGENTS.md").read_bytes()
    assert agents.startswith(b"# Ours\r\n\r\nBe kind.\r\n") and agents.count(b"steward:begin") == 1
    assert list((project.root / ".wiki-context/staging").iterdir()) == []
    assert (project.root / ".agents/skills/steward-dev/SKILL.md").exists()


def test_uninstall_takes_the_section_out_along_with_the_skill_that_it_names(project, tmp_path):
    project.commit({"AGENTS.md": "# Ours\n"})
    setup.join(project.repo, setup.init(tmp_path / "hub").hub, "billing")
    uninstall(project.repo)
    assert project.read("AGENTS.md") == "# Ours\n"
    assert list(project.root.glob("*/skills/*")) == []


def test_a_colleagues_clone_needs_no_join(tmp_path):
    billing = Hub.found(tmp_path).joined_by("billing")
    billing.commit()
    billing.git("clone", "-q", ".", "../colleague")
    assert Project(tmp_path / "colleague").json("hub", "status")["behind"] is False


@pytest.mark.parametrize(
    ("address", "service", "said"),
    [
        ("nowhere", "billing", "There is no hub at"),
        ("shop", "billing", "is not a hub"),
        ("hub", "../x", "service"),
        ("https://me:hunter2@127.0.0.1/hub.git", "billing", "holds a password"),
    ],
)
def test_a_refused_join_changes_nothing(project, tmp_path, monkeypatch, address, service, said):
    setup.init(tmp_path / "hub")
    monkeypatch.chdir(tmp_path)
    with pytest.raises(StewardError, match=said):
        setup.join(project.repo, address, service)
    assert project.git("status", "--porcelain", "--ignored") == ""
