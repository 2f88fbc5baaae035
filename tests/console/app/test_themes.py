import asyncio

import pytest

from steward.console.app import preferences, themes
from support.console import open_console

TEXT_ROLES = ("text", "muted", "primary", "accent", "success", "warning", "error")


def luminance(colour):
    channels = (int(colour[at : at + 2], 16) / 255 for at in (1, 3, 5))
    linear = (each / 12.92 if each <= 0.04045 else ((each + 0.055) / 1.055) ** 2.4 for each in channels)
    return sum(weight * each for weight, each in zip((0.2126, 0.7152, 0.0722), linear, strict=True))


def background(console):
    """As drawn in the middle of the screen."""
    return console.app.screen.get_style_at(10, 10).bgcolor.triplet.hex


def save_theme(content):
    themes.user_folder().mkdir(parents=True, exist_ok=True)
    (themes.user_folder() / "mine.yaml").write_bytes(content)


@pytest.mark.parametrize(
    ("name", "least"), [("dark", 4.5), ("light", 4.5), ("colour-blind", 4.5), ("high-contrast", 7)]
)
def test_text_has_wcag_contrast_on_each_background(name, least):
    colours = themes.load(themes.available()[name]).by_role()
    for role in TEXT_ROLES:
        for ground in ("background", "surface", "selection", "added", "removed"):
            darker, lighter = sorted(map(luminance, (colours[role], colours[ground])))
            assert (lighter + 0.05) / (darker + 0.05) >= least, (role, ground)


async def test_a_theme_is_tried_on_then_kept_or_dropped_and_remembered(project):
    async with open_console(project) as console:
        await console.press("T", "j")
        assert console.app.look.name == "high-contrast"
        await console.press("escape")
        assert background(console) == "#14171f"
        await console.press("T", "G", "enter")
        assert background(console) == "#fbfaf7"
    async with open_console(project) as console:
        assert background(console) == "#fbfaf7"


async def test_ones_own_theme_is_reloaded_on_save_and_a_broken_one_keeps_the_last_good(project):
    save_theme(b'\xef\xbb\xbfbackground: "#102030"\r\n')
    async with open_console(project, theme="mine") as console:
        assert background(console) == "#102030"
        save_theme(b'background: "#302010"\n')
        async with asyncio.timeout(20):
            while background(console) != "#302010":
                await console.settle()
            save_theme(b"background: blue-ish\n")
            while not console.toasts:
                await console.settle()
        assert "mine.yaml" in console.toasts[0]
        assert background(console) == "#302010"


@pytest.mark.parametrize("settings", ["theme: gone\n", "thme: light\n", "[", "theme: mine\n"])
async def test_broken_settings_do_not_keep_the_console_shut(project, settings):
    save_theme(b"background: #102030\n  x: [")
    preferences.path().write_text(settings)
    async with open_console(project) as console:
        assert background(console) == "#14171f"
        assert len(console.app._notifications) == 1


async def test_remembering_a_theme_keeps_the_rest_of_the_settings_file(project):
    preferences.folder().mkdir(parents=True)
    preferences.path().write_text("bell: false  # open-plan office\n")
    async with open_console(project) as console:
        await console.press("T", "G", "enter")
    assert preferences.path().read_text() == "bell: false  # open-plan office\ntheme: light\n"
