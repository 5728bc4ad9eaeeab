"""Checks the bot's token, intent and permissions."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import discord

from bot.core.causes import Cause, Finding, finding
from bot.core.errors import MoothallError
from bot.core.spending import ServerSettings
from bot.discord_ui.client import talking_to_discord
from bot.discord_ui.opening import require_listed, tags_for
from bot.discord_ui.options import DiscordOptions
from bot.discord_ui.permissions import NEEDED, OPTIONAL, Parent, channel_name, invite_url, lacking
from bot.discord_ui.sending import DEADLINE
from bot.views.strings import say

_MOST_SERVERS = 10
_MOST_CHANNELS = 5


@asynccontextmanager
async def _logged_in(options: DiscordOptions) -> AsyncIterator[discord.Client]:
    """Over REST alone, so that it can run beside the bot."""
    with talking_to_discord(options):
        async with discord.Client(intents=discord.Intents(guilds=True)) as client, asyncio.timeout(DEADLINE):
            await client.login(options.token)
            yield client


async def log_in(options: DiscordOptions) -> discord.AppInfo:
    async with _logged_in(options) as client:
        assert client.application
        return client.application


async def check_account(options: DiscordOptions, language: str) -> list[Finding]:
    findings = []
    try:
        async with _logged_in(options) as client:
            assert client.user and client.application
            findings += check_application(client.application, options)
            servers = [guild.id async for guild in client.fetch_guilds() if options.allows(guild.id)]
            if not servers:
                findings.append(
                    finding("warning", "doctor.no_servers", url=invite_url(client.application.id))
                )
            for server in servers[:_MOST_SERVERS]:
                findings += await _check_server(await client.fetch_guild(server), client.user.id, language)
    except MoothallError as error:
        findings.append(Finding("problem", Cause.of(error)))
    return findings


def check_application(application: discord.AppInfo, options: DiscordOptions) -> list[Finding]:
    flags = application.flags
    return [
        finding("ok", "doctor.token", name=application.name),
        check_intent(flags.gateway_message_content or flags.gateway_message_content_limited),
        *check_public(application, options),
    ]


def check_intent(granted: bool) -> Finding:
    return finding("ok", "doctor.intent") if granted else finding("warning", "discord.no_intent")


def check_public(application: discord.AppInfo | None, options: DiscordOptions) -> list[Finding]:
    is_open = application and application.bot_public and not options.servers
    return [finding("warning", "doctor.public_bot")] if is_open else []


def check_channel(channel: Parent, settings: ServerSettings, language: str) -> list[Finding]:
    place = channel_name(channel, language)
    findings = [
        _missing(name, place, language, name in NEEDED) for name in lacking(channel, channel.guild.me)
    ]
    findings = findings or [finding("ok", "doctor.permissions", place=place)]
    try:
        require_listed(channel, settings)
        tags_for(channel)
    except MoothallError as error:
        findings.append(Finding("problem", Cause.of(error)))
    return findings


async def _check_server(guild: discord.Guild, bot_id: int, language: str) -> list[Finding]:
    """Checks permissions in a server's channels, skipping hidden ones, which are probably so on purpose."""
    me = await guild.fetch_member(bot_id)
    channels = [channel for channel in await guild.fetch_channels() if isinstance(channel, Parent)]
    if not channels:
        return [_missing("view_channel", guild.name, language, True)]
    gaps = {channel.name: lacking(channel, me) for channel in channels}
    gaps = {channel: names for channel, names in gaps.items() if names != ["view_channel"]} or gaps
    is_usable = any(not set(names) & set(NEEDED) for names in gaps.values())
    findings = []
    for name in (*NEEDED, *OPTIONAL):
        if where := [f"#{channel}" for channel, names in gaps.items() if name in names]:
            listed = ", ".join(where[:_MOST_CHANNELS]) + (", …" if where[_MOST_CHANNELS:] else "")
            findings.append(
                _missing(name, f"{guild.name} ({listed})", language, name in NEEDED and not is_usable)
            )
    return findings or [finding("ok", "doctor.permissions", place=guild.name)]


def _missing(name: str, place: str, language: str, is_problem: bool) -> Finding:
    return finding(
        "problem" if is_problem else "warning",
        "doctor.permission",
        permission=say(language, f"discord.{name}"),
        place=place,
        effect=say(language, OPTIONAL.get(name, "doctor.needed")),
    )
