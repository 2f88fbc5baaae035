"""A seeded walk over real repositories, in which any command may be killed at any step."""

import os
import random
from functools import partial

import pytest

from steward.core.knowledge.hub import layout, service, staging
from support.crashes import killed_at
from support.hub import Hub, entity

STEPS = 30


class World:
    def __init__(self, folder, bare):
        self.hub = Hub.found(folder, bare)
        self.services = [self.hub.joined_by(name) for name in ("billing", "order")]
        self.versions = {}  # the newest content of each change that was safely staged
        self.count = 0

    def push(self, member, name, step):
        self.count += 1
        mark = f"v{self.count}x"
        lists = {
            "entities": [entity("Shared", **{mark: "int"})],
            "architecture_decisions": [{"title": f"{member.name} {name}", "summary": mark}],
        }
        finished = killed_at(step, partial(member.push, name, **lists))
        staged = staging.file_of(member.root, name)
        if staged.exists() and mark in staged.read_text():
            self.versions[member, name] = mark
        assert not finished or self.versions[member, name] == mark
        return finished

    def clean(self, member):
        # Only a push that was killed between its file and its mirror is not mirrored yet.
        staging.gather(member.repo)
        member.git("clean", "-fdxq", ".wiki-context/staging")

    def assert_nothing_is_lost(self):
        for (member, name), mark in self.versions.items():
            kept = [staging.file_of(member.root, name)]
            mirrored = [each.content.as_yaml() for each in staging.mirrored(member.repo)]
            if not any(
                mark in text for text in (*mirrored, *(path.read_text() for path in kept if path.exists()))
            ):
                assert mark in self.hub.published(layout.ack_path(member.name, name))

    def assert_everything_arrives_once(self):
        for member in self.services:
            service.send(member.repo)
        assert self.hub.digest().error == ""
        for member in self.services:
            assert member.states() == {name: "ACKED" for each, name in self.versions if each is member}
            assert member.staged() == []
        rows = [
            line for line in self.hub.read("wiki/entities/shared.md").splitlines() if line.startswith("| v")
        ]
        assert sorted(rows) == sorted(f"| {mark} | int |" for mark in self.versions.values())
        decisions = sorted(self.hub.root.glob("wiki/decisions/*"))
        assert [int(path.name[:4]) for path in decisions] == list(range(1, len(self.versions) + 1))
        assert self.hub.git("status", "--porcelain") == ""


@pytest.mark.parametrize("seed", range(int(os.environ.get("BACKFLOW_SEEDS", "2"))))
def test_nothing_is_lost_or_doubled(tmp_path, seed):
    chance = random.Random(seed)
    world = World(tmp_path, bare=seed % 2 == 0)
    hub = world.hub
    world.push(world.services[0], "a", -1)
    for _ in range(STEPS):
        member, step = chance.choice(world.services), chance.choice([-1, chance.randint(1, 30)])
        trouble = chance.choice(["", "", "", "away", "refuses"]) if hub.remote != hub.root else ""
        if trouble == "refuses":
            hub.refuse_pushes()
        away = trouble == "away" and hub.remote.rename(hub.remote.with_name("away"))
        match chance.choice(
            ["push", "push", "push", "retry", "digest", "digest", "status", "status", "clean"]
        ):
            case "push":
                world.push(member, chance.choice("ab"), step)
            case "retry":
                killed_at(step, partial(service.sync, member.repo))
            case "digest":
                killed_at(step, hub.digest)
            case "status":
                killed_at(step, member.states)
            case "clean":
                world.clean(member)
        if away:
            away.rename(hub.remote)
        if trouble:
            hub.refuse_pushes(False)
        world.assert_nothing_is_lost()
    world.assert_everything_arrives_once()


def test_each_command_is_killed_at_every_step_in_turn(tmp_path):
    world = World(tmp_path, bare=True)
    member = world.services[0]
    actions = [
        lambda step: world.push(member, "a", step),
        lambda step: killed_at(step, world.hub.digest),
        lambda step: killed_at(step, member.states),
    ]
    for action in actions:
        step = 1
        while not action(step):
            world.assert_nothing_is_lost()
            step += 1
        assert step > 5
    world.assert_everything_arrives_once()
