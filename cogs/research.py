"""`/research …`, and a task's buttons."""

from functools import partial

import discord
from discord import app_commands
from discord.app_commands import Range
from discord.ext import commands

from bot.core.errors import MoothallError
from bot.core.language import language_of_locale
from bot.discord_ui.access import holds, member_of, require_organiser
from bot.discord_ui.attachments import upload_of
from bot.discord_ui.client import Moothall
from bot.discord_ui.commands import described
from bot.discord_ui.opening import home_for
from bot.discord_ui.replies import Interaction, acknowledge, language_for, reply, reply_with
from bot.features.research.service import Research
from bot.features.research.state import as_task
from bot.features.research.views import trace_page
from bot.views.post import Line, Post
from bot.views.strings import say


class ResearchCommands(
    commands.GroupCog, group_name="research", group_description=described("research.about_group")
):
    def __init__(self, bot: Moothall) -> None:
        self.bot = bot
        self.service = bot.service
        self.research = bot.service.of(Research)
        self.research.access.can_ask = True
        bot.buttons["steps"] = self._show_steps
        bot.buttons["steps_page"] = self._turn_page
        bot.buttons["approve"] = partial(self._decide, approved=True)
        bot.buttons["refuse"] = partial(self._decide, approved=False)

    @app_commands.command(description=described("research.about_start"))
    @app_commands.describe(task=described("research.about_task"), file=described("research.about_file"))
    async def start(
        self, interaction: Interaction, task: Range[str, 1, 4000], file: discord.Attachment | None = None
    ) -> None:
        await acknowledge(interaction)
        server = await self.bot.admit(interaction)
        channel = home_for(interaction, await self.service.policies.settings(server))
        role = await self.research.access.role(server)
        opened = await self.research.plan(
            server,
            member_of(interaction.user),
            task,
            locale=language_of_locale(channel.guild.preferred_locale.value),
            tool_role=role if holds(interaction.user, role) else "",
        )
        uploads = [await upload_of(self.service, file, opened.format)] if file else []
        begin = partial(self.research.start, opened, uploads=uploads)
        _, place = await self.bot.starter.start(channel, opened, begin=begin)
        started = Line(say(language_for(interaction), "research.started"), url=place.link())
        await reply(interaction, Post((started,)))

    @app_commands.command(description=described("research.about_steps"))
    async def steps(self, interaction: Interaction) -> None:
        await self._show_steps(interaction, "")

    @app_commands.command(description=described("research.about_tools"))
    @app_commands.describe(role=described("research.about_role"), off=described("research.about_off"))
    async def tools(
        self, interaction: Interaction, role: discord.Role | None = None, off: bool = False
    ) -> None:
        await acknowledge(interaction)
        server, language = self.bot.server_of(interaction), language_for(interaction)
        require_organiser(interaction)
        if role and off:
            raise MoothallError("research.role_or_off")
        if role or off:
            await self.research.access.allow(server, str(role.id) if role else "")
        allowed = await self.research.access.role(server)
        role = role or (interaction.guild.get_role(int(allowed)) if allowed and interaction.guild else None)
        servers = ", ".join(await self.research.members_servers(language))
        text = partial(say, language)
        lines = (
            text("research.tools_on", role=role.name if role else allowed)
            if allowed
            else text("research.tools_off"),
            text("research.tools_listed", servers=servers) if servers else text("research.tools_unlisted"),
        )
        await reply(interaction, Post(tuple(map(Line, lines))))

    async def _show_steps(self, interaction: Interaction, subject: str) -> None:
        discussion, _, page = subject.partition(":")
        state = as_task(await self.service.state((await self.bot.enter(interaction, discussion)).id))
        await reply(interaction, trace_page(language_for(interaction), state, int(page or 1)), state.id)

    async def _turn_page(self, interaction: Interaction, subject: str) -> None:
        await interaction.response.defer()  # So that the answer replaces the page.
        await self._show_steps(interaction, subject)

    async def _decide(self, interaction: Interaction, subject: str, approved: bool) -> None:
        discussion, _, asked = subject.partition(":")
        header = await self.bot.enter(interaction, discussion)
        require_organiser(interaction)
        await self.research.approve(header.id, member_of(interaction.user), int(asked), approved)
        await reply_with(interaction, "research.noted")


async def setup(bot: Moothall) -> None:
    await bot.add_cog(ResearchCommands(bot))
