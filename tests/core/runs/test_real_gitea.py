"""The installed command against a real server."""

import json
import shutil
import subprocess

import httpx2
import pytest
import yaml

from steward.core.runs import queue
from support.console import open_console
from support.forge import Server
from support.gitea import Gitea
from support.project import Project, wait_for
from support.runs import API, COMPATIBLE_API

pytestmark = pytest.mark.skipif(not shutil.which("gitea"), reason="gitea is not on PATH")


@pytest.fixture(scope="module")
def gitea(tmp_path_factory):
    server = Gitea(tmp_path_factory.mktemp("gitea"))
    yield server
    server.stop()


class Hosted:
    """A private repository on the server. `author` pushes; `project` is a clone with no credentials of its own."""

    def __init__(self, gitea, project, name):
        self.gitea, self.author, self.path = gitea, project, f"/repos/acme/{name}"
        self.url = f"{gitea.url}/acme/{name}.git"
        gitea.call("POST", "/user/repos", name=name, private=True, default_branch="main")
        gitea.call("PUT", f"{self.path}/collaborators/reviewer", permission="write")
        project.commit({"api/billing.yaml": API, "CODEOWNERS": "/api/ @reviewer\n"})
        project.git("remote", "add", "origin", self.url.replace("//", f"//acme:{gitea.tokens['acme']}@"))
        project.git("push", "-q", "origin", "main")
        wait_for(lambda: not gitea.call("GET", self.path)["empty"])
        self.project = self.clone("steward")

    def clone(self, name, *options):
        root = self.author.root.with_name(name)
        self.author.git("clone", "-q", *options, self.author.git("remote", "get-url", "origin"), str(root))
        Project(root).git("remote", "set-url", "origin", self.url)
        return Project(root)

    def push(self, files):
        """Commit to the branch of pull request 1, which is opened if need be, and report a green build."""
        is_new = self.author.git("branch", "--show-current") == "main"
        self.author.git("checkout", "-qB", "work")
        head = self.author.commit(files)
        self.author.git("push", "-q", "origin", "work")
        if is_new:
            self.open("work", "Work for @reviewer")
        wait_for(lambda: head in self.author.git("ls-remote", "origin", "refs/pull/1/head"), 60)
        for state in ("failure", "success"):
            self.gitea.call("POST", f"{self.path}/statuses/{head}", state=state, context="build")
        return head

    def open(self, branch, title):
        return self.gitea.call("POST", f"{self.path}/pulls", head=branch, base="main", title=title)

    def comments(self):
        return [each["body"] for each in self.gitea.call("GET", f"{self.path}/issues/1/comments")]


@pytest.fixture
def hosted(gitea, project, tmp_path, monkeypatch):
    monkeypatch.setenv("GITEA_TOKEN", gitea.tokens["acme"])
    return Hosted(gitea, project, tmp_path.name)


def start_review(project):
    command = [Project.BIN / "steward", "runs", "review", "1", "--publish", "--json"]
    return subprocess.Popen(command, cwd=project.root, stdout=subprocess.PIPE)


def test_racing_reviews_comment_once_and_a_new_commit_gets_a_new_run(hosted):
    hosted.push({"src/a": "b\n"})
    racers = [
        start_review(each) for each in (hosted.project, hosted.project, hosted.clone("ci", "--depth=1"))
    ]
    runs = [json.loads(racer.communicate()[0]) for racer in racers]
    assert [(run["decision"], run["publication"]["status"]) for run in runs] == [("pass", "published")] * 3
    (key,) = {run["run"]["run_id"] for run in runs}
    assert len(hosted.comments()) == 1

    head = hosted.push({"src/a": "c\n"})
    assert f":{head[:7]}:" in hosted.project.json("runs", "review", 1, "--publish")["run"]["run_id"]
    assert {each["status"] for each in hosted.project.json("runs", "show", key)["evidence"]} == {"stale"}
    assert len(hosted.comments()) == 2


def test_a_review_killed_just_after_posting_does_not_post_again(hosted, gitea, monkeypatch):
    def relay(request):
        headers = {"authorization": request.headers.get("authorization", "")}
        headers = {name: value for name, value in headers.items() if value}
        answer = httpx2.request(
            request.command, gitea.url + request.path, json=request.body, headers=headers, timeout=60
        )
        if request.command == "POST":
            victim.kill()
        return answer.status_code, answer.content, {}

    hosted.push({"src/a": "b\n"})
    proxy = Server(relay)
    with monkeypatch.context() as patch:
        patch.setenv("STEWARD_FORGE_URL", proxy.url)
        # The token is for the proxy now, so git needs its own way in.
        hosted.project.git("remote", "set-url", "origin", hosted.author.git("remote", "get-url", "origin"))
        victim = start_review(hosted.project)
        victim.communicate()
    proxy.stop()
    assert victim.returncode == -9 and "publication" not in hosted.project.json("runs", "list")[0]
    assert hosted.project.json("runs", "review", 1, "--publish")["publication"]["status"] == "published"
    assert len(hosted.comments()) == 1


async def test_a_failing_gate_is_blocked_until_the_steward_releases_it(hosted):
    hosted.push({"api/billing.yaml": COMPATIBLE_API})
    run = hosted.project.json("runs", "review", 1, "--publish", code=1)
    assert run["decision"] == "action_required" and hosted.comments() == []
    async with open_console(hosted.project, tab="ledger", size=(120, 40)) as console:
        await console.sees("Condition 3")
        await console.press("a", "y")
        await console.sees("published")
    run = hosted.project.json("runs", "review", 1, "--publish", code=1)
    assert len(hosted.comments()) == 1 and run["evidence"][-1]["kind"] == "human_policy"


def test_an_owners_approval_on_the_forge_opens_the_gate(hosted, gitea):
    hosted.push({"api/billing.yaml": COMPATIBLE_API})
    hosted.author.steward("manifest", "draft")
    manifest = yaml.safe_load(hosted.author.read("docs/impact/work.yaml"))
    manifest["rollback_plan"] = {"type": "revert", "description": "Revert the commit"}
    hosted.push({"docs/impact/work.yaml": yaml.safe_dump(manifest)})
    hosted.author.steward("manifest", "check", code=1)
    gitea.call(
        "POST",
        f"{hosted.path}/pulls/1/reviews",
        "reviewer",
        event="APPROVED",
        commit_id=hosted.author.git("rev-parse", "HEAD"),
    )
    hosted.author.steward("manifest", "check")
    hosted.clone("partial", "--filter=blob:none").steward("runs", "review", 1)


def test_a_queue_of_120_is_paged_through_and_compared(hosted, gitea):
    head = hosted.author.commit({"src/a": "b\n"})
    hosted.author.git("push", "-q", "origin", f"{head}:refs/heads/many", f"{head}:refs/heads/last")
    gitea.copy_pull(hosted.open("many", "A change")["id"], range(2, 121))
    first = hosted.project.json("runs", "queue")
    assert first["data"]["new"] == list(range(1, 121))
    assert hosted.project.json("runs", "queue")["run"] == first["run"]

    gitea.call("PATCH", f"{hosted.path}/pulls/7", state="closed")
    label = gitea.call("POST", f"{hosted.path}/labels", name="P0", color="#ff0000")
    gitea.call("POST", f"{hosted.path}/issues/110/labels", labels=[label["id"]])
    hosted.open("last", "One more")
    run, _ = queue.survey(hosted.project.repo)
    assert queue.summary(run) == "120 open: 1 new, 1 resolved, 1 changed, 118 unchanged."
    assert run.data["changed"] == [{"number": 110, "field": "priority", "from": "normal", "to": "urgent"}]
