"""Runs a discussion for as long as one request waits for it, and no longer."""

import asyncio
import logging
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, replace

from bot.app import load_all
from bot.chat_api import history
from bot.chat_api.chair import FRONT, Chair
from bot.chat_api.reply import ChatOutput, ChatReply
from bot.chat_api.request import ChatRequest, Message
from bot.core.controls import MAX_TOPIC
from bot.core.discussion import Exchange, Place
from bot.core.errors import MoothallError
from bot.core.events import Opening
from bot.core.feature import next_step
from bot.core.language import Language, shorten
from bot.engine.dependencies import Dependencies
from bot.engine.outbox import PlaceClosed
from bot.engine.service import Service
from bot.engine.tasks import cancel_and_wait

log = logging.getLogger(__name__)
_HALT_SECONDS = 5


@dataclass(frozen=True, slots=True)
class ChatModel:
    """A model name that the endpoint offers, with the class that handles its chats."""

    name: str
    """The real name, even if the client used an alias."""
    chair: type[Chair]


class Chats:
    def __init__(self, deps: Dependencies, locale: Language) -> None:
        self._output = ChatOutput()
        self._service = Service(deps, lambda header: self._output)
        self._store = deps.store
        self._locale = locale
        self._chairs: list[type[Chair]] = load_all("chat_api", "CHAIR")
        self._writing: dict[asyncio.Task[None], ChatReply] = {}

    async def models(self) -> dict[str, ChatModel]:
        """The models on offer, by each name or alias that a client may ask for."""
        return {
            alias: ChatModel(name, kind)
            for kind in self._chairs
            for alias, name in (await kind.models(self._service)).items()
        }

    @asynccontextmanager
    async def reply_to(self, request: ChatRequest, model: ChatModel) -> AsyncIterator[ChatReply]:
        """Start a reply, in a task of its own so that a client's leaving never cuts it off mid-write."""
        reply = ChatReply(self._locale, has_files=bool(request.attached))
        task = asyncio.create_task(self._write(request, model, reply))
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

    async def _write(self, request: ChatRequest, model: ChatModel, reply: ChatReply) -> None:
        try:
            await self._answer(request, model, reply)
        except MoothallError as error:
            reply.failure = error
        except Exception:
            log.exception("A chat's request failed")
            reply.failure = MoothallError("errors.bug")
        finally:
            reply.finish()

    async def _answer(self, request: ChatRequest, model: ChatModel, reply: ChatReply) -> None:
        messages = await asyncio.to_thread(history.one_per_reply, request.messages)
        known = await self._store.exchanges.find(history.exchange_ids(messages))
        position = await asyncio.to_thread(history.locate, messages, known)
        bookmark = await self._store.ledger.last_call()
        found = position.last and await self._continue_from(position.last, model, reply)
        discussion = found or await self._begin(messages, model, reply)
        try:
            exchange = position.next_exchange(discussion)
            await self._store.exchanges.save(exchange)
            gap = "" if position.tail else "\n\n"  # The client adds this reply to the last one.
            reply.write(f"{gap}{history.label_of(exchange)}\n\n")
            chair = model.chair(self._service, discussion, reply)
            async with self._running(discussion, reply):
                if found:
                    await chair.submit_messages(position.tail, request.attached)
                else:
                    await chair.open(messages, request.attached)
            await chair.finish()
            await self._conclude(exchange, reply)
            reply.usage = await self._store.ledger.tokens_after(discussion, bookmark)
        finally:
            del self._output.replies[discussion]

    async def _begin(self, messages: Sequence[Message], model: ChatModel, reply: ChatReply) -> str:
        first = next(message.text for message in messages if message.role == "user")
        reply.language = await self._service.discussions.language(
            "", shorten(first, MAX_TOPIC), None, self._locale
        )
        opened = await model.chair.plan(self._service, model.name, first, reply.language)
        discussion = await self._service.create(opened, Place(FRONT))
        self._output.replies[discussion] = reply
        return discussion

    async def _continue_from(self, last: Exchange, model: ChatModel, reply: ChatReply) -> str | None:
        """The discussion as that reply left it: itself if nothing has happened since, else a branch."""
        discussion, replies = last.discussion, self._output.replies
        is_ours = replies.setdefault(discussion, reply) is reply
        chosen = None
        try:
            stored = await self._store.log.load(discussion)
            opened = stored.records[0].event if stored else None
            if not stored or not isinstance(opened, Opening) or model.chair.model_of(opened) != model.name:
                return None
            reply.language, reply.after = opened.language, last.seq or stored.header.last_seq
            if is_ours and not last.seq:  # Its process was killed.
                await self._store.exchanges.save(replace(last, seq=reply.after))
            if is_ours and reply.after == stored.header.last_seq:
                chosen = discussion
            else:
                chosen = await self._service.branch(discussion, reply.after)
            replies[chosen] = reply
            return chosen
        finally:
            if is_ours and chosen != discussion:
                del replies[discussion]

    @asynccontextmanager
    async def _running(self, discussion: str, reply: ChatReply) -> AsyncIterator[None]:
        """Hold the discussion for the block's inputs, then run it until it rests or the client leaves."""
        service, left = self._service, PlaceClosed("endpoint.left")
        try:
            async with service.held(discussion) as state:
                try:
                    if reply.after:
                        # What a killed request left undone waits for the chair, like any other pause.
                        await service.shut_out(discussion, left)
                        reply.after = (await service.state(discussion)).last_seq
                    service.discussions.require_language(state)
                    yield
                except MoothallError:
                    await service.shut_out(discussion, left)
                    raise
                if reply.abandoned.is_set():
                    await service.shut_out(discussion, left)
            waits = [
                asyncio.create_task(w) for w in (service.until_quiet(discussion), reply.abandoned.wait())
            ]
            try:
                await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
            finally:
                await cancel_and_wait(*waits)
            if service.is_live(discussion):
                with suppress(TimeoutError):
                    async with asyncio.timeout(_HALT_SECONDS):
                        await service.shut_out(discussion, left)
                        await service.until_quiet(discussion)
        finally:
            # Even if the pause could not be stored, nothing more is spent.
            await service.drop(discussion)

    async def _conclude(self, exchange: Exchange, reply: ChatReply) -> None:
        state = await self._service.state(exchange.discussion)
        if next_step(state):
            raise MoothallError("errors.taken_over")
        is_whole = not reply.failure and not reply.abandoned.is_set()
        said = history.digest([Message("assistant", reply.text())]) if is_whole else ""
        await self._store.exchanges.save(replace(exchange, said=said, seq=state.last_seq))
