"""Who may do what, and see what, in a server."""

import asyncio
from collections.abc import Collection
from itertools import compress

import discord

from bot.core.discussion import Header
from bot.core.errors import MoothallError
from bot.core.events import Member
from bot.core.feature import formats
from bot.core.spending import ServerSettings
from bot.discord_ui.replies import Interaction
from bot.discord_ui.sending import DISCORD_ERRORS, within
from bot.engine.caller import Account
from bot.engine.discussions import Actor
from bot.engine.service import Service

_HISTORY_LENGTH = 15
_HISTORY_PAGE = 200
_LOOKUP_SECONDS = 2.5


def member_of(user: discord.User | discord.Member) -> Member:
    return Member(id=str(user.id), name=user.display_name)


def account_of(interaction: Interaction) -> Account:
    """What a command's own model calls are charged to."""
    return Account(server=str(interaction.guild_id), members=(str(interaction.user.id),))


def actor_of(interaction: Interaction, header: Header) -> Actor:
    """The member as an actor. Manage Threads counts where the discussion is, not where they typed."""
    held = interaction.permissions
    if str(interaction.channel_id) != header.place.thread and isinstance(interaction.user, discord.Member):
        parent = interaction.user.guild.get_channel(int(header.place.channel))
        held = parent.permissions_for(interaction.user) if parent else interaction.user.guild_permissions
    return Actor(member_of(interaction.user), manages=held.manage_threads or held.administrator)


def moderator_of(interaction: Interaction) -> Actor:
    """The member, who manages others' things here if they moderate the channel."""
    held = interaction.permissions
    return Actor(
        member_of(interaction.user), held.manage_messages or held.manage_threads or held.administrator
    )


def manages_threads(message: discord.Message) -> bool:
    parent = message.channel.parent if isinstance(message.channel, discord.Thread) else None
    author = message.author
    return bool(
        parent and isinstance(author, discord.Member) and parent.permissions_for(author).manage_threads
    )


def has_role(user: discord.User | discord.Member, settings: ServerSettings) -> bool:
    if not settings.roles:
        return True
    if not isinstance(user, discord.Member):
        return False
    return user.guild_permissions.manage_guild or any(str(role.id) in settings.roles for role in user.roles)


def is_organiser(interaction: Interaction) -> bool:
    return interaction.permissions.manage_guild or interaction.permissions.administrator


def require_organiser(interaction: Interaction) -> None:
    if not is_organiser(interaction):
        raise MoothallError("discord.needs_manage_server")


async def may_see(interaction: Interaction, service: Service, header: Header) -> bool:
    user = interaction.user
    if not isinstance(user, discord.Member) or header.place.server != str(user.guild.id):
        return False
    if header.place.thread == str(interaction.channel_id):
        return True
    parent = user.guild.get_channel(int(header.place.channel))
    if parent is None:
        # The channel is gone, and with it any record of who could read it.
        return header.starter == str(user.id) or user.guild_permissions.administrator
    held = parent.permissions_for(user)
    if not (held.view_channel and held.read_message_history):
        return False
    if held.manage_threads or not await service.is_private(header.place.thread):
        return True
    return await is_invited(interaction.client, header.place.thread, user.id)


async def visible(interaction: Interaction, service: Service, headers: Collection[Header]) -> list[Header]:
    seen = await asyncio.gather(*(may_see(interaction, service, header) for header in headers))
    return list(compress(headers, seen))


async def visible_history(
    interaction: Interaction, service: Service, server: str, words: str = ""
) -> list[Header]:
    """The latest discussions that the member can see, with `words` in their ID or topic."""
    wanted, offset = words.strip().casefold(), 0
    found: list[Header] = []
    while len(found) < _HISTORY_LENGTH and (page := await service.history(server, _HISTORY_PAGE, offset)):
        matching = [header for header in page if wanted in f"{header.id} {header.title}".casefold()]
        while matching and (room := _HISTORY_LENGTH - len(found)):
            found += await visible(interaction, service, matching[:room])
            del matching[:room]
        offset += len(page)
    return found


def holds(user: discord.User | discord.Member, role: str) -> bool:
    return bool(role) and has_role(user, ServerSettings(roles=(role,)))


async def require_role(service: Service, header: Header, user: discord.User | discord.Member) -> None:
    """Refuses a member who lacks the role that some discussions require for adding to them."""
    role = await formats()[header.format].required_role(service, header.id)
    if role and not holds(user, role):
        raise MoothallError("discord.needs_role")


async def is_invited(client: discord.Client, thread: str, user: int) -> bool:
    """Whether the user is a member of the thread. In doubt, no."""
    try:
        await within(client.http.get_thread_member(thread, user), _LOOKUP_SECONDS)
    except DISCORD_ERRORS:
        return False
    return True
