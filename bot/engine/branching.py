"""Going on from an earlier point of a discussion, without disturbing what followed it."""

from bot.core.branches import new_branch_id
from bot.core.errors import MoothallError
from bot.engine.store_port import LogStore
from bot.formats.rules import fold


async def branch(store: LogStore, discussion: str, seq: int, owner: str) -> str:
    """The ID of a copy of its first `seq` events. Nothing runs until the copy is opened."""
    if stored := await store.load(discussion):
        status, copy = fold(discussion, stored.records[:seq]).status, new_branch_id(discussion)
        if await store.fork(discussion, seq, copy, status, owner):
            return copy
    raise MoothallError("errors.unknown_discussion", id=discussion)
