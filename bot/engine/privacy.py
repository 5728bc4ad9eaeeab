"""Editing and erasing members' words, wherever the discussion is running."""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial

from bot.core.controls import MAX_CONTRIBUTION
from bot.core.discussion import Header
from bot.core.erasure import amend, erase
from bot.core.errors import MoothallError
from bot.core.events import Authored, Contributed, Record, ReferenceAdded
from bot.core.feature import format_of, formats, next_step, replay
from bot.core.state import State
from bot.engine.dependencies import Resources
from bot.engine.discussions import Actor
from bot.engine.log import Log, Lost
from bot.engine.ports import Clock
from bot.engine.revisions import Revision, Revisions, digest_of
from bot.engine.sessions import Sessions
from bot.engine.source_index import INDEXES
from bot.engine.store_port import Store

Change = Callable[[Sequence[Record]], Sequence[Record]]
Edit = Callable[[Sequence[Record], int, Contributed], Contributed]
"""Gives a message as it now is, from the log, its place there and the message as it was."""
_REPOSTED = ("author", "message_id", "text", "link")
_DAY = 86_400
_BATCH = 100


@dataclass(frozen=True, slots=True)
class Rewritten:
    """A discussion after an edit or an erasure, with the events that changed."""

    header: Header
    state: State
    revision: Revision


class Privacy:
    def __init__(self, sessions: Sessions, store: Store, clock: Clock, resources: Resources) -> None:
        self._resources = resources
        self._sessions = sessions
        self._store = store
        self._clock = clock
        self.revisions = Revisions(store.key_values)
        self._purge_owed = False
        self._purging = asyncio.Lock()

    async def edit_message(
        self, discussion: str, message_id: str, text: str, may_spend: bool = True
    ) -> Rewritten | None:
        """Follows an edit. Unless its author `may_spend`, small talk cannot become a point by it."""
        text = text[:MAX_CONTRIBUTION]

        def edited(records: Sequence[Record], seq: int, point: Contributed) -> Contributed:
            # What was erased stays erased.
            if point.author is None or point.text == text:
                return point
            before = replay(discussion, records[: seq - 1])
            changed = point.model_copy(update={"text": text, "edited_after": len(records)})
            return format_of(before).reread(before, changed) if may_spend else changed

        return await self._amend(discussion, message_id, edited)

    async def replace_message(self, discussion: str, message_id: str, new: Contributed) -> Rewritten | None:
        def replaced(records: Sequence[Record], seq: int, point: Contributed) -> Contributed:
            return point.model_copy(update={name: getattr(new, name) for name in _REPOSTED})

        return await self._amend(discussion, message_id, replaced)

    async def erase_messages(self, discussion: str, message_ids: Collection[str]) -> Rewritten | None:
        return await self._change(
            discussion, partial(erase, chosen=lambda event: event.message_id in message_ids)
        )

    async def erase_attachments(self, discussion: str, message_id: str) -> Rewritten | None:
        def is_attached(event: Authored) -> bool:
            return isinstance(event, ReferenceAdded) and event.message_id == message_id

        return await self._change(discussion, partial(erase, chosen=is_attached))

    async def remove_references(self, discussion: str, seqs: Collection[int]) -> Rewritten | None:
        """Takes these references out, be they files or public pages."""

        def change(records: Sequence[Record]) -> Sequence[Record]:
            own = {
                r.seq: r.event.model_copy(update={"uploaded": True})
                for r in records
                if r.seq in seqs and isinstance(r.event, ReferenceAdded) and r.event.text
            }
            marked = [replace(record, event=own.get(record.seq, record.event)) for record in records]
            return erase(marked, lambda event: any(event is each for each in own.values())) if own else ()

        return await self._change(discussion, change)

    async def remove_source(
        self, header: Header, state: State, number: int, actor: Actor
    ) -> Rewritten | None:
        """Takes out the reference with that number, for whoever added it or controls the discussion."""
        seq = next((seq for seq in state.references if number in state.source_numbers[seq]), None)
        if seq is None:
            raise MoothallError("errors.no_such_reference", number=number)
        adder = state.references[seq].author
        if not (actor.controls(header.starter) or (adder and adder.id == actor.member.id)):
            raise MoothallError("errors.not_your_reference")
        return await self.remove_references(header.id, [seq])

    async def erase_members(self, discussion: str) -> Rewritten | None:
        return await self._change(discussion, _erase_everyone, revises=False)

    async def unshare(self, discussion: str) -> Rewritten | None:
        """Erases its copies of the channel's files, and what the channel remembers of it."""
        return await self._change(
            discussion,
            partial(_unshared, chosen=lambda e: isinstance(e, ReferenceAdded) and e.from_channel),
            revises=False,
        )

    async def forget(self, member: str) -> list[Rewritten]:
        """Erases a member's words on every server, topics included."""

        def is_theirs(event: Authored) -> bool:
            return event.author is not None and event.author.id == member

        change = partial(erase, chosen=is_theirs, topic=True)
        results = [
            await self._rewrite(each, change, True, asker=digest_of(member))
            for each in await self._store.catalogue.involving(member)
        ]
        await self._purge()
        return [rewritten for rewritten in results if rewritten]

    async def expire(self, front: str, days: float) -> None:
        while stale := await self._store.catalogue.stale(front, self._clock.now() - days * _DAY, _BATCH):
            for discussion in stale:
                await self._rewrite(discussion, _erase_everyone, revises=False)
        await self._purge()

    async def delete(self, discussion: str, actor: Actor) -> None:
        header = await self._store.catalogue.header(discussion)
        if header is None:
            raise MoothallError("errors.unknown_discussion", id=discussion)
        actor.require_control(header.starter)
        await self._store.log.delete(discussion)
        self._purge_owed = True
        INDEXES.clear()
        await self._sessions.drop(discussion)
        await formats()[header.format].on_delete(self._resources, discussion)
        await self._purge()

    async def _amend(self, discussion: str, message_id: str, change: Edit) -> Rewritten | None:
        rewritten = await self._change(
            discussion, partial(_amend_message, message_id=message_id, change=change)
        )
        if rewritten and next_step(rewritten.state):
            # The new words may be owed an answer or a check, in a debate that had gone quiet.
            async with self._sessions.open(discussion):
                pass
        return rewritten

    async def _change(self, discussion: str, change: Change, revises: bool = True) -> Rewritten | None:
        rewritten = await self._rewrite(discussion, change, revises)
        await self._purge()
        return rewritten

    async def _purge(self) -> None:
        """Purges erased text from the store. Waits for a purge under way, which may clear this change."""
        async with self._purging:
            if not self._purge_owed:
                return
            self._purge_owed = False
            try:
                await self._store.log.purge()
            except BaseException:
                self._purge_owed = True
                raise

    async def _rewrite(
        self, discussion: str, change: Change, revises: bool, asker: str = ""
    ) -> Rewritten | None:
        """Rewrites a log without taking it over: another shard may run it, and will notice the new epoch."""
        early: list[Revision] = []

        async def note(log: Log, changed: Sequence[Record]) -> Revision:
            seqs = tuple(record.seq for record in changed)
            noted = Revision(discussion=discussion, seqs=seqs, relayed=bool(asker), asker=asker)
            if changed and revises and log.header.place.thread:
                await self.revisions.save(noted)
                early.append(noted)
            return noted

        async def rewrite(
            log: Log, apply: Callable[[Change], Awaitable[Sequence[Record]]]
        ) -> Sequence[Record]:
            # Noted beforehand too, since after a kill nothing else would say which posts hold the words.
            await note(log, await asyncio.to_thread(change, list(log.state.records)))
            return await self._with_files(log, change, apply)

        try:
            if discussion in self._sessions:
                async with self._sessions.open(discussion) as session:
                    log = session.log
                    changed = await rewrite(log, session.rewrite)
            elif stored := await self._store.log.load(discussion):
                log = Log(self._store.log, self._clock, stored)
                changed = await rewrite(log, log.rewrite)
            else:
                return None
        except Lost:
            return await self._rewrite(discussion, change, revises, asker)
        self._purge_owed |= bool(changed)
        if any(isinstance(record.event, ReferenceAdded) for record in changed):
            INDEXES.clear()
        # A note of its own, since the early one may have been carried out before the words had changed.
        outdated, revision = list(early), await note(log, changed)
        for each in outdated:
            await self.revisions.finish(each)
        return Rewritten(log.header, log.state, revision) if changed else None

    async def _with_files(
        self, log: Log, change: Change, rewrite: Callable[[Change], Awaitable[Sequence[Record]]]
    ) -> Sequence[Record]:
        """Scrubs files before the rewrite, as only the log has the words, and after, for a running tool."""
        scrub_files = partial(
            format_of(log.state).on_erase, self._resources, log.state.id, list(log.state.records), change
        )
        await scrub_files()
        if changed := await rewrite(change):
            await scrub_files()
        return changed


def _amend_message(records: Sequence[Record], message_id: str, change: Edit) -> Sequence[Record]:
    for record in records:
        if isinstance(point := record.event, Contributed) and point.message_id == message_id:
            changed = change(records, record.seq, point)
            return amend(records, record.seq, changed) if changed != point else ()
    return ()


def _erase_everyone(records: Sequence[Record]) -> Sequence[Record]:
    return _unshared(records, lambda event: True)


def _unshared(records: Sequence[Record], chosen: Callable[[Authored], bool]) -> Sequence[Record]:
    """Erases the chosen events, and whatever other discussions draw on."""
    erased = {record.seq: record for record in erase(records, chosen)}
    latest = (erased.get(record.seq, record) for record in records)
    changed = (replace(record, event=record.event.unshared()) for record in latest)
    return [record for record in changed if record != records[record.seq - 1]]
