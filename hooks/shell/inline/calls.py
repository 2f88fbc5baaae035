"""One call into an inline program's library, and the type of the functions that say what it does."""

from collections.abc import Callable
from typing import Any

from ..values import UNKNOWN
from .evaluator import Evaluator
from .objects import text_of


class Arguments:
    """One call's arguments. For a method, the first is the object itself."""

    def __init__(self, evaluator: Evaluator, values: list[Any], keywords: dict[str, Any]) -> None:
        self.evaluator, self.values, self.keywords = evaluator, values, keywords
        self.shell, self.by = evaluator.shell, evaluator.use.name

    def get(self, at: int, *names: str, default: Any = UNKNOWN) -> Any:
        if at < len(self.values):
            return self.values[at]
        return next((self.keywords[name] for name in names if name in self.keywords), default)

    def text(self, at: int, *names: str, default: str = UNKNOWN) -> str:
        return text_of(self.get(at, *names, default=default))

    @property
    def path(self) -> str:
        return self.text(0, "file", "path", "name", "filename", "src", "top", "pathname")

    @property
    def target(self) -> str:
        return self.text(1, "dst", "target", "target_dir")

    def option(self, name: str) -> Any:
        """A keyword argument, or a field of JavaScript's options object."""
        objects = [self.keywords, *(value for value in self.values if isinstance(value, dict))]
        return next((one[name] for one in objects if name in one), None)


Action = Callable[[Arguments], Any]
