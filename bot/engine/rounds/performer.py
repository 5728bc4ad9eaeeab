"""Carries out one debate's steps."""

import asyncio
from collections.abc import Sequence

from bot.core.events import Ended, Event
from bot.core.state import State
from bot.core.steps import Announce, Evaluate, Frame, Speak, Step
from bot.engine.caller import Account, Caller
from bot.engine.rounds.framer import frame
from bot.engine.rounds.judge import Judge
from bot.engine.rounds.shelf import Shelf
from bot.engine.rounds.speaker import Speaker
from bot.formats.rounds.repetition import Said


class RoundsPerformer:
    def __init__(self, caller: Caller, judge: Judge) -> None:
        self._caller = caller
        self._judge = judge
        self._shelf = Shelf()
        self._said = Said()

    async def perform(self, state: State, step: Step, account: Account, streams: bool) -> Sequence[Event]:
        match step:
            case Frame():
                return (await frame(state, self._caller, account),)
            case Speak():
                return await self._speak(state, step, account, streams)
            case Evaluate():
                return (await self._judge.evaluate(state, step, account),)
            case Announce():
                return (step.event,)

    async def _speak(self, state: State, step: Speak, account: Account, streams: bool) -> Sequence[Event]:
        await self._caller.prepare()
        for statement in state.statements[self._said.statements :]:
            self._said.add(statement.text)
        speakers = (
            Speaker(state, turn, self._caller, account, self._shelf, self._said, streams and index == 0)
            for index, turn in enumerate(step.turns)
        )
        outcomes = await asyncio.gather(*(speaker.speak() for speaker in speakers), return_exceptions=True)
        events = [outcome for outcome in outcomes if not isinstance(outcome, BaseException)]
        if not events:
            raise next(outcome for outcome in outcomes if isinstance(outcome, BaseException))
        # What is paid for is kept. A turn that failed beside it is simply due again.
        turns = [event for event in events if not isinstance(event, Ended)]
        return (*turns, *[event for event in events if isinstance(event, Ended)][:1])
