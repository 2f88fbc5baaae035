"""From an agent's change to the archive, over two clones and a bare remote."""

from support.agents import new_agent
from support.console import open_console
from support.impact import API, CHANGE, SHOP, clone


def fill_in(agent, path):
    agent.steward("manifest", "draft")
    agent.commit({path: agent.read(path).replace("TODO", "Agreed with the callers")})


async def test_the_whole_story(project, tmp_path):
    project.commit(SHOP)
    remote = clone(project.root, tmp_path / "shop.git", "--bare").root
    work, desk = clone(remote, tmp_path / "work"), clone(remote, tmp_path / "desk")
    work.guard("src/", config=SHOP[".steward/config.yaml"])
    agent = new_agent(work, "billing", "api/", "db/")
    branch = agent.repo.branch()
    manifest = f"docs/impact/{branch}.yaml"

    assert (
        "steward manifest draft" in agent.write_tool("api/billing.yaml", CHANGE["api/billing.yaml"]).context
    )
    agent.commit(CHANGE)
    assert "no manifest" in agent.steward("manifest", "check", code=1).stdout
    drafted = agent.json("manifest", "draft")
    assert drafted["required_approvers"] == ["billing-owner", "dba"]
    assert drafted["affected_consumers"] == ["partners", "checkout-web"]
    assert "TODO" in agent.steward("manifest", "check", code=1).stdout
    fill_in(agent, manifest)
    agent.git("push", "-q", "-u", "origin", branch)

    assert [(one["branch"], one["status"]) for one in desk.json("manifest", "list", "--fetch")] == [
        (branch, "pending")
    ]
    desk.steward(
        "manifest", "reject", branch, "--as", "billing-owner", "--note", "Keep currency optional", "--push"
    )
    agent.git("pull", "-q")
    assert "Keep currency optional" in agent.event("UserPromptSubmit", prompt="Go on").context
    assert "Keep currency optional" in agent.steward("manifest", "check", code=1).stdout

    agent.commit({"api/billing.yaml": API.replace("{type: string}", "{type: string, default: EUR}")})
    fill_in(agent, manifest)
    assert [risk["type"] for risk in agent.json("manifest", "show")["compatibility_risks"]] == ["behavior"]

    # One owner approves beside the agent, whose branch moves only when it finishes.
    head = agent.git("rev-parse", "HEAD")
    work.steward("manifest", "approve", branch, "--as", "dba")
    assert (agent.git("rev-parse", "HEAD"), agent.git("status", "--porcelain")) == (head, "")
    assert "billing-owner is missing" in work.steward("agent", "finish", "billing", code=1).stdout
    agent.git("push", "-q")

    desk.git("fetch", "-q")
    async with open_console(desk, tab="manifests") as console:
        await console.sees("✓ dba")
        await console.press("a", "enter")
        await console.sees("✓ approved")
    desk.git("push", "-q", "origin", branch)
    assert (desk.repo.branch(), desk.git("status", "--porcelain")) == ("main", "")

    ci = clone(remote, tmp_path / "ci")
    ci.git("checkout", "-q", "--detach", f"origin/{branch}")
    run = ci.json("manifest", "check")
    assert {each["kind"] for each in run["evidence"]} == {"diff", "review", "contract_test"}

    desk.git("merge", "-q", "--no-ff", "-m", "Merge", branch)
    assert desk.json("manifest", "list") == []
    assert desk.json("manifest", "archive", "--commit")["evidence"][1]["kind"] == "contract_test"
    archived = [f"docs/impact/archive/{branch}{ending}" for ending in (".review.yaml", ".yaml")]
    assert desk.git("ls-files", "docs/impact").split() == archived
    assert work.journal("alert") == []
