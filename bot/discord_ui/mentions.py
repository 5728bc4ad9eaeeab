"""Names in place of mentions, in what members type into a command. Discord sends them as `<@123>`."""

import asyncio
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import discord

from bot.discord_ui.replies import Interaction, language_for
from bot.discord_ui.sending import DISCORD_ERRORS, within
from bot.views.strings import say

_MENTION = re.compile(r"<(@[!&]?|#)(\d{15,20})>|<a?(:\w+:)\d+>")
# The command has yet to be acknowledged, for which Discord allows three seconds.
_LOOKUP_SECONDS = 0.6
_MOST_LOOKUPS = 10


async def name_mentions(interaction: Interaction) -> None:
    """Rewrites the command's text options in place, before discord.py reads them."""
    data: dict[str, Any] = dict(interaction.data or {})
    options = [option for option in _text_options(data) if _MENTION.search(option["value"])]
    if not (options and (guild := interaction.guild)):
        return
    found = (mention for option in options for mention in _MENTION.finditer(option["value"]))
    members = await _member_names(guild, data, {each[2] for each in found if each[1] in ("@", "@!")})

    def named(mention: re.Match[str]) -> str:
        if mention[3]:
            return mention[3]
        if mention[1] == "#":
            channel = guild.get_channel_or_thread(int(mention[2]))
            # Anyone can type the ID of a channel that is hidden from them.
            is_seen = isinstance(interaction.user, discord.Member) and (
                channel and channel.permissions_for(interaction.user).view_channel
            )
            name = channel.name if channel and is_seen else ""
        else:
            role = guild.get_role(int(mention[2]))
            name = role.name.lstrip("@") if role else members.get(mention[2], "")
        return mention[1][0] + (name or say(language_for(interaction), "discord.unknown_name"))

    for option in options:
        option["value"] = _MENTION.sub(named, option["value"])


def _text_options(data: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for option in data.get("options", ()):
        if option["type"] == discord.AppCommandOptionType.string.value:
            yield option
        yield from _text_options(option)


async def _member_names(guild: discord.Guild, data: dict[str, Any], wanted: set[str]) -> dict[str, str]:
    resolved = data.get("resolved", {})
    names = {
        key: resolved.get("members", {}).get(key, {}).get("nick")
        or user.get("global_name")
        or user["username"]
        for key, user in resolved.get("users", {}).items()
    }

    async def look_up(key: str) -> None:
        with suppress(*DISCORD_ERRORS):
            names[key] = (await within(guild.fetch_member(int(key)), _LOOKUP_SECONDS)).display_name

    await asyncio.gather(*map(look_up, sorted(wanted - names.keys())[:_MOST_LOOKUPS]))
    return names
