import subprocess
import sys

import pytest

from steward.core import context
from steward.core.knowledge.hub import layout
from support.agents import opaque
from support.knowledge import ENTRIES, FOLDER, join_hub, leaks, page
from support.project import Project

SECRET, WINDOW = f"{FOLDER}/plans/merger.md", f"{FOLDER}/window.md"
CONFIG = "rules: {batching: 'off'}\n"


@pytest.fixture
def shop(project):
    project.commit(ENTRIES)
    project.guard(".", config=CONFIG)
    yield project
    assert project.journal("alert") == []


def edit(project, path, new="x\n", **fields):
    """A whole tool call, carried out if the hooks let it."""
    payload = project.tool_payload("Write", {"file_path": str(project.root / path), "content": new}, **fields)
    reply = project.send(payload)
    if reply.decision == "pass":
        project.write({path: new})
        project.send(payload | {"hook_event_name": "PostToolUse", "tool_response": {}})
    return reply


def test_reads_above_the_clearance_are_denied_without_a_leak(shop):
    (shop.root / "src/link").symlink_to(f"../{SECRET}")
    commands = [
        f"cat {SECRET}",
        f"cd {FOLDER} && head plans/*.md",
        "cat src/link",
        f"sed -n 1,5p < {SECRET}",
        f"cp {SECRET} src/copy",
        f"cp -r {FOLDER} src/copy",
        f"ln {SECRET} src/same",
        f"pandoc {SECRET}",
        f"python3 -c \"print(open('{SECRET}').read())\"",
        "grep -ri zephyr .",
        "rg 'Zeph.r'",
        "rg '(nothing|else)?Zephyr'",
        "rg --passthru nothing",
        "rg -e nothing -e desk",
        "grep -rv nothing docs",
        "grep -r desk . | grep -v nothing",
        f"grep -r '' {FOLDER}",
        f"find {FOLDER} -name '*.md' -exec cat {{}} +",
        "git grep -n Zephyr",
        "git grep Zephyr -- ':!*.py'",
        f"git show HEAD:{SECRET}",
        f"git log -p -- {FOLDER}",
        f"sed -i s/secret/public/ {SECRET}",
        f"mv {SECRET} src/moved",
        f"mv {FOLDER}/plans src/moved",
    ]
    replies = {command: shop.bash(command) for command in commands}
    replies |= {"Read": shop.read_tool(SECRET), "Write": shop.write_tool(SECRET)}
    replies["Grep"] = shop.tool("Grep", {"pattern": "desk", "glob": "*.{py,md}"})
    assert [name for name, reply in replies.items() if reply.decision != "deny"] == []
    assert {record["rule"] for record in shop.journal("decision")} == {"knowledge"}
    assert not leaks(*(reply.reason for reply in replies.values()))


def test_searches_that_cannot_show_a_hidden_entry_pass(shop):
    commands = [
        "grep -rn 'def total' .",
        "grep -rn total . | grep -v test",
        "grep -r desk src",
        "grep -r --include='*.py' desk .",
        "grep -r --exclude-dir=plans desk .",
        "rg 'TODO|FIXME'",
        "rg --color never --sort path 'def (sub)?total'",
        "rg -t py desk",
        "rg desk -g '!docs'",
        "git grep -n subtotal",
        "git grep desk -- src",
        "git grep desk -- '*.py'",
        "git log -3",
        f"git diff --stat HEAD -- {SECRET}",
        f"ls -R {FOLDER}",
        f"cat {WINDOW}",
        f"pandoc {WINDOW}",
        "cp -r src /tmp/copy",
    ]
    assert [command for command in commands if shop.bash(command).decision != "pass"] == []
    assert shop.tool("Grep", {"pattern": "desk", "glob": "**/*.py"}).decision == "pass"
    assert shop.tool("Glob", {"pattern": "**/*.md"}).decision == "pass"


def test_another_worktrees_clearance_cannot_be_borrowed(shop, tmp_path):
    shop.git("worktree", "add", "-q", tmp_path / "boss")
    boss = Project(tmp_path / "boss")
    context.create(boss.repo, ["."])
    commands = (f"steward -C {boss.root} knowledge get merger", f"cd {boss.root}; steward knowledge search x")
    assert [shop.bash(command).decision for command in commands] == ["pass", "pass"]
    context.update(boss.repo, clearance="secret")
    assert [shop.bash(command).decision for command in commands] == ["deny", "deny"]


def test_a_read_within_the_clearance_is_a_retrieval(shop):
    context.update(shop.repo, clearance="secret")
    assert shop.read_tool(SECRET).decision == "pass"
    [retrieval] = shop.journal("retrieval")
    assert (retrieval["via"], retrieval["chunks"][0]["id"]) == ("read", "merger")
    assert shop.journal("decision")[-1]["trace_id"] == retrieval["trace_id"]


def test_direct_reads_can_be_turned_off(shop):
    shop.write({".steward/config.yaml": CONFIG + "knowledge: {direct_reads: false}"})
    for reply in (shop.read_tool(WINDOW), shop.bash(f"cat {WINDOW}"), shop.bash(f"rg days {FOLDER}")):
        assert (reply.decision, "search_knowledge" in reply.reason) == ("deny", True)
    assert shop.read_tool("src/a").decision == "pass"


def test_a_routing_map_that_lists_a_hidden_entry_is_not_read(shop):
    shop.steward("knowledge", "search", "refund")
    assert shop.read_tool(f"{FOLDER}/_index.yaml").decision == "pass"
    shop.write({WINDOW: page("Refund window", classification="secret")})
    assert shop.read_tool(f"{FOLDER}/_index.yaml").decision == "deny"
    assert shop.bash("grep -r 'path: window' docs").decision == "deny"


@pytest.mark.parametrize(
    "look",
    [
        lambda shop: shop.read_tool(WINDOW),
        lambda shop: shop.bash(f"cat {WINDOW}"),
        lambda shop: shop.bash("steward knowledge get window --json"),
        lambda shop: shop.tool("mcp__steward__get_knowledge", {"id": "window"}),
    ],
)
def test_an_edit_must_start_from_the_revision_last_seen(shop, look):
    look(shop)
    commit = shop.commit({WINDOW: page("Refund window", "20 days", id="window")})
    for reply in (edit(shop, WINDOW), shop.bash(f"echo more >> {WINDOW}")):
        assert (reply.decision, commit in reply.reason) == ("deny", True)
    assert edit(shop, f"{FOLDER}/refund.md").decision == "pass"
    look(shop)
    assert [edit(shop, WINDOW, text).decision for text in ("one\n", "two\n")] == ["pass", "pass"]
    assert edit(shop, WINDOW, "theirs\n", session_id="s2").decision == "pass"
    assert edit(shop, WINDOW).decision == "deny"


def test_an_edit_of_an_entry_that_changed_on_the_base_is_denied(shop):
    shop.commit()
    shop.git("branch", "work")
    shop.commit({WINDOW: "newer"})
    shop.git("checkout", "-q", "work")
    shop.read_tool(WINDOW)
    assert "Rebase on main" in edit(shop, WINDOW).reason


@pytest.mark.parametrize(
    ("written", "decision"), [({WINDOW: page("Mine", id="window")}, "pass"), ({}, "deny")]
)
def test_an_update_counts_as_seen_only_if_it_wrote(shop, written, decision):
    shop.read_tool(WINDOW)
    shop.write({WINDOW: page("Theirs", id="window")})
    call = opaque(shop, "steward knowledge update window --expected-revision abcdef0 < /tmp/new.md")
    shop.write(written)
    call.end()
    assert edit(shop, WINDOW).decision == decision


def test_update_obeys_the_write_set(shop):
    command = "steward knowledge update window --expected-revision abcdef0 < /tmp/new.md"
    assert shop.bash(command).decision == "pass"
    context.update(shop.repo, writable_paths=["src/"])
    assert "outside your write set" in shop.bash(command).reason


def test_a_session_starts_with_agents_md_and_the_public_map(shop):
    shop.write({"AGENTS.md": "Run the linter.\n"})
    told = shop.event("SessionStart").context
    assert all(part in told for part in ("Run the linter.", "4 entries", "welcome: Onboarding tour"))
    assert not any(part in told for part in ("Refund", "Start with the cart", *leaks(told)))
    assert "linter" not in shop.send(shop.payload("SessionStart", session_id="s2"), host="codex").context


def test_what_a_session_starts_with_is_capped(shop):
    many = {
        f"{FOLDER}/p{number}.md": page(f"Page {number}", classification="public") for number in range(400)
    }
    shop.write({"AGENTS.md": "A long line of advice.\n" * 1000, **many})
    told = shop.event("SessionStart").context
    assert len(told) <= 8000
    assert all(part in told for part in ("AGENTS.md goes on", "404 entries", "more."))


@pytest.mark.parametrize(
    ("prompt", "route"),
    [
        ("Change the refund windows to 30 days", '"Refund window"'),
        ("请支持部分退款", '"Refund"'),
        ("库存不对", '"库存扣减规则"'),
        ("fix the typo in the README", None),
        ("What is Orchid 兰花计划?", None),
    ],
)
def test_a_prompt_is_routed(shop, prompt, route):
    told = shop.event("UserPromptSubmit", prompt=prompt).context
    assert route in told if route else told == ""


def test_the_clone_of_the_hub_is_held_to_the_clearance_too(shop, tmp_path):
    join_hub(
        shop,
        tmp_path / "hub",
        {"open.md": page("Open"), "closed.md": page("Walrus", classification="secret")},
    )
    wiki = layout.wiki(shop.repo)
    commands = (
        f"cat {wiki}/open.md",
        "rg walrus",
        f"cat {wiki}/closed.md",
        "grep -ri walrus .",
        f"rg Walrus {wiki}",
    )
    assert [shop.bash(command).decision for command in commands] == ["pass", "pass", "deny", "deny", "deny"]


def test_the_request_for_a_denied_edit_does_not_show_the_entry(shop):
    shop.write_tool(SECRET)
    shop.tool("Edit", {"file_path": str(shop.root / SECRET), "old_string": "desk", "new_string": "x"})
    requests = shop.json("release", "list")
    assert len(requests) == 2
    assert not leaks(requests, *(shop.json("release", "show", request["id"]) for request in requests))


def test_a_call_that_touches_no_entry_loads_no_parser(shop):
    traced = [sys.executable, "-X", "importtime", Project.BIN / "steward"]
    command = [*traced, "explain", "--", "cat README.md > src/a"]
    imported = subprocess.run(command, cwd=shop.root, capture_output=True, text=True).stderr.split()
    assert "steward.hooks.knowledge.places" in imported
    assert "steward.core.knowledge.entry" not in imported
