import pytest

from steward.core.knowledge.hub import layout, reminder, staging
from steward.hooks.install import hub as setup
from support.hub import Hub, signal
from support.project import wait_for


@pytest.fixture
def hub(guarded, tmp_path):
    hub = Hub.found(tmp_path)
    setup.join(guarded.repo, str(hub.remote), "shop")
    guarded.commit()
    guarded.git("switch", "-qc", "work")
    yield hub
    assert guarded.journal("alert") == []


def test_the_first_push_of_code_is_reminded_once_a_branch(guarded, hub):
    guarded.commit({"docs/more.md": "Prose.\n"})
    assert guarded.bash("git push").context == ""
    guarded.commit({"src/b.py": "total = 2\n"})
    assert guarded.bash("git stash push").context == ""
    reply = guarded.bash("git -C . push -u origin work")
    assert reply.decision == "pass" and "steward hub push" in reply.context
    assert guarded.bash("git push").context == reminder.at_finish(guarded.repo, ["src/b.py"]) == ""
    guarded.git("switch", "-qc", "next")
    assert "steward hub push" in reminder.at_finish(guarded.repo, ["src/b.py"])


def test_a_branch_that_gave_backflow_is_not_reminded(guarded, hub):
    guarded.commit({"src/b.py": "total = 2\n"})
    guarded.steward("hub", "push", "x", stdin=signal("shop", "x"))
    assert guarded.bash("git push").context == ""


def test_a_session_starts_a_pull_and_a_retry(guarded, hub):
    guarded.write({".wiki-context/staging/x.pending.yaml": signal("shop", "x")})
    hub.commit({"wiki/news.md": "# News\n"})
    hub.git("push", "-q", "origin", "main")
    guarded.event("SessionStart", source="startup")
    wait_for(lambda: (layout.clone(guarded.repo) / "wiki/news.md").exists())
    assert [each.state for each in staging.mirrored(guarded.repo)] == ["COMMITTED"]
