"""Who may do what, and see what, in a server."""

import discord

from bot.core.discussion import Header
from bot.core.errors import MoothallError
from bot.core.events import Member
from bot.core.policy import ServerSettings
from bot.discord_ui.replies import Interaction
from bot.engine.discussions import Actor
from bot.engine.service import Service

_HISTORY_LENGTH = 15
_HISTORY_PAGE = 200


def member_of(user: discord.User | discord.Member) -> Member:
    return Member(id=str(user.id), name=user.display_name)


def actor_of(interaction: Interaction, header: Header) -> Actor:
    """Manage Threads counts where the discussion is, which need not be where the command was typed."""
    held = interaction.permissions
    if str(interaction.channel_id) != header.place.thread and isinstance(interaction.user, discord.Member):
        parent = interaction.user.guild.get_channel(int(header.place.channel))
        held = parent.permissions_for(interaction.user) if parent else interaction.user.guild_permissions
    return Actor(member_of(interaction.user), manages=held.manage_threads or held.administrator)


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


def can_see(interaction: Interaction, header: Header) -> bool:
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
    return held.view_channel and held.read_message_history


async def visible_history(
    interaction: Interaction, service: Service, server: str, words: str = ""
) -> list[Header]:
    """The latest discussions that the member can see, with `words` in their ID or topic."""
    wanted, offset = words.strip().casefold(), 0
    found: list[Header] = []
    while len(found) < _HISTORY_LENGTH and (
        page := await service.store.catalogue.history(server, _HISTORY_PAGE, offset)
    ):
        found += (h for h in page if wanted in f"{h.id} {h.title}".casefold() and can_see(interaction, h))
        offset += len(page)
    return found[:_HISTORY_LENGTH]
