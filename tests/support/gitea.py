"""A real Gitea on loopback, with SQLite."""

import getpass
import os
import socket
import sqlite3
import subprocess
from contextlib import closing

import httpx2

from support.project import wait_for

SETTINGS = """\
RUN_USER = {user}
WORK_PATH = {folder}
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
PATH = {folder}/gitea.db
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[oauth2]
ENABLED = false
[indexer]
ISSUE_INDEXER_TYPE = db
[actions]
ENABLED = false
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Error
"""


class Gitea:
    """It has the users `acme`, who owns the repositories, and `reviewer`."""

    def __init__(self, folder):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        self.url, self.folder = f"http://127.0.0.1:{port}", folder
        (folder / "app.ini").write_text(SETTINGS.format(user=getpass.getuser(), folder=folder, port=port))
        self._command = ["gitea", "--config", str(folder / "app.ini"), "--work-path", str(folder)]
        self._env = {"PATH": os.environ["PATH"], "HOME": str(folder), "USER": getpass.getuser()}
        self._run("migrate")
        self.tokens = {name: self._add_user(name) for name in ("acme", "reviewer")}
        with open(folder / "web.log", "wb") as log:
            self._process = subprocess.Popen([*self._command, "web"], env=self._env, stdout=log, stderr=log)
        self._client = httpx2.Client(base_url=f"{self.url}/api/v1", timeout=60)
        wait_for(self._is_up, 90)

    def call(self, method, path, user="acme", **fields):
        headers = {"Authorization": f"token {self.tokens[user]}"}
        response = self._client.request(method, path, json=fields or None, headers=headers)
        assert response.is_success, response.text
        return response.json() if response.content else None

    def copy_pull(self, pull_id, numbers):
        """Repeat a pull request's rows under other numbers. Opening one by the API takes a trial merge."""
        with closing(sqlite3.connect(self.folder / "gitea.db", timeout=20)) as db, db:
            db.execute("CREATE TEMP TABLE p AS SELECT * FROM pull_request WHERE id = ?", (pull_id,))
            db.execute("CREATE TEMP TABLE i AS SELECT * FROM issue WHERE id = (SELECT issue_id FROM p)")
            for number in numbers:
                db.execute("UPDATE i SET id = NULL, [index] = ?, created_unix = created_unix + 1", (number,))
                issue_id = db.execute("INSERT INTO issue SELECT * FROM i").lastrowid
                db.execute("UPDATE p SET id = NULL, [index] = ?, issue_id = ?", (number, issue_id))
                db.execute("INSERT INTO pull_request SELECT * FROM p")
            db.execute(
                "UPDATE issue_index SET max_index = ? WHERE group_id IN (SELECT repo_id FROM i)", (number,)
            )

    def stop(self):
        self._client.close()
        self._process.kill()
        self._process.wait()

    def _run(self, *arguments):
        done = subprocess.run([*self._command, *arguments], env=self._env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def _add_user(self, name):
        account = ("--username", name, "--password", "a-test-password", "--email", f"{name}@example.com")
        return self._run(
            "admin", "user", "create", *account, "--must-change-password=false", "--access-token"
        ).split()[-1]

    def _is_up(self):
        assert self._process.poll() is None, "gitea has stopped"
        try:
            return self._client.get("/version").is_success
        except httpx2.TransportError:
            return False
