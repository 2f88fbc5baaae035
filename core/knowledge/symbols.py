"""References to code: `path`, `path#Class#method`, and pytest's `path::Class::test`."""

import difflib
import glob
import os
import re
from pathlib import Path

from .. import files, paths
from ..errors import StewardError
from . import entry
from .filenames import SUFFIXES
lazy from .definitions import GRAMMARS, defined

_LINE = re.compile(r"(?:#L\d+(?:C\d+)?(?:-L?\d+(?:C\d+)?)?|:\d+(?:[-:]\d+)?)\Z")
# A signature, or a test's parameters: `refund(int)`, `test_total[empty]`.
_ARGUMENTS = re.compile(r"(?<=\w)(?:\(.*\)|\[.*\])\Z")


def split(reference: str) -> tuple[str, list[str]]:
    """The path, and the names from the outermost inwards."""
    path, *names = re.split(r"#|::", _LINE.sub("", reference.strip()))
    return paths.tidy(path), [name.strip() for name in names if name.strip()]


def names_a_line(reference: str) -> bool:
    return _LINE.search(reference.strip()) is not None


class Resolver:
    """Checks references against one checkout, and parses each file once."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._symbols: dict[str, set[tuple[str, ...]]] = {}

    def problem(self, reference: str) -> str | None:
        """Why the reference leads nowhere, as a sentence, or None if it resolves."""
        path, names = split(reference)
        if names_a_line(reference):
            return f"{reference} points at a line, and lines move. Name a symbol: {path}#Class#method."
        if not path or ".." in path.split("/"):
            return f"{reference} is not a path in the repository."
        if not os.path.exists(self.root / path):
            matches = not names and next(glob.iglob(path, root_dir=self.root, recursive=True), None)
            return None if matches else f"{path} does not exist."
        if not names:
            return None
        try:
            return self._missing(path, names)
        except StewardError as error:
            return error.message.replace(f"{self.root}/", "")

    def _missing(self, path: str, names: list[str]) -> str | None:
        suffix = Path(path).suffix.lower()
        if path not in self._symbols:
            source = files.read_bytes(self.root / path)
            if suffix in GRAMMARS:
                self._symbols[path] = _with_tails(defined(source, GRAMMARS[suffix]))
            elif suffix in SUFFIXES:
                self._symbols[path] = {(anchor,) for anchor in entry.parse(path, source).outline.anchors()}
            else:
                self._symbols[path] = {
                    (word,) for word in re.findall(r"\w+", source.decode(errors="replace"))
                }
        known = self._symbols[path]
        plain = tuple(part for name in names for part in _ARGUMENTS.sub("", name).split("."))
        if tuple(names) in known or plain in known:
            return None
        # With no grammar for the language, each name must at least be a word of the file.
        if suffix not in GRAMMARS and all((word,) in known for word in re.findall(r"\w+", " ".join(plain))):
            return None
        wanted = "#".join(names)
        # A page's headings may be classified, so none is suggested.
        candidates = [] if suffix in SUFFIXES else ["#".join(symbol) for symbol in known]
        close = difflib.get_close_matches(wanted, candidates, n=1, cutoff=0.75)
        return f"{path} does not define {wanted}." + (f" Did you mean {close[0]}?" if close else "")


def _with_tails(symbols: set[tuple[str, ...]]) -> set[tuple[str, ...]]:
    """Outer names may be left out: `Order#refund` is also `refund`."""
    return {symbol[start:] for symbol in symbols for start in range(len(symbol))}
