"""A post, in no front end's markup. Every string here is plain text, to be escaped by whoever shows it."""

from dataclasses import dataclass
from typing import Literal

from bot.core.cast import Persona

Style = Literal["text", "heading", "note", "quote"]
ADDRESS_SIGNS = "%/:?&=#~+,;@!$'*"
"""The signs that a link in a message keeps as they are. All else is percent-encoded."""
LONGEST_LINK = 1000
"""The greatest length of a link, once encoded. A message leaves a longer one out."""


@dataclass(frozen=True, slots=True)
class Line:
    text: str
    style: Style = "text"
    url: str = ""
    seq: int = 0
    """The event that it points to, for an export to link within itself."""
    live: bool = False
    """Whether the line invites or promises something, so that an export leaves it out."""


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
    argument: str = ""
    """What in the discussion it acts on. Never a member's words."""
    row: int | None = None


@dataclass(frozen=True, slots=True)
class Choice:
    value: str
    label: str
    description: str = ""


@dataclass(frozen=True, slots=True)
class Menu:
    action: str
    placeholder: str
    choices: tuple[Choice, ...]
    """The menu's options. The chosen one's value is the action's argument."""


@dataclass(frozen=True, slots=True)
class File:
    name: str
    content: bytes


@dataclass(frozen=True, slots=True)
class Post:
    lines: tuple[Line, ...] = ()
    speaker: Persona | None = None
    """The persona that it is posted as; None is Moothall itself."""
    card: Card | None = None
    buttons: tuple[Button, ...] = ()
    menus: tuple[Menu, ...] = ()
    files: tuple[File, ...] = ()


def display_name(persona: Persona) -> str:
    return f"{persona.emoji} {persona.name}".strip()


def notice(text: str, *buttons: Button) -> Post:
    return Post((Line(text),), buttons=buttons)


def plain_text(post: Post) -> str:
    card = (post.card.title, *(line.text for line in post.card.lines)) if post.card else ()
    return "\n".join((*(line.text for line in post.lines), *card))
