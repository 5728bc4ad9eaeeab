"""The real engine and the `panel` preset, with a member's point arriving between turns."""

import asyncio
import time
from collections import defaultdict
from contextlib import contextmanager
from unittest.mock import patch

from benchmarks.quality.cases import ROUNDS, SPEAKERS
from benchmarks.quality.transcripts import Turn
from bot.core.discussion import Place
from bot.core.events import Contributed, Member, Passed, Statement
from bot.core.sources import Document
from bot.engine.service import Service
from bot.features.debate.service import Debates
from bot.features.debate.statement.writer import Writer


class Audience:
    """An output. No step starts until it has shown the last, so each point arrives exactly when due."""

    streams = False
    burst_seconds = 0

    def __init__(self, points):
        self.service = None
        self._points = points
        self._turns = 0

    async def show(self, state, record, doubtful):
        if isinstance(record.event, Statement | Passed):
            self._turns += 1
            for point in (point for point in self._points if point.after == self._turns):
                author = Member(id=point.member, name=point.member)
                await self.service.discussions.contribute(
                    state.id, Contributed(author=author, text=point.text)
                )
        return ()

    async def reading_seconds(self, state, record):
        return 0

    def signal(self, state, signal):
        pass

    async def close(self):
        pass


async def debate(deps, case, notes):
    """`notes` comes from `recording`."""
    audience = Audience(case.points)
    service = audience.service = Service(deps, lambda header: audience)
    references = [Document(case.title, case.reference)] if case.reference else []
    try:
        opened = await service.of(Debates).plan("", Member(id="0", name="Chair"), case.motion, rounds=ROUNDS)
        # Scoring comes after the last statement, so it can change none of them.
        opened = opened.model_copy(update={"preset": opened.preset.model_copy(update={"judge": None})})
        discussion = await service.discussions.start(opened, Place("benchmark"), references)
        await service.until_quiet(discussion)
        state = await service.state(discussion)
    finally:
        await service.close()
    if state.paused and state.paused.cause.key != "errors.not_framed":
        raise RuntimeError(f"Motion {case.number} paused: {state.paused.cause.key}. Run again to resume.")
    said = {(s.round, s.speaker): s.text for s in state.statements}
    return [
        _turn(name, number, said.get((number, name.lower()), ""), notes[discussion, number, name.lower()])
        for number in range(1, ROUNDS + 1)
        for name in SPEAKERS
    ]


@contextmanager
def recording():
    """The log holds outcomes only, so retries and opening words are noted as the writer works."""
    attempt, call, notes = Writer._attempt, Writer._call, defaultdict(list)
    one_at_a_time = asyncio.Lock()

    def note(writer, **fields):
        notes[writer.state.id, writer.turn.round, writer.turn.speaker.id].append(fields)

    async def noted_attempt(writer, first):
        if first:
            note(writer, purpose="retry", flaws=[flaw.kind for flaw in first.checked.flaws])
        return await attempt(writer, first)

    async def noted_call(writer, purpose, request, transcript=None):
        # One call at a time, so that an opening's time leaves out its wait for the other.
        async with one_at_a_time:
            start = time.monotonic()
            reply = await call(writer, purpose, request, transcript)
        prefill = request.guide.prefill if request.guide else ""
        note(writer, purpose=purpose, prefill=prefill, text=reply.text, seconds=time.monotonic() - start)
        return reply

    with patch.multiple(Writer, _attempt=noted_attempt, _call=noted_call):
        yield notes


def _turn(speaker, number, text, calls):
    written = [call for call in calls if call["purpose"] == "statement"]
    return Turn(
        speaker,
        number,
        text,
        prefills=[call["prefill"] for call in written if call["prefill"] and call["prefill"] in text],
        retries=sum(call["purpose"] == "retry" for call in calls),
        trimmed="[…]" in text,
        seconds=sum(call.get("seconds", 0) for call in calls),
        calls=calls,
    )
