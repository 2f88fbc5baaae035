"""One use of git that a command makes, split into its subcommand, options and operands."""

import os

from msgspec import Struct

from ..effects import Run
from .programs.arguments import Options, Syntax
from .values import UNKNOWN
lazy from .programs.git import GIT


class GitCommand(Struct):
    verb: str
    options: Options
    operands: list[str]
    folder: str

    def has(self, *options: str) -> bool:
        return not self.options.keys().isdisjoint(options)

    def value(self, *options: str) -> str:
        return next((self.options[option][-1] for option in options if option in self.options), "")


def git_command(run: Run, default_folder: str) -> GitCommand:
    options, words = GIT.syntax.parse([UNKNOWN if word is None else word for word in run.args])
    verb = words[0] if words else ""
    entered = [path for path in options.get("-C", ()) if path != UNKNOWN]
    syntax = GIT.subcommands[verb].syntax if verb in GIT.subcommands else Syntax()
    return GitCommand(verb, *syntax.parse(words[1:]), os.path.join(run.cwd or default_folder, *entered))
