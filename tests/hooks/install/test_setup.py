import json
import os
import stat
import time
import tomllib

import jsonschema
import pytest
import yaml

from steward.core import config, context, repo
from steward.core.errors import StewardError, UsageError
from steward.hooks.engine import control
from steward.hooks.install.hosts import HOSTS, Host
from steward.hooks.install.removal import uninstall
from steward.hooks.install.setup import init
from support.installed import edit_json, fire, registered, writing

SETTINGS = ".claude/settings.json"
FOREIGN = {"matcher": "Bash", "hooks": [{"type": "command", "command": "true"}]}
SEEDED = {
    SETTINGS: b"\xef\xbb\xbf"
    + json.dumps({"model": "x", "hooks": {"PreToolUse": [FOREIGN], "Stop": []}}).encode(),
    ".gemini/settings.json": '{\r\n    // 主题\r\n    "theme": "dark"\r\n}\r\n',
    ".codex/config.toml": '# mine\nmodel = "x"\n\n[mcp_servers.other]\ncommand = "other"\n\n[features]\nx = true',
    ".cursor/hooks.json": '{"version": 1, "hooks": {"stop": [{"command": "true"}]}}',
    ".mcp.json": "{}",
    ".trae/hooks.json": "",
    "opencode.jsonc": '{"mcp": {"servers": {}}, /* V2 */}',
}


def tree(folder):
    paths = (path for path in folder.rglob("*") if ".git" not in path.relative_to(folder).parts)
    return {path.relative_to(folder).as_posix(): path.is_file() and path.read_bytes() for path in paths}


@pytest.fixture(autouse=True)
def no_client_on_the_machine(monkeypatch):
    monkeypatch.setattr(Host, "is_on_machine", lambda host: False)


def test_init_guards_the_repository(project):
    report = project.json("init", "--host", "claude", "--writable", "src", "README.md")
    assert {"path": SETTINGS, "action": "create"} in report["files"]
    assert context.load(project.repo).writable_paths == ["src/", "README.md"]
    assert config.load(project.repo).default_writable == ["src/", "README.md"]
    assert [fire(project, writing(project, path)).decision for path in ("src/a", "docs/a")] == [
        "pass",
        "deny",
    ]
    status = project.git("status", "--porcelain", "-uall")
    assert "local" not in status
    assert ".agent-context" not in status


def test_the_config_is_short_and_fits_its_schema(project):
    init(project.repo, rules=["batching"])
    text = project.read(".steward/config.yaml")
    schema = json.loads(project.read(".steward/config.schema.json"))
    jsonschema.validate(yaml.safe_load(text), schema)
    assert schema == project.json("schema", "config")
    assert len(text.splitlines()) < 40
    assert [rule for rule, mode in config.load(project.repo).rules.items() if mode != "off"] == ["batching"]
    assert not (project.root / ".mcp.json").exists()


def test_hosts_are_found_by_their_folders(project):
    assert init(project.repo, dry_run=True).hosts == ["claude"]
    project.write({".trae/rules.md": "", "opencode.json": "{}"})
    assert init(project.repo, dry_run=True).hosts == ["trae", "opencode"]


def test_a_dry_run_writes_nothing(project):
    before = tree(project.root)
    assert "would create  .steward/hook" in project.steward("init", "--dry-run").stdout
    assert tree(project.root) == before
    assert not project.repo.state.exists()


@pytest.mark.parametrize("seeded", [{}, SEEDED], ids=["bare", "seeded"])
def test_a_second_init_changes_nothing_and_uninstall_gives_back_every_byte(project, seeded):
    project.write(seeded)
    before, excluded = tree(project.root), project.read(".git/info/exclude")
    init(project.repo, list(HOSTS))
    installed = tree(project.root)
    assert not any(str(project.root).encode() in content for content in installed.values() if content)
    assert {file.action for file in init(project.repo).files} == {"keep"}
    assert tree(project.root) == installed
    uninstall(project.repo)
    assert (tree(project.root), project.read(".git/info/exclude")) == (before, excluded)
    assert [record["status"] for record in project.journal("install")] == ["installed", "uninstalled"]


def test_other_settings_survive_with_a_private_backup(project):
    project.write(SEEDED)
    init(project.repo, list(HOSTS))
    settings = json.loads(project.read(SETTINGS))
    assert (settings["model"], settings["hooks"]["PreToolUse"][0]) == ("x", FOREIGN)
    assert (project.root / ".gemini/settings.json").read_bytes().startswith("{\r\n    // 主题\r\n".encode())
    assert list(tomllib.loads(project.read(".codex/config.toml"))["mcp_servers"]) == ["other", "steward"]
    assert '"servers": {\n' in project.read("opencode.jsonc")
    backups = [
        path
        for path in project.repo.state.rglob("*")
        if path.is_file() and path.read_bytes() == SEEDED[SETTINGS]
    ]
    assert [stat.S_IMODE(path.stat().st_mode) for path in backups] == [0o600]


def test_uninstall_keeps_what_was_added_since(project):
    init(project.repo)
    edit_json(project.root / SETTINGS, lambda it: it["hooks"]["Stop"][0]["hooks"].append({"command": "mine"}))
    project.write({".steward/config.yaml": project.read(".steward/config.yaml") + "base_branch: trunk\n"})
    assert "stays" in uninstall(project.repo).steps[0]
    assert json.loads(project.read(SETTINGS)) == {"hooks": {"Stop": [{"hooks": [{"command": "mine"}]}]}}
    assert config.load(project.repo).base_branch == "trunk"


def test_uninstall_stops_the_engine(project):
    init(project.repo)
    fire(project, writing(project, "src/a"))
    control.ensure_running(project.repo)
    project.steward("uninstall")
    assert not control.status(project.repo).running
    assert project.journal("decision")


def test_one_host_can_leave(project):
    init(project.repo, ["claude", "qoder"], ["src/"])
    assert uninstall(project.repo, ["qoder"]).hosts == ["qoder"]
    assert not (project.root / ".qoder").exists()
    assert "steward" in project.read(".mcp.json")
    assert fire(project, writing(project, "docs/a")).decision == "deny"


@pytest.mark.parametrize(
    "text", ['{"hooks": ', '{"hooks": []}', '{"hooks": {"Stop": {}}}', "{}".encode("utf-16")]
)
def test_a_file_that_cannot_be_parsed_stops_everything(project, text):
    project.write({SETTINGS: text})
    before = tree(project.root)
    with pytest.raises(StewardError, match=SETTINGS):
        init(project.repo, ["trae", "claude"])
    assert tree(project.root) == before


def test_a_linked_settings_file_is_written_through(project, tmp_path):
    (tmp_path / "shared.json").write_text("{}")
    (project.root / ".claude").mkdir()
    (project.root / SETTINGS).symlink_to(tmp_path / "shared.json")
    init(project.repo)
    assert (project.root / SETTINGS).is_symlink()
    assert registered(tmp_path / "shared.json")
    uninstall(project.repo)
    assert project.read(SETTINGS) == "{}"


def test_an_old_entry_is_replaced_where_it_stands(project):
    old = {"hooks": [{"command": "bash .steward/hook claude PreToolUse"}]}
    project.write(
        {SETTINGS: json.dumps({"hooks": {"PreToolUse": [old, FOREIGN, old], "Notification": [old]}})}
    )
    init(project.repo)
    hooks = json.loads(project.read(SETTINGS))["hooks"]
    assert hooks["PreToolUse"][1:] == [FOREIGN]
    assert "Notification" not in hooks


def test_an_edited_config_changes_only_in_what_is_asked(project):
    project.write({".steward/config.yaml": "# ours\nhold_seconds: 5  # short\n"})
    init(project.repo, writable=["src/"], rules=["self"])
    assert project.read(".steward/config.yaml").startswith("# ours\nhold_seconds: 5  # short\n")
    settings = config.load(project.repo)
    assert (settings.default_writable, settings.mode("self"), settings.mode("lease")) == (
        ["src/"],
        "enforce",
        "off",
    )


def test_init_leaves_a_write_set_alone_unless_given_one(project):
    init(project.repo, writable=["src/"])
    context.update(project.repo, writable_paths=["docs/"])
    init(project.repo)
    assert context.load(project.repo).writable_paths == ["docs/"]
    project.write({".agent-context.yaml": "writable_paths: ["})
    init(project.repo, writable=["src/"])
    assert context.load(project.repo).writable_paths == ["src/"]


@pytest.mark.parametrize("forge", ["github", "gitlab"])
def test_ci_jobs_come_and_go(project, forge):
    project.write({".gitlab-ci.yml": "stages: [check]\r\nlint:\r\n  script: make"})
    before = tree(project.root)
    report = init(project.repo, ci=forge)
    (job,) = [file.path for file in report.files if file.path.endswith("steward.yml")]
    assert "steward doctor --ci" in project.read(job)
    assert (job in project.read(".gitlab-ci.yml")) == (forge == "gitlab")
    assert "STEWARD_SOURCE" in report.steps[-1]
    assert {file.action for file in init(project.repo, ci=forge).files} == {"keep"}
    uninstall(project.repo)
    assert tree(project.root) == before


def test_a_mistyped_name_gets_a_suggestion(project):
    with pytest.raises(UsageError, match="Did you mean 'codex'"):
        init(project.repo, ["codx"])
    with pytest.raises(UsageError, match="Did you mean 'write-set'"):
        init(project.repo, rules=["writeset"])


def test_an_agents_shell_may_not_install_or_uninstall(project):
    for command in ("init", "uninstall"):
        assert "agent's shell" in project.steward(command, code=1, env={"CLAUDECODE": "1"}).stderr


def test_a_user_install_works_in_any_folder(project, home, tmp_path):
    before = tree(home)
    (tmp_path / "large.txt").write_text("x" * 3000)
    project.steward("init", "--user", "--rules", "batching", "--host", "claude", cwd=tmp_path)
    payload = writing(project, tmp_path / "large.txt", cwd=str(tmp_path))
    assert fire(project, payload, cwd=tmp_path, settings_file=home / SETTINGS).decision == "deny"
    assert project.json("doctor", cwd=tmp_path)["ok"]
    with pytest.raises(UsageError, match="needs a repository"):
        init(repo.for_user(), rules=["write-set"], user=True)
    project.steward("uninstall", "--user", cwd=tmp_path)
    assert {
        name: content for name, content in tree(home).items() if not name.startswith(".steward")
    } == before


def test_a_request_of_the_user_install_can_be_approved_from_a_repository(project, home):
    init(repo.for_user(), ["claude"], user=True)

    def read_key():
        payload = project.tool_payload("Read", {"file_path": str(home / ".ssh/id_rsa")})
        return fire(project, payload, settings_file=home / SETTINGS)

    command = read_key().reason.split("`")[-2].split()
    project.steward(*command[1:])
    assert read_key().decision == "pass"
    assert "released" in project.steward("log", "--user").stdout


def test_without_steward_batching_alone_lets_calls_go_on_until_the_config_changes(project):
    init(project.repo, ["claude"], rules=["batching"])
    (project.repo.state / "python").unlink()
    bare = {"PATH": os.defpath}
    assert fire(project, writing(project, "a"), env=bare).decision == "pass"
    os.utime(project.root / ".steward/config.yaml", (time.time() + 5,) * 2)
    assert fire(project, writing(project, "a"), env=bare).decision == "deny"
