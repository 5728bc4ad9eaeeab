"""Writes one turn: prompt, call, check, and one more try if it fell short."""

import asyncio
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

from bot.core.causes import Cause
from bot.core.errors import CapError, Fault, ModelError
from bot.core.events import Contributed, Event, Noticed, Passed, Statement
from bot.core.language import shorten
from bot.core.model import ModelRequest, Reply
from bot.core.replies import json_object, text_field
from bot.core.sources import GroundedBy
from bot.core.steps import Retracted, Sentence, Turn
from bot.engine.caller import Account, Caller
from bot.evidence.library import Excerpt, Library
from bot.evidence.marks import as_unchecked
from bot.features.debate.brief import Brief, chat_taken_up, overheard, points_of
from bot.features.debate.cleanup import plain
from bot.features.debate.readings import Material, Reading, excerpts_for, motion_query
from bot.features.debate.rules import end_stalled
from bot.features.debate.state import DebateState
from bot.features.debate.statement.checks import Checked, Flaw, Standards, StatementChecker
from bot.features.debate.statement.repetition import Said
from bot.features.debate.statement.requests import TurnPrompt
from bot.features.debate.statement.small_model import Script
from bot.features.debate.statement.standards import standards_for

# How long a finished sentence waits for the next word, which would prove it finished.
_QUIET_SECONDS = 0.04
_REASONS_LENGTH = 500
_DOWN = (Fault.OVERLOADED, Fault.UNREACHABLE)
CANNOT_GROUND = "models.cannot_ground"
# These belong to one turn's text, so pausing and trying again would not help.
_FAULTS_OF_THE_TURN = (Fault.BLOCKED, Fault.TOO_LONG)


class Transcript:
    """Collects one attempt's replies, and feeds them to the checker."""

    def __init__(
        self, standards: Standards, on_sentence: Callable[[str], None] | None, on_retract: Callable[[], None]
    ) -> None:
        self.checker = StatementChecker(standards, on_sentence)
        self._standards, self._on_sentence, self._on_retract = standards, on_sentence, on_retract
        self._whole: list[tuple[str, bool]] = []
        self._timer: asyncio.TimerHandle | None = None

    @property
    def reply(self) -> str:
        """The reply so far, as the model wrote it."""
        return " ".join(text for text, _ in self._whole)

    def feed(self, text: str) -> None:
        self.stop_timer()
        self.checker.feed(text)
        self._timer = asyncio.get_running_loop().call_later(_QUIET_SECONDS, self.checker.pause)

    def add(self, text: str, truncated: bool = False, fed: bool = False) -> None:
        """Adds a whole reply, which was `fed` piece by piece or not at all."""
        self.stop_timer()
        self._whole.append((text, truncated))
        if not fed:
            self.checker.feed(text)
        self.checker.end_reply(truncated)

    def start_over(self) -> None:
        self.stop_timer()
        if self.checker.released:
            self._on_retract()
        self.checker = self._replayed(self._on_sentence)

    def check_again(self) -> Checked:
        """Checks the replies again, once the translations that were lacking are at hand."""
        return self._replayed(None).result()

    def stop_timer(self) -> None:
        if self._timer:
            self._timer.cancel()

    def _replayed(self, on_sentence: Callable[[str], None] | None) -> StatementChecker:
        checker = StatementChecker(self._standards, on_sentence)
        for text, truncated in self._whole:
            checker.feed(text)
            checker.end_reply(truncated)
        return checker


@dataclass(frozen=True, slots=True)
class Written:
    checked: Checked
    reasons: str = ""
    grounded_by: GroundedBy | None = None
    reply: str = ""
    is_shown: bool = False
    """Whether some of it has been streamed, so that it cannot be tried again."""


@dataclass(frozen=True, slots=True)
class Writer:
    state: DebateState
    turn: Turn
    caller: Caller
    account: Account
    material: Material
    library: Library
    said: Said
    streams: bool
    patient: bool
    """Whether to wait for a model that is down or loading."""

    async def write(self, grounded: bool) -> Written:
        written = await (self._grounded() if grounded else self._attempt(None))
        if written.checked.flaws and not written.is_shown:
            written = await self._try_again(written)
        reasons = written.reasons
        if self.turn.reveals and self._guided and written.checked.text:
            request = Script(self.state, self.turn).reasons_request(written.checked.text)
            reasons = (await self._call("reasons", request)).text
        return replace(written, reasons=as_unchecked(plain(shorten(reasons, _REASONS_LENGTH))))

    async def _try_again(self, first: Written) -> Written:
        try:
            second = await self._attempt(first)
        except ModelError:
            if first.checked.text:
                return first
            raise
        if second.checked.text:
            is_worse = first.checked.text and len(second.checked.flaws) > len(first.checked.flaws)
            return first if is_worse and not second.is_shown else second
        # A stall counts only after a redirect, since it can end the debate.
        return first if first.checked.text or second.checked.flaws[0].kind == "stalled" else second

    @property
    def _guided(self) -> bool:
        return self.caller.info.is_guided_in(self.state.language)

    async def _grounded(self) -> Written:
        """Writes with Google Search. Its terms forbid altering grounded text, so our checks skip it."""
        reading = await self.material.reading(self.state, self.caller, self.account)
        prompt = TurnPrompt(
            self.state,
            replace(self.turn, reveals=False),
            self.caller.info,
            self.library,
            reading,
            self.material.memory,
        )
        try:
            reply = await self._call("grounded_statement", prompt.request(grounded=True))
        except ModelError as error:
            if error.fault is not Fault.EMPTY:
                raise
            return Written(Checked("", (Flaw("empty"),)))
        if reply.grounding:
            sources = GroundedBy(links=reply.grounding.links, queries=reply.grounding.queries)
            return Written(Checked(reply.text), grounded_by=sources)
        transcript = self._transcript()
        transcript.add(reply.text, reply.truncated)
        return await self._conclude(transcript)

    async def _attempt(self, first: Written | None) -> Written:
        window = self.caller.info.context_tokens
        try:
            return await self._follow(await self._brief(first, window))
        except ModelError as error:
            if error.fault is not Fault.TOO_LONG:
                raise
        return await self._follow(
            await self._brief(first, min(self.caller.info.context_tokens, window * 2 // 3))
        )

    async def _brief(self, first: Written | None, window: int) -> Brief:
        state, turn = self.state, self.turn
        reading = await self.material.reading(state, self.caller, self.account, window)
        excerpts = await self._excerpts(reading)
        if not self._guided:
            prompt = TurnPrompt(
                state,
                turn,
                replace(self.caller.info, context_tokens=window),
                self.library,
                reading,
                self.material.memory,
            )
            return prompt.brief(excerpts, prompt.retry(first.reply, first.checked.flaws) if first else "")
        script = Script(state, turn, retry=first is not None)
        sentences = script.quotable(excerpts)
        chosen = next(iter(sentences), "")
        if len(sentences) > 1:
            chosen = (await self._call("quotation", script.choice_request(list(sentences)))).text.strip()
        return script.brief((chosen, sentences[chosen]) if chosen in sentences else None)

    async def _excerpts(self, reading: Reading) -> list[Excerpt]:
        state, turn, library = self.state, self.turn, self.library
        points = [point.text for point in points_of(state, turn)]
        is_unasked_lean = self.caller.info.lean and not points
        numbers = [
            n
            for n in library.numbers
            if n not in library.readings or not (reading.is_whole or is_unasked_lean)
        ]
        query = await self.material.query_for(
            library, numbers, [motion_query(state), *points], self.caller, self.account
        )
        only_new = self._guided or (turn.speaker.role == "chair" and not turn.answers)
        return excerpts_for(state, turn, library, numbers, reading, query, only_new)

    async def _follow(self, brief: Brief) -> Written:
        transcript, reasons = self._transcript(), ""
        for part in brief:
            if isinstance(part, str):
                transcript.add(part)
                continue
            request = part(transcript.reply) if callable(part) else part
            live = self.streams and request.schema is None
            try:
                reply = await self._call("statement", request, transcript if live else None)
            except ModelError as error:
                if error.fault is not Fault.EMPTY:
                    raise
                continue
            finally:
                transcript.stop_timer()
            if request.schema:
                reply, reasons = _unpack(reply)
            transcript.add(reply.text, reply.truncated, fed=live)
        return await self._conclude(transcript, reasons)

    async def _conclude(self, transcript: Transcript, reasons: str = "") -> Written:
        checked = transcript.checker.result()
        if checked.untranslated:
            # The statement is paid for. Without a translation it stands, marked as unchecked.
            with suppress(ModelError, CapError):
                await self.material.translate(checked.untranslated, self.caller, self.account)
            checked = transcript.check_again()
        return Written(checked, reasons, reply=transcript.reply, is_shown=bool(transcript.checker.released))

    async def _call(self, purpose: str, request: ModelRequest, transcript: Transcript | None = None) -> Reply:
        return await self.caller.call(
            self.account, purpose, request, transcript, () if self.patient else _DOWN
        )

    def _transcript(self) -> Transcript:
        state, turn, signal = self.state, self.turn, self.account.signal
        standards = standards_for(state, turn, self.library, self.said, self.material.translations)
        on_sentence = (lambda text: signal(Sentence(turn, text))) if self.streams else None
        return Transcript(standards, on_sentence, lambda: signal(Retracted()))


def _unpack(reply: Reply) -> tuple[Reply, str]:
    """Splits a reply into statement and reasons. Plain speech still counts; broken JSON is never speech."""
    found = json_object(reply.text)
    if not found and "{" not in reply.text:
        return reply, ""
    return Reply(text_field(found, "statement"), reply.usage), text_field(found, "reasons")


async def take_turn(writer: Writer) -> list[Event]:
    state, turn = writer.state, writer.turn
    seen, chat = state.last_seq, overheard(state, turn)
    notices: list[Event] = []
    try:
        await writer.caller.prepare()
        try:
            written = await writer.write(grounded=_is_grounded(writer))
        except ModelError as error:
            if error.key != CANNOT_GROUND:
                raise
            notices.append(Noticed(cause=Cause.of(error)))
            written = await writer.write(grounded=False)
        if written.checked.flaws == (Flaw("empty"),):
            raise ModelError(Fault.EMPTY, writer.caller.info.name)
    except ModelError as error:
        if error.fault in _FAULTS_OF_THE_TURN:
            return [_passed(writer, Cause.of(error), turn.answers)]
        if writer.patient or _all_others_passed(writer):
            raise
        # The next speaker's model may well be up, and can take the members' points.
        return [_passed(writer, Cause.of(error), () if turn.round else turn.answers)]
    return [*notices, _outcome(writer, written, seen, chat)]


def _is_grounded(writer: Writer) -> bool:
    state = writer.state
    if not (state.opened.grounded and writer.turn.searches and writer.caller.info.grounds):
        return False
    return not any(isinstance(r.event, Noticed) and r.event.cause.key == CANNOT_GROUND for r in state.records)


def _outcome(writer: Writer, written: Written, seen: int, chat: Mapping[int, Contributed]) -> Event:
    state, turn, checked = writer.state, writer.turn, written.checked
    if checked.text:
        return Statement(
            speaker=turn.speaker.id,
            round=turn.round,
            text=checked.text,
            citations=checked.citations,
            searched=bool(written.grounded_by or state.searches.get((turn.round, turn.speaker.id))),
            grounded_by=written.grounded_by,
            reasons=written.reasons,
            answers=(*turn.answers, *chat_taken_up(state, chat, checked.text)),
            seen=seen,
            invites=turn.invites,
        )
    # A debate needs both of its sides, but can do without its chair or one voice for a turn.
    is_over = turn.speaker.role in ("for", "against") or _all_others_passed(writer)
    flaw = checked.flaws[0].kind
    if flaw == "stalled" and not turn.answers and is_over:
        return end_stalled(state, turn.speaker.name)
    return _passed(writer, Cause(key=f"debate.flaw_{flaw}"), turn.answers)


def _all_others_passed(writer: Writer) -> bool:
    speakers = len(writer.state.preset.speakers)
    return bool(writer.turn.round) and (writer.state.passes_in_a_row + 1) % speakers == 0


def _passed(writer: Writer, cause: Cause, answers: tuple[int, ...]) -> Passed:
    return Passed(speaker=writer.turn.speaker.id, round=writer.turn.round, cause=cause, answers=answers)
