"""Posts that still show words which were edited or erased. The list is stored, so none is forgotten."""

from hashlib import sha256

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
    asker: str = ""
    """A digest of the ID of the member who asked to be forgotten, who may ask how far it has got."""
    done: tuple[str, ...] = ()
    """The front end's names for the parts that are finished."""


def digest_of(member: str) -> str:
    return sha256(f"revision {member}".encode()).hexdigest()[:32]


class Revisions:
    def __init__(self, key_values: KeyValues) -> None:
        self._key_values = key_values

    async def save(self, revision: Revision) -> None:
        await self._key_values.remember(_PREFIX + revision.id, revision.model_dump_json())

    async def finish(self, revision: Revision) -> None:
        await self._key_values.remove(_PREFIX + revision.id)

    async def unfinished(self) -> list[Revision]:
        return [Revision.model_validate_json(each) for each in await self._key_values.recall_all(_PREFIX)]

    async def unfinished_for(self, member: str) -> list[Revision]:
        asker = digest_of(member)
        return [each for each in await self.unfinished() if each.asker == asker]
