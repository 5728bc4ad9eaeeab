"""What the engine needs from a database. Several processes may share one.

Each method is one transaction, which runs to its end even if the caller is cancelled.
Each raises `StoreError` when the database cannot be used.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from bot.core.discussion import Exchange, Header, Place, Receipt, Status, Stored
from bot.core.events import Event, Record
from bot.core.model import Usage
from bot.core.spending import Call, Caps, Reservation, ServerSettings, Spent, WindowFull

if TYPE_CHECKING:
    from bot.store.database import Database


class LogStore(Protocol):
    """Stores each discussion's events, drafts and receipts.

    A write takes the `Header` last seen and returns the new one. It raises `Conflict` if that header's
    `epoch` or `last_seq` is out of date.
    """

    async def create(
        self,
        discussion: str,
        place: Place,
        first: Record,
        owner: str,
        caps: Caps,
        inputs: Sequence[Record] = (),
    ) -> Header:
        """Start a running log with its `Opening` and `inputs`. Raises `CapError` as `check_running` does."""

    async def fork(self, discussion: str, seq: int, copy: str, status: Status, owner: str) -> bool:
        """Copy its first `seq` records, as delivered, to a new log. False if it has no such record."""

    async def check_running(self, server: str, member: str, caps: Caps) -> None:
        """Raise `CapError` if the server, or the member in it, may not have one more debate running."""

    async def load(self, discussion: str) -> Stored | None: ...

    async def claim(self, discussion: str, owner: str) -> Stored | None:
        """Load a discussion to run it. Taking it from another owner raises the epoch, and keeps drafts."""

    async def append(
        self,
        header: Header,
        record: Record,
        status: Status,
        *,
        drafts: Sequence[Event] | None = None,
        interrupt: bool = False,
        caps: Caps | None = None,
    ) -> Header:
        """Add the next record and mark the discussion unfinished.

        `drafts` replaces the drafts unless None. `interrupt` raises the epoch. With `caps`, a discussion
        that starts running again is first held to `check_running`, for its starter.
        """

    async def save_drafts(self, header: Header, drafts: Sequence[Event]) -> None: ...

    async def rewrite(self, header: Header, records: Sequence[Record]) -> Header:
        """Replace the content of records, raise the epoch and drop the drafts.

        The header's title and starter follow the first record.
        """

    async def mark_delivered(
        self, discussion: str, seq: int, receipts: Sequence[Receipt], idle: bool
    ) -> None:
        """Move `delivered` up to `seq`. If `idle`, and `seq` is the last, it is no longer unfinished."""

    async def receipts(self, discussion: str) -> list[Receipt]:
        """The receipts of a discussion's posts, in the order of posting."""

    async def delete(self, discussion: str) -> bool:
        """Remove all of it, its root and the root's branches. What they spent stays counted."""

    async def purge(self) -> None:
        """Make sure that rewritten and deleted text has left the database's files."""


class Catalogue(Protocol):
    """Finds discussions without loading their events."""

    async def header(self, discussion: str) -> Header | None: ...

    async def in_threads(self, threads: Collection[str]) -> list[Header]: ...

    async def unfinished(self, front: str, servers: Collection[str]) -> list[Header]:
        """Discussions with a step to take or a post to deliver. Finished ones add nothing to its cost."""

    async def history(self, server: str | None, limit: int, offset: int = 0) -> list[Header]:
        """Discussions, the most recently active first. None is every server, and the terminal."""

    async def latest_in_channel(self, place: Place, kind: str, limit: int) -> list[tuple[Header, Event]]:
        """The channel's latest ended discussions that have an event of this kind, each with its last."""

    async def involving(self, member: str) -> list[str]:
        """Discussions with an event whose author is this member."""

    async def idle(self, front: str, servers: Collection[str], before: float) -> list[str]:
        """Debates at rest or paused since before this time. Its cost does not grow with the ended ones."""

    async def stale(self, front: str, before: float, limit: int) -> list[str]:
        """Discussions last active before this time in which some event still has an author."""


class Ledger(Protocol):
    """Counts model calls, tokens and cost, and enforces the caps."""

    async def reserve(self, call: Call, caps: Caps, per_minute: int) -> Reservation | WindowFull:
        """Count a call before it is made, unless that would pass a cap (`CapError`) or the model's window.

        `per_minute` is a sliding window over every process's calls to that model; 0 for no limit.
        """

    async def settle(self, reservation: Reservation, usage: Usage, estimated: bool = False) -> None:
        """Replace the reservation's estimate with what the call used."""

    async def check_room(self, call: Call, count: int, caps: Caps) -> None:
        """Raise `CapError` unless a new discussion could make this many such calls."""

    async def member_calls(self, server: str, member: str, at: float) -> int:
        """Count the calls that the member has caused in the server on that day."""

    async def is_first_refusal(self, server: str, member: str, at: float) -> bool:
        """Note that the member's allowance has refused them, and say whether it is the day's first time."""

    async def calls_since(self, model: str, since: float) -> int: ...

    async def last_call(self) -> int:
        """The ID of the newest call, as a bookmark for `tokens_after`."""

    async def tokens_after(self, discussion: str, call: int) -> Usage:
        """What this very discussion has used since the bookmark, without its root or branches."""

    async def spent(self, discussion: str) -> Spent:
        """What a discussion has spent, together with its root and the root's branches."""

    async def spent_by_discussion(self, server: str | None, limit: int) -> list[tuple[str, Spent]]:
        """Spending by discussion ID, the most recent first, deleted discussions included."""

    async def spent_by_day(self, server: str | None, since: float) -> list[tuple[str, Spent]]:
        """Spending by ISO date in UTC, the most recent first."""


class KeyValues(Protocol):
    """Stores small values that outlive the process, and servers' settings."""

    async def recall(self, key: str) -> str | None: ...

    async def recall_all(self, prefix: str) -> list[str]: ...

    async def remember(self, key: str, value: str) -> None: ...

    async def remove(self, key: str) -> None: ...

    async def server_settings(self, server: str) -> ServerSettings: ...

    async def save_server_settings(self, server: str, settings: ServerSettings) -> None: ...


class Exchanges(Protocol):
    """Stores where each reply in a chat left its discussion."""

    async def find(self, ids: Collection[str]) -> dict[str, Exchange]: ...

    async def save(self, exchange: Exchange) -> None:
        """Add or replace it, unless its discussion has been deleted."""


@dataclass(frozen=True, slots=True)
class Store:
    log: LogStore
    catalogue: Catalogue
    exchanges: Exchanges
    ledger: Ledger
    key_values: KeyValues
    database: "Database"
    """For a feature that has tables of its own."""
