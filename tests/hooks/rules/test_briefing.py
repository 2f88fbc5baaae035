import pytest

from support.knowledge import join_hub, page

WIKI = {
    "refund.md": page("Refund", "Money back.", id="term-refund", kind="term", cn="退款"),
    "orchid.md": page("Orchid", classification="secret"),
}
ANSWERS = "".join(
    f"{key}: {{entries: [term-refund]}}\n" for key in ("touches", "definitions", "decisions", "terms")
)


@pytest.fixture
def service(project, tmp_path):
    project.guard(".", config="rules: {batching: 'off', backflow: 'off'}\n")
    join_hub(project, tmp_path / "hub", WIKI)
    yield project
    assert project.journal("alert") == []


def test_code_waits_for_the_answers_which_count_for_the_branch(service):
    assert "knowledge task" in service.event("UserPromptSubmit", prompt="增加退款功能").context
    assert "knowledge answer" in service.write_tool("src/new.py").reason
    assert service.bash("echo 1 > src/new.py").decision == "deny"
    assert [service.write_tool("docs/plan.md").decision, service.bash("pytest").decision] == ["pass", "pass"]
    service.steward("knowledge", "answer", stdin=ANSWERS)
    service.event("UserPromptSubmit", prompt="more refunds", session_id="s2")
    assert service.write_tool("src/new.py", session_id="s2").decision == "pass"
    service.git("checkout", "-q", "-b", "next")
    service.event("UserPromptSubmit", prompt="more refunds")
    assert service.write_tool("src/new.py").decision == "deny"
    assert service.journal("request") == []


def test_it_gives_up_after_three_denials(service):
    service.event("UserPromptSubmit", prompt="add refunds")
    assert [service.write_tool("src/new.py").decision for _ in range(4)] == ["deny", "deny", "deny", "pass"]
    service.event("UserPromptSubmit", prompt="add refunds, I said")
    assert service.write_tool("src/new.py").decision == "pass"
    assert [each["status"] for each in service.journal("briefing")] == [
        "required",
        "denied",
        "denied",
        "gave_up",
    ]


def test_a_prompt_that_names_nothing_within_clearance_needs_no_briefing(service):
    assert (
        service.event("UserPromptSubmit", prompt="work on Orchid and refundable things").context.count("task")
        == 0
    )
    assert service.write_tool("src/new.py").decision == "pass"


def test_without_a_hub_there_is_no_briefing(guarded):
    guarded.write({"docs/knowledge/refund.md": WIKI["refund.md"]})
    guarded.event("UserPromptSubmit", prompt="add refunds")
    assert guarded.write_tool("src/new.py").decision == "pass"
