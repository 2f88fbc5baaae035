from steward.core import context
from support.agents import new_agent, write
from support.project import Project


def test_a_second_live_session_may_read_but_not_write(guarded):
    order = new_agent(guarded, "order", "src/")
    order.event("SessionStart", session_id="first")
    assert "Session first" in order.write_tool("src/a", session_id="second").reason
    assert order.read_tool("src/a", session_id="second").decision == "pass"
    assert order.write_tool("src/a", session_id="first", agent_id="helper").decision == "pass"
    order.event("SessionEnd", session_id="first")
    assert order.write_tool("src/a", session_id="second").decision == "pass"
    order.event("SessionStart", session_id="first")
    assert "Session second" in order.write_tool("src/b.py", session_id="first").reason
    guarded.steward("agent", "vacate", "order")
    assert order.write_tool("src/b.py", session_id="third").decision == "pass"


def test_two_writers_in_the_main_checkout_are_only_warned_of(guarded):
    write(guarded, "src/a", "1\n", session_id="first")
    guarded.read_tool("src/a", session_id="second")
    assert guarded.json("agent", "list")[0]["warnings"] == []
    assert write(guarded, "src/b.py", "2\n", session_id="second").decision == "pass"
    assert "2 live sessions write in the main checkout" in guarded.steward("agent", "list").stderr


def test_pausing_denies_writes_until_resumed(guarded):
    guarded.steward("agent", "pause", "agent-1")
    assert "paused" in guarded.bash("make").reason
    assert guarded.bash("ls").decision == "pass"
    guarded.steward("agent", "resume", "agent-1")
    assert "resumed" in guarded.write_tool("src/a").context


def test_a_hosts_worktree_inherits_the_write_set_and_is_cleared_up(guarded):
    context.update(guarded.repo, writable_paths=["api/"], clearance="public")
    guarded.event("SessionStart")
    guarded.git("worktree", "add", "-q", ".claude/worktrees/w")
    made = Project(guarded.root / ".claude/worktrees/w")
    assert write(made, "api/a.proto", "x\n", agent_id="helper").decision == "pass"
    assert made.write_tool("src/a", agent_id="helper").decision == "deny"
    assert context.load(made.repo).clearance == "public"
    guarded.event("WorktreeRemove", worktree_path=str(made.root))
    assert guarded.json("agent", "lease", "list") == guarded.json("release", "list") == []


def test_a_session_that_starts_in_its_hosts_worktree_inherits_too(guarded):
    guarded.git("worktree", "add", "-q", ".claude/worktrees/w")
    made = Project(guarded.root / ".claude/worktrees/w")
    made.event("SessionStart")
    assert context.load(made.repo).writable_paths == ["src/"]
