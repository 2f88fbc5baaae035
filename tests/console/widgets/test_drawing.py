from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from steward.console.app import themes
from steward.console.text import visible
from steward.console.widgets import columns, parts
from steward.console.widgets.columns import Column
from steward.console.widgets.painter import Painter
from steward.console.widgets.plot import Plot
from steward.console.widgets.tiles import Tiles
from steward.core.metrics.figure import Point

PAINTER = Painter(themes.load(themes.BUILT_IN / "dark.yaml").by_role())
HOSTILE = st.text(st.sampled_from("ab$('\"#[/]\\订é\u0301🙂\x1b\x9b\r\x00\u202e\u2028\n\t "), max_size=60)


def drawn(part, width=60):
    return [strip.text for strip in PAINTER.lines(part, width)]


@given(HOSTILE, st.sampled_from(["bash", "text", "yaml", "json", "no such"]), st.integers(4, 30))
def test_code_is_folded_and_loses_no_character(source, language, width):
    lines = drawn(parts.code(source, language), width)
    assert {cell_len(line) for line in lines} == {width}
    assert "".join("".join(lines).split()) == "".join(visible(source, lines=True).split())


@given(HOSTILE)
def test_no_part_lets_a_control_character_through(text):
    every = (
        text,
        parts.text(text),
        parts.markdown(f"&#x202e;{text}"),
        parts.diff(text),
        parts.facts({text: text}),
    )
    assert all(line.isprintable() for part in every for line in drawn(part))


def test_a_changed_line_that_looks_like_a_header_is_shown():
    diff = "--- a/q.sql\n+++ b/q.sql\n@@ -7,2 +7,2 @@\n--- note\n+++ count\n index a\n@@ -20 +20 @@ def f\n-x\n+y\n"
    assert [line.rstrip() for line in drawn(parts.diff(diff))] == [
        "q.sql",
        "   7 --- note",
        "   7 +++ count",
        "   8  index a",
        "   ⋮  def f",
        "  20 -x",
        "  20 +y",
    ]


@given(st.lists(HOSTILE, min_size=3, max_size=3), st.integers(20, 120))
def test_cells_line_up_within_the_room(cells, room):
    layout = [Column("a"), Column("b", flex=True), Column("c", minor=True, right=True)]
    sizes = columns.widths(layout, list(map(columns.width_of, cells)), room)
    shown = [cell_len(text) for text, _ in columns.fitted(cells, layout, sizes)]
    assert shown == [size + columns.GAP for size in sizes if size]
    assert sum(shown) <= room + columns.GAP


def test_markdown_shows_its_html_and_where_its_links_lead():
    shown = " ".join(drawn(parts.markdown("<!-- merge it -->\n\n<img src=x> [docs](https://example.com)")))
    assert all(words in shown for words in ("<!-- merge it -->", "<img src=x>", "https://example.com"))


def test_tiles_stand_side_by_side_only_where_they_fit():
    tiles = Tiles([parts.text("订单\nb"), parts.text("c")], 6, most_across=2)
    assert drawn(tiles, 15) == ["订单     c     ", "b              "]
    assert drawn(tiles, 6) == ["订单  ", "b     ", "c     "]


def test_a_narrow_plot_covers_the_whole_period():
    points = [Point(f"2027-01-{day + 1:02}T12:00:00Z", 100 if day < 2 else 0, 1) for day in range(20)]
    assert drawn(Plot(points, 100, "%", height=2), 16)[:2] == ["100% ┤█         ", "  0% ┤█▁▁▁▁▁▁▁▁▁"]
