"""What an inquiry's buttons, menus and forms do."""

import asyncio
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import discord

from bot.core.controls import MAX_TOPIC
from bot.core.discussion import Header, Place, message_links
from bot.core.errors import MoothallError
from bot.core.sources import Document
from bot.discord_ui.access import member_of
from bot.discord_ui.markup import to_messages
from bot.discord_ui.opening import home_for, open_thread
from bot.discord_ui.replies import (
    Interaction,
    exported,
    language_for,
    reply,
    reply_with,
    reply_with_error,
    require_attachments,
)
from bot.discord_ui.sending import DEADLINE, arguments
from bot.discord_ui.threads import find_thread
from bot.features.debate.events import Opened
from bot.features.inquiry.private_threads import open_private_thread, require_private_threads
from bot.features.inquiry.rules import as_inquiry, find_node
from bot.features.inquiry.service import Inquiries
from bot.features.inquiry.state import InquiryState
from bot.views.post import Line, Post
from bot.views.strings import say

if TYPE_CHECKING:
    from bot.discord_ui.client import Moothall

_PREFIX = "moothall-note"
_LONGEST_NOTE = 1000


def note_form(language: str, discussion: str, node: int) -> discord.ui.Modal:
    """On node 0, it asks for a topic."""
    key = "inquiry.form_note" if node else "inquiry.form_topic"
    form = discord.ui.Modal(title=say(language, key, number=node), custom_id=f"{_PREFIX}:{discussion}:{node}")
    field: discord.ui.TextInput[Any] = discord.ui.TextInput(
        custom_id="text", style=discord.TextStyle.paragraph, max_length=_LONGEST_NOTE if node else MAX_TOPIC
    )
    form.add_item(discord.ui.Label(text=say(language, f"{key}_label"), component=field))
    # discord.py would keep it for ever if it were never submitted.
    form.stop()
    return form


def submitted_note(interaction: Interaction) -> tuple[str, int, str] | None:
    """The discussion, the node and the text; None for any other interaction."""
    data: dict[str, Any] = dict(interaction.data or {})
    if interaction.type is not discord.InteractionType.modal_submit or not data["custom_id"].startswith(
        _PREFIX
    ):
        return None
    _, discussion, node = data["custom_id"].split(":")
    return discussion, int(node), data["components"][0]["component"]["value"]


class InquiryButtons:
    def __init__(self, bot: "Moothall") -> None:
        self._bot = bot
        self._service = bot.service
        self._inquiries = bot.service.of(Inquiries)

    async def state(self, header: Header) -> InquiryState:
        return as_inquiry(await self._service.state(header.id))

    async def press(self, interaction: Interaction, subject: str) -> None:
        discussion, move, node = subject.split(":")
        if move == "note":
            await interaction.response.send_modal(note_form(language_for(interaction), discussion, int(node)))
        elif move == "map":
            await self.post_map(interaction, await self._bot.enter(interaction, discussion))
        elif move == "debate":
            await self._debate(interaction, await self._enter(interaction, discussion), int(node))
        else:
            await self._ask(interaction, await self._enter(interaction, discussion), move, int(node))

    async def pick(self, interaction: Interaction, subject: str) -> None:
        discussion, headline = subject.split(":")
        header = await self._enter(interaction, discussion)
        if await self._inquiries.pick(header.id, member_of(interaction.user), int(headline)):
            await reply_with(interaction, "inquiry.asked")
        else:
            await self._point_to(interaction, header, (await self.state(header)).picked[int(headline)])

    async def submit_form(self, interaction: Interaction) -> None:
        if (note := submitted_note(interaction)) is None:
            return
        discussion, node, text = note
        try:
            header = await self._enter(interaction, discussion)
            await self._inquiries.note(header.id, member_of(interaction.user), node, text)
            await reply_with(interaction, "inquiry.noted")
        except Exception as error:
            await reply_with_error(interaction, error)

    async def post_map(self, interaction: Interaction, header: Header, focus: int = 0) -> None:
        require_attachments(interaction)
        state = await self.state(header)
        if focus:
            find_node(state, focus)
        picture = await exported(self._service, header, "png", focus)
        line = Line(say(state.language, "inquiry.map", count=len(state.nodes)), "note")
        [part] = to_messages(Post((line,), files=(picture,)))
        thread = await asyncio.wait_for(find_thread(self._bot, header.place), DEADLINE)
        message = await asyncio.wait_for(thread.send(**arguments(part)), DEADLINE)
        await _reply_with_link(interaction, "inquiry.map_posted", message.jump_url)

    async def _enter(self, interaction: Interaction, discussion: str) -> Header:
        """A click days later finds the thread archived, where nothing would be posted."""
        header = await self._bot.enter(interaction, discussion)
        await self._bot.admit(interaction)
        async with asyncio.timeout(DEADLINE):
            thread = await find_thread(self._bot, header.place)
            if thread.locked:
                raise MoothallError("discord.locked")
            if thread.archived:
                await thread.edit(archived=False)
        return header

    async def _ask(self, interaction: Interaction, header: Header, action: str, node: int) -> None:
        task, is_new = await self._inquiries.ask(header.id, member_of(interaction.user), action, node)
        if not is_new and (made := (await self.state(header)).done.get(task)):
            await self._point_to(interaction, header, made[0])
        else:
            await reply_with(interaction, "inquiry.asked" if is_new else "inquiry.under_way")

    async def _point_to(self, interaction: Interaction, header: Header, node: int) -> None:
        links = message_links(header.place, await self._service.receipts(header.id))
        shown = (await self.state(header)).nodes[node].shown
        await _reply_with_link(interaction, "inquiry.already", links.get(shown, ""), number=node)

    async def _debate(self, interaction: Interaction, header: Header, node: int) -> None:
        private = await self._service.is_private(header.place.thread)

        async def start(opened: Opened, readings: Sequence[Document]) -> tuple[str, Place]:
            channel = home_for(interaction, await self._service.policies.settings(header.place.server))
            if private:
                require_private_threads(channel, channel.guild.me, language_for(interaction))
            make_thread = partial(open_private_thread, self._service) if private else open_thread
            return await self._bot.starter.start(channel, opened, readings, make_thread)

        debated, is_new = await self._inquiries.debate(header.id, member_of(interaction.user), node, start)
        if private and not is_new and (debate := await self._service.header(debated.debate)):
            async with asyncio.timeout(DEADLINE):
                thread = await find_thread(self._bot, debate.place)
                if thread.archived:
                    await thread.edit(archived=False)
                await thread.add_user(interaction.user)
        await _reply_with_link(interaction, "discord.started", debated.link)


async def _reply_with_link(interaction: Interaction, key: str, url: str, **values: object) -> None:
    await reply(interaction, Post((Line(say(language_for(interaction), key, **values), url=url),)))
