"""How a format is shown."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from bot.core.events import Record
from bot.core.state import State
from bot.views.post import Post

S = TypeVar("S", bound=State)


@dataclass(frozen=True)
class View(Generic[S]):
    area: str
    """Its strings file, which says how it is opened, paused, continued and ended."""
    post: Callable[[S, Record, str], Post | None]
    """The last argument is the front end's sentence on how to join."""
    line: Callable[[S, Record], dict[str, Any] | None]
    """Its own JSON fields; None leaves an event to `common_line`."""
    progress: Callable[[str, S], str]
    """How far it has come, in that language."""
