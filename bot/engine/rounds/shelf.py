"""One debate's references, indexed so that each turn gets the passages that bear on it."""

import asyncio

from bot.core.state import State
from bot.core.steps import Turn
from bot.evidence.ranking import PassageIndex, choose
from bot.formats.rounds.brief import Excerpt, passage_query


class Shelf:
    def __init__(self) -> None:
        self._indexes: dict[int, PassageIndex] = {}
        self._indexing = asyncio.Lock()

    async def excerpts(self, state: State, turn: Turn, budget_chars: int) -> list[Excerpt]:
        references = dict(state.references)
        if not references:
            return []
        async with self._indexing:
            for seq, reference in references.items():
                if seq not in self._indexes:
                    self._indexes[seq] = await asyncio.to_thread(PassageIndex, reference.text)
        titles = [reference.title for reference in references.values()]
        chosen = choose([self._indexes[seq] for seq in references], passage_query(state, turn), budget_chars)
        return [Excerpt(position + 1, titles[position], passage.text) for position, passage in chosen]
