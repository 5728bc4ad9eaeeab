"""What an export is made with, besides the discussion's state."""

from collections.abc import Mapping
from dataclasses import dataclass

from bot.core.diagram import Painter


@dataclass(frozen=True, slots=True)
class Kit:
    links: Mapping[int, str]
    """The address of each event's Discord message, by its `seq`."""
    painter: Painter
    focus: int = 0
    """What a picture should centre on; 0 leaves it to the format."""
