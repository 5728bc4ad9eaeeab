"""`/persona …`: a server's own agents."""

import asyncio
from contextlib import suppress

from discord import app_commands
from discord.app_commands import Choice, Range
from discord.ext import commands

from bot.core.errors import MoothallError, StoreError
from bot.core.personas import name_key
from bot.discord_ui.client import Moothall
from bot.discord_ui.persona_form import LONGEST_NAME, build_form, is_form, read_form
from bot.discord_ui.replies import Interaction, acknowledge, language_for, reply, reply_with_error
from bot.views.post import Card, Line, Post
from bot.views.status import cast_post, persona_card
from bot.views.strings import explain, say

_BEFORE_ACKNOWLEDGING = 2.0


def _described(key: str) -> app_commands.locale_str:
    return app_commands.locale_str(say("en", f"persona.about_{key}"), key=f"persona.about_{key}")


class Personas(commands.GroupCog, group_name="persona", group_description=_described("group")):
    def __init__(self, bot: Moothall) -> None:
        self.bot = bot
        self.personas = bot.service.personas

    @app_commands.command(description=_described("add"))
    @app_commands.describe(name=_described("name_to_add"))
    async def add(self, interaction: Interaction, name: Range[str, 1, LONGEST_NAME] | None = None) -> None:
        # A form can only be the first response.
        try:
            async with asyncio.timeout(_BEFORE_ACKNOWLEDGING):
                server, old = await self.bot.admit(interaction, spends=False), None
                await self.personas.require_room(server, name or "", *_who(interaction))
                if name:
                    old = await self.personas.find(server, name)
        except TimeoutError:
            raise StoreError("store.timeout") from None
        form = build_form(language_for(interaction), self.bot.service.offered_models(), name or "", old)
        await interaction.response.send_modal(form)

    @commands.Cog.listener()
    async def on_interaction(self, interaction: Interaction) -> None:
        if is_form(interaction):
            try:
                await self._save(interaction)
            except Exception as error:
                await reply_with_error(interaction, error)

    @app_commands.command(name="list", description=_described("list"))
    async def list_all(self, interaction: Interaction) -> None:
        await acknowledge(interaction)
        cast = await self.personas.cast(self.bot.server_of(interaction))
        await reply(
            interaction, cast_post(language_for(interaction), cast, self.bot.service.offered_models())
        )

    @app_commands.command(description=_described("show"))
    @app_commands.describe(name=_described("name"))
    async def show(self, interaction: Interaction, name: str) -> None:
        await acknowledge(interaction)
        if (persona := await self.personas.find(self.bot.server_of(interaction), name)) is None:
            raise MoothallError("persona.unknown", name=name[:LONGEST_NAME])
        card = persona_card(language_for(interaction), persona, self.bot.service.offered_models())
        await reply(interaction, Post(card=card))

    @app_commands.command(description=_described("remove"))
    @app_commands.describe(name=_described("name"))
    async def remove(self, interaction: Interaction, name: str) -> None:
        await acknowledge(interaction)
        language = language_for(interaction)
        persona = await self.personas.remove(self.bot.server_of(interaction), name, *_who(interaction))
        # Shown once more, so that a slip can be undone.
        card = persona_card(language, persona, self.bot.service.offered_models())
        await reply(
            interaction, Post((Line(say(language, "persona.removed", name=persona.name)),), card=card)
        )

    @add.autocomplete("name")
    @show.autocomplete("name")
    @remove.autocomplete("name")
    async def suggest_names(self, interaction: Interaction, typed: str) -> list[Choice[str]]:
        with suppress(MoothallError):
            cast = await self.personas.cast(self.bot.server_of(interaction))
            return [Choice(name=p.name, value=p.name) for p in cast if name_key(typed) in name_key(p.name)]
        return []

    async def _save(self, interaction: Interaction) -> None:
        await acknowledge(interaction)
        language, models = language_for(interaction), self.bot.service.offered_models()
        form = read_form(interaction, models)
        try:
            server = await self.bot.admit(interaction, spends=False)
            persona, replaced = await self.personas.add(server, form, *_who(interaction))
        except MoothallError as error:
            # The form has closed, and with it whatever was typed.
            text = explain(language, error)
            card = Card(say(language, "persona.what_you_wrote"), (Line(form.character),))
        else:
            text = say(language, "persona.replaced" if replaced else "persona.added", name=persona.name)
            card = persona_card(language, persona, models)
        await reply(interaction, Post((Line(text),), card=card))


def _who(interaction: Interaction) -> tuple[str, bool]:
    """The member's ID, and whether they may change others' personas."""
    held = interaction.permissions
    return str(interaction.user.id), held.manage_guild or held.administrator


async def setup(bot: Moothall) -> None:
    await bot.add_cog(Personas(bot))
