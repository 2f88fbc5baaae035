"""Splits a program's arguments into options and operands, as getopt does."""

from msgspec import Struct

Options = dict[str, list[str]]


def names(spelled: str) -> frozenset[str]:
    return frozenset(spelled.split())


class Syntax(Struct, frozen=True):
    valued: frozenset[str] = frozenset()  # options that take a value
    attached: frozenset[str] = frozenset()  # short options whose value, if any, is in the same word
    pairs: frozenset[str] = frozenset()  # options that take two values
    ordered: bool = False  # the first operand ends the options
    clusters: bool = True  # `-ab` is `-a -b`, not a long option

    def parse(self, args: list[str]) -> tuple[Options, list[str]]:
        options: Options = {}
        operands: list[str] = []
        rest = iter(args)
        for arg in rest:
            if len(arg) < 2 or arg[0] != "-":
                operands.append(arg)
                if self.ordered:
                    operands += rest
            elif arg == "--":
                options["--"] = [str(len(operands))]
                operands += rest
            elif arg.startswith("--="):
                continue
            elif arg[1] == "-" or not self.clusters:
                name, equals, value = arg.partition("=")
                if equals and name not in self.valued:
                    name = self._spelled_out(name)
                if name in self.pairs:
                    next(rest, "")
                if not equals and (name in self.valued or name in self.pairs):
                    value = next(rest, "")
                options.setdefault(name, []).append(value)
            else:
                for at in range(1, min(len(arg), 40)):
                    name = "-" + arg[at]
                    if name in self.valued or name in self.attached:
                        value = arg[at + 1 :] or (next(rest, "") if name in self.valued else "")
                        options.setdefault(name, []).append(value)
                        break
                    options[name if name != "--" else "-?"] = [""]
        return options, operands

    def _spelled_out(self, start: str) -> str:
        """A long option may be cut short, as in `--target=src`."""
        options = [option for option in self.valued if option.startswith(start)]
        return options[0] if len(options) == 1 and self.clusters else start
