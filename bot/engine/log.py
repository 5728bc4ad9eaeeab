"""One discussion's log, with the state folded from it, kept in step with the store."""

import asyncio
from collections.abc import Callable, Sequence

from bot.core.discussion import Stored
from bot.core.errors import Conflict, MoothallError
from bot.core.events import Contributed, Event, Record
from bot.core.feature import next_step, replay
from bot.core.spending import Caps
from bot.core.state import State
from bot.core.steps import Step
from bot.engine.ports import Clock
from bot.engine.store_port import LogStore


class Lost(MoothallError):
    """The discussion was deleted, or another process has taken it over."""


class Log:
    """A log and its state. Hold `lock` to write. A write that meets another process's reloads and retries."""

    def __init__(self, store: LogStore, clock: Clock, stored: Stored) -> None:
        self.lock = asyncio.Lock()
        self._store = store
        self._clock = clock
        self.header = stored.header
        self.state = replay(stored.header.id, stored.records)
        self.drafts = stored.drafts
        self._harmless: set[int] = set()
        """The epochs that ended only because small talk changed, which no prompt holds."""
        self._planned_at: tuple[State, int] | None = None
        self._planned: Step | None = None

    @property
    def next_step(self) -> Step | None:
        """It is asked for many times a turn, and changes only with the log."""
        if self._planned_at != (at := (self.state, self.state.last_seq)):
            self._planned_at, self._planned = at, next_step(self.state)
        return self._planned

    def still_counts(self, epoch: int) -> bool:
        """Whether a result that was begun in that epoch may be logged."""
        return self._harmless.issuperset(range(epoch, self.header.epoch))

    async def append_input(
        self, decide: Callable[[State], Event | None], *, redo: bool, caps: Caps | None
    ) -> Record | None:
        while event := decide(self.state):
            drafts = () if redo or self.state.outdates_drafts(event) else None
            try:
                return await self._append(event, drafts, redo or self.state.interrupted_by(event), caps)
            except Conflict:
                await self._reload()
        return None

    async def append_result(
        self, epoch: int, event: Event, drafts: Sequence[Event], after: int | None = None
    ) -> None:
        """Appends a result, unless the epoch has moved on. `after` is the log's length before any try."""
        after = self.state.last_seq if after is None else after
        while self.still_counts(epoch):
            # An earlier try may have been committed just as the connection was lost.
            if any(record.event == event for record in self.state.records[after:]):
                return
            try:
                await self._append(event, drafts, False, None)
                return
            except Conflict:
                await self._reload()

    async def keep_drafts(self, epoch: int, drafts: Sequence[Event]) -> None:
        while self.still_counts(epoch):
            try:
                await self._store.save_drafts(self.header, drafts)
                self.drafts = tuple(drafts)
                return
            except Conflict:
                await self._reload()

    async def rewrite(self, change: Callable[[Sequence[Record]], Sequence[Record]]) -> Sequence[Record]:
        """Applies `change` to the stored log, and returns the records that changed."""
        while changed := await asyncio.to_thread(change, list(self.state.records)):
            try:
                header = await self._store.rewrite(self.header, changed)
            except Conflict:
                await self._reload()
                continue
            replaced, drafts = {record.seq: record for record in changed}, self.drafts
            events = (event for r in changed for event in (r.event, self.state.record(r.seq).event))
            if is_harmless := all(
                isinstance(each, Contributed) and each.intent == "aside" for each in events
            ):
                self._harmless.add(self.header.epoch)
            self._adopt(Stored(header, [replaced.get(r.seq, r) for r in self.state.records], ()))
            if is_harmless and drafts:
                await self.keep_drafts(header.epoch, drafts)
            break
        return changed

    async def confirm_ours(self) -> None:
        """Checks that this process still owns the discussion. Raises `Lost`, as a write would."""
        await self._load()

    async def _append(
        self, event: Event, drafts: Sequence[Event] | None, interrupt: bool, caps: Caps | None
    ) -> Record:
        record = Record(self.state.last_seq + 1, self._clock.now(), event)
        changed_drafts = None if drafts is None or tuple(drafts) == self.drafts else tuple(drafts)
        self.header = await self._store.append(
            self.header,
            record,
            self.state.status_after(event),
            drafts=changed_drafts,
            interrupt=interrupt,
            caps=caps,
        )
        self.state.apply(record)
        if changed_drafts is not None:
            self.drafts = changed_drafts
        return record

    async def _reload(self) -> None:
        self._adopt(await self._load())

    async def _load(self) -> Stored:
        stored = await self._store.load(self.header.id)
        if stored is None:
            raise Lost("errors.unknown_discussion", id=self.header.id)
        if stored.header.owner != self.header.owner:
            raise Lost("errors.taken_over")
        return stored

    def _adopt(self, stored: Stored) -> None:
        self.header = stored.header
        self.state = replay(stored.header.id, stored.records)
        self.drafts = stored.drafts
