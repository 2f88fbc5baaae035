"""One event from end to end: payload, Call, rules, journal, answer. Safety fails closed."""

import os
import sqlite3
import time
from typing import cast, get_args

from msgspec import structs

from ...core import clock, sessions, store
from ...core import config as configs
from ...core.config import Config
from ...core.errors import StewardError
from ...core.journal.writer import cleaned, record
from ...core.releases import answers, inbox, notices
from ...core.repo import Repo
from .. import judging
from ..call import PASS, Call, Event, Verdict
from ..effects import Effects
from ..hosts.adapter import Adapter, Answer
from ..hosts.registry import adapter_for
from ..judging import Opinions
from ..rules import registry
from ..scene import Scene
from . import deciding, payloads, placing, records
from .lines import Line
from .memory import Memory, Pairing, keep, pairing
from .turns import Turns

# `steward doctor` sends calls in sessions named so. They are judged, and leave no trace.
CANARY = "steward-canary"
_RECORD_KINDS = {"PreToolUse": "decision", "PostToolUse": "result"}


class Engine:
    def __init__(self, repo: Repo) -> None:
        self.repo = repo
        self.started = clock.now()
        self.calls = 0
        self.resident = False
        self._memory = Memory(repo)
        self._turns = Turns(repo)
        # A command's effects are found before it runs: afterwards its globs would match other files.
        self._running: dict[Pairing, Effects] = {}

    def handle(
        self, line: Line, host: str, event: str, raw: bytes, trouble: Exception | None = None
    ) -> Answer:
        """Never raises."""
        started = time.monotonic()
        self.calls += 1
        adapter = call = None

        def failure(error: Exception) -> Answer:
            known = call or Call(
                host=host, event=cast(Event, event if event in get_args(Event) else "Other"), cwd=""
            )
            return (adapter or adapter_for(host, None)).answer(known.event, self._fail(known, error, started))

        line.on_timeout = lambda: failure(
            StewardError("It found no verdict in time.", "Send the call again.")
        )
        try:
            payload = payloads.parse(raw)
            adapter = adapter_for(host, payload)
            call = adapter.read(payload, cast(Event, event))
            if not os.path.isabs(call.cwd):
                call.cwd = os.path.normpath(self.repo.root / call.cwd)
            if trouble:
                raise trouble
            return adapter.answer(call.event, self._take_turn(call, adapter, line, started))
        except Exception as error:
            return failure(trouble or error) if line.is_open or trouble else Answer()
        finally:
            line.on_timeout = None

    def _take_turn(self, call: Call, adapter: Adapter, line: Line, started: float) -> Verdict:
        try:
            config, broken = configs.load(self.repo), None
        except StewardError as error:
            config, broken = configs.DEFAULTS, error
        if call.session.startswith(CANARY):
            return self._try_out(call, config, broken)
        key = records.key_of(call)
        slot = self._turns.take(call, key, line)
        try:
            kind = _RECORD_KINDS.get(call.event, "event")
            overlaps = kind == "decision" and self._turns.overlaps(call, line, resident=self.resident)
            self._memory.refresh()
            earlier = self._memory.earlier(call, kind, key)
            scene = self._set_scene(call, config, key)
            if overlaps and scene.trail:
                scene.facts.update(step="same", overlaps=True)
            if earlier and kind == "decision" and self._stands(scene, earlier, broken):
                return earlier
            if kind == "decision":
                verdict, opinions = self._before(scene, key, adapter, line, broken)
            else:
                described = len(scene.facts)
                verdict, opinions = self._other(scene, key, adapter, broken)
                if earlier and len(scene.facts) == described and verdict is PASS:
                    return verdict
            # After a timeout the caller has had its denial, and the journal its record.
            if line.on_timeout:
                self._journal(kind, scene, verdict, opinions, started)
            return self._with_messages(scene, adapter, verdict)
        finally:
            self._turns.give_back(slot, call)

    def _stands(self, scene: Scene, earlier: Verdict, broken: StewardError | None) -> bool:
        """Whether the call is a second delivery, and gets the verdict of the first."""
        if earlier.outcome == "error":
            return False
        if scene.call.id:
            return True
        # With no id, a call that follows the steward's answer or a change of settings is new however soon it comes.
        if earlier.outcome == "deny" and earlier.request:
            request = inbox.get(self.repo, earlier.request)
            up_to_date = request.status == "pending" or answers.told_to_agent(request) in earlier.reason
            return up_to_date and bool(judging.judge(scene).unsafe)
        return bool(earlier.request) or not (broken or judging.judge(scene).unsafe)

    def _set_scene(self, call: Call, config: Config, key: str) -> Scene:
        worktree, session = placing.place(self.repo, self._memory, call)
        # Older versions of Qoder's IDE have no SessionStart.
        if call.event in ("SessionStart", "UserPromptSubmit") and config is not configs.DEFAULTS:
            placing.welcome(worktree, config)
        effects = self._running.pop(pairing(call, key), None) if call.event == "PostToolUse" else None
        scene = Scene(call, effects or judging.effects_of(call, config), worktree, config, session)
        scene.resident, scene.from_store = self.resident, self._memory.from_store
        if session:
            scene.trail = self._memory.trail(call)
        records.describe(scene, key)
        return scene

    def _before(
        self, scene: Scene, key: str, adapter: Adapter, line: Line, broken: StewardError | None
    ) -> tuple[Verdict, Opinions]:
        call = scene.call
        if broken and not (scene.effects.read_only and not judging.judge(scene).unsafe):
            raise broken
        decided = deciding.decide(scene, key, adapter, line, self._has_notices(scene))
        if call.action == "shell" and len(call.command) < 20_000 and len(scene.effects.reads) < 500:
            keep(self._running, pairing(call, key), scene.effects, most=128)
        return decided

    def _other(
        self, scene: Scene, key: str, adapter: Adapter, broken: StewardError | None
    ) -> tuple[Verdict, Opinions]:
        call, session = scene.call, scene.session
        if call.event == "PostToolUse" and (asked := self._memory.asked.get(pairing(call, key))):
            request = inbox.get(self.repo, asked)
            scene.released = request.objections
            inbox.close(self.repo, request, "Allowed at the host's own prompt.")
        opinions = judging.consult(scene, registry.active(scene.config).noticing[call.event], "notice")
        if session and call.event == "UserPromptSubmit":
            sessions.remember_prompt(self.repo, session, call.prompt)
        elif session and call.moved_to and not call.failed:
            placing.follow_host(scene.repo, session, call.moved_to)
        elif session and (call.event == "SessionEnd" or (call.event == "SubagentStop" and call.subagent)):
            sessions.end(self.repo, session)
        if broken and call.event == "SessionStart":
            opinions.failures.append(str(broken))
        blocking = opinions.unsafe + opinions.wasteful
        told = "\n\n".join(objection.reason for objection in blocking + opinions.reminders)
        if not told:
            return PASS, opinions
        if blocking and call.event in ("Stop", "SubagentStop"):
            return Verdict("deny", blocking[0].rule, told), opinions
        return Verdict("remind", opinions.deciding[0].rule, context=told), opinions

    def _journal(self, kind: str, scene: Scene, verdict: Verdict, opinions: Opinions, started: float) -> None:
        facts, now = scene.facts, time.monotonic()
        if kind == "decision" or verdict.outcome == "deny":
            facts.update(
                verdict=verdict.outcome, rule=verdict.rule, reason=verdict.reason and cleaned(verdict.reason)
            )
        if verdict.request:
            facts["request"] = verdict.request
        if opinions.observed:
            facts["observed"] = cleaned(
                [{"rule": each.rule, "reason": each.reason} for each in opinions.observed]
            )
        facts["ms"] = round((now - started) * 1000 - cast(float, facts.get("held_ms", 0)), 2)
        facts["tick"] = round(now, 3) - 0.001
        self._memory.store(kind, facts)
        for failure in opinions.failures:
            record(self.repo, "alert", source="rule", reason=failure, **records.identity(scene.call))

    def _has_notices(self, scene: Scene) -> bool:
        scene.from_store = self._memory.from_store
        return scene.stored(notices.are_due, scene.call.session)

    def _with_messages(self, scene: Scene, adapter: Adapter, verdict: Verdict) -> Verdict:
        """Add what waits for the agent, and keep for later what this event cannot carry to it."""
        call = scene.call
        if verdict.context and call.event not in adapter.hears_context:
            notices.post(scene.repo, scene.repo.root, verdict.context, session=call.session)
            return structs.replace(verdict, context="")
        by_reason = (verdict.outcome == "deny" and verdict.rule != "batching") or (
            call.event == "Stop" and not call.stop_repeated
        )
        by_context = verdict.outcome not in ("deny", "ask") and call.event in adapter.hears_context
        if not (by_reason or by_context) or not self._has_notices(scene):
            return verdict
        if not (waiting := notices.take(scene.repo, call.session)):
            return verdict
        if by_reason:
            return structs.replace(
                verdict, outcome="deny", reason="\n\n".join([verdict.reason, *waiting]).strip()
            )
        return structs.replace(verdict, context="\n\n".join([*waiting, verdict.context]).strip())

    def _try_out(self, call: Call, config: Config, broken: StewardError | None) -> Verdict:
        if call.event != "PreToolUse":
            return PASS
        if broken:
            return Verdict("error", "engine", _explained(self.repo, broken))
        _, objections = judging.dry_run(placing.worktree_of(self.repo, call.cwd) or self.repo, call, config)
        first = next((objection for objection in objections if not objection.remind), None)
        return Verdict("deny", first.rule, first.reason) if first else PASS

    def _fail(self, call: Call, error: Exception, started: float) -> Verdict:
        """Deny a tool call that could not be judged, unless no safety rule is on. Never trap other events."""
        reason = _explained(self.repo, error)
        try:
            closed = registry.active(configs.load(self.repo)).fail_closed
        except Exception:
            closed = True
        blocked = closed and call.event == "PreToolUse"
        who = cleaned(records.identity(call))
        try:
            if blocked:
                subject = call.command.partition("\n")[0] or next((each.path for each in call.changes), "")
                ms = round((time.monotonic() - started) * 1000, 2)
                facts = who | {"agent": "", "subject": subject, "verdict": "error", "rule": "engine"}
                record(self.repo, "decision", **facts, reason=reason, ms=ms)
            record(self.repo, "alert", source="engine", event=call.event, reason=reason, **who)
        except StewardError:
            pass  # the journal is what failed, and the denial says so
        return Verdict("error", "engine", reason) if blocked else PASS


def _explained(repo: Repo, error: Exception) -> str:
    if isinstance(error, sqlite3.Error):
        error = store.explained(repo, error)
    elif isinstance(error, OSError) and error.strerror:
        error = StewardError(f"{error.filename or repo.state}: {error.strerror}.")
    said = str(error) if isinstance(error, StewardError) else f"It failed with {error!r}."
    return cleaned(
        f"steward could not judge this call. {said} If this goes on, a person should run `steward doctor`."
    )
