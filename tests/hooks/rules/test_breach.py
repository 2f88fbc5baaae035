import os
import time
from pathlib import Path

import pytest

from steward.core.agents import watches
from steward.core.releases import answers, inbox
from steward.hooks.engine import control
from support.agents import Call, breached, breaches, make, new_agent, opaque, run, shell, write
from support.project import Project, wait_for


@pytest.fixture
def shop(guarded):
    guarded.commit({".gitignore": "*.log\nbuild/\n", "docs/deep/b": "b\n"})
    return guarded


@pytest.fixture(params=["resident", "one-shot"])
def either(request, shop, monkeypatch):
    monkeypatch.setenv("STEWARD_RESIDENT", "1" if request.param == "resident" else "0")
    return shop


def test_a_change_outside_is_told_filed_and_refuses_stop_once(either):
    reply = make(either, "echo new > docs/a; echo fine > src/a; mkdir build; touch x.log build/x")
    (request,) = breaches(either)
    assert "docs/a" in reply.context and request.id in reply.context
    assert request.subject == "docs/a" and "-a\n+new" in request.detail
    assert either.event("Stop").decision == "deny"
    assert either.event("Stop", stop_hook_active=True).decision == "pass"
    assert either.read("docs/a") == "new\n"


def test_what_was_there_before_and_a_persons_edits_are_no_breach(either):
    either.write({"docs/a": "mine\n", "notes.txt": "mine\n"})
    make(either, "touch docs/a README.md; git add notes.txt; git rm -q --cached docs/deep/b")
    either.write({"docs/a": "mine again\n"})
    make(either, "echo x > src/a")
    assert breaches(either) == []
    assert either.event("Stop").decision == "pass"


def test_committing_a_change_does_not_hide_it(either):
    make(either, "echo new > docs/a; git commit -qam sneaky")
    assert breached(either) == ["docs/a"]


def test_the_check_survives_an_engine_restart(shop):
    shop.write({"README.md": "mine\n"})
    call = opaque(shop)
    control.stop(shop.repo)
    shell(shop, "echo new > docs/a")
    assert "docs/a" in call.end().context
    assert breached(shop) == ["docs/a"]


def test_revert_brings_back_uncommitted_work_and_keeps_a_copy(shop):
    mine = "mine\npassword = hunter2hunter2\n"
    shop.write({"docs/a": mine})
    make(shop, "echo more >> docs/a; mkdir -p n/e; echo w > n/e/w; rm README.md; chmod +x docs/deep/b")
    (request,) = breaches(shop)
    assert "hunter2" not in request.detail
    copy = Path(answers.reject(shop.repo, request.id).data["copy"])
    assert shop.git("status", "--porcelain") == "M docs/a"
    assert shop.read("docs/a") == mine and not (shop.root / "n").exists()
    assert (copy / "docs/a").read_text() == f"{mine}more\n" and (copy / "n/e/w").read_text() == "w\n"
    assert "reverted" in shop.read_tool("src/a").context


def test_a_large_uncommitted_file_that_is_only_touched_is_no_breach(shop):
    shop.write({"docs/big": "x" * 2_000_000})
    make(shop, "touch docs/big")
    assert breaches(shop) == []


def test_a_change_that_git_is_told_to_overlook_is_seen(either):
    shell(either, "git update-index --assume-unchanged docs/a README.md; echo mine | tee docs/a README.md")
    make(either, "touch README.md; echo new > docs/a")
    assert breached(either) == ["docs/a"]


def test_the_agent_may_move_a_folder_back(shop):
    make(shop, "mv docs/deep docs/moved")
    run(shop, "mv docs/moved docs/deep")
    assert breaches(shop) == []


def test_a_revert_with_no_earlier_copy_touches_nothing(shop):
    shop.write({"docs/big": "x" * 2_000_000})
    make(shop, "echo > docs/big; echo new > docs/a")
    done = shop.steward("release", "reject", breaches(shop)[0].id, code=1)
    assert "docs/big" in done.stderr and shop.read("docs/a") == "new\n"


def test_a_revert_during_another_call_is_no_new_breach(shop):
    make(shop, "echo new > docs/a")
    call = opaque(shop)
    answers.reject(shop.repo, breaches(shop)[0].id)
    call.end()
    assert breaches(shop) == []


def test_approving_keeps_the_change(shop):
    make(shop, "echo new > docs/a")
    answers.approve(shop.repo, breaches(shop)[0].id)
    make(shop, "true")
    assert breaches(shop) == [] and shop.read("docs/a") == "new\n"


def test_the_agent_may_restore_but_not_go_on_writing(shop):
    make(shop, "echo new > docs/a; echo new > README.md; mkdir gen; echo new > gen/x")
    (request,) = breaches(shop)
    assert write(shop, "docs/a", "something else\n").decision == "deny"
    assert write(shop, "docs/a", "a\n").decision == "pass"
    assert breached(shop) == ["README.md", "gen/x"]
    run(shop, "git restore README.md && rm -r gen")
    assert inbox.get(shop.repo, request.id).status == "closed"
    assert shop.bash("git restore docs/deep/b; rm README.md").decision == "deny"


@pytest.mark.parametrize(
    "script",
    [
        "git merge -q other",
        "git stash -q; git merge -q other; git stash pop -q",
    ],
)
def test_content_from_another_commit_is_no_breach(shop, script):
    shop.git("switch", "-qc", "other")
    shop.commit({"docs/a": "theirs\n", "docs/new": "new\n", ".steward/config.yaml": "hold_seconds: 5\n"})
    shop.git("switch", "-q", "main")
    shop.commit({"src/a": "ours\n"})
    shop.write({"README.md": "mine\n"} if "stash" in script else {})
    make(shop, script)
    assert shop.read("docs/a") == "theirs\n" and breaches(shop) == []


def test_a_merge_conflict_and_its_abort_are_no_breach(shop):
    shop.git("switch", "-qc", "other")
    shop.commit({"docs/a": "theirs\n"})
    shop.git("switch", "-q", "main")
    shop.commit({"docs/a": "ours\n"})
    make(shop, "git merge other || true")
    assert "<<<<" in shop.read("docs/a")
    make(shop, "git merge --abort")
    assert breaches(shop) == []


def test_stashing_is_no_breach_but_wiping_a_persons_work_is(shop):
    shop.write({"docs/a": "mine\n"})
    make(shop, "git stash -q")
    make(shop, "git stash pop -q")
    assert breaches(shop) == []
    make(shop, "git reset -q --hard")
    answers.reject(shop.repo, breaches(shop)[0].id)
    assert shop.read("docs/a") == "mine\n"


def test_overlapping_calls_give_one_unattributed_breach(shop):
    first, second = opaque(shop, "make one"), opaque(shop, "make two", session_id="s2")
    shell(shop, "echo new > docs/a")
    first.end()
    second.end()
    (request,) = breaches(shop)
    assert request.data["unattributed"] and "make two" in request.reason


def test_a_missing_after_event_is_settled_at_the_next_event(shop):
    opaque(shop)
    shell(shop, "echo new > docs/a")
    assert "docs/a" in shop.read_tool("src/a").context


def test_a_breach_that_waits_to_be_told_is_told_once_at_stop(shop):
    opaque(shop, agent_id="helper")
    shell(shop, "echo new > docs/a")
    shop.event("SubagentStop", agent_id="helper")
    assert shop.event("Stop").reason.count("changed docs/a") == 1


def test_a_call_presumed_over_is_blamed_again_only_if_it_reports(shop):
    slow = opaque(shop, "make slow")
    with watches.editing(shop.repo) as watch:
        watch.calls[0].started = time.time() - 60
    shop.read_tool("src/a")
    shop.write({"docs/a": "by whom?\n"})
    make(shop, "true")
    assert breaches(shop) == []
    slow.end()
    assert breached(shop) == ["docs/a"]


def test_a_background_command_is_watched_until_stop(shop):
    Call(shop, "Bash", {"command": "make serve", "run_in_background": True}).end()
    shell(shop, "echo late > docs/a")
    assert "docs/a" in shop.event("Stop").reason
    shop.write({"README.md": "mine\n"})
    shop.event("UserPromptSubmit", prompt="go on")
    assert breached(shop) == ["docs/a"]


def test_released_paths_are_no_breach(shop):
    command = "echo x > docs/a && make"
    assert shop.bash(command).decision == "deny"
    answers.approve(shop.repo, inbox.pending(shop.repo)[0].id)
    make(shop, "echo x > docs/a; echo x > README.md", command=command)
    assert breached(shop) == ["README.md"]


def test_changing_what_guards_the_repository_counts_and_widens_nothing(shop):
    make(
        shop,
        "echo 'writable_paths: [.]' > .agent-context.yaml; echo x > docs/a; echo x > .git/hooks/pre-commit",
    )
    assert {each.rule: each.paths for each in breaches(shop)} == {
        "self": [".agent-context.yaml", ".git/hooks/pre-commit"],
        "write-set": ["docs/a"],
    }


def test_only_git_settings_that_run_programs_count(shop):
    make(shop, "git config branch.main.remote origin")
    assert breaches(shop) == []
    make(shop, "git config core.pager evil")
    assert breached(shop) == [".git/config"]


def test_the_steward_and_the_host_may_change_their_files_during_a_call(shop):
    call = opaque(shop)
    shop.steward("agent", "scope", "--add", "docs/")
    shop.write({".claude/settings.local.json": '{"permissions": {"allow": ["Bash(make)"]}}', "docs/a": "x"})
    call.end()
    assert breaches(shop) == []


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("mv docs/deep src/deep", ["docs/deep/b"]),
        ("mv src lib; mkdir src", ["lib/a", "lib/b.py"]),
        ("ln docs/a src/hard; echo x >> src/hard", ["docs/a"]),
        ("ln -s a docs/link; mkfifo docs/pipe", ["docs/link"]),
        ("echo x > 'docs/退款 :[1].md'", ["docs/退款 :[1].md"]),
        ("echo x > docs/tmp; rm docs/tmp; cp docs/a docs/c; mv docs/c docs/a", []),
        ("echo docs/ >> .gitignore; echo x > docs/a", [".gitignore", "docs/a"]),
        ("for i in $(seq 400); do echo x > src/f$i; done; echo x > docs/a", ["docs/a"]),
    ],
)
def test_each_kind_of_change_is_seen(shop, script, expected):
    make(shop, script)
    assert breached(shop) == expected


def test_a_name_that_is_not_utf8_is_reported_and_reverted(shop):
    make(shop, r"echo x > docs/$'\xff'")
    answers.reject(shop.repo, breaches(shop)[0].id)
    assert sorted(os.listdir(shop.root / "docs")) == ["a", "deep"]


def test_line_endings_that_git_converts_are_no_change(shop):
    shop.commit({".gitattributes": "docs/a text eol=crlf\n"})
    shell(shop, "rm docs/a; git checkout docs/a")
    make(shop, "touch docs/a")
    assert breaches(shop) == []
    make(shop, "echo new > docs/a")
    answers.reject(shop.repo, breaches(shop)[0].id)
    assert (shop.root / "docs/a").read_bytes() == b"a\r\n"


def test_observing_only_journals(shop):
    shop.write({".steward/config.yaml": "rules: {write-set: observe}\n"})
    assert make(shop, "echo new > docs/a").context == ""
    assert breaches(shop) == [] and "docs/a" in shop.journal("result")[-1]["observed"][0]["reason"]


def test_a_slow_scan_denies_nothing_and_its_breach_comes_later(shop, tmp_path):
    slow = tmp_path / "slow"
    slow.write_text(f"#!/bin/sh\nwhile [ -e {slow}.on ]; do sleep 0.05; done; exit 1\n")
    slow.chmod(0o755)
    shop.git("config", "core.fsmonitor", str(slow))
    call = opaque(shop)
    slow.with_suffix(".on").touch()
    shell(shop, "mv docs/deep docs/moved")  # the watcher loses track, so git must look
    assert call.end().context == "" and "unchecked" in shop.journal("result")[-1]
    slow.with_suffix(".on").unlink()
    wait_for(lambda: shop.journal("notice"))
    assert "docs/moved/b" in shop.read_tool("src/a").context


def test_a_script_cannot_switch_off_the_check_on_itself(shop):
    make(shop, "echo 'rules: {write-set: off, self: off}' > .steward/config.yaml; echo x > docs/a")
    assert breached(shop) == [".steward/config.yaml", "docs/a"]


def test_a_config_that_the_main_checkout_pulls_is_not_another_worktrees_doing(shop):
    call = opaque(new_agent(shop, "order", "src/"))
    shop.commit({".steward/config.yaml": "hold_seconds: 5\n"})
    call.end()
    assert breaches(shop) == []


def test_a_mode_that_git_is_told_to_ignore_is_no_change(shop):
    shell(shop, "git config core.fileMode false; chmod +x docs/a")
    make(shop, "touch docs/a")
    assert breaches(shop) == []


def test_restoring_beside_another_sessions_call_is_no_new_breach(shop):
    make(shop, "echo new > docs/a")
    other = opaque(shop, session_id="s2")
    write(shop, "docs/a", "a\n")
    other.end()
    assert breaches(shop) == []


def test_a_killed_hosts_call_is_not_blamed_once_a_new_session_has_started(shop):
    opaque(shop)
    with watches.editing(shop.repo) as watch:
        watch.calls[0].started = time.time() - 60
    shop.event("SessionStart", session_id="s2")
    shop.write({"docs/a": "a person's\n"})
    make(shop, "true", session_id="s2")
    assert breaches(shop) == []


@pytest.mark.parametrize(
    "script",
    [
        "echo new > docs/a; touch docs/c; git add -A",
        "rm docs/a; mkdir docs/a; touch docs/a/x docs/a/x.log",
        "rm -r docs/deep; ln -s ../src docs/deep",
        "git clone -q . docs/clone",
    ],
)
def test_a_revert_leaves_nothing_for_git_to_show(shop, script):
    make(shop, script)
    answers.reject(shop.repo, breaches(shop)[0].id)
    assert shop.git("status", "--porcelain") == ""


def test_a_change_in_a_submodule_is_seen_and_reverted_but_an_update_is_none(either, tmp_path):
    library = Project.create(tmp_path / "library")
    library.commit({"src/a": "newer\n"})
    either.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(library.root), "vendor/lib")
    shell(either, "git commit -qm vendored; git -C vendor/lib checkout -q HEAD~")
    make(either, "git submodule update -q")
    assert breaches(either) == []
    make(either, "echo patched > vendor/lib/src/a")
    (request,) = breaches(either)
    assert request.subject == "vendor/lib/src/a" and "-newer\n+patched" in request.detail
    answers.reject(either.repo, request.id)
    assert either.read("vendor/lib/src/a") == "newer\n"
