"""One debate's sources, made ready for its prompts and checks."""

import asyncio
from collections.abc import Hashable

from bot.engine.caller import Account, Caller
from bot.engine.shelf import Shelf
from bot.evidence.library import Library
from bot.formats.rounds.reading import Reading, abridged_reading, reading_budget, whole_reading
from bot.formats.rounds.research import motion_query, sources_for_review
from bot.formats.rounds.state import DebateState


class Material(Shelf):
    def __init__(self) -> None:
        super().__init__()
        self._latest: tuple[Hashable, Reading] = None, Reading()

    async def reading(self, state: DebateState, caller: Caller, account: Account, window: int = 0) -> Reading:
        """The same for every call to one model. A smaller `window` is for a prompt that proved too long."""
        library = await self.library(state.sources)
        budget = reading_budget(caller.info, state.language, window)
        if not (library.readings and budget):
            return Reading()
        is_whole = sum(library[number].tokens for number in library.readings) <= budget
        query = (
            ""
            if is_whole
            else await self.query_for(library, library.readings, [motion_query(state)], caller, account)
        )
        key = tuple(library[number] for number in library.readings), not is_whole and budget, query
        if key != self._latest[0]:
            if is_whole:
                self._latest = key, await asyncio.to_thread(whole_reading, library, state.language)
            else:
                self._latest = (
                    key,
                    await asyncio.to_thread(abridged_reading, library, state.language, query, budget),
                )
        return self._latest[1]

    async def for_review(self, state: DebateState, caller: Caller, account: Account) -> tuple[Library, str]:
        """For the Evaluator, the judge, the recap and the coach: the library, and the sources as text."""
        reading = await self.reading(state, caller, account)
        library = await self.library(state.sources)
        return library, "" if caller.info.small else sources_for_review(state, library, reading)
