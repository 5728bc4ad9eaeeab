"""A post, in no front end's markup. Every string here is plain text, to be escaped by whoever shows it."""

from dataclasses import dataclass
from typing import Literal

from bot.core.cast import Persona

Style = Literal["text", "heading", "note", "quote"]


@dataclass(frozen=True, slots=True)
class Line:
    text: str
    style: Style = "text"
    url: str = ""


@dataclass(frozen=True, slots=True)
class Card:
    title: str
    lines: tuple[Line, ...] = ()
    colour: str = ""
    url: str = ""


@dataclass(frozen=True, slots=True)
class Button:
    action: str
    label: str
    primary: bool = False


@dataclass(frozen=True, slots=True)
class Post:
    lines: tuple[Line, ...] = ()
    speaker: Persona | None = None
    """None is Moothall itself."""
    card: Card | None = None
    buttons: tuple[Button, ...] = ()


def display_name(persona: Persona) -> str:
    return f"{persona.emoji} {persona.name}".strip()


def notice(text: str, *buttons: Button) -> Post:
    return Post((Line(text),), buttons=buttons)
