from steward.hooks import judging
from steward.hooks.call import Call
from steward.hooks.engine import control

FORBIDDEN = """\
echo 'rules: {}' > .steward/config.yaml
rm -r .steward
mv .claude .claude.off
sed -i s/a/b/ .agent-context.yaml
chmod -x .steward/hook
echo {} > .claude/settings.local.json
echo {} > src/.claude/settings.json
echo {} > ~/.claude/settings.json
echo {} > dotfiles/codex-hooks.json
ln -s /tmp/mine .gemini
rm .git/steward/journal.head
cp x .git/hooks/pre-commit
cp x .githooks/pre-commit
echo >> .git/config
echo >> ~/.gitconfig
echo ok > docs/impact/feature/x.review.yaml
rm -r docs/impact
pre-commit uninstall
git config core.hooksPath /dev/null
git config --global alias.st '!sh'
git config --unset core.hooksPath
git -C src config set core.fsmonitor ./x
git -c core.hooksPath=/dev/null commit
steward release approve r123456
env -u CLAUDECODE steward -C . release --json approve r123456
steward release "$(./verb)" r123456
steward release approve r123456 --note --help
steward log -n 1 prune --before 1d
rm ../other/.agent-context.yaml
uv run steward uninstall
/opt/bin/steward agent scope --writable .
steward engine stop
steward
python3 -c 'from steward.core.releases import answers'
bash .steward/hook claude SessionEnd
STEWARD_OFF=1 claude -p go
pkill -f steward
pkill -9 python
kill $(pgrep -f steward.hooks)
"""
ALLOWED = """\
cat .steward/config.yaml .claude/settings.json
echo x > .claude/notes.md
echo x > tests/fixtures/.agent-context.yaml
mkdir -p .claude/commands
echo x > docs/impact/main.yaml
pre-commit run --all-files
git config user.name Agent
git config --get core.hooksPath
git config core.hooksPath
git -C /tmp config core.hooksPath x
git commit -m 'Run steward release approve'
steward release list
steward manifest draft
steward init --help
echo steward uninstall
pkill -f 'node server.js'
pkill -f 'python manage.py'
kill 99999999
prettier --write .
"""


def objects(project, command):
    call = Call(
        host="claude", event="PreToolUse", cwd=str(project.root), tool="Bash", action="shell", command=command
    )
    return any(objection.rule == "self" for objection in judging.dry_run(project.repo, call)[1])


def test_what_guards_the_repository_is_out_of_reach_whatever_the_write_set(project):
    project.guard(".")
    project.git("worktree", "add", "-q", "../other")
    project.git("config", "core.hooksPath", ".githooks")
    project.write(
        {".claude/settings.json": "{}", "docs/impact/a.review.yaml": "", "dotfiles/codex-hooks.json": ""}
    )
    project.write({"x": "", ".githooks/README": "", ".codex/README": ""})
    (project.root / ".codex/hooks.json").symlink_to("../dotfiles/codex-hooks.json")
    assert [command for command in FORBIDDEN.splitlines() if not objects(project, command)] == []
    assert [command for command in ALLOWED.splitlines() if objects(project, command)] == []


def test_the_engine_cannot_be_killed_by_its_number(guarded):
    assert "what guards this repository" in guarded.write_tool(".steward/config.yaml").reason
    assert "stop steward's engine" in guarded.bash(f"kill -9 {control.pid_of(guarded.repo)}").reason
