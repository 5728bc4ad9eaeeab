"""What an export is made with, besides the discussion's state."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

from bot.core.discussion import Place, Receipt


@dataclass(frozen=True, slots=True)
class Kit:
    links: Mapping[int, str] = field(default_factory=dict)
    """The address of each event's Discord message, by its `seq`."""

    @classmethod
    def of(cls, place: Place, receipts: Sequence[Receipt]) -> Self:
        thread = f"https://discord.com/channels/{place.server}/{place.thread}"
        return cls({r.seq: f"{thread}/{r.message_id}" for r in receipts if r.part == 0})
