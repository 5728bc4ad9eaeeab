"""Runs a discussion for as long as one request waits for it, and no longer."""

import asyncio
import logging
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import replace

from bot.core.branches import Exchange, new_id
from bot.core.discussion import Place
from bot.core.errors import MoothallError
from bot.core.events import Event, Opened, Record
from bot.core.events.research import TaskOpened
from bot.core.language import Language, shorten
from bot.engine.branching import branch
from bot.engine.parts import Parts
from bot.engine.service import Service
from bot.engine.stage import PlaceClosed
from bot.engine.tasks import cancel_and_wait
from bot.formats.controls import MAX_TOPIC
from bot.formats.rules import next_step
from bot.server import history
from bot.server.chair import FRONT, Chair, chair
from bot.server.reply import ChatStage, Reply
from bot.server.request import ChatRequest, Message
from bot.server.tasks import RESEARCH, TaskChair, plan_task, show_files

log = logging.getLogger(__name__)
_HALT_SECONDS = 5


class Chats:
    def __init__(self, parts: Parts, locale: Language) -> None:
        self._stage = ChatStage()
        self._service = Service(parts, lambda header: self._stage)
        self._parts = parts
        self._store = parts.store
        self._locale = locale
        self._writing: dict[asyncio.Task[None], Reply] = {}

    @asynccontextmanager
    async def reply_to(self, request: ChatRequest, preset: str) -> AsyncIterator[Reply]:
        """The work has a task of its own, so that a client's leaving never cuts it off between two writes."""
        reply = Reply(self._locale, has_files=bool(request.attached))
        task = asyncio.create_task(self._write(request, preset, reply))
        self._writing[task] = reply
        task.add_done_callback(self._writing.pop)
        try:
            yield reply
        finally:
            reply.abandoned.set()

    async def close(self) -> None:
        for reply in self._writing.values():
            reply.abandoned.set()
        if self._writing:
            await asyncio.wait(self._writing, timeout=2 * _HALT_SECONDS)
        await self._service.close()
        await cancel_and_wait(*self._writing)

    async def _write(self, request: ChatRequest, preset: str, reply: Reply) -> None:
        try:
            await self._answer(request, preset, reply)
        except MoothallError as error:
            reply.failure = error
        except Exception:
            log.exception("A chat's request failed")
            reply.failure = MoothallError("errors.bug")
        finally:
            reply.finish()

    async def _answer(self, request: ChatRequest, preset: str, reply: Reply) -> None:
        messages = await asyncio.to_thread(history.tidied, request.messages)
        known = await self._store.exchanges.find(history.exchange_ids(messages))
        position = await asyncio.to_thread(history.locate, messages, known)
        bookmark = await self._store.ledger.last_call()
        found = position.last and await self._take_up(position.last, preset, reply)
        discussion = found or await self._begin(messages, preset, reply)
        try:
            exchange = position.next_exchange(discussion)
            await self._store.exchanges.save(exchange)
            gap = "" if position.tail else "\n\n"  # The client adds this reply to the last one.
            reply.write(f"{gap}{history.label_of(exchange)}\n\n")
            async with self._running(discussion, reply):
                seat = (TaskChair if preset == RESEARCH else Chair)(self._service, discussion, reply)
                if found:
                    await seat.go_on(position.tail, request.attached)
                else:
                    await seat.open(messages, request.attached)
            if preset == RESEARCH:
                await show_files(self._service, discussion, reply)
            await self._conclude(exchange, reply)
            reply.usage = await self._store.ledger.tokens_after(discussion, bookmark)
        finally:
            del self._stage.replies[discussion]

    async def _begin(self, messages: Sequence[Message], preset: str, reply: Reply) -> str:
        topic = shorten(next(message.text for message in messages if message.role == "user"), MAX_TOPIC)
        language = reply.language = await self._service.discussions.language("", topic, None, self._locale)
        opened: Event
        if preset == RESEARCH:
            opened = await plan_task(self._service, messages, language)
        else:
            opened = await self._service.debates.plan(
                "", chair(language), topic, preset=preset, language=language
            )
            # A chat moves only when its user writes, so whatever the preset, the user is in the chair.
            opened = opened.model_copy(update={"preset": opened.preset.model_copy(update={"waits": True})})
        discussion, first = new_id(), Record(1, self._parts.clock.now(), opened)
        caps = await self._parts.policies.caps("")
        await self._store.log.create(discussion, Place(FRONT), first, self._service.sessions.owner, caps)
        self._stage.replies[discussion] = reply
        return discussion

    async def _take_up(self, last: Exchange, preset: str, reply: Reply) -> str | None:
        """The discussion as that reply left it: itself if nothing has happened since, else a branch."""
        discussion, replies = last.discussion, self._stage.replies
        is_ours = replies.setdefault(discussion, reply) is reply
        chosen = None
        try:
            stored = await self._store.log.load(discussion)
            opened = stored.records[0].event if stored else None
            if not stored or not isinstance(opened, Opened | TaskOpened):
                return None
            if preset != (opened.preset.name if isinstance(opened, Opened) else RESEARCH):
                return None
            reply.language, reply.after = opened.language, last.seq or stored.header.last_seq
            if is_ours and not last.seq:  # Its process was killed.
                await self._store.exchanges.save(replace(last, seq=reply.after))
            if is_ours and reply.after == stored.header.last_seq:
                chosen = discussion
            else:
                chosen = await branch(self._store.log, discussion, reply.after, self._service.sessions.owner)
                if preset == RESEARCH:
                    await self._service.research.inherit_files(discussion, await self._service.state(chosen))
            replies[chosen] = reply
            return chosen
        finally:
            if is_ours and chosen != discussion:
                del replies[discussion]

    @asynccontextmanager
    async def _running(self, discussion: str, reply: Reply) -> AsyncIterator[None]:
        """Holds it for the block's inputs, and then lets it run until it rests or the client leaves."""
        sessions, left = self._service.sessions, PlaceClosed("endpoint.left")
        try:
            async with sessions.open(discussion) as session:
                try:
                    if reply.after:
                        # What a killed request left undone waits for the chair, like any other pause.
                        await session.shut_out(left)
                        reply.after = session.state.last_seq
                    self._service.discussions.require_language(session.state)
                    yield
                except MoothallError:
                    await session.shut_out(left)
                    raise
                if reply.abandoned.is_set():
                    await session.shut_out(left)
            waits = [
                asyncio.create_task(w) for w in (sessions.until_quiet(discussion), reply.abandoned.wait())
            ]
            try:
                await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
            finally:
                await cancel_and_wait(*waits)
            if discussion in sessions:
                with suppress(TimeoutError):
                    async with asyncio.timeout(_HALT_SECONDS):
                        await self._service.shut_out(discussion, left)
                        await sessions.until_quiet(discussion)
        finally:
            # Even if the pause could not be stored, nothing more is spent.
            await sessions.drop(discussion)

    async def _conclude(self, exchange: Exchange, reply: Reply) -> None:
        state = await self._service.state(exchange.discussion)
        if next_step(state):
            raise MoothallError("errors.taken_over")
        is_whole = not reply.failure and not reply.abandoned.is_set()
        said = history.digest([Message("assistant", reply.text())]) if is_whole else ""
        await self._store.exchanges.save(replace(exchange, said=said, seq=state.last_seq))
