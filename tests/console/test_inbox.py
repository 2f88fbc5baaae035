from steward.core.releases import inbox
from steward.core.releases.request import Request
from support.console import open_console


async def test_reject(project):
    request = inbox.submit(
        project.repo,
        Request(
            kind="call",
            key="k",
            subject="src/[/a] \x1b[2J",
            agent="order",
            rule="write-set",
            reason="outside",
            detail="--- a/x\n+++ b/x\n@@ -1,2 +1,2 @@\n a\n-b\n+c\n",
            syntax="diff",
        ),
    )
    async with open_console(project, tab="inbox", size=(80, 24)) as console:
        print(console.text())
        await console.press("/")
        await console.type("ord")
        await console.press("enter", "r")
        await console.type("no")
        print(console.text())
        await console.press("enter")
        print(console.text(), console.toasts)
    assert inbox.get(project.repo, request.id).note == "no"
