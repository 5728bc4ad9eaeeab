"""The form of `/persona add`. Nothing waits for it, so it can be sent in even after a restart."""

from collections.abc import Mapping
from hashlib import sha256
from typing import Any, cast

import discord
from discord import ui

from bot.core.cast import Persona
from bot.core.language import Language
from bot.core.personas import read_colour
from bot.discord_ui.replies import Interaction
from bot.engine.personas import LONGEST_CHARACTER, LONGEST_NAME, Form
from bot.views.strings import say

__all__ = ["LONGEST_NAME", "build_form", "is_form", "read_form"]

_FORM_ID = "moothall:persona"
_LONGEST_LABEL = 100


def build_form(language: Language, models: Mapping[str, str], name: str, old: Persona | None) -> ui.Modal:
    modal = ui.Modal(title=say(language, "persona.form_title"), custom_id=_FORM_ID)

    def add(field: str, component: ui.Item[Any]) -> None:
        label, hint = (say(language, f"persona.{kind}_{field}") for kind in ("label", "hint"))
        modal.add_item(ui.Label(text=label, description=hint, component=component))

    def add_text(field: str, longest: int, value: str, **options: Any) -> None:
        add(field, ui.TextInput(custom_id=field, max_length=longest, default=value or None, **options))

    add_text("name", LONGEST_NAME, old.name if old else name)
    add_text("character", LONGEST_CHARACTER, old.character if old else "", style=discord.TextStyle.paragraph)
    if len(models) > 1:
        chosen = old.model if old else ""
        options = [
            discord.SelectOption(label=label[:_LONGEST_LABEL], value=_token(model), default=model == chosen)
            for model, label in models.items()
        ]
        add("model", ui.Select(custom_id="model", options=options, required=False))
    temperature = "" if old is None or old.temperature is None else f"{old.temperature:g}"
    add_text("temperature", 12, temperature, required=False)
    has_own_colour = old and old.colour != read_colour("", old.name)
    add_text("colour", 7, old.colour if old and has_own_colour else "", required=False)
    # Or discord.py would keep it in memory until it is sent in, which may be never.
    modal.stop()
    return modal


def is_form(interaction: Interaction) -> bool:
    is_submitted = interaction.type is discord.InteractionType.modal_submit
    return is_submitted and cast(dict[str, Any], interaction.data)["custom_id"] == _FORM_ID


def read_form(interaction: Interaction, models: Mapping[str, str]) -> Form:
    fields = (label["component"] for label in cast(dict[str, Any], interaction.data)["components"])
    typed = {field["custom_id"]: field.get("value") or "".join(field.get("values", ())) for field in fields}
    # A token that is no longer known stays as it is, and is refused as any other model would be.
    token = typed.pop("model", "")
    return Form(**typed, model={_token(model): model for model in models}.get(token, token))


def _token(model: str) -> str:
    """A hash that stands for a model in a menu: its name can be too long, or hold the operator's path."""
    return sha256(model.encode()).hexdigest()[:16]
