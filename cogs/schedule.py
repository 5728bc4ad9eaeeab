"""`/moothall schedule`, its vote buttons, and the loop that keeps its time."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial

import discord
from discord import app_commands
from discord.app_commands import Choice, Range
from discord.ext import commands

from bot.core.causes import Finding, finding
from bot.core.discussion import new_id
from bot.core.errors import MoothallError
from bot.core.language import language_of_locale, shorten
from bot.discord_ui.access import is_organiser, require_organiser
from bot.discord_ui.client import Moothall
from bot.discord_ui.commands import ChannelId, choice, described
from bot.discord_ui.permissions import Parent, channel_name
from bot.discord_ui.replies import Interaction, acknowledge, language_for, reply, reply_with
from bot.discord_ui.sending import DEADLINE, within
from bot.features.schedule import rules
from bot.features.schedule.channels import trouble_ahead, usable_channel
from bot.features.schedule.edits import Edit
from bot.features.schedule.motions import check_file_size, read_list
from bot.features.schedule.scheduler import Scheduler
from bot.features.schedule.service import Schedules
from bot.features.schedule.state import DAYS, MAX_MOTION, MAX_VOTE_HOURS
from bot.features.schedule.views import VOTE_ACTION, schedule_post
from bot.features.schedule.weeks import zones_like
from bot.views.post import Post
from bot.views.posts import cause_text
from bot.views.strings import say

_OPTIONS = (
    *("channel", "day", "time", "timezone", "vote_hours", "action"),
    *("add_motion", "add_motions", "remove_motion", "add_feed", "remove_feed", "source"),
)


class ScheduleCommands(commands.Cog):
    def __init__(self, bot: Moothall) -> None:
        self.bot = bot
        self.schedules = bot.service.of(Schedules)
        self.scheduler = Scheduler(bot)
        bot.buttons[VOTE_ACTION] = self._vote
        bot.checks.append(self._check)

    async def cog_load(self) -> None:
        self.bot.tasks.start(self.scheduler.run())

    @app_commands.command(description=described("schedule.command"))
    @app_commands.describe(**{name: described(f"schedule.option_{name}") for name in _OPTIONS})
    @app_commands.choices(
        day=[choice(f"schedule.{day}", day) for day in DAYS],
        source=[choice(f"schedule.source_{name}", name) for name in ("news", "readings")],
        action=[choice(f"schedule.{name}", name) for name in ("off", "resume", "clear_motions")],
    )
    async def schedule(
        self,
        interaction: Interaction,
        channel: ChannelId | None = None,
        day: str = "",
        time: Range[str, 1, 20] = "",
        timezone: Range[str, 1, 100] = "",
        vote_hours: Range[int, 1, MAX_VOTE_HOURS] = 0,
        action: str = "",
        add_motion: Range[str, 1, MAX_MOTION] = "",
        add_motions: discord.Attachment | None = None,
        remove_motion: Range[int, 1] = 0,
        add_feed: Range[str, 1, 500] = "",
        remove_feed: Range[int, 1] = 0,
        source: str = "",
    ) -> None:
        await acknowledge(interaction)
        self.bot.server_of(interaction)
        require_organiser(interaction)
        added = (add_motion, *await _motions_in(add_motions))
        edit = Edit(str(channel or ""), day, time, timezone, vote_hours, added, remove_motion, action, source)
        post = await self._apply(interaction, edit, add_feed.strip(), remove_feed)
        self.scheduler.wake()
        await reply(interaction, post)

    @schedule.autocomplete("timezone")
    async def suggest_zones(self, interaction: Interaction, typed: str) -> list[Choice[str]]:
        return [Choice(name=zone, value=zone) for zone in zones_like(typed)[:25]]

    @schedule.autocomplete("remove_motion")
    async def suggest_motions(self, interaction: Interaction, typed: str) -> list[Choice[int]]:
        if not (self.bot.options.allows(interaction.guild_id) and is_organiser(interaction)):
            return []
        motions = (await self.schedules.load(str(interaction.guild_id))).motions
        names = {number: f"{number}. {motion}" for number, motion in enumerate(motions, 1)}
        wanted = str(typed).strip().casefold()
        return [
            Choice(name=shorten(name, 100), value=n) for n, name in names.items() if wanted in name.casefold()
        ][:25]

    @commands.Cog.listener()
    async def on_guild_channel_delete(self, channel: discord.abc.GuildChannel) -> None:
        change = partial(rules.channel_deleted, channel=str(channel.id), notice=new_id())
        self._in_background(channel.guild, partial(self.schedules.change, change=change))

    @commands.Cog.listener()
    async def on_guild_remove(self, guild: discord.Guild) -> None:
        self._in_background(guild, self.schedules.removed_from)

    @commands.Cog.listener()
    async def on_guild_join(self, guild: discord.Guild) -> None:
        change = partial(rules.invited_back, notice=new_id())
        self._in_background(guild, partial(self.schedules.change, change=change))

    def _in_background(self, guild: discord.Guild, work: Callable[[str], Awaitable[object]]) -> None:
        if self.bot.options.allows(guild.id):
            self.bot.tasks.start(self.bot.service.retrying(partial(work, str(guild.id))))

    async def _apply(self, interaction: Interaction, edit: Edit, add_feed: str, remove_feed: int) -> Post:
        guild, service, server = interaction.guild, self.bot.service, self.bot.server_of(interaction)
        assert guild and isinstance(interaction.user, discord.Member)
        language, server_feeds = language_for(interaction), service.feeds
        settings = await service.policies.settings(server)
        # Only a Community server can choose its locale; every other reports English.
        locale = language_of_locale(guild.preferred_locale.value)
        edit = replace(edit, locale=language if locale == "en" else locale)

        # Everything that can refuse comes before the first change.
        planned = await self.schedules.preview(server, edit)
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
        schedule = await self.schedules.edit(server, edit)

        held = guild.get_channel(int(schedule.channel or 0))
        name = (
            channel_name(held, language)
            if isinstance(held, Parent)
            else say(language, "schedule.lost_channel")
        )
        trouble = trouble_ahead(guild, schedule, settings, language)
        feeds = await server_feeds.feeds(server)
        return schedule_post(language, schedule, feeds, service.now(), name, trouble)

    async def _check(self, interaction: Interaction) -> list[Finding]:
        """Adds a warning to the doctor's report if the schedule is paused, or soon will be."""
        asker, server, language = interaction.user, self.bot.server_of(interaction), language_for(interaction)
        assert isinstance(asker, discord.Member)
        schedule = await self.schedules.load(server)
        channel = asker.guild.get_channel(int(schedule.channel or 0))
        # The cause can name the schedule's channel, which may be private.
        sees_channel = channel and channel.permissions_for(asker).view_channel
        if not (sees_channel or asker.guild_permissions.manage_guild):
            return []
        settings = await self.bot.service.policies.settings(server)
        if (cause := schedule.cause or trouble_ahead(asker.guild, schedule, settings, language)) is None:
            return []
        key = "schedule.paused" if schedule.cause else "schedule.trouble"
        return [finding("warning", key, reason=cause_text(language, cause))]

    async def _vote(self, interaction: Interaction, subject: str) -> None:
        await acknowledge(interaction)
        server, (ballot, _, index) = await self.bot.admit(interaction, spends=False), subject.partition(":")
        motion = await self.schedules.vote(server, ballot, str(interaction.user.id), int(index))
        await reply_with(interaction, "schedule.voted", motion=motion)


async def _motions_in(file: discord.Attachment | None) -> tuple[str, ...]:
    if file is None:
        return ()
    check_file_size(file.size)
    return await asyncio.to_thread(read_list, await within(file.read(), DEADLINE))


async def setup(bot: Moothall) -> None:
    cog = ScheduleCommands(bot)
    await bot.add_cog(cog)
    # A cog's commands are registered at the top level, and this one belongs to another cog's group.
    bot.tree.remove_command(cog.schedule.name)
    group = bot.tree.get_command("moothall")
    assert isinstance(group, app_commands.Group)
    group.add_command(cog.schedule)
