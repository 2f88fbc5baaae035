"""Changing a person's YAML so that their comments, quotes and indentation stay. Slow to import."""

import io
import re
import sys
from collections.abc import Callable
from typing import Any

from ruamel.yaml import YAML, RoundTripRepresenter


class _Representer(RoundTripRepresenter):
    """Writes `null`, where ruamel would leave a key with no value."""


_Representer.add_representer(
    type(None), lambda representer, _: representer.represent_scalar("tag:yaml.org,2002:null", "null")
)


def edited(text: str, change: Callable[[Any], object]) -> str:
    """The text after `change` has altered its top mapping in place."""
    editor, written = YAML(), io.StringIO()
    editor.Representer = _Representer
    editor.preserve_quotes = True
    editor.width = sys.maxsize  # or it would fold a person's long lines
    dash_indent = 0 if re.search(r"^- ", text, re.MULTILINE) else 2
    editor.indent(mapping=2, sequence=dash_indent + 2, offset=dash_indent)
    document = editor.load(text)
    if document is None:  # only comments, which ruamel would drop
        document = {}
        written.write(f"{text.rstrip()}\n".lstrip())
    change(document)
    editor.dump(document, written)
    return written.getvalue()
