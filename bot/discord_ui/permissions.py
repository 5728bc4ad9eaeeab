"""The permissions that the bot needs, and how to name the ones it lacks."""

import discord

from bot.core.errors import MoothallError
from bot.views.strings import say

Parent = discord.TextChannel | discord.ForumChannel

NEEDED = (
    "view_channel",
    "send_messages",
    "create_public_threads",
    "send_messages_in_threads",
    "embed_links",
    "read_message_history",
)
OPTIONAL = {
    "manage_webhooks": "doctor.for_webhooks",
    "attach_files": "doctor.for_files",
    "add_reactions": "discord.for_reactions",
    "create_private_threads": "doctor.for_private_threads",
}
_HIDDEN_NAME = "___hidden___"


def invite_url(application_id: int) -> str:
    permissions = discord.Permissions(**dict.fromkeys((*NEEDED, *OPTIONAL), True))
    return discord.utils.oauth_url(application_id, permissions=permissions)


def lacking(channel: Parent, me: discord.Member) -> list[str]:
    """The permissions that the bot lacks, less those that discord.py removes only for depending on them."""
    held = channel.permissions_for(me)
    if not held.view_channel:
        return ["view_channel"]
    ignored = {"create_public_threads"} if isinstance(channel, discord.ForumChannel) else set()
    if channel.type is not discord.ChannelType.text:
        ignored.add("create_private_threads")
    if not held.send_messages:
        ignored |= {"embed_links", "attach_files"}
    return [name for name in (*NEEDED, *OPTIONAL) if name not in ignored and not getattr(held, name)]


def channel_name(channel: Parent, language: str) -> str:
    """The channel's name, or a stand-in: Discord withholds the name of one that the bot cannot see."""
    return say(language, "discord.this_channel") if channel.name == _HIDDEN_NAME else f"#{channel.name}"


def permission_error(channel: Parent, language: str) -> MoothallError | None:
    names = [
        say(language, f"discord.{name}") for name in lacking(channel, channel.guild.me) if name in NEEDED
    ]
    if not names:
        return None
    return MoothallError(
        "discord.missing_permissions", permissions=", ".join(names), channel=channel_name(channel, language)
    )
