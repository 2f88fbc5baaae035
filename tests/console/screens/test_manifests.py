import pytest

from steward.core.impact import audit, listing
from steward.core.runs import archive
from support.console import open_console, use_editor
from support.impact import BRANCH, MANIFEST, REVIEW, clone, edit, propose


@pytest.fixture
def desk(project):
    propose(project).git("switch", "-q", "main")
    return project


async def test_risks_stand_beside_the_diff_and_the_gate_runs(desk):
    async with open_console(desk, tab="manifests", size=(140, 50)) as console:
        await console.sees("required: [amount, currency]")
        assert any("Risks" in line and "Diff" in line for line in console.text().splitlines())
        await console.press("c")
        await console.sees("The approval of dba is missing.")
    assert [row.decision for row in archive.rows(desk.repo, "steward-gate")] == ["action_required"]


async def test_reject_with_a_note_at_80_columns(desk):
    async with open_console(desk, tab="manifests", size=(80, 24)) as console:
        await console.sees("◷ dba")
        await console.press("r", "down", "enter")
        await console.type("Keep [b]it[/b]")
        await console.press("enter")
        await console.sees("dba rejected: Keep [b]it[/b]")
    assert "Keep [b]it[/b]" in desk.git("show", f"{BRANCH}:{REVIEW}")


async def test_an_approval_goes_only_to_what_was_read(desk):
    async with open_console(desk, tab="manifests") as console:
        await console.sees("◷ dba")
        await console.press("a")
        desk.git("switch", "-q", BRANCH)
        edit(desk, "db/migrations/002_memo.sql", "memo", "id")
        await console.press("enter")
        assert "has changed since you read it" in str(console.toasts)
    assert listing.pending(desk.repo)[0].approved_by == []


async def test_editing_a_branch_that_is_not_checked_out(desk, monkeypatch, tmp_path):
    use_editor(monkeypatch, tmp_path, 'sed s/Agreed/Settled/ "$1" > "$1.new" && mv "$1.new" "$1"')
    async with open_console(desk, tab="manifests") as console:
        await console.sees("Agreed with")
        await console.press("e")
        await console.sees("Settled with")
    assert "Settled with" in desk.git("show", f"{BRANCH}:{MANIFEST}")


async def test_an_audit_from_the_empty_tab(desk):
    desk.git("merge", "-q", BRANCH)
    async with open_console(desk, tab="manifests") as console:
        await console.sees("No manifest is pending")
        await console.press("A")
        await console.sees("checkout-web")
        await console.press("enter")
    assert [one.complete for one in audit.verdicts(desk.repo)] == [True]


async def test_a_remote_branch_is_fetched_read_approved_and_pushed(project, tmp_path):
    mine = clone(project.root, tmp_path / "mine")
    propose(project).git("switch", "-q", "main")
    async with open_console(mine, tab="manifests") as console:
        await console.press("f")
        await console.sees("◷ dba")
        await console.press("o")
        await console.sees("changed_assets:")
        await console.press("escape", "a", "down", "enter", "p", "y")
    assert listing.pending(project.repo)[0].approved_by == ["dba"]


@pytest.mark.parametrize("size", [(80, 24), (120, 30)], ids=["narrow", "wide"])
async def test_snapshot(desk, snapshot, size):
    async with open_console(desk, tab="manifests", size=size) as console:
        assert console.picture() == snapshot
