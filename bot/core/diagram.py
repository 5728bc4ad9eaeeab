"""What is to be drawn, in no library's terms."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

Lane = Literal["left", "right", "middle", "wide"]


@dataclass(frozen=True, slots=True)
class Box:
    id: int
    parent: int | None
    caption: str
    text: str
    colour: str
    badge: str = ""
    is_current: bool = False
    foot: str = ""


@dataclass(frozen=True, slots=True)
class Diagram:
    boxes: tuple[Box, ...]
    """Parents come before their children."""
    trail: tuple[Box, ...] = ()
    """What leads down to the first box. Each is drawn as one line above the tree."""
    footer: str = ""


@dataclass(frozen=True, slots=True)
class Stroke:
    colour: str
    sign: str
    dash: tuple[int, int] | None = None
    """The lengths of a dash and of the space after it."""


@dataclass(frozen=True, slots=True)
class Arrow:
    source: int
    target: int
    """A box in an earlier row."""
    stroke: Stroke


@dataclass(frozen=True, slots=True)
class Ladder:
    """Boxes in the order in which they are read, where arrows matter and parents do not."""

    rows: tuple[tuple[tuple[Box, Lane], ...], ...]
    """Each is one box, or a left and a right one."""
    arrows: tuple[Arrow, ...]
    legend: tuple[tuple[Stroke, str], ...]
    notes: tuple[str, ...]


Painter = Callable[[Diagram | Ladder], bytes]
"""Gives a PNG. Use a thread."""
