"""What an inquiry's buttons and menus do."""

import asyncio
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from bot.core.discussion import Header, Place, message_links
from bot.core.document import Document
from bot.core.errors import MoothallError
from bot.core.events import Opened
from bot.discord_ui.access import member_of
from bot.discord_ui.exporting import exported, require_attachments
from bot.discord_ui.markup import render
from bot.discord_ui.note_form import note_form, submitted_note
from bot.discord_ui.opening import home_for, open_thread
from bot.discord_ui.private_threads import is_private, open_private_thread, require_private_threads
from bot.discord_ui.replies import Interaction, language_for, reply, reply_with, reply_with_error
from bot.discord_ui.sending import DEADLINE, arguments
from bot.discord_ui.threads import find_thread
from bot.formats.inquiry.controls import as_inquiry, find_node
from bot.formats.inquiry.state import InquiryState
from bot.views.post import Line, Post
from bot.views.strings import say

if TYPE_CHECKING:
    from bot.discord_ui.client import Moothall


class InquiryButtons:
    def __init__(self, bot: "Moothall") -> None:
        self._bot = bot
        self._service = bot.service
        self._inquiries = bot.service.inquiries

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
        [part] = render(Post((line,), files=(picture,)))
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
        links = message_links(header.place, await self._service.store.log.receipts(header.id))
        shown = (await self.state(header)).nodes[node].shown
        await _reply_with_link(interaction, "inquiry.already", links.get(shown, ""), number=node)

    async def _debate(self, interaction: Interaction, header: Header, node: int) -> None:
        memory = self._service.store.memory
        private = await is_private(memory, header.place.thread)

        async def start(opened: Opened, readings: Sequence[Document]) -> tuple[str, Place]:
            channel = home_for(interaction, await self._service.policies.settings(header.place.server))
            if private:
                require_private_threads(channel, channel.guild.me, language_for(interaction))
            make_thread = partial(open_private_thread, memory) if private else open_thread
            return await self._bot.starter.start(channel, opened, readings, make_thread)

        debated, is_new = await self._inquiries.debate(header.id, member_of(interaction.user), node, start)
        if private and not is_new and (debate := await self._service.store.catalogue.header(debated.debate)):
            async with asyncio.timeout(DEADLINE):
                thread = await find_thread(self._bot, debate.place)
                if thread.archived:
                    await thread.edit(archived=False)
                await thread.add_user(interaction.user)
        await _reply_with_link(interaction, "discord.started", debated.link)


async def _reply_with_link(interaction: Interaction, key: str, url: str, **values: object) -> None:
    await reply(interaction, Post((Line(say(language_for(interaction), key, **values), url=url),)))
