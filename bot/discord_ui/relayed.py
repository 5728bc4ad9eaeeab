"""A point made with `/debate say`. The bot posts it, and can read it back if it died before logging it."""

import re
from functools import partial

import discord

from bot.core.discussion import Header
from bot.core.errors import MoothallError
from bot.core.events import Contributed, Member
from bot.discord_ui.markup import Part, to_messages, unescape
from bot.engine.service import Service
from bot.views.post import notice
from bot.views.strings import say

_NAME_AND_TEXT = re.compile(r"(.+?)(?:: |：)(.+)", re.DOTALL)


def relayed_post(language: str, author: Member, text: str) -> Part:
    return to_messages(notice(say(language, "discord.said", name=author.name, text=text)))[0]


def relayed_point(message: discord.Message) -> Contributed | None:
    """Reads a `/debate say` point back from our message. No other command of ours answers in public."""
    if not (message.guild and message.author == message.guild.me and message.interaction_metadata):
        return None
    said = _NAME_AND_TEXT.fullmatch(unescape(message.content))
    if said is None:
        return None
    author = Member(id=str(message.interaction_metadata.user.id), name=said[1])
    return Contributed(author=author, message_id=str(message.id), text=said[2], link=message.jump_url)


async def log_relayed(service: Service, header: Header, point: Contributed, manages: bool = False) -> None:
    """Logs the point. If it is refused, that is logged, so that a restart can tell which ones were missed."""
    pass_over = partial(service.discussions.pass_over, header.id, point.message_id)
    try:
        await service.retrying(partial(service.discussions.contribute, header.id, point, manages))
    except MoothallError:
        await service.retrying(pass_over)
        raise
    await service.retrying(pass_over)
