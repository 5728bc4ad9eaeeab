"""Writes one statement: prompt, call, check, and one more try if it fell short."""

from collections.abc import Callable
from dataclasses import dataclass

from bot.core.errors import Fault, ModelError
from bot.core.events import Cause, Ended, Passed, Spoke
from bot.core.language import shorten
from bot.core.model import Reply
from bot.core.signals import Retracted, Sentence
from bot.core.state import State
from bot.core.steps import Turn
from bot.engine.caller import Account, Caller
from bot.engine.rounds.shelf import Shelf
from bot.evidence.figures import figures
from bot.formats.replies import json_object, text_field
from bot.formats.rounds.brief import Brief, name_of, points_of
from bot.formats.rounds.gate import Checked, Flaw, Gate, Standards
from bot.formats.rounds.guided import guided_brief, reasons_request
from bot.formats.rounds.labels import plain
from bot.formats.rounds.prompts import brief_for
from bot.formats.rounds.repetition import Said

_EXCERPT_CHARS = 1800
_GUIDED_EXCERPT_CHARS = 500
_REASONS_LENGTH = 500
_RECENT_MEMBERS = 10


@dataclass(frozen=True, slots=True)
class _Attempt:
    checked: Checked
    reasons: str = ""


class Speaker:
    def __init__(
        self,
        state: State,
        turn: Turn,
        caller: Caller,
        account: Account,
        shelf: Shelf,
        said: Said,
        streams: bool,
    ) -> None:
        self._state, self._turn = state, turn
        self._caller, self._account = caller, account
        self._shelf, self._said = shelf, said
        self._streams = streams
        self._seen = state.last_seq
        self._guided = caller.info.small and state.language == "en"

    async def speak(self) -> Spoke | Passed | Ended:
        try:
            attempt = await self._best_attempt()
        except ModelError as error:
            # These two belong to this turn's text, so pausing and trying again would not help.
            if error.fault not in (Fault.BLOCKED, Fault.TOO_LONG):
                raise
            return self._passed(Cause.of(error))
        turn, checked = self._turn, attempt.checked
        if checked.text:
            return Spoke(
                speaker=turn.speaker.id,
                round=turn.round,
                text=checked.text,
                reasons=await self._reasons(attempt),
                answers=turn.answers,
                seen=self._seen,
                invites=turn.invites,
            )
        if checked.flaw == "stalled" and not turn.answers:
            cause = Cause(key="debate.stalled", values={"name": turn.speaker.name})
            return Ended(cause=cause, unanswered=tuple(self._state.pending))
        if checked.flaw == "empty":
            raise ModelError(Fault.EMPTY, self._caller.info.name)
        return self._passed(Cause(key=f"debate.flaw_{checked.flaw}"))

    def _passed(self, cause: Cause) -> Passed:
        turn = self._turn
        return Passed(speaker=turn.speaker.id, round=turn.round, cause=cause, answers=turn.answers)

    async def _best_attempt(self) -> _Attempt:
        first = await self._attempt(None)
        already_shown = self._streams and first.checked.text
        if first.checked.flaw is None or already_shown:
            return first
        second = await self._attempt(first.checked.flaw)
        return second if second.checked.text or not first.checked.text else first

    async def _attempt(self, flaw: Flaw | None) -> _Attempt:
        window = self._caller.info.context_tokens
        try:
            return await self._write(await self._brief(flaw, window))
        except ModelError as error:
            if error.fault is not Fault.TOO_LONG:
                raise
        return await self._write(
            await self._brief(flaw, min(self._caller.info.context_tokens, window * 2 // 3))
        )

    async def _brief(self, flaw: Flaw | None, window: int) -> Brief:
        state, turn = self._state, self._turn
        if self._guided:
            return guided_brief(
                state, turn, await self._shelf.excerpts(state, turn, _GUIDED_EXCERPT_CHARS), flaw
            )
        return brief_for(state, turn, await self._shelf.excerpts(state, turn, _EXCERPT_CHARS), window, flaw)

    async def _write(self, brief: Brief) -> _Attempt:
        transcript = _Transcript(self._standards(brief), self._send if self._streams else None, self._retract)
        reasons = ""
        for request in brief.requests:
            live = self._streams and request.schema is None
            try:
                reply = await self._caller.call(
                    self._account, "statement", request, transcript if live else None
                )
            except ModelError as error:
                if error.fault is not Fault.EMPTY:
                    raise
                continue
            if request.schema:
                reply, reasons = _unpack(reply)
            transcript.end_reply(reply, fed=live)
        return _Attempt(transcript.gate.result(), reasons)

    async def _reasons(self, attempt: _Attempt) -> str:
        reasons = attempt.reasons
        if self._turn.reveals and self._guided:
            request = reasons_request(self._state, self._turn, attempt.checked.text)
            reasons = (await self._caller.call(self._account, "reasons", request)).text
        return shorten(plain(reasons), _REASONS_LENGTH)

    def _standards(self, brief: Brief) -> Standards:
        state, speaker = self._state, self._turn.speaker
        recent = (*list(state.contributions.values())[-_RECENT_MEMBERS:], *points_of(state, self._turn))
        return Standards(
            language=state.language,
            max_length=state.preset.max_length,
            speaker=speaker.name,
            other_agents=tuple(other.name for other in state.preset.cast if other.id != speaker.id),
            members=tuple(sorted({name_of(point) for point in recent} - {""})),
            said=self._said,
            figures=figures(brief.material),
        )

    def _send(self, text: str) -> None:
        self._account.signal(Sentence(self._turn, text))

    def _retract(self) -> None:
        self._account.signal(Retracted())


class _Transcript:
    """Feeds replies to a gate, and can take back one that broke off."""

    def __init__(
        self, standards: Standards, on_sentence: Callable[[str], None] | None, on_retract: Callable[[], None]
    ) -> None:
        self.gate = Gate(standards, on_sentence)
        self._standards, self._on_sentence, self._on_retract = standards, on_sentence, on_retract
        self._whole: list[Reply] = []

    def feed(self, text: str) -> None:
        self.gate.feed(text)

    def end_reply(self, reply: Reply, fed: bool) -> None:
        self._whole.append(reply)
        if not fed:
            self.gate.feed(reply.text)
        self.gate.end_reply(reply.truncated)

    def start_over(self) -> None:
        if self.gate.result().text:
            self._on_retract()
        self.gate = Gate(self._standards, self._on_sentence)
        replies, self._whole = self._whole, []
        for reply in replies:
            self.end_reply(reply, fed=False)


def _unpack(reply: Reply) -> tuple[Reply, str]:
    """A model that ignored the schema and just spoke still has its say; broken JSON is never speech."""
    found = json_object(reply.text)
    if not found and "{" not in reply.text:
        return reply, ""
    return Reply(text_field(found, "statement"), reply.usage), text_field(found, "reasons")
