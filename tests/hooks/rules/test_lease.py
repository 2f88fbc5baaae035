import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from steward.core import clock, store
from steward.core.agents import checking, leases, worktrees
from steward.core.releases import answers, inbox
from support.agents import Call, breaches, make, new_agent, run, shell, write
from support.project import Project

API = "api/shop.yaml"
TEXT = "openapi: 3.0.0\n" + "".join(f"line{number}: {number}\n" for number in range(12))
CHANGED = TEXT.replace("line1: 1", "line1: one")


@pytest.fixture
def shop(project):
    project.guard(".")
    project.commit(
        {API: TEXT, "db/migrations/1.sql": "select 1;\n", "spec/pets.json": '{\n  "openapi": "3.1.0"\n}'}
    )
    return project


@pytest.fixture
def pair(shop):
    return new_agent(shop, "order"), new_agent(shop, "billing")


def holders(project):
    return {lease.path: lease.agent for lease in leases.in_force(project.repo)}


def tries(agent, path=API):
    return agent.write_tool(path, session_id="other")


def test_the_first_writer_holds_and_the_second_is_told_who(shop, pair):
    order, billing = pair
    assert write(order, API, CHANGED).decision == "pass"
    assert "order holds its lease" in tries(billing).reason
    assert billing.bash("rm -r api", session_id="other").decision == "deny"
    assert write(order, API, CHANGED + "more: 1\n").decision == "pass"
    assert holders(shop) == {API: "order"}


def test_what_counts_as_a_contract(shop):
    contracts = ["a/b.proto", "db/migrations/1.sql", "spec/pets.json"]
    order = new_agent(shop, "order")
    for path in [*contracts, "db/migrations/2.sql", "src/a"]:
        write(order, path, "changed\n")
    assert list(holders(shop)) == contracts


def test_of_twenty_racers_exactly_one_wins(shop):
    racers = [new_agent(shop, f"racer-{number}") for number in range(20)]

    def race(agent, path, resident):
        payload = agent.tool_payload("Write", {"file_path": path, "content": "x"}, session_id=agent.root.name)
        return agent.root.name, agent.send(payload, env={"STEWARD_RESIDENT": resident}).decision

    for path, resident in {API: "0", "spec/pets.json": "1"}.items():
        with ThreadPoolExecutor(20) as pool:
            outcomes = list(pool.map(partial(race, path=path, resident=resident), racers))
        assert [name for name, decision in outcomes if decision == "pass"] == [holders(shop)[path]]


@pytest.mark.parametrize(
    "merge", ["git merge -q agent/order", "git merge -q --squash agent/order; git commit -qm s"]
)
@pytest.mark.parametrize("later", ["", "s/line11/last/", "s/one/uno/"])
def test_it_ends_when_the_change_is_merged(shop, pair, merge, later):
    order, billing = pair
    write(order, API, CHANGED)
    order.commit()
    assert tries(billing).decision == "deny"
    shell(shop, f"{merge}; sed -i '{later}' {API}; git commit -qam later --allow-empty")
    assert "Rebase on main" in checking.check(worktrees.agent_in(billing.repo)).advice[0]
    assert tries(billing).decision == "pass"
    assert holders(shop) == {API: "billing"}


@pytest.mark.parametrize("ending", ["git restore .", "git worktree remove --force ."])
def test_it_ends_when_the_change_is_gone(pair, ending):
    write(pair[0], API, CHANGED)
    shell(pair[0], ending)
    assert tries(pair[1]).decision == "pass"


def test_it_holds_while_the_change_waits_on_another_branch(pair):
    write(pair[0], API, CHANGED)
    shell(pair[0], "git commit -qam api; git switch -qc elsewhere main")
    assert tries(pair[1]).decision == "deny"


def test_it_comes_back_with_a_stashed_change(shop, pair):
    write(pair[0], API, CHANGED)
    pair[0].git("stash")
    assert holders(shop) == {}
    pair[0].git("stash", "pop")
    assert holders(shop) == {API: "order"}


def test_a_denied_failed_or_abandoned_write_keeps_none(shop, pair):
    assert tries(new_agent(shop, "docs", "docs/")).decision == "deny"
    Call(pair[0], "Write", {"file_path": API, "content": "x"}).end("PostToolUseFailure")
    assert holders(shop) == {}
    pair[0].write_tool(API)
    assert holders(shop) == {API: "order"}
    pair[0].event("Stop")
    assert holders(shop) == {}


def test_a_generator_takes_the_lease_and_one_that_ignores_it_is_a_breach(shop, pair):
    make(pair[0], f"echo x >> {API}")
    assert holders(shop) == {API: "order"}
    assert "order holds the lease" in make(pair[1], f"echo y >> {API}", session_id="other").context
    assert [request.rule for request in breaches(shop)] == ["lease"]
    run(pair[1], f"git restore {API}", session_id="other")
    assert breaches(shop) == []


def test_a_release_lets_one_write_by_and_breaking_frees_it(shop, pair):
    write(pair[0], API, CHANGED)
    tries(pair[1])
    answers.approve(shop.repo, inbox.pending(shop.repo)[0].id)
    assert tries(pair[1]).decision == "pass"
    assert holders(shop) == {API: "order"}
    shop.steward("agent", "lease", "break", pair[0].root / API)
    assert tries(pair[1]).decision == "pass"
    assert "broke your lease" in pair[0].read_tool("src/a").context
    assert "Nobody" in shop.steward("agent", "lease", "break", "src/a", code=1).stderr


def test_two_silent_hours_make_it_stale_but_not_over(shop, pair):
    write(pair[0], API, CHANGED)
    with store.transaction(shop.repo) as db:
        db.execute("UPDATE leases SET time = ?", (long_ago := clock.stamp(time.time() - 7300),))
        db.execute("UPDATE sessions SET seen = ?", (long_ago,))
    assert shop.json("agent", "lease", "list")[0]["stale"]
    assert "silent for 2h" in tries(pair[1]).reason


def test_a_lease_ends_when_the_holders_own_base_has_the_change(shop):
    shop.git("switch", "-qc", "release")
    order = Project(shop.json("agent", "new", "order", "--writable", ".", "--base", "release")["path"])
    write(order, API, CHANGED)
    shop.git("merge", "-q", order.commit())
    assert holders(shop) == {}
