"""Applies `/moothall schedule`, and follows what happens to its server and channel."""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import discord

from bot.core.discussion import new_id
from bot.core.errors import MoothallError
from bot.core.events import Cause
from bot.core.language import language_of_locale
from bot.discord_ui.client import Moothall
from bot.discord_ui.permissions import Parent, channel_name
from bot.discord_ui.replies import Interaction, language_for
from bot.discord_ui.sending import DEADLINE
from bot.features.schedule import rules
from bot.features.schedule.discord.channels import trouble_ahead, usable_channel
from bot.features.schedule.edits import Edit as Edit
from bot.features.schedule.motions import check_file_size, read_list
from bot.features.schedule.service import Schedules
from bot.features.schedule.state import Schedule
from bot.features.schedule.views import schedule_post
from bot.views.post import Post
from bot.views.strings import say


async def motions_in(file: discord.Attachment | None) -> tuple[str, ...]:
    if file is None:
        return ()
    check_file_size(file.size)
    return await asyncio.to_thread(read_list, await asyncio.wait_for(file.read(), DEADLINE))


async def organise(
    bot: Moothall, interaction: Interaction, edit: Edit, add_feed: str, remove_feed: int
) -> Post:
    guild, service, server = interaction.guild, bot.service, bot.server_of(interaction)
    assert guild and isinstance(interaction.user, discord.Member)
    language, server_feeds = language_for(interaction), service.feeds
    settings = await service.policies.settings(server)
    # Only a Community server can choose its locale; every other reports English.
    locale = language_of_locale(guild.preferred_locale.value)
    edit = replace(edit, locale=language if locale == "en" else locale)

    # Everything that can refuse comes before the first change.
    planned = await service.of(Schedules).preview(server, edit)
    if edit.turns_on:
        channel = usable_channel(guild, planned.channel, settings, language)
        if edit.channel and not channel.permissions_for(interaction.user).send_messages:
            raise MoothallError("discord.member_cannot_post", channel=channel.name)
    if remove_feed > (count := len(await server_feeds.feeds(server))):
        raise MoothallError("errors.no_such_feed", count=count)
    if add_feed:
        await server_feeds.add_feed(server, add_feed)
    if remove_feed:
        await server_feeds.remove_feed(server, remove_feed)
    schedule = await service.of(Schedules).edit(server, edit)

    held = guild.get_channel(int(schedule.channel or 0))
    name = (
        channel_name(held, language) if isinstance(held, Parent) else say(language, "schedule.lost_channel")
    )
    trouble = trouble_ahead(guild, schedule, settings, language)
    feeds = await server_feeds.feeds(server)
    return schedule_post(language, schedule, feeds, service.now(), name, trouble)


async def channel_deleted(bot: Moothall, server: int, channel: int) -> None:
    def lose(schedule: Schedule) -> Schedule:
        if schedule.channel == str(channel):
            return rules.paused(schedule, Cause(key="schedule.channel_gone"), new_id())
        is_voting_there = schedule.ballot and schedule.ballot.channel == str(channel)
        return rules.called_off(schedule) if is_voting_there else schedule

    await _follow(bot, server, lose)


async def removed_from(bot: Moothall, server: int) -> None:
    if bot.options.allows(server):
        await bot.service.retrying(partial(bot.service.of(Schedules).removed_from, str(server)))


async def invited_to(bot: Moothall, server: int) -> None:
    await _follow(bot, server, partial(rules.invited_back, notice=new_id()))


async def _follow(bot: Moothall, server: int, change: Callable[[Schedule], Schedule]) -> None:
    if bot.options.allows(server):
        await bot.service.retrying(partial(bot.service.of(Schedules).change, str(server), change))
