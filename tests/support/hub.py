"""A bare hub, a person's checkout of it, and services that have joined."""

import subprocess

from steward.core import yamlio
from steward.core.knowledge.hub import digest, service, status
from steward.hooks.install import hub as setup

from .project import Project

REFUNDS = {
    "entities": [{"name": "Refund", "summary": "退款单", "fields": [{"name": "amount", "type": "decimal"}]}],
    "modules_updated": [{"name": "billing-module", "changes": "adds refund()"}],
    "architecture_decisions": [{"title": "Refund window", "summary": "Refunds close after 14 days"}],
    "glossary_terms": [{"cn": "退款", "en": "Refund", "definition": "Money returned for an order"}],
}


def signal(service_name, change, **lists):
    return yamlio.dump({"schema_version": "1.0", "service": service_name, "change_name": change, **lists})


def entity(name, /, **fields):
    return {"name": name, "fields": [{"name": key, "type": kind} for key, kind in fields.items()]}


class Service(Project):
    name = ""

    def push(self, change, **lists):
        return service.push(self.repo, change, signal(self.name, change, **lists).encode(), "stdin")

    def states(self):
        """What `hub status` does, in this process."""
        found = status.look(self.repo)
        status.clear_acked(self.repo, found.changes)
        return {each.change: each.state for each in found.changes}

    def staged(self):
        return sorted(path.name for path in self.root.glob(".wiki-context/staging/*.yaml"))


class Hub(Project):
    """The checkout. `remote` is what services join: the bare repository, or the checkout itself."""

    @classmethod
    def found(cls, folder, bare=True):
        setup.init(folder / "hub")
        hub = cls(folder / "hub")
        hub.remote = hub.root
        if bare:
            hub.remote = hub.root.with_name("hub.git")
            hub.git("clone", "-q", "--bare", ".", str(hub.remote))
            hub.git("remote", "add", "origin", str(hub.remote))
        return hub

    def joined_by(self, name, folder=None):
        member = Service.create(self.root.with_name(folder or name))
        member.name = name
        setup.join(member.repo, str(self.remote), name)
        return member

    def digest(self):
        return digest.run(self.repo)

    def published(self, path):
        """A file as the remote has it, or None."""
        done = subprocess.run(
            ["git", "show", f"main:{path}"], cwd=self.remote, capture_output=True, encoding="utf-8"
        )
        return None if done.returncode else done.stdout

    def history(self):
        return Project(self.remote).git("log", "--format=%s", "main").splitlines()

    def refuse_pushes(self, refuse=True):
        hook = self.remote / "hooks/pre-receive"
        hook.write_text(f"#!/bin/sh\necho closed for the day >&2\nexit {int(refuse)}\n")
        hook.chmod(0o755)
