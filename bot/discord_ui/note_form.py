"""The form for a note or a topic. Its ID carries its subject, so it outlives a restart as a button does."""

from typing import Any

import discord

from bot.discord_ui.replies import Interaction
from bot.formats.controls import MAX_TOPIC
from bot.views.strings import say

_PREFIX = "moothall-note"
_LONGEST_NOTE = 1000


def note_form(language: str, discussion: str, node: int) -> discord.ui.Modal:
    """On node 0, it asks for a topic."""
    key = "inquiry.form_note" if node else "inquiry.form_topic"
    form = discord.ui.Modal(title=say(language, key, number=node), custom_id=f"{_PREFIX}:{discussion}:{node}")
    field: discord.ui.TextInput[Any] = discord.ui.TextInput(
        custom_id="text", style=discord.TextStyle.paragraph, max_length=_LONGEST_NOTE if node else MAX_TOPIC
    )
    form.add_item(discord.ui.Label(text=say(language, f"{key}_label"), component=field))
    # discord.py would keep it for ever if it were never submitted.
    form.stop()
    return form


def submitted_note(interaction: Interaction) -> tuple[str, int, str] | None:
    """The discussion, the node and the text; None for any other interaction."""
    data: dict[str, Any] = dict(interaction.data or {})
    if interaction.type is not discord.InteractionType.modal_submit or not data["custom_id"].startswith(
        _PREFIX
    ):
        return None
    _, discussion, node = data["custom_id"].split(":")
    return discussion, int(node), data["components"][0]["component"]["value"]
