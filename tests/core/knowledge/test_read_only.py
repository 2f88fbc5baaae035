from support.agents import needs_mount, new_agent
from support.knowledge import ENTRIES, FOLDER

SCRIPT = """
steward knowledge search 库存
steward knowledge task "add refunds"
for key in touches definitions decisions terms; do echo "$key: see refund"; done | steward knowledge answer
steward knowledge get window | sed s/14/walrus/ |
    steward knowledge update window --expected-revision "$(steward knowledge revision window)"
steward knowledge search walrus
"""


@needs_mount
def test_the_commands_work_where_the_state_folder_is_read_only(project):
    project.guard(".")
    project.commit(ENTRIES)
    order = new_agent(project, "order", f"{FOLDER}/")
    project.steward("agent", "run", "order", "--", "bash", "-ec", SCRIPT)
    assert "walrus days" in order.read(f"{FOLDER}/window.md")
    assert [each["hits"] for each in project.journal("retrieval")] == [1, 2, 1, 1]
    assert project.journal("briefing")[-1]["status"] == "answered"
