from steward.console.app.tabs import TABS
from steward.core import context
from steward.core.repo import CONFIG_FILE
from steward.core.runs import publishing
from support import wiki
from support.console import blocked, decided, open_console
from support.hub import Hub
from support.impact import MANIFEST, SHOP, edit, propose
from support.runs import evidence, finding, outside_run, record

MARKUP = "[/x]订"
# YAML refuses a raw escape, so files that people write hold only the direction character.
SAVED = f"{MARKUP}\u202e"
HOSTILE = f"{SAVED}[@click=app.quit]\x1b[2J\x9b\r{'长' * 2000}"


async def test_markup_and_escapes_stay_text_on_every_tab(tmp_path):
    shop = Hub.found(tmp_path, bare=False).joined_by("shop", "[b]shop")
    shop.push("refunds", entities=[{"name": "Refund", "summary": MARKUP}])
    propose(shop, base=SHOP | {CONFIG_FILE: shop.read(CONFIG_FILE) + SHOP[CONFIG_FILE]})
    edit(shop, MANIFEST, "Agreed", f"Agreed {SAVED}")
    context.create(shop.repo, [SAVED])
    shop.write(wiki.in_knowledge({"a.md": wiki.page(f"{HOSTILE[:30]} [a](gone.md)\n")}))
    wiki.run(shop)
    blocked(shop, HOSTILE, agent=HOSTILE, prompt=HOSTILE)
    run = outside_run(
        findings=[finding(message=HOSTILE)], evidence=[evidence(ref=HOSTILE)], decision="action_required"
    )
    publishing.publish(shop.repo, record(shop, run).key)
    decided(shop, HOSTILE, agent=HOSTILE, tool=HOSTILE, rule=HOSTILE, verdict="deny")
    async with open_console(shop, size=(120, 50)) as console:
        for number, name in enumerate(TABS, 1):
            await console.press(str(number))
            if name == "health":
                await console.press("G")
            screen = console.text()
            assert MARKUP in screen, name
            assert "[b]shop" in screen
            assert screen.replace("\n", "").isprintable(), name
