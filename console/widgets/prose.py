"""Markdown in the theme's colours. Apart from the other parts because its parser is slow to import."""

from markdown_it import MarkdownIt
from rich.console import Console, ConsoleOptions, RenderResult
from rich.markdown import CodeBlock, Heading, Markdown, TableElement
from rich.table import Table

from .code import Code


class _Fenced(CodeBlock):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield Code(self.text.plain, self.lexer_name)


class _LeftHeading(Heading):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        self.text.justify = "left"
        yield self.text


class _TightTable(TableElement):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        for table in super().__rich_console__(console, options):
            if isinstance(table, Table):
                table.box, table.collapse_padding = None, False
                for column in table.columns:
                    column.overflow = "fold"
            yield table


class Prose(Markdown):
    elements = Markdown.elements | {
        "fence": _Fenced,
        "code_block": _Fenced,
        "heading_open": _LeftHeading,
        "table_open": _TightTable,
    }

    def __init__(self, source: str) -> None:
        super().__init__("", hyperlinks=False)
        # Rich leaves HTML out. A steward who releases a draft must see all that it holds.
        self.parsed = (
            MarkdownIt(options_update={"html": False}).enable(["strikethrough", "table"]).parse(source)
        )
