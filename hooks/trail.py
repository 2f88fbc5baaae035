"""A session's latest calls, as far as the batching rule needs them. Built from journal records alone."""

lazy from ..core.journal.segments import Record


class Trail:
    def __init__(self) -> None:
        self.tick: float | None = None  # of the latest call or result, by the monotonic clock
        # The streak: what kind of call, in how many steps, and how often it has read each file.
        self.kind = ""
        self.calls = 0
        self.files: dict[str, int] = {}
        self.cut_short = ""  # the file that the host last gave only a part of
        # The loop: the file being edited, how often, how often after a look, and the checks since.
        self.edited = ""
        self.edits = self.rounds = self.checks = 0
        self.denials = self.reminders = 0
        self.resendable: dict[str, str] = {}  # the key of each denied call, and its mark

    def is_new_step(self, tick: float, step_seconds: float) -> bool:
        return self.tick is None or not 0 <= tick - self.tick < step_seconds

    def follow(self, record: Record) -> None:
        if record["kind"] == "decision":
            self._follow_call(record)
        elif record["kind"] == "result":
            if record.get("truncated") or record.get("failed"):
                self.cut_short = record.get("subject", "")
                self.files.pop(self.cut_short, None)
            if record.get("failed") and record.get("subject") == self.edited:
                self.edited = ""
        elif record.get("event") in ("UserPromptSubmit", "SessionStart", "Stop"):
            # No call could have gone together with one from before the person spoke.
            self.kind, self.edited, self.tick = "", "", None
            return
        self.tick = record["tick"]

    def _follow_call(self, record: Record) -> None:
        kind, subject = record.get("gesture", ""), record.get("subject", "")
        batching = record.get("rule") == "batching"
        denied = record.get("verdict") in ("deny", "error")
        resent = self.resendable.pop(record.get("key", ""), None) is not None
        if record.get("overlaps"):
            # The call that it overlaps stands for their step, and may be journalled after it.
            self.kind = self.kind if kind == self.kind else ""
            self.edited = self.edited if subject == self.edited else ""
            return
        counts = record.get("step") != "same" and not resent
        if kind != self.kind:
            self.kind, self.calls, self.files = kind, 1, {}
        elif counts and subject not in self.files and subject != self.cut_short:
            self.calls += 1
        if kind == "read" and not denied and len(self.files) < 100:
            self.files[subject] = self.files[subject] + counts if subject in self.files else 1
        self.cut_short = ""
        self._follow_loop(kind, subject, counts)
        if batching and denied:
            self.denials += 1
            self.resendable[record.get("key", "")] = record.get("mark", "")
        elif batching:
            self.reminders += 1

    def _follow_loop(self, kind: str, subject: str, counts: bool) -> None:
        if kind == "edit":
            if subject != self.edited:
                self.edited, self.edits, self.rounds = subject, 1, 1
            elif counts:
                self.edits += 1
                self.rounds += bool(self.checks)
            self.checks = 0
        elif kind == "look" or (kind == "read" and subject == self.edited):
            self.checks += 1
        elif kind == "run":
            self.rounds = 1
        else:
            self.edited = ""
