"""Failures that a user can cause and mend. Anything else is a bug."""


class StewardError(Exception):
    """Says what is wrong and, in `hint`, what to do next."""

    exit_code = 1

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(f"{message} {hint}" if hint else message)
        self.message = message
        self.hint = hint


class UsageError(StewardError):
    """The command was given wrongly."""

    exit_code = 2


class RevisionConflict(StewardError):
    """Someone changed the thing since the caller last saw it."""

    exit_code = 2
