"""Reads the files and links in members' messages, apart from their text, which never waits for them."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager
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
from bot.engine.service import Service
from bot.engine.tasks import Tasks, cancel_and_wait

# With fewer characters, a picture is a joke or a snapshot, and no page.
_LEAST_PAGE_TEXT = 150


async def read(service: Service, reading: Reading) -> Document:
    if isinstance(reading, str):
        return await service.read_url(reading)
    return await service.read_upload(await upload_of(service, reading))


@dataclass(frozen=True, slots=True)
class _Job:
    message_id: int
    member: str
    task: asyncio.Task[None]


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
            job = _Job(message.id, by.id, self._tasks.start(self._read_all(header, message, by, readings)))
            self._jobs.add(job)
            job.task.add_done_callback(lambda _: self._jobs.discard(job))

    async def drop(self, message_ids: Sequence[int] = (), member: str = "") -> None:
        """Stops reading for deleted messages or an erased member, so that nothing is stored afterwards."""
        jobs = [job for job in self._jobs if job.message_id in message_ids or job.member == member]
        self._jobs.difference_update(jobs)
        await cancel_and_wait(*(job.task for job in jobs))

    async def _read_all(
        self, header: Header, message: discord.Message, by: Member, readings: Sequence[Reading]
    ) -> None:
        for reading in readings:
            try:
                document = await read(self._service, reading)
                if is_picture(reading) and len(document.text) < _LEAST_PAGE_TEXT:
                    raise FetchError("discord.media")
                add = partial(
                    self._service.discussions.add_reference, header.id, by, document, str(message.id)
                )
                async with self._lock(message.channel.id):
                    await self._service.retrying(add)
            except MoothallError as error:
                await self._refusals.tell(header, message, error)
