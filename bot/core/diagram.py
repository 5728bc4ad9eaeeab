"""Describes diagrams and slides to be drawn, in no library's terms."""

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
    """The boxes of the tree, parents before their children."""
    trail: tuple[Box, ...] = ()
    """The ancestors of the first box. Each is drawn as one line above the tree."""
    footer: str = ""


@dataclass(frozen=True, slots=True)
class Column:
    heading: Box | None
    boxes: tuple[Box, ...]
    """The column's boxes in reading order, each after its parent."""


@dataclass(frozen=True, slots=True)
class Slide:
    title: Box
    columns: tuple[Column, ...]
    """The left and the right column."""
    below: Column
    """The section under the two columns, as wide as both."""
    priority: tuple[tuple[Box, ...], ...]
    """The boxes, most wanted first, in groups that are drawn together or not at all."""
    footer: Callable[[Collection[Box]], str]
    """Makes the footer's text from the boxes that fitted."""


Painter = Callable[[Diagram | Slide], bytes]
"""Draws a diagram or slide as a PNG. It blocks, so call it in a thread."""
