"""Carries out one debate's steps."""

import asyncio
from collections.abc import Sequence

from bot.core.cast import Persona
from bot.core.events import Ended, Event, Noticed, Searched
from bot.core.steps import Compare, Evaluate, Frame, Search, Speak, Step, Summarise
from bot.engine.caller import Account
from bot.engine.parts import Parts
from bot.engine.rounds.framer import frame
from bot.engine.rounds.judge import Judge
from bot.engine.rounds.material import Material
from bot.engine.rounds.speaker import take_turn
from bot.engine.rounds.summariser import summarise
from bot.engine.rounds.writer import Writer
from bot.engine.searching import find_sources
from bot.evidence.marks import without_marks
from bot.formats.rounds.repetition import Said
from bot.formats.rounds.research import search_query
from bot.formats.rounds.state import DebateState


class RoundsPerformer:
    def __init__(self, parts: Parts, judge: Judge) -> None:
        self._parts = parts
        self._judge = judge
        self._material = Material()
        self._said = Said()
        self._said_since = 1

    async def perform(
        self, state: DebateState, step: Step, account: Account, streams: bool
    ) -> Sequence[Event]:
        match step:
            case Frame():
                return (await frame(state, self._parts.models, account),)
            case Search():
                return await asyncio.gather(*(self._search(state, s, step.round) for s in step.speakers))
            case Speak():
                return await self._speak(state, step, account, streams)
            case Evaluate():
                return (await self._judge.evaluate(state, step, self._material, account),)
            case Compare():
                return (await self._judge.compare(state, self._material, account),)
            case Summarise():
                return (await summarise(self._parts, state, step, self._material, account),)
        raise TypeError(step)

    async def _search(self, state: DebateState, speaker: Persona, round_number: int) -> Searched:
        query = search_query(state, speaker)
        sources, failures = await find_sources(self._parts.search, query, state.language)
        return Searched(
            speaker=speaker.id, round=round_number, query=query, sources=sources, failures=failures
        )

    async def _speak(
        self, state: DebateState, step: Speak, account: Account, streams: bool
    ) -> Sequence[Event]:
        models, library, said = (
            self._parts.models,
            await self._material.library(state.sources),
            self._recall(state),
        )
        has_one_model = len({models.caller(speaker.model) for speaker in state.preset.speakers}) == 1
        writers = (
            Writer(
                state,
                turn,
                models.caller(turn.speaker.model),
                account,
                self._material,
                library,
                said,
                streams and not index,
                has_one_model,
            )
            for index, turn in enumerate(step.turns)
        )
        outcomes = await asyncio.gather(*map(take_turn, writers), return_exceptions=True)
        # What is paid for is kept. A turn that failed beside it is simply due again.
        events = [event for outcome in outcomes if isinstance(outcome, list) for event in outcome]
        if not events:
            raise next(outcome for outcome in outcomes if isinstance(outcome, BaseException))
        notice, end = (
            [event for event in events if isinstance(event, kind)][:1] for kind in (Noticed, Ended)
        )
        return (*notice, *(event for event in events if not isinstance(event, Noticed | Ended)), *end)

    def _recall(self, state: DebateState) -> Said:
        if self._said_since != state.began_at:
            self._said, self._said_since = Said(), state.began_at
        for statement in state.statements[self._said.statements :]:
            self._said.add(without_marks(statement.text))
        return self._said
