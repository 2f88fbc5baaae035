"""A forge on loopback that answers as GitHub or GitLab does, over a real bare repository."""

import json
import re
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from steward.core import clock

TOKEN = "the-forge-token-0123456789"


class Server:
    """Records each request, and answers it with `self.answer(request) -> (status, body, headers)`."""

    def __init__(self, answer=None, tls=None):
        self.requests = []
        self.answer = answer or self.answer
        outer = self

        class Handler(BaseHTTPRequestHandler):
            def serve(self):
                url = urlsplit(self.path)
                self.route, self.query = url.path, dict(parse_qsl(url.query))
                self.body = json.loads(self.rfile.read(int(self.headers.get("content-length", 0))) or "null")
                outer.requests.append(self)
                status, body, headers = outer.answer(self)
                data = body if isinstance(body, bytes) else json.dumps(body).encode()
                self.send_response(status)
                for name, value in {
                    "content-type": "application/json",
                    "content-length": len(data),
                    **headers,
                }.items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(data)

            do_GET = do_POST = do_DELETE = do_PUT = do_PATCH = serve

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.handle_error = lambda *_: None
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self._server.shutdown()
        self._server.server_close()


class MockForge(Server):
    """`intercept(request)` may answer in the forge's place."""

    def __init__(self, kind, project):
        super().__init__()
        self.kind, self.project = kind, project
        self.pulls, self.comments = {}, []
        self.intercept = lambda request: None
        self.bare = project.root.parent / "forge.git"
        project.git("init", "-q", "--bare", str(self.bare))
        project.git("remote", "add", "origin", f"{self.url}/acme/shop.git")
        project.git("config", f"url.{self.bare}.insteadOf", f"{self.url}/acme/shop.git")
        project.git("push", "-q", "origin", "main")

    def push(self, number, files=None, **facts):
        """Open a pull request with a green build, or add a commit to it."""
        branch = f"work-{number}"
        self.project.git("checkout", "-q", *([branch] if number in self.pulls else ["-b", branch, "main"]))
        # Its own message, or the same change made on main within the second would be the very same commit.
        head = self.project.commit(files or {"src/a": f"{time.time()}\n"}, f"Work on {branch}")
        ref = "pull" if self.kind == "github" else "merge-requests"
        self.project.git("push", "-q", "origin", f"HEAD:refs/{ref}/{number}/head")
        self.project.git("checkout", "-q", "main")
        return self.list(number, **{"head": head, "pushed": clock.now(), **facts})

    def list(self, number, **facts):
        """Put a pull request in the API alone."""
        fresh = {
            "title": f"Change {number}",
            "state": "open",
            "head": f"{number:040x}",
            "labels": [],
            "reviews": [],
        }
        fresh |= {"ci": "success", "created": clock.now(), "draft": False}
        self.pulls[number] = self.pulls.get(number, fresh) | facts
        return self.pulls[number]

    def review(self, number, user, approved=True):
        self.pulls[number]["reviews"].append((user, approved, self.pulls[number]["head"], clock.now()))

    def comment(self, body, user="bot"):
        self.comments.append({"id": 1 + max((each["id"] for each in self.comments), default=0), "body": body})
        self.comments[-1] |= {"user": {"login": user}, "author": {"username": user}, "html_url": "posted"}
        return self.comments[-1]

    def answer(self, request):
        return self.intercept(request) or self.route(request)

    def route(self, request):
        api = "/api/v3" if self.kind == "github" else "/api/v4"
        if not request.route.startswith(api):
            return 404, b"<html>Not found", {"content-type": "text/html"}
        if request.headers.get("authorization") != f"Bearer {TOKEN}":
            return 401, {"message": "401 Unauthorized"}, {}
        path = re.sub(r"^/repos/acme/shop|^/projects/acme%2Fshop", "", request.route.removeprefix(api))
        if path == "/user":
            return 200, {"login": "bot", "username": "bot"}, {}
        if request.command == "DELETE":
            self.comments[:] = [each for each in self.comments if each["id"] != int(path.rpartition("/")[2])]
            return 204, b"", {}
        if path.endswith(("/comments", "/notes")):
            posting = request.command == "POST"
            return (
                (201, self.comment(request.body["body"]), {})
                if posting
                else self._page(request, self.comments)
            )
        shape = self._github if self.kind == "github" else self._gitlab
        if path in ("/pulls", "/merge_requests"):
            return self._page(
                request, [shape(n)[""] for n, pull in self.pulls.items() if pull["state"] == "open"]
            )
        _, name, part = re.fullmatch(r"/(\w+)/(\w+)/?(.*)", path).groups()
        number = next((n for n, pull in self.pulls.items() if name in (str(n), pull["head"])), None)
        return (200, shape(number)[part], {}) if number else (404, {"message": "Not Found"}, {})

    def _page(self, request, items):
        size, page = min(100, int(request.query.get("per_page", 20))), int(request.query.get("page", 1))
        headers = {}
        if page * size < len(items):
            link = f'<{self.url}/repositories/1/x?per_page={size}&page={page + 1}>; rel="next"'
            headers = {"link": link} if self.kind == "github" else {"x-next-page": page + 1}
        return 200, items[(page - 1) * size : page * size], headers

    def _github(self, number):
        pull = self.pulls[number]
        checks = [{"name": "build", "head_sha": pull["head"], "conclusion": pull["ci"]}] if pull["ci"] else []
        described = {
            "number": number,
            "title": pull["title"],
            "user": {"login": "author"},
            "draft": pull["draft"],
        }
        described |= {"state": "open" if pull["state"] == "open" else "closed", "created_at": pull["created"]}
        described |= {"head": {"ref": f"work-{number}", "sha": pull["head"]}, "base": {"ref": "main"}}
        described |= {"labels": [{"name": name} for name in pull["labels"]]}
        return {
            "": described | {"merged_at": clock.now() if pull["state"] == "merged" else None},
            "reviews": [
                {
                    "user": {"login": user},
                    "state": "APPROVED" if approved else "CHANGES_REQUESTED",
                    "commit_id": head,
                }
                for user, approved, head, _ in pull["reviews"]
            ],
            "status": {"state": "pending", "statuses": []},
            "check-runs": {"total_count": len(checks), "check_runs": checks},
        }

    def _gitlab(self, number):
        pull = self.pulls[number]
        status = {"failure": "failed", "pending": "running"}.get(pull["ci"], pull["ci"])
        described = {
            "iid": number,
            "title": pull["title"],
            "author": {"username": "author"},
            "draft": pull["draft"],
        }
        described |= {
            "state": "opened" if pull["state"] == "open" else pull["state"],
            "created_at": pull["created"],
        }
        described |= {"sha": pull["head"], "source_branch": f"work-{number}", "target_branch": "main"}
        built = {"sha": pull.get("built", pull["head"]), "ref": pull.get("built_ref", f"work-{number}")}
        pipeline = status and {"id": 7, "status": status, **built}
        latest = {user: (approved, when) for user, approved, _, when in pull["reviews"]}
        return {
            "": described | {"labels": pull["labels"], "head_pipeline": pipeline},
            "approvals": {
                "approved_by": [
                    {"user": {"username": user}, "approved_at": when}
                    for user, (ok, when) in latest.items()
                    if ok
                ]
            },
            "versions": [{"head_commit_sha": pull["head"], "created_at": pull.get("pushed")}],
            "reviewers": [
                {"user": {"username": user}, "state": "requested_changes"}
                for user, (ok, _) in latest.items()
                if not ok
            ],
        }
