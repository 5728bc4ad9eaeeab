"""Writes one statement: prompt, call, check, and one more try if it fell short."""

from dataclasses import dataclass, replace

from bot.core.errors import Fault, ModelError
from bot.core.language import shorten
from bot.core.model import ModelRequest, Reply
from bot.core.signals import Retracted, Sentence
from bot.core.sources import GroundedBy
from bot.core.steps import Turn
from bot.engine.caller import Account, Caller
from bot.engine.rounds.transcript import Transcript
from bot.evidence.library import Library
from bot.evidence.marks import as_unchecked
from bot.formats.replies import json_object, text_field
from bot.formats.rounds.brief import Brief
from bot.formats.rounds.gate import Checked, Flaw
from bot.formats.rounds.guided import Script
from bot.formats.rounds.labels import plain
from bot.formats.rounds.prompts import brief_for
from bot.formats.rounds.repetition import Said
from bot.formats.rounds.research import excerpts_for
from bot.formats.rounds.standards import standards_for
from bot.formats.rounds.state import DebateState

_EXCERPT_CHARS = 1800
_REASONS_LENGTH = 500
_DOWN = (Fault.OVERLOADED, Fault.UNREACHABLE)


@dataclass(frozen=True, slots=True)
class Written:
    checked: Checked
    reasons: str = ""
    grounded_by: GroundedBy | None = None


@dataclass(frozen=True, slots=True)
class Writer:
    state: DebateState
    turn: Turn
    caller: Caller
    account: Account
    library: Library
    said: Said
    streams: bool
    patient: bool
    """Whether to wait for a model that is down or loading."""

    async def write(self, grounded: bool) -> Written:
        written = await (self._grounded() if grounded else self._attempt(None))
        if written.checked.flaw and not (self.streams and written.checked.text):
            written = await self._try_again(written)
        reasons = written.reasons
        if self.turn.reveals and self._guided and written.checked.text:
            request = Script(self.state, self.turn).reasons_request(written.checked.text)
            reasons = (await self._call("reasons", request)).text
        return replace(written, reasons=as_unchecked(plain(shorten(reasons, _REASONS_LENGTH))))

    async def _try_again(self, first: Written) -> Written:
        try:
            second = await self._attempt(first.checked.flaw)
        except ModelError:
            if first.checked.text:
                return first
            raise
        # A stall counts only after a redirect, since it can end the debate.
        is_no_better = not second.checked.text and (first.checked.text or second.checked.flaw == "stalled")
        return first if is_no_better else second

    @property
    def _guided(self) -> bool:
        return self.caller.info.is_guided_in(self.state.language)

    async def _grounded(self) -> Written:
        """Google's terms forbid altering grounded text, so none of our checks applies to it."""
        turn = replace(self.turn, reveals=False)
        brief = brief_for(self.state, turn, (), self.caller.info.context_tokens, None, grounded=True)
        [request] = brief.parts
        assert isinstance(request, ModelRequest)
        try:
            reply = await self._call("grounded_statement", request)
        except ModelError as error:
            if error.fault is not Fault.EMPTY:
                raise
            return Written(Checked("", "empty"))
        if reply.grounding:
            sources = GroundedBy(links=reply.grounding.links, queries=reply.grounding.queries)
            return Written(Checked(reply.text, None), grounded_by=sources)
        transcript = self._transcript(brief)
        transcript.add(reply.text, reply.truncated)
        return Written(transcript.gate.result())

    async def _attempt(self, flaw: Flaw | None) -> Written:
        window = self.caller.info.context_tokens
        try:
            return await self._follow(await self._brief(flaw, window))
        except ModelError as error:
            if error.fault is not Fault.TOO_LONG:
                raise
        return await self._follow(
            await self._brief(flaw, min(self.caller.info.context_tokens, window * 2 // 3))
        )

    async def _brief(self, flaw: Flaw | None, window: int) -> Brief:
        state, turn = self.state, self.turn
        only_new = self._guided or (turn.speaker.role == "chair" and not turn.answers)
        excerpts = excerpts_for(state, turn, self.library, _EXCERPT_CHARS, only_new)
        if not self._guided:
            return brief_for(state, turn, excerpts, window, flaw)
        script = Script(state, turn, retry=flaw is not None)
        sentences = script.quotable(excerpts)
        chosen = next(iter(sentences), "")
        if len(sentences) > 1:
            chosen = (await self._call("quotation", script.choice_request(list(sentences)))).text.strip()
        return script.brief((chosen, sentences[chosen]) if chosen in sentences else None)

    async def _follow(self, brief: Brief) -> Written:
        transcript, reasons = self._transcript(brief), ""
        for part in brief.parts:
            if isinstance(part, str):
                transcript.add(part)
                continue
            live = self.streams and part.schema is None
            try:
                reply = await self._call("statement", part, transcript if live else None)
            except ModelError as error:
                if error.fault is not Fault.EMPTY:
                    raise
                continue
            finally:
                transcript.stop_timer()
            if part.schema:
                reply, reasons = _unpack(reply)
            transcript.add(reply.text, reply.truncated, fed=live)
        return Written(transcript.gate.result(), reasons)

    async def _call(self, purpose: str, request: ModelRequest, transcript: Transcript | None = None) -> Reply:
        return await self.caller.call(
            self.account, purpose, request, transcript, () if self.patient else _DOWN
        )

    def _transcript(self, brief: Brief) -> Transcript:
        state, turn, signal = self.state, self.turn, self.account.signal
        standards = standards_for(state, turn, self.library, brief.excerpts, self.said)
        on_sentence = (lambda text: signal(Sentence(turn, text))) if self.streams else None
        return Transcript(standards, on_sentence, lambda: signal(Retracted()))


def _unpack(reply: Reply) -> tuple[Reply, str]:
    """A model that ignored the schema and just spoke still has its say; broken JSON is never speech."""
    found = json_object(reply.text)
    if not found and "{" not in reply.text:
        return reply, ""
    return Reply(text_field(found, "statement"), reply.usage), text_field(found, "reasons")
