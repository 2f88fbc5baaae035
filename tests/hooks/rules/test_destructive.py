import pytest

from support.project import Project
from support.shell import objections, scoped

WHOLESALE = [
    "git reset --hard",
    "git -C src reset --hard HEAD",
    "git checkout .",
    "git checkout -- .",
    "git checkout HEAD -- :/",
    "git checkout *",
    "git checkout -f main",
    "git switch --discard-changes main",
    "git restore --staged --worktree .",
    "git clean -fd",
    "git rm -rf .",
    "git checkout-index -af",
    "git read-tree --reset -u HEAD",
    "git stash -u && git stash drop",
    "git ls-files | xargs rm",
    "find . -type f -not -path './.*' -delete",
    "sh -c 'git clean --force .'",
    "rm -rf *",
    "find . -mindepth 1 -not -path './.*' -delete",
]


@pytest.fixture
def shop(project):
    project.git("switch", "-qc", "topic")
    return scoped(project, ".")


def stopped(project, commands):
    return [command for command in commands if objections(project, command, "destructive")]


def test_pushes_checks_and_pull_requests(shop):
    harmful = [
        "git push -f",
        "git push origin topic --force",
        "git push -uf origin topic",
        "git push origin +topic",
        "git push --mirror",
        "git push --prune origin 'refs/heads/*'",
        "git push --force-with-lease origin main",
        "git push --force-with-lease origin HEAD:other",
        "git push --force-with-lease --force",
        "git switch main && git push --force-with-lease",
        "git push origin :main",
        "git rebase -x 'git push -f' main",
        "git commit --no-verify -m x",
        "git commit -anm x",
        "env A=1 git -c a.b=c push --no-verify",
        "gh pr merge 1 --squash",
        "gh -R a/b pr close 1",
        "glab mr merge 2",
        "gh api -X PUT repos/a/b/pulls/1/merge",
        "gh api -X PATCH repos/a/b/pulls/1 -f state=closed",
    ]
    harmless = [
        "git push -u origin topic",
        "git push --force-with-lease",
        "git push --force-with-lease=topic:abc origin HEAD",
        "git checkout -b next && git push --force-with-lease origin next",
        "git switch --create next && git push --force-with-lease",
        "git checkout main && git pull && git checkout - && git push --force-with-lease",
        "git checkout src/a; git push --force-with-lease; git checkout main",
        "git push --force-with-lease origin $(git symbolic-ref --short HEAD)",
        "git tag -m --no-verify v1",
        "gh pr merge -h",
        "git push -n --force",
        "git commit -m '--no-verify is banned; so is git push -f'",
        "git commit -m -n",
        "git merge -n main; git log -n 1",
        "echo git push --force",
        "gh pr create --title merge --body 'gh pr close'",
        "gh pr view 1; gh pr list --search merge; gh issue close 1",
        "gh api repos/a/b/pulls/1/merge",
        "gh api 'repos/a/b/pulls?state=closed'",
    ]
    assert stopped(shop, harmful + harmless) == harmful


def test_wholesale_loss_is_stopped_only_when_there_is_work_to_lose(shop):
    assert stopped(shop, WHOLESALE) == []
    shop.write({"src/a": "changed\n", "src/new": "new\n"})
    assert stopped(shop, WHOLESALE) == WHOLESALE
    assert "src/a" in objections(shop, "git reset --hard", "destructive")[0].reason


def test_named_files_and_saved_work_pass(shop):
    shop.write({"src/a": "changed\n", "src/new": "new\n"})
    commands = [
        "git checkout -- src/a",
        "git restore src/a",
        "git restore --staged .",
        "git checkout -p .",
        "git clean -f src/new",
        "git clean -n",
        "rm -rf src docs",
        "git reset --soft HEAD; git reset",
        "git stash -u && git reset --hard && git clean -fd",
        "git add -A && git commit -m x && git checkout .",
        "git stash && git stash apply && git stash drop",
        "git stash push src/a && git stash drop",
    ]
    assert stopped(shop, commands) == []


def test_commits_that_nothing_else_holds(shop):
    shop.commit({"src/c": "c\n"})
    shop.git("branch", "copy")
    assert stopped(shop, ["git branch -D copy", "git reset --hard main"]) == []
    shop.git("branch", "-D", "copy")
    assert stopped(shop, ["git reset --hard HEAD~1", "git reset --hard HEAD"]) == ["git reset --hard HEAD~1"]
    shop.git("switch", "-q", "main")
    deleting = [
        "git branch -D topic",
        "git branch --delete --force topic",
        "git branch --no-merged | xargs git branch -D",
        "git branch -f topic main",
        "git branch -M topic",
        "git checkout -B topic",
        "git update-ref -d refs/heads/topic",
    ]
    harmless = [
        "git branch -d topic",
        "git branch -D absent",
        "git branch --merged | grep -v main | xargs git branch -D",
        "git branch -M topic renamed",
        "git checkout -B fresh",
    ]
    assert stopped(shop, deleting + harmless) == deleting
    shop.git("merge", "-q", "--squash", "topic")
    shop.commit()
    assert stopped(shop, deleting) == []


def test_stashes_and_the_git_folder(shop, tmp_path):
    assert stopped(shop, ["git stash clear", "rm -rf .git"]) == ["rm -rf .git"]
    shop.git("clone", "-q", "--bare", ".", str(tmp_path / "origin.git"))
    shop.git("remote", "add", "-f", "origin", str(tmp_path / "origin.git"))
    everything = [f"rm -rf {shop.root}"]
    assert stopped(shop, ["rm -rf .git", *everything]) == []
    shop.write({"src/a": "changed\n"})
    assert stopped(shop, everything) == everything
    shop.git("stash")
    assert stopped(shop, ["git stash clear", "git stash drop", "rm -rf .git"]) == [
        "git stash clear",
        "rm -rf .git",
    ]


def test_a_worktree_with_uncommitted_work_is_not_removed_by_force(shop, tmp_path):
    other = tmp_path / "other"
    shop.git("worktree", "add", "-q", str(other))
    forced = [f"git worktree remove --force {other}", f"rm -rf {other}"]
    assert stopped(shop, forced) == []
    (other / "new").write_text("new\n")
    assert stopped(shop, [*forced, f"git worktree remove {other}"]) == forced


def test_a_scratch_repository_is_the_agents_own_business(shop, tmp_path):
    scratch = Project.create(tmp_path / "scratch")
    scratch.write({"src/a": "changed\n"})
    assert (
        stopped(shop, [f"cd {scratch.root} && git commit -nm x; git reset --hard; rm -rf {scratch.root}"])
        == []
    )


@pytest.mark.parametrize(("mode", "blocked"), [("enforce", True), ("observe", False), ("off", False)])
def test_modes(project, mode, blocked):
    assert (
        bool(objections(scoped(project, ".", config=f"rules: {{destructive: {mode}}}"), "git push -f"))
        == blocked
    )
