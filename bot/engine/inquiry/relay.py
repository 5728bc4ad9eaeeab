"""Takes a debate's outcome back to the inquiry that it came from."""

import asyncio
from collections.abc import Sequence

from bot.core.discussion import Place, Receipt
from bot.core.errors import MoothallError, StoreError
from bot.core.events import Ended, Opened, Record, Rested
from bot.core.signals import Signal
from bot.core.state import State
from bot.engine.sessions import Sessions
from bot.engine.stage import DeliveryDelayed, Stage
from bot.formats.inquiry.controls import as_inquiry
from bot.formats.inquiry.debating import outcome_of


class Relay:
    """A stage, because the log is the outbox: a debate's end is not delivered until its inquiry has it."""

    def __init__(self, stage: Stage, place: Place, sessions: Sessions) -> None:
        self._stage = stage
        self._place = place
        self._sessions = sessions

    @property
    def streams(self) -> bool:
        return self._stage.streams

    @property
    def burst_seconds(self) -> float:
        return self._stage.burst_seconds

    async def reading_seconds(self, state: State, record: Record) -> float:
        return await self._stage.reading_seconds(state, record)

    async def show(self, state: State, record: Record, doubtful: bool) -> Sequence[Receipt]:
        opened = state.opened
        if isinstance(record.event, Rested | Ended) and isinstance(opened, Opened) and opened.origin:
            await self._report(opened.origin.discussion, state.id, state.records[: record.seq])
        return await self._stage.show(state, record, doubtful)

    def signal(self, state: State, signal: Signal) -> None:
        self._stage.signal(state, signal)

    async def close(self) -> None:
        await self._stage.close()

    async def _report(self, inquiry: str, debate: str, records: Sequence[Record]) -> None:
        outcome = await asyncio.to_thread(outcome_of, debate, self._place, records)
        if outcome is None:
            return
        try:
            async with self._sessions.open(inquiry) as session:
                key = debate, outcome.through
                await session.submit(lambda state: None if key in as_inquiry(state).outcomes else outcome)
        except StoreError:
            raise
        except MoothallError as error:
            if error.key != "errors.unknown_discussion":
                raise DeliveryDelayed from None
