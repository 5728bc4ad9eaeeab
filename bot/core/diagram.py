"""A tree to be drawn, in no library's terms."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Box:
    id: int
    parent: int | None
    caption: str
    text: str
    colour: str
    badge: str = ""
    is_current: bool = False


@dataclass(frozen=True, slots=True)
class Diagram:
    boxes: tuple[Box, ...]
    """Parents come before their children."""
    trail: tuple[Box, ...] = ()
    """What leads down to the first box. Each is drawn as one line above the tree."""
    footer: str = ""


Painter = Callable[[Diagram], bytes]
"""Gives a PNG. Use a thread."""
