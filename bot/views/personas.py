"""Personas, listed and shown."""

from collections.abc import Mapping, Sequence

from bot.core.cast import Persona
from bot.core.language import Language, shorten
from bot.views.post import Card, Line, Post, display_name
from bot.views.strings import say

_GLIMPSE = 90


def settings_line(language: Language, persona: Persona, model: str) -> str:
    if persona.temperature is None:
        return model
    return say(language, "persona.settings", model=model, temperature=f"{persona.temperature:g}")


def entry_lines(language: Language, number: int, persona: Persona, model: str) -> tuple[Line, ...]:
    return (
        Line(f"{number}. {display_name(persona)} · {settings_line(language, persona, model)}"),
        Line(shorten(persona.character, _GLIMPSE), "note"),
    )


def cast_post(language: Language, cast: Sequence[Persona], labels: Mapping[str, str]) -> Post:
    if not cast:
        return Post((Line(say(language, "persona.none")),))
    lines = [line for n, p in enumerate(cast, 1) for line in entry_lines(language, n, p, labels[p.model])]
    return Post((Line(say(language, "persona.listed")), *lines))


def persona_card(language: Language, persona: Persona, labels: Mapping[str, str]) -> Card:
    settings = settings_line(language, persona, labels[persona.model])
    return Card(persona.name, (Line(persona.character), Line(settings, "note")), persona.colour)
