"""Posts that still show words which were edited or erased. The list is stored, so none is forgotten."""

from pydantic import Field

from bot.core.discussion import new_id
from bot.core.frozen import Frozen
from bot.engine.store_port import KeyValues

_PREFIX = "revision:"


class Revision(Frozen):
    id: str = Field(default_factory=new_id)
    discussion: str
    seqs: tuple[int, ...]
    """The events that changed."""
    relayed: bool = False
    """Whether the bot's own copies of erased messages are to be deleted too."""
    done: tuple[str, ...] = ()
    """The front end's names for the parts that are finished."""


class Revisions:
    def __init__(self, key_values: KeyValues) -> None:
        self._key_values = key_values

    async def save(self, revision: Revision) -> None:
        await self._key_values.remember(_PREFIX + revision.id, revision.model_dump_json())

    async def finish(self, revision: Revision) -> None:
        await self._key_values.remove(_PREFIX + revision.id)

    async def unfinished(self) -> list[Revision]:
        return [Revision.model_validate_json(each) for each in await self._key_values.recall_all(_PREFIX)]
