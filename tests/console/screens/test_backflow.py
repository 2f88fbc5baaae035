from support.console import fixed_clock, open_console  # noqa: F401
from support.hub import REFUNDS, Hub


async def test_a_change_is_retried_digested_and_acknowledged(tmp_path):
    hub = Hub.found(tmp_path)
    billing = hub.joined_by("billing")
    hub.refuse_pushes()
    billing.push("add-refunds", **REFUNDS)
    hub.refuse_pushes(False)
    async with open_console(billing, tab="backflow", size=(80, 24)) as console:
        await console.sees("closed for the day")
        await console.sees("1 unacked")
        await console.press("d")
        assert "in a checkout of the hub" in console.toasts[-1]
        await console.press("s")
        await console.sees("● COMMITTED")
    async with open_console(hub, tab="backflow") as console:
        await console.press("p")
        await console.sees("● COMMITTED")
        await console.press("d")
        await console.sees("✓ ACKED")
        assert console.toasts[-1] == "Digested 1 signal."
    async with open_console(billing, tab="backflow") as console:
        await console.press("p")
        await console.sees("entity-refund")
    assert billing.staged() == []


async def test_with_no_hub_it_says_how_to_get_one(project):
    async with open_console(project, tab="backflow") as console:
        await console.sees("steward hub init DIR")


async def test_a_service_digests_in_a_hub_that_is_checked_out_on_this_machine(tmp_path):
    hub = Hub.found(tmp_path, bare=False)
    billing = hub.joined_by("billing")
    async with open_console(billing, tab="backflow") as console:
        await console.sees("p asks the hub for news")
        billing.push("add-refunds", **REFUNDS)
        await console.sees("● COMMITTED")
        await console.press("d")
        await console.sees("✓ ACKED")
    assert billing.states() == {"add-refunds": "ACKED"}


async def test_snapshot(tmp_path, fixed_clock, snapshot):  # noqa: F811
    billing = Hub.found(tmp_path, bare=False).joined_by("billing")
    billing.push("add-refunds", **REFUNDS)
    async with open_console(billing, tab="backflow", size=(80, 24)) as console:
        assert console.picture(r"(?<=Pulled   )[^│▐]+") == snapshot
