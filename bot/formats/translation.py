"""Asks a model to put short texts into the other language, so that they can be looked up in a source."""

from collections.abc import Sequence

from bot.core.language import estimate_tokens, language_of, shorten
from bot.core.model import ModelRequest
from bot.formats.replies import json_object, object_schema, text_field
from bot.formats.wording import phrase, quoted

_LONGEST_TEXT = 400


def translation_request(texts: Sequence[str]) -> ModelRequest:
    """They are all in one language."""
    numbered = {
        f"text_{number}": quoted(shorten(text, _LONGEST_TEXT)) for number, text in enumerate(texts, 1)
    }
    user = "\n".join(f"{name}: {text}" for name, text in numbered.items())
    return ModelRequest(
        phrase("en", "translate.into_en" if language_of(texts[0]) == "ja" else "translate.into_ja"),
        user,
        max_tokens=2 * estimate_tokens(user) + 50,
        temperature=0,
        schema=object_schema({name: {"type": "string"} for name in numbered}),
    )


def read_translations(texts: Sequence[str], reply: str) -> dict[str, str]:
    """Empty for a text that the reply leaves out."""
    found = json_object(reply)
    return {text: text_field(found, f"text_{number}") for number, text in enumerate(texts, 1)}
