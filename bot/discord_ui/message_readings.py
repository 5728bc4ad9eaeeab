"""Reads the files and links in members' messages, apart from their text, which never waits for them."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import AbstractAsyncContextManager, contextmanager, suppress
from dataclasses import dataclass
from functools import partial

import discord

from bot.core.discussion import Header
from bot.core.errors import FetchError, MoothallError
from bot.core.events import Member
from bot.core.feature import formats
from bot.core.sources import Document
from bot.discord_ui.attachments import upload_of
from bot.discord_ui.messages import Reading, is_picture
from bot.discord_ui.refusals import Refusals
from bot.discord_ui.replies import Interaction, language_for, reply
from bot.discord_ui.sending import DEADLINE, DISCORD_ERRORS, within
from bot.discord_ui.typing_indicator import TypingIndicator
from bot.engine.service import Service
from bot.engine.tasks import Tasks, cancel_and_wait
from bot.views.post import notice
from bot.views.strings import say

# With fewer characters, a picture is a joke or a snapshot, and no page.
_LEAST_PAGE_TEXT = 150
_PROGRESS_SECONDS = 4.0


async def read(
    service: Service, reading: Reading, language: str, show: Callable[[str], Awaitable[object]]
) -> Document:
    """Reads a file or a link. While that takes long, `show` is told every few seconds how far it is."""
    pages = {"done": 0, "total": 0}

    async def report() -> None:
        while True:
            await asyncio.sleep(_PROGRESS_SECONDS)
            text = say(language, "discord.reading_pages" if pages["total"] else "discord.reading", **pages)
            with suppress(*DISCORD_ERRORS):
                await within(show(text), DEADLINE)

    def on_progress(done: int, total: int) -> None:
        pages.update(done=done, total=total)

    reporting = asyncio.create_task(report())
    try:
        if isinstance(reading, str):
            return await service.read_url(reading, on_progress)
        return await service.read_upload(await upload_of(service, reading), on_progress)
    finally:
        await cancel_and_wait(reporting)


async def read_for(interaction: Interaction, service: Service, reading: Reading) -> Document:
    """Reads what a command was given, and shows the progress in the command's answer."""
    return await read(
        service, reading, language_for(interaction), lambda text: reply(interaction, notice(text))
    )


@dataclass(frozen=True, slots=True)
class _Job:
    message_id: int
    member: str
    task: asyncio.Task[None]
    discussion: str = ""


class MessageReadings:
    def __init__(
        self,
        service: Service,
        tasks: Tasks,
        refusals: Refusals,
        lock: Callable[[int], AbstractAsyncContextManager[object]],
    ) -> None:
        self._service = service
        self._tasks = tasks
        self._refusals = refusals
        self._lock = lock
        self._jobs: set[_Job] = set()

    async def add(
        self, header: Header, message: discord.Message, by: Member, readings: Sequence[Reading]
    ) -> None:
        """Begins to read them. A format that keeps files as they are gets them at once, to act on."""
        if hooks := formats()[header.format].files:
            for attachment in (each for each in readings if not isinstance(each, str)):
                try:
                    upload = await upload_of(self._service, attachment, header.format)
                    await self._service.retrying(
                        partial(hooks.add, self._service, header.id, by, upload, str(message.id))
                    )
                except MoothallError as error:
                    await self._refusals.tell(header, message, error)
        elif readings and all(job.message_id != message.id for job in self._jobs):
            job = _Job(
                message.id, by.id, self._tasks.start(self._read_all(header, message, by, readings)), header.id
            )
            self._jobs.add(job)
            job.task.add_done_callback(lambda _: self._jobs.discard(job))

    async def drop(self, message_ids: Sequence[int] = (), member: str = "") -> list[str]:
        """Stops reading for deleted messages or an erased member, so that nothing is stored afterwards.

        Returns the IDs of the members whose files were still being read.
        """
        jobs = [job for job in self._jobs if job.message_id in message_ids or job.member == member]
        self._jobs.difference_update(jobs)
        await cancel_and_wait(*(job.task for job in jobs))
        for job in (each for each in jobs if each.member == member and each.discussion):
            with suppress(MoothallError):
                await self._service.discussions.pass_over(job.discussion, str(job.message_id))
        return [job.member for job in jobs]

    async def until_read(self, discussion: str) -> None:
        if tasks := [job.task for job in self._jobs if job.discussion == discussion]:
            await asyncio.wait(tasks)

    @contextmanager
    def stopped_by_erasure(self, *members: str) -> Iterator[None]:
        """For a command that reads members' files: erasing one of those members stops it."""
        task = asyncio.current_task()
        assert task
        jobs = {_Job(0, member, task) for member in members if member}
        self._jobs |= jobs
        try:
            yield
        finally:
            self._jobs -= jobs

    async def _read_all(
        self, header: Header, message: discord.Message, by: Member, readings: Sequence[Reading]
    ) -> None:
        for reading in readings:
            try:
                document = await self._read(header, message, reading)
                add = partial(
                    self._service.discussions.add_reference, header.id, by, document, str(message.id)
                )
                async with self._lock(message.channel.id):
                    await self._service.retrying(add)
            except MoothallError as error:
                await self._refusals.tell(header, message, error)

    async def _read(self, header: Header, message: discord.Message, reading: Reading) -> Document:
        language, note = (await self._service.state(header.id)).language, TypingIndicator(message.channel)

        async def show(text: str) -> None:
            note.waiting(text)

        try:
            document = await read(self._service, reading, language, show)
        except FetchError as error:
            has_no_text = is_picture(reading) and error.key == "references.nothing_recognised"
            raise (FetchError("discord.media") if has_no_text else error) from None
        finally:
            await note.close()
        if is_picture(reading) and len(document.text) < _LEAST_PAGE_TEXT:
            raise FetchError("discord.media")
        return document
