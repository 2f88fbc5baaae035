import time

from steward.core.journal.writer import journal_of


def changes(result):
    return [(each["subject"], each["was"], each["now"]) for each in result["changed"]]


def test_the_same_settings_change_nothing_and_nothing_is_recorded(guarded):
    guarded.write({".steward/config.yaml": "batching: {step_seconds: 0.02}"})
    for name in "abcc":
        guarded.read_tool(name)
        time.sleep(0.03)
    guarded.write_tool("docs/a")
    guarded.bash("cat > src/n <<E\nrm docs/a\nE\n")
    before = guarded.journal()
    assert guarded.json("replay") == {"judged": 6, "changed": [], "unjudged": []}
    assert guarded.journal() == before
    guarded.write({"other.yaml": "rules: {batching: off}"})
    assert changes(guarded.json("replay", "--config", "other.yaml")) == [("c", "deny", "pass")]


def test_another_write_set(guarded):
    guarded.write_tool("src/a")
    guarded.bash("touch a", cwd=str(guarded.root / "docs"))
    guarded.bash("ls")
    result = guarded.json("replay", "--writable", "docs/")
    assert changes(result) == [("src/a", "pass", "deny"), ("touch a", "deny", "pass")]
    assert "2 would change" in guarded.steward("replay", "--writable", "docs/").stdout


def test_a_long_journal_is_judged_in_order_on_several_cores(guarded):
    who = {"kind": "decision", "worktree": str(guarded.root), "tool": "Bash", "action": "shell", "rule": ""}
    commands = [f"touch {'docs' if n % 700 == 0 else 'src'}/{n}" for n in range(2500)]
    journal_of(guarded.repo).extend({**who, "subject": command, "verdict": "pass"} for command in commands)
    result = guarded.json("replay")
    assert (result["judged"], changes(result)) == (
        2500,
        [(command, "pass", "deny") for command in commands[::700]],
    )


def test_a_new_team_rule_and_what_cannot_be_judged(guarded):
    guarded.bash("npm publish")
    guarded.write_tool("src/a", "print(1)")
    guarded.send(b"{broken")
    rules = "team_rules:\n- {name: a, message: No., command: npm publish}\n- {name: b, message: No., content: print}"
    guarded.write({"try.yaml": rules})
    result = guarded.json("replay", "--config", "try.yaml")
    assert changes(result) == [("npm publish", "pass", "deny")]
    assert ["content" in each["reason"] for each in result["unjudged"]] == [True, False]


def test_a_command_whose_paths_were_in_its_content_is_judged_by_those_recorded(guarded):
    guarded.bash("apply_patch <<E\n*** Begin Patch\n*** Add File: docs/n\n+x\n*** End Patch\nE")
    assert guarded.json("replay")["changed"] == []
    assert guarded.json("replay", "--writable", "docs/")["changed"][0]["now"] == "pass"
