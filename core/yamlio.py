"""YAML without its traps: `no`, dates and keys stay text; duplicate keys and alias bombs are refused."""

import re
from typing import Any

import yaml

from .errors import StewardError

MAX_DEPTH = 100
# Aliases may repeat content, but not inflate a document beyond this many values plus ten a written one.
ALIAS_ALLOWANCE = 100_000

_Parser = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_BaseDumper: Any = getattr(yaml, "CSafeDumper", yaml.SafeDumper)
_NULLS = frozenset(("", "~", "null", "Null", "NULL"))
_BOOLEANS = {"true": True, "True": True, "TRUE": True, "false": False, "False": False, "FALSE": False}
_INTEGER = re.compile(r"[-+]?(?:0|[1-9][0-9]{0,30})\Z")
_FLOAT = re.compile(r"[-+]?(?:[0-9]+\.[0-9]*|\.[0-9]+|[0-9]+(?=[eE]))(?:[eE][-+]?[0-9]{1,2})?\Z")
_NO_KEY = sentinel("_NO_KEY")
_TOO_DEEP = f"nested deeper than the limit of {MAX_DEPTH} levels."
_SLIPS = {
    r"^ *\t": "Indent with spaces, not tabs.",
    r"^ *[\u00a0\u3000]": "Indent with plain spaces; that line has a no-break or full-width one.",
    r"^[^:#]*：": "Write a plain colon and a space after the key, not a full-width colon.",
    r"^(<{7}|={7}|>{7})": "Resolve the merge conflict.",
    r"(^|[-:,\[])\s*[*@`%]": "Quote text that starts with *, @, ` or %.",
    r'"[^"]*\\[^"\\nt]': "Use single quotes round text that holds a backslash.",
    r"^[^{\[]*: [^{\[]*: ": "Quote text that holds a colon.",
}
_UNFINISHED = {
    "did not find expected ',' or|flow node": "Close the bracket that opens there, or add the missing comma.",
    "quoted scalar: found unexpected": "Close the quote that opens there.",
    "simple key": "Put a colon and a space after the key.",
}

Location = tuple[str | int, ...]


class _Dumper(_BaseDumper):
    """Also quotes the text that only YAML 1.2 takes for a number, such as the commit `12e3`."""


_Dumper.add_implicit_resolver("tag:yaml.org,2002:float", _FLOAT, list("-+.0123456789"))


def parse(text: str, name: str, *, scalars_as_text: bool = False) -> Any:
    """Plain data from one YAML document. With `scalars_as_text`, `1.10` and `true` stay text too."""
    try:
        return _Builder(name, scalars_as_text).build(_Parser(text))
    except yaml.MarkedYAMLError as error:
        raise _explained(error, text, name) from error
    except yaml.YAMLError as error:
        raise StewardError(f"{name}: holds a control character.", "Save it as UTF-8 text.") from error


def _explained(error: yaml.MarkedYAMLError, text: str, name: str) -> StewardError:
    lines, said = text.rstrip().split("\n"), f"{error.context}: {error.problem}"
    # The parser notices something unfinished only on a later line.
    unfinished = next((hint for sign, hint in _UNFINISHED.items() if re.search(sign, said)), "")
    mark = error.context_mark if unfinished else error.problem_mark
    line = min(mark.line + 1 if mark else 1, len(lines))
    if "nesting depth" in said:
        return StewardError(f"{name}:{line}: {_TOO_DEEP}")
    slips = (hint for slip, hint in _SLIPS.items() if re.search(slip, lines[line - 1]))
    usual = "Check its indentation." if "while parsing a block" in said else "Check that line."
    return StewardError(f"{name}:{line}: not valid YAML: {error.problem}.", next(slips, unfinished or usual))


def line_of(text: str, location: Location) -> int:
    """The line of a key or item in a document that parses, or of its nearest parent."""
    node = yaml.compose(text, _Parser)
    line = 0
    for step in location:
        if isinstance(node, yaml.MappingNode):
            found = [(key, value) for key, value in node.value if key.value == step]
        elif isinstance(node, yaml.SequenceNode) and isinstance(step, int):
            found = [(item, item) for item in node.value[step : step + 1]]
        else:
            found = []
        if not found:
            break
        line, node = found[0][0].start_mark.line, found[0][1]
    return line + 1


def dump(data: Any) -> str:
    return yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=110)


class _Builder:
    """Builds data from parser events with a stack, so that no input can exhaust the real one."""

    def __init__(self, name: str, scalars_as_text: bool) -> None:
        self.name = name
        self.scalars_as_text = scalars_as_text
        self.anchors: dict[str, tuple[Any, int]] = {}

    def build(self, parser: Any) -> Any:
        documents: list[Any] = []
        parents: list[tuple[Any, Any, str | None, int]] = []
        current: Any = documents
        key: Any = _NO_KEY
        written = repeated = 0
        while (event := parser.get_event()) is not None:
            kind = type(event)
            if kind is yaml.ScalarEvent:
                is_key = key is _NO_KEY and type(current) is dict
                value = event.value if is_key or event.style else self._plain(event)
                if event.anchor:
                    self.anchors[event.anchor] = value, 1
            elif kind is yaml.MappingStartEvent or kind is yaml.SequenceStartEvent:
                if len(parents) >= MAX_DEPTH:
                    raise self._refusal(event, _TOO_DEEP)
                parents.append((current, key, event.anchor, written + repeated))
                current, key = ({} if kind is yaml.MappingStartEvent else []), _NO_KEY
                continue
            elif kind is yaml.MappingEndEvent or kind is yaml.SequenceEndEvent:
                value = self._merged(current, event) if "<<" in current and type(current) is dict else current
                current, key, anchor, size_before = parents.pop()
                if anchor:
                    self.anchors[anchor] = value, written + repeated - size_before + 1
            elif kind is yaml.AliasEvent:
                if event.anchor not in self.anchors:
                    raise self._refusal(
                        event, f"*{event.anchor} names no anchor.", "Quote text that starts with *."
                    )
                value, size = self.anchors[event.anchor]
                repeated += size
                if repeated > ALIAS_ALLOWANCE + 10 * written:
                    raise self._refusal(event, "its aliases expand to far more than the file holds.")
            else:
                continue
            written += 1
            if type(current) is list:
                current.append(value)
            elif key is not _NO_KEY:
                current[key], key = value, _NO_KEY
            elif type(value) is not str:
                raise self._refusal(event, "a key must be plain text.", "Quote it.")
            elif value in current:
                raise self._refusal(event, f"the key {value!r} is given twice.", "Keep one of them.")
            else:
                key = value
        documents = [document for document in documents if document is not None]
        if len(documents) > 1:
            raise StewardError(f"{self.name}: holds {len(documents)} YAML documents.", "Keep one.")
        return documents[0] if documents else None

    def _plain(self, event: yaml.ScalarEvent) -> Any:
        text = event.value
        if event.tag:
            return text
        if text in _NULLS:
            return None
        if self.scalars_as_text:
            return text
        if text[0] in "0123456789-+.":
            return int(text) if _INTEGER.match(text) else float(text) if _FLOAT.match(text) else text
        return _BOOLEANS.get(text, text)

    def _merged(self, mapping: dict[str, Any], event: yaml.Event) -> dict[str, Any]:
        sources = mapping.pop("<<")
        for source in sources if isinstance(sources, list) else [sources]:
            if not isinstance(source, dict):
                raise self._refusal(event, "<< must name a mapping.")
            mapping = source | mapping
        return mapping

    def _refusal(self, event: Any, problem: str, hint: str = "") -> StewardError:
        return StewardError(f"{self.name}:{event.start_mark.line + 1}: {problem}", hint)
