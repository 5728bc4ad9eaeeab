"""What an export is made with, besides the discussion's state."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from bot.core.diagram import Painter
from bot.core.discussion import Place, Receipt


@dataclass(frozen=True, slots=True)
class Kit:
    links: Mapping[int, str]
    """The address of each event's Discord message, by its `seq`."""
    painter: Painter
    focus: int = 0
    """What a picture should centre on; 0 leaves it to the format."""


def message_links(place: Place, receipts: Sequence[Receipt]) -> dict[int, str]:
    return {receipt.seq: place.link(receipt.message_id) for receipt in receipts if receipt.part == 0}
