"""`/inquiry …`, and an inquiry's buttons, menus and forms."""

import asyncio
from collections.abc import Sequence
from typing import Any, cast

import discord
from discord import app_commands
from discord.app_commands import Choice, Range
from discord.ext import commands

from bot.core.controls import MAX_TOPIC
from bot.core.discussion import Header, Place, message_links
from bot.core.errors import MoothallError
from bot.core.events import Opening
from bot.core.language import Language, language_of_locale, shorten
from bot.core.sources import Document
from bot.discord_ui.access import member_of, require_organiser
from bot.discord_ui.client import Moothall
from bot.discord_ui.commands import LANGUAGES, described
from bot.discord_ui.markup import to_messages
from bot.discord_ui.opening import ARCHIVE_AFTER, home_for, open_thread, thread_name
from bot.discord_ui.permissions import Parent, channel_name
from bot.discord_ui.replies import (
    Interaction,
    acknowledge,
    exported,
    language_for,
    reply,
    reply_with,
    reply_with_error,
    require_attachments,
)
from bot.discord_ui.sending import DEADLINE, arguments, within
from bot.discord_ui.threads import find_thread
from bot.features.debate.events import Opened
from bot.features.inquiry.rules import as_inquiry, find_node
from bot.features.inquiry.service import Inquiries
from bot.features.inquiry.state import InquiryState
from bot.features.inquiry.views import heading, node_post
from bot.views.post import Line, Post
from bot.views.strings import say

NodeNumber = Range[int, 1, 1_000_000]
_NOTE_FORM = "moothall-note"
_LONGEST_NOTE = 1000


def _options(*names: str) -> dict[str, app_commands.locale_str]:
    return {name: described(f"inquiry.option_{name}") for name in names}


class InquiryCommands(
    commands.GroupCog, group_name="inquiry", group_description=described("inquiry.command")
):
    def __init__(self, bot: Moothall) -> None:
        self.bot = bot
        self.service = bot.service
        self.inquiries = bot.service.of(Inquiries)
        bot.buttons.update(inquiry=self._press, inquiry_pick=self._pick)

    @commands.Cog.listener()
    async def on_interaction(self, interaction: Interaction) -> None:
        data: dict[str, Any] = dict(interaction.data or {})
        if interaction.type is discord.InteractionType.modal_submit and data["custom_id"].startswith(
            _NOTE_FORM
        ):
            self.bot.tasks.start(self._submit_note(interaction, data))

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
        channel = home_for(interaction, await service.policies.settings(server), private)
        if private:
            assert isinstance(interaction.user, discord.Member)
            _require_private_threads(channel, interaction.user, language_for(interaction))
        references = [await service.read_url(url)] if url else []
        topic = topic.strip() or (references[0].title if references else "")
        locale = language_of_locale(channel.guild.preferred_locale.value)
        spoken = await service.discussions.language(server, topic, cast(Language | None, language), locale)
        opened = await self.inquiries.plan(server, member_of(interaction.user), topic, spoken)
        make_thread = self._open_private_thread if private else open_thread
        _, place = await self.bot.starter.start(channel, opened, references, make_thread)
        key = "inquiry.started_private" if private else "inquiry.started"
        await _reply_with_link(interaction, key, place.link())

    @app_commands.command(description=described("inquiry.command_map"))
    @app_commands.describe(**_options("node"))
    async def map(self, interaction: Interaction, node: NodeNumber | None = None) -> None:
        await self._post_map(interaction, await self.bot.enter(interaction), node or 0)

    @app_commands.command(description=described("inquiry.command_open"))
    @app_commands.describe(**_options("node"))
    async def open(self, interaction: Interaction, node: NodeNumber) -> None:
        state = await self._state(await self.bot.enter(interaction))
        await reply(interaction, node_post(state, find_node(state, node)), state.id)

    @map.autocomplete("node")
    @open.autocomplete("node")
    async def suggest_nodes(self, interaction: Interaction, typed: str) -> list[Choice[int]]:
        try:
            state = await self._state(await self.bot.discussion(interaction))
        except MoothallError:
            return []
        names = {n.id: heading(state, n) for n in reversed(state.nodes.values())}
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
        first = Line(say(language, "inquiry.own_feeds" if feeds else "inquiry.default_feeds"))
        await reply(interaction, Post((first, *(Line(f"{n}. {url}") for n, url in enumerate(feeds, 1)))))

    async def _state(self, header: Header) -> InquiryState:
        return as_inquiry(await self.service.state(header.id))

    async def _press(self, interaction: Interaction, subject: str) -> None:
        discussion, move, node = subject.split(":")
        if move == "note":
            await interaction.response.send_modal(
                _note_form(language_for(interaction), discussion, int(node))
            )
        elif move == "map":
            await self._post_map(interaction, await self.bot.enter(interaction, discussion))
        elif move == "debate":
            await self._debate(interaction, await self._enter(interaction, discussion), int(node))
        else:
            await self._ask(interaction, await self._enter(interaction, discussion), move, int(node))

    async def _pick(self, interaction: Interaction, subject: str) -> None:
        discussion, headline = subject.split(":")
        header = await self._enter(interaction, discussion)
        if await self.inquiries.pick(header.id, member_of(interaction.user), int(headline)):
            await reply_with(interaction, "inquiry.asked")
        else:
            await self._point_to(interaction, header, (await self._state(header)).picked[int(headline)])

    async def _submit_note(self, interaction: Interaction, data: dict[str, Any]) -> None:
        _, discussion, node = data["custom_id"].split(":")
        text = data["components"][0]["component"]["value"]
        try:
            header = await self._enter(interaction, discussion)
            await self.inquiries.note(header.id, member_of(interaction.user), int(node), text)
            await reply_with(interaction, "inquiry.noted")
        except Exception as error:
            await reply_with_error(interaction, error)

    async def _post_map(self, interaction: Interaction, header: Header, focus: int = 0) -> None:
        require_attachments(interaction)
        state = await self._state(header)
        if focus:
            find_node(state, focus)
        picture = await exported(self.service, header, "png", focus)
        line = Line(say(state.language, "inquiry.map", count=len(state.nodes)), "note")
        [part] = to_messages(Post((line,), files=(picture,)))
        thread = await within(find_thread(self.bot, header.place), DEADLINE)
        message = await within(thread.send(**arguments(part)), DEADLINE)
        await _reply_with_link(interaction, "inquiry.map_posted", message.jump_url)

    async def _enter(self, interaction: Interaction, discussion: str) -> Header:
        """Admits the member, and reopens the thread, which a click days later finds archived."""
        header = await self.bot.enter(interaction, discussion)
        await self.bot.admit(interaction)
        async with asyncio.timeout(DEADLINE):
            thread = await find_thread(self.bot, header.place)
            if thread.locked:
                raise MoothallError("discord.locked")
            if thread.archived:
                await thread.edit(archived=False)
        return header

    async def _ask(self, interaction: Interaction, header: Header, action: str, node: int) -> None:
        task, is_new = await self.inquiries.ask(header.id, member_of(interaction.user), action, node)
        if not is_new and (made := (await self._state(header)).done.get(task)):
            await self._point_to(interaction, header, made[0])
        else:
            await reply_with(interaction, "inquiry.asked" if is_new else "inquiry.under_way")

    async def _point_to(self, interaction: Interaction, header: Header, node: int) -> None:
        links = message_links(header.place, await self.service.receipts(header.id))
        shown = (await self._state(header)).nodes[node].shown
        await _reply_with_link(interaction, "inquiry.already", links.get(shown, ""), number=node)

    async def _debate(self, interaction: Interaction, header: Header, node: int) -> None:
        private = await self.service.is_private(header.place.thread)

        async def start(opened: Opened, readings: Sequence[Document]) -> tuple[str, Place]:
            channel = home_for(
                interaction, await self.service.policies.settings(header.place.server), private
            )
            if private:
                _require_private_threads(channel, channel.guild.me, language_for(interaction))
            make_thread = self._open_private_thread if private else open_thread
            return await self.bot.starter.start(channel, opened, readings, make_thread)

        debated, is_new = await self.inquiries.debate(header.id, member_of(interaction.user), node, start)
        if private and not is_new and (debate := await self.service.header(debated.debate)):
            async with asyncio.timeout(DEADLINE):
                thread = await find_thread(self.bot, debate.place)
                if thread.archived:
                    await thread.edit(archived=False)
                await thread.add_user(interaction.user)
        await _reply_with_link(interaction, "discord.started", debated.link)

    async def _open_private_thread(self, channel: Parent, opened: Opening) -> discord.Thread:
        """Opens a thread that only invited members and moderators see. The channel gets no post."""
        assert isinstance(channel, discord.TextChannel) and opened.author
        try:
            thread = await channel.create_thread(
                name=thread_name(opened),
                type=discord.ChannelType.private_thread,
                auto_archive_duration=ARCHIVE_AFTER,
            )
            await thread.add_user(discord.Object(int(opened.author.id)))
        except discord.HTTPException as error:
            raise MoothallError("discord.not_opened", code=error.code or error.status) from None
        # Before the discussion exists. Discord cannot be asked later, once the thread is deleted.
        await self.service.mark_private(str(thread.id))
        return thread


def _note_form(language: str, discussion: str, node: int) -> discord.ui.Modal:
    """Makes the form for a note on a node. For node 0, it asks for a topic."""
    key = "inquiry.form_note" if node else "inquiry.form_topic"
    form = discord.ui.Modal(
        title=say(language, key, number=node), custom_id=f"{_NOTE_FORM}:{discussion}:{node}"
    )
    field: discord.ui.TextInput[Any] = discord.ui.TextInput(
        custom_id="text", style=discord.TextStyle.paragraph, max_length=_LONGEST_NOTE if node else MAX_TOPIC
    )
    form.add_item(discord.ui.Label(text=say(language, f"{key}_label"), component=field))
    # discord.py would keep it for ever if it were never submitted.
    form.stop()
    return form


def _require_private_threads(channel: Parent, member: discord.Member, language: str) -> None:
    if channel.type is not discord.ChannelType.text:
        raise MoothallError("inquiry.private_needs_text_channel")
    if not channel.permissions_for(channel.guild.me).create_private_threads:
        permission = say(language, "discord.create_private_threads")
        raise MoothallError(
            "discord.missing_permissions", permissions=permission, channel=channel_name(channel, language)
        )
    if not channel.permissions_for(member).create_private_threads:
        raise MoothallError("inquiry.member_cannot_go_private", channel=channel.name)


async def _reply_with_link(interaction: Interaction, key: str, url: str, **values: object) -> None:
    await reply(interaction, Post((Line(say(language_for(interaction), key, **values), url=url),)))


async def setup(bot: Moothall) -> None:
    await bot.add_cog(InquiryCommands(bot))
