from support.console import fixed_clock, open_console  # noqa: F401
from support.metrics import days_of_calls, journal


async def test_a_metric_is_plotted_over_the_chosen_period(project, fixed_clock, snapshot):  # noqa: F811
    journal(project, days_of_calls([9, 8, 9, 6, 7, 5, 3, 4, 2, 0, 1, 1]))
    async with open_console(project, tab="metrics", size=(80, 24)) as console:
        assert console.picture() == snapshot
        await console.press(*"jjjjj")
        assert console.picture() == snapshot
        await console.press("p", "up", "enter")
        await console.sees("16 of 140")
        await console.press("G")
        await console.sees("16 deny")


async def test_with_no_data_it_says_how_to_get_some(project):
    async with open_console(project, tab="metrics") as console:
        await console.press("j")
        await console.sees("steward agent finish")
        for _ in range(8):
            await console.press("j")
            assert "cannot be shown" not in console.text()
