"""`/inquiry …`."""

from functools import partial
from typing import cast

import discord
from discord import app_commands
from discord.app_commands import Choice, Range
from discord.ext import commands

from bot.core.errors import MoothallError
from bot.core.language import Language, language_of_locale, shorten
from bot.discord_ui.access import member_of, require_organiser
from bot.discord_ui.client import Moothall
from bot.discord_ui.commands import LANGUAGES, described
from bot.discord_ui.opening import home_for, open_thread
from bot.discord_ui.replies import Interaction, acknowledge, language_for, reply
from bot.features.inquiry.discord import InquiryButtons
from bot.features.inquiry.private_threads import open_private_thread, require_private_threads
from bot.features.inquiry.service import Inquiries
from bot.features.inquiry.views import caption, news_title, reopened_post, title
from bot.views.post import Line, Post
from bot.views.strings import say

NodeNumber = Range[int, 1, 1_000_000]


def _options(*names: str) -> dict[str, app_commands.locale_str]:
    return {name: described(f"inquiry.option_{name}") for name in names}


class Inquiry(commands.GroupCog, group_name="inquiry", group_description=described("inquiry.command")):
    def __init__(self, bot: Moothall) -> None:
        self.bot = bot
        self.service = bot.service
        self.buttons = InquiryButtons(bot)
        bot.buttons.update(inquiry=self.buttons.press, inquiry_pick=self.buttons.pick)

    @commands.Cog.listener()
    async def on_interaction(self, interaction: Interaction) -> None:
        if interaction.type is discord.InteractionType.modal_submit:
            self.bot.tasks.start(self.buttons.submit_form(interaction))

    @app_commands.command(description=described("inquiry.command_start"))
    @app_commands.describe(url=described("url"), **_options("topic", "language", "private"))
    @app_commands.choices(language=LANGUAGES)
    async def start(
        self,
        interaction: Interaction,
        topic: str = "",
        url: str = "",
        language: str | None = None,
        private: bool = False,
    ) -> None:
        await acknowledge(interaction)
        service, server = self.service, await self.bot.admit(interaction)
        channel = home_for(interaction, await service.policies.settings(server))
        if private:
            assert isinstance(interaction.user, discord.Member)
            require_private_threads(channel, interaction.user, language_for(interaction))
        references = [await service.read_url(url)] if url else []
        topic = topic.strip() or (references[0].title if references else "")
        locale = language_of_locale(channel.guild.preferred_locale.value)
        spoken = await service.discussions.language(server, topic, cast(Language | None, language), locale)
        name = topic or news_title(spoken, service.now())
        opened = await service.of(Inquiries).plan(
            server, member_of(interaction.user), name, spoken, not topic
        )
        make_thread = partial(open_private_thread, service) if private else open_thread
        _, place = await self.bot.starter.start(channel, opened, references, make_thread)
        started = say(language_for(interaction), "inquiry.started_private" if private else "inquiry.started")
        await reply(interaction, Post((Line(started, url=place.link()),)))

    @app_commands.command(description=described("inquiry.command_map"))
    @app_commands.describe(**_options("node"))
    async def map(self, interaction: Interaction, node: NodeNumber | None = None) -> None:
        await self.buttons.post_map(interaction, await self.bot.enter(interaction), node or 0)

    @app_commands.command(description=described("inquiry.command_open"))
    @app_commands.describe(**_options("node"))
    async def open(self, interaction: Interaction, node: NodeNumber) -> None:
        header = await self.bot.enter(interaction)
        await reply(interaction, reopened_post(await self.buttons.state(header), node), header.id)

    @map.autocomplete("node")
    @open.autocomplete("node")
    async def suggest_nodes(self, interaction: Interaction, typed: str) -> list[Choice[int]]:
        try:
            state = await self.buttons.state(await self.bot.discussion(interaction))
        except MoothallError:
            return []
        names = {n.id: f"{caption(state, n)} · {title(state, n)}" for n in reversed(state.nodes.values())}
        wanted = str(typed).strip().casefold()
        return [
            Choice(name=shorten(name, 100), value=n) for n, name in names.items() if wanted in name.casefold()
        ][:25]

    @app_commands.command(description=described("inquiry.command_feeds"))
    @app_commands.describe(**_options("add", "remove"))
    async def feeds(
        self, interaction: Interaction, add: Range[str, 1, 500] = "", remove: int | None = None
    ) -> None:
        await acknowledge(interaction)
        require_organiser(interaction)
        server, language = self.bot.server_of(interaction), language_for(interaction)
        server_feeds = self.service.feeds
        if add:
            await server_feeds.add_feed(server, add.strip())
        if remove is not None:
            await server_feeds.remove_feed(server, remove)
        feeds = await server_feeds.feeds(server)
        heading = Line(say(language, "inquiry.own_feeds" if feeds else "inquiry.default_feeds"))
        await reply(interaction, Post((heading, *(Line(f"{n}. {url}") for n, url in enumerate(feeds, 1)))))


async def setup(bot: Moothall) -> None:
    await bot.add_cog(Inquiry(bot))
