import json

import pytest

from steward.hooks.call import PASS, Verdict
from steward.hooks.hosts.registry import HOSTS, adapter_for

NESTED = {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": "不"}
DENIALS = {
    **{
        host: ({"hookSpecificOutput": NESTED}, "", 0)
        for host in ("claude", "qoder", "trae", "codex", "opencode")
    },
    "gemini": ({"decision": "deny", "reason": "不"}, "", 0),
    "cursor": ({"permission": "deny", "user_message": "不", "agent_message": "不"}, "", 0),
    "copilot": ({"permissionDecision": "deny", "permissionDecisionReason": "不"}, "不", 2),
}


def answer(host, event, verdict, payload=None):
    return adapter_for(host, payload).answer(event, verdict)


@pytest.mark.parametrize("outcome", ["deny", "error"])
@pytest.mark.parametrize("host", HOSTS)
def test_a_denial_has_the_hosts_own_form_and_no_other_key(host, outcome):
    stdout, stderr, code = answer(host, "PreToolUse", Verdict(outcome, "write-set", "不"))
    assert stdout.isascii()
    assert (json.loads(stdout), stderr, code) == DENIALS[host]


@pytest.mark.parametrize("verdict", [PASS, Verdict("released")])
@pytest.mark.parametrize("host", HOSTS)
def test_no_objection_is_silence_except_on_cursor(host, verdict):
    assert answer(host, "PreToolUse", verdict) == (
        '{"permission": "allow"}' if host == "cursor" else "",
        "",
        0,
    )


@pytest.mark.parametrize("host", HOSTS)
def test_ask_is_a_denial_where_the_host_would_run_the_call(host):
    stdout = answer(host, "PreToolUse", Verdict("ask", reason="why")).stdout
    assert ('"ask"' if host in ("claude", "qoder", "trae", "copilot") else '"deny"') in stdout


@pytest.mark.parametrize("host", HOSTS)
def test_context_carries_no_decision(host):
    stdout = answer(host, "PostToolUse", Verdict("remind", context="mind")).stdout
    assert "mind" in stdout
    assert "ecision" not in stdout


def test_context_names_the_event_that_fired():
    told = Verdict("remind", context="mind")
    failure = {"hook_event_name": "PostToolUseFailure"}
    assert '"PostToolUseFailure"' in answer("claude", "PostToolUse", told, failure).stdout
    assert '"AfterTool"' in answer("gemini", "PostToolUse", told).stdout
    assert "PostToolUse" not in adapter_for("copilot", failure).hears_context


def test_qoders_ide_gets_feedback_and_a_short_hold():
    ide, cli = adapter_for("qoder", {}), adapter_for("qoder", {"permission_mode": "default"})
    told = Verdict("remind", context="mind")
    assert ["feedback" in each.answer("PostToolUse", told).stdout for each in (ide, cli)] == [True, False]
    assert ide.max_hold_seconds < 30 < cli.max_hold_seconds


def test_a_refused_stop_and_an_error_that_traps_nobody():
    refusal = Verdict("deny", reason="why")
    assert json.loads(answer("claude", "Stop", refusal).stdout) == {"decision": "block", "reason": "why"}
    assert json.loads(answer("cursor", "Stop", refusal).stdout) == {"followup_message": "why"}
    assert answer("claude", "UserPromptSubmit", Verdict("error", reason="why")) == ("", "", 0)
