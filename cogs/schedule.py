"""`/moothall schedule`, its vote buttons, and the loop that keeps its time."""

import discord
from discord import app_commands
from discord.app_commands import Choice, Range
from discord.ext import commands

from bot.core.findings import Finding
from bot.core.language import shorten
from bot.discord_ui.access import is_organiser, require_organiser
from bot.discord_ui.client import Moothall
from bot.discord_ui.commands import ChannelId, choice, described
from bot.discord_ui.replies import Interaction, acknowledge, language_for, reply, reply_with
from bot.features.schedule.discord import settings
from bot.features.schedule.discord.channels import check_schedule
from bot.features.schedule.discord.scheduler import Scheduler
from bot.features.schedule.service import Schedules
from bot.features.schedule.state import DAYS, MAX_MOTION, MAX_VOTE_HOURS
from bot.features.schedule.views import VOTE_ACTION
from bot.features.schedule.weeks import zones_like

_OPTIONS = (
    *("channel", "day", "time", "timezone", "vote_hours", "action"),
    *("add_motion", "add_motions", "remove_motion", "add_feed", "remove_feed"),
)


class Weekly(commands.Cog):
    def __init__(self, bot: Moothall) -> None:
        self.bot = bot
        self.scheduler = Scheduler(bot)
        bot.buttons[VOTE_ACTION] = self._vote
        bot.checks.append(self._check)

    async def cog_load(self) -> None:
        self.bot.tasks.start(self.scheduler.run())

    @app_commands.command(description=described("schedule.command"))
    @app_commands.describe(**{name: described(f"schedule.option_{name}") for name in _OPTIONS})
    @app_commands.choices(
        day=[choice(f"schedule.{day}", day) for day in DAYS],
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
    ) -> None:
        await acknowledge(interaction)
        self.bot.server_of(interaction)
        require_organiser(interaction)
        added = (add_motion, *await settings.motions_in(add_motions))
        edit = settings.Edit(
            str(channel or ""), day, time, timezone, vote_hours, added, remove_motion, action
        )
        post = await settings.organise(self.bot, interaction, edit, add_feed.strip(), remove_feed)
        self.scheduler.wake()
        await reply(interaction, post)

    @schedule.autocomplete("timezone")
    async def suggest_zones(self, interaction: Interaction, typed: str) -> list[Choice[str]]:
        return [Choice(name=zone, value=zone) for zone in zones_like(typed)[:25]]

    @schedule.autocomplete("remove_motion")
    async def suggest_motions(self, interaction: Interaction, typed: str) -> list[Choice[int]]:
        if not (self.bot.options.allows(interaction.guild_id) and is_organiser(interaction)):
            return []
        motions = (await self.bot.service.of(Schedules).load(str(interaction.guild_id))).motions
        names = {number: f"{number}. {motion}" for number, motion in enumerate(motions, 1)}
        wanted = str(typed).strip().casefold()
        return [
            Choice(name=shorten(name, 100), value=n) for n, name in names.items() if wanted in name.casefold()
        ][:25]

    @commands.Cog.listener()
    async def on_guild_channel_delete(self, channel: discord.abc.GuildChannel) -> None:
        self.bot.tasks.start(settings.channel_deleted(self.bot, channel.guild.id, channel.id))

    @commands.Cog.listener()
    async def on_guild_remove(self, guild: discord.Guild) -> None:
        self.bot.tasks.start(settings.removed_from(self.bot, guild.id))

    @commands.Cog.listener()
    async def on_guild_join(self, guild: discord.Guild) -> None:
        self.bot.tasks.start(settings.invited_to(self.bot, guild.id))

    async def _check(self, interaction: Interaction) -> list[Finding]:
        service, server = self.bot.service, self.bot.server_of(interaction)
        schedule, settings = await service.of(Schedules).load(server), await service.policies.settings(server)
        return check_schedule(interaction.user, schedule, settings, language_for(interaction))

    async def _vote(self, interaction: Interaction, subject: str) -> None:
        await acknowledge(interaction)
        server, (ballot, _, index) = await self.bot.admit(interaction), subject.partition(":")
        motion = await self.bot.service.of(Schedules).vote(
            server, ballot, str(interaction.user.id), int(index)
        )
        await reply_with(interaction, "schedule.voted", motion=motion)


async def setup(bot: Moothall) -> None:
    cog = Weekly(bot)
    await bot.add_cog(cog)
    # A cog's commands are registered at the top level, and this one belongs to another cog's group.
    bot.tree.remove_command(cog.schedule.name)
    group = bot.tree.get_command("moothall")
    assert isinstance(group, app_commands.Group)
    group.add_command(cog.schedule)
