"""Answers an interaction with a discussion as a file."""

import asyncio

from bot.core.discussion import Header, message_links
from bot.core.errors import MoothallError
from bot.discord_ui.replies import Interaction, language_for, reply
from bot.engine.service import Service
from bot.views.exports.files import export
from bot.views.exports.kit import Kit
from bot.views.post import File, Line, Post
from bot.views.strings import say


async def exported(service: Service, header: Header, kind: str, focus: int = 0) -> File:
    stored = await service.store.log.load(header.id)
    if stored is None:
        raise MoothallError("errors.unknown_discussion", id=header.id)
    kit = Kit(
        message_links(header.place, await service.store.log.receipts(header.id)), service.parts.painter, focus
    )
    return await asyncio.to_thread(export, stored, kind, kit)


def require_attachments(interaction: Interaction) -> None:
    if not interaction.app_permissions.attach_files:
        raise MoothallError("exports.cannot_attach")


async def reply_with_export(interaction: Interaction, service: Service, header: Header, kind: str) -> None:
    require_attachments(interaction)
    file = await exported(service, header, kind)
    if len(file.content) > interaction.filesize_limit:
        raise MoothallError("exports.too_large", id=header.id, kind=kind)
    await reply(interaction, Post((Line(say(language_for(interaction), "exports.here")),), files=(file,)))
