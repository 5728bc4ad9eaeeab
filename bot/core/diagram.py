"""What is to be drawn, in no library's terms."""

from collections.abc import Callable, Collection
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


@dataclass(frozen=True, slots=True)
class Column:
    heading: Box | None
    boxes: tuple[Box, ...]
    """In reading order, each after its parent."""


@dataclass(frozen=True, slots=True)
class Slide:
    title: Box
    columns: tuple[Column, ...]
    """The left one and the right one."""
    below: Column
    """As wide as both."""
    priority: tuple[tuple[Box, ...], ...]
    """The boxes, most wanted first, in groups that are drawn together or not at all."""
    footer: Callable[[Collection[Box]], str]
    """Given the boxes that fitted."""


Painter = Callable[[Diagram | Slide], bytes]
"""Gives a PNG. Use a thread."""
