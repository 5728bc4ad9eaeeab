"""Answers to interactions. They concern one person, so they are ephemeral unless said otherwise."""

import asyncio
import logging
from contextlib import suppress
from typing import Any

import discord
from discord import app_commands

from bot.core.discussion import Header, message_links
from bot.core.errors import MoothallError
from bot.core.language import Language, language_of_locale
from bot.discord_ui.markup import to_messages
from bot.discord_ui.sending import DISCORD_ERRORS, NO_PINGS, REFUSED_UPLOAD, arguments
from bot.engine.service import Service
from bot.views.exports.files import export
from bot.views.exports.page import ExportContext
from bot.views.post import File, Line, Post, notice
from bot.views.strings import explain, say

log = logging.getLogger(__name__)
Interaction = discord.Interaction[Any]


def language_for(interaction: Interaction) -> Language:
    return language_of_locale(interaction.locale.value)


async def acknowledge(interaction: Interaction) -> None:
    """Defers the response. Call it before any other work, since Discord waits only three seconds."""
    if not interaction.response.is_done():
        await interaction.response.defer(ephemeral=True, thinking=True)


async def reply(interaction: Interaction, post: Post, subject: str = "") -> None:
    first, *rest = to_messages(post)
    if interaction.response.is_done():
        extras = arguments(first, subject)
        await interaction.edit_original_response(
            content=first.content or None,
            embed=first.embed,
            view=extras.get("view"),
            attachments=extras.get("files", ()),
            allowed_mentions=NO_PINGS,
        )
    else:
        await interaction.response.send_message(ephemeral=True, **arguments(first, subject))
    for part in rest:
        await interaction.followup.send(ephemeral=True, **arguments(part, subject))


async def reply_with(interaction: Interaction, key: str, /, **values: object) -> None:
    await reply(interaction, notice(say(language_for(interaction), key, **values)))


async def reply_with_error(interaction: Interaction, error: Exception) -> None:
    cause = error.original if isinstance(error, app_commands.CommandInvokeError) else error
    if isinstance(cause, discord.HTTPException) and cause.code in REFUSED_UPLOAD:
        cause = MoothallError("discord.upload_refused", code=cause.code)
    if not isinstance(cause, MoothallError):
        log.error("An interaction failed", exc_info=cause)
        cause = MoothallError("discord.failed" if isinstance(cause, DISCORD_ERRORS) else "errors.bug")
    with suppress(*DISCORD_ERRORS):
        await reply(interaction, notice(explain(language_for(interaction), cause)))


def may_post(interaction: Interaction) -> bool:
    held, is_thread = interaction.permissions, isinstance(interaction.channel, discord.Thread)
    return held.send_messages_in_threads if is_thread else held.send_messages


async def share(interaction: Interaction, _: str) -> None:
    """Posts, for all to see, the private card whose button was pressed."""
    if not may_post(interaction):
        raise MoothallError("questions.cannot_share")
    assert interaction.message
    await interaction.response.send_message(embeds=interaction.message.embeds, allowed_mentions=NO_PINGS)


async def exported(service: Service, header: Header, kind: str, focus: int = 0) -> File:
    stored = await service.stored(header.id)
    context = ExportContext(
        message_links(header.place, await service.receipts(header.id)), service.paint, focus
    )
    return await asyncio.to_thread(export, stored, kind, context)


def require_attachments(interaction: Interaction) -> None:
    if not interaction.app_permissions.attach_files:
        raise MoothallError("exports.cannot_attach")


async def reply_with_export(interaction: Interaction, service: Service, header: Header, kind: str) -> None:
    require_attachments(interaction)
    file = await exported(service, header, kind)
    if len(file.content) > interaction.filesize_limit:
        raise MoothallError("exports.too_large", id=header.id, kind=kind)
    await reply(interaction, Post((Line(say(language_for(interaction), "exports.here")),), files=(file,)))
