"""Discussions' logs, drafts and receipts.

Every write starts with the discussion's own row, whose lock orders it against other processes' writes.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any

from sqlalchemy import Boolean, Connection, Integer, bindparam, case, exists, literal, select
from sqlalchemy.exc import IntegrityError

from bot.core.discussion import BRANCH_MARK, Header, Place, Receipt, Status, Stored, root_of
from bot.core.errors import CapError, Conflict
from bot.core.events import Event, Record
from bot.core.spending import Caps
from bot.store import rows
from bot.store.database import Database, replace_into, take_lock
from bot.store.prepared import Prepared
from bot.store.schema import (
    HAS_AUTHOR,
    IS_RUNNING,
    AnyText,
    discussions,
    events,
    exchanges,
    quiz_questions,
    receipts,
)

_STARTERS = select(discussions.c.starter).where(
    IS_RUNNING, discussions.c.server == bindparam("server"), discussions.c.id != bindparam("besides")
)
# Statements are built once. An update also sets each column that it is given a value for when it is run.
_own = discussions.c
_ID = bindparam("target", type_=AnyText)
_SEQ = bindparam("target_seq", type_=Integer)
_STORED = (*rows.HEADER, _own.drafts_version, _own.drafts)
_UPDATE = discussions.update().where(_own.id == _ID)
_IF_UNCHANGED = _UPDATE.where(_own.epoch == bindparam("seen_epoch"), _own.last_seq == _SEQ)
_REWRITE = _IF_UNCHANGED.returning(*rows.HEADER)
# sqlite3 gives up the interpreter's lock for each column that it reads, and must then queue for it again.
# So frequent writes read back only what they cannot know: here, all that changes under the same guard.
_APPEND = Prepared(_IF_UNCHANGED.returning(_own.delivered))
_SAVE_DRAFTS = Prepared(_IF_UNCHANGED)
_CREATE = discussions.insert()
_LOAD = select(*_STORED).where(_own.id == _ID)
_CLAIM = _UPDATE.values(
    epoch=case((_own.owner == bindparam("claimant"), _own.epoch), else_=_own.epoch + 1)
).returning(*_STORED)
_DELIVER = Prepared(
    _UPDATE.values(
        delivered=case((_own.delivered < _SEQ, _SEQ), else_=_own.delivered),
        unfinished=_own.unfinished & ~(bindparam("idle", type_=Boolean) & (_own.last_seq == _SEQ)),
    )
)
_RECOUNT_AUTHORS = _UPDATE.values(authored=exists().where(events.c.discussion == _ID, HAS_AUTHOR))
_ADD_EVENT = Prepared(events.insert())
_REPLACE_EVENT = events.update().where(events.c.discussion == _ID, events.c.seq == _SEQ)
_EVENTS = select(*events.c["seq", "at", "version", "body"]).where(events.c.discussion == _ID).order_by("seq")
_ADD_RECEIPT = Prepared(replace_into(receipts))
_RECEIPTS = (
    select(*receipts.c["seq", "part", "message_id", "webhook_id"])
    .where(receipts.c.discussion == _ID)
    .order_by("seq", "part")
)


def _check_running_caps(
    connection: Connection, server: str, member: str, caps: Caps, besides: str = ""
) -> None:
    if not server or (caps.member_debates is None and caps.server_debates is None):
        return
    starters = list(connection.scalars(_STARTERS, {"server": server, "besides": besides}))
    # An erased starter is nobody in particular, so such debates do not add up to one member's.
    if member and caps.member_debates is not None and starters.count(member) >= caps.member_debates:
        raise CapError("member_debates", caps.member_debates)
    if caps.server_debates is not None and len(starters) >= caps.server_debates:
        raise CapError("server_debates", caps.server_debates)


def _admit(connection: Connection, discussion: str, server: str, member: str, caps: Caps) -> None:
    """Raise `CapError` if a discussion that this transaction has just set running is one too many."""
    take_lock(connection, f"running {server}")
    _check_running_caps(connection, server, member, caps, besides=discussion)


class SqlLog:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def create(
        self,
        discussion: str,
        place: Place,
        first: Record,
        owner: str,
        caps: Caps,
        inputs: Sequence[Record] = (),
    ) -> Header:
        records = (first, *inputs)
        if any(record.seq != seq for seq, record in enumerate(records, 1)):
            raise ValueError("a log's records are numbered from 1")
        columns = asdict(place) | rows.opening_columns(first) | rows.draft_columns(())
        columns |= {"id": discussion, "owner": owner, "status": "running", "unfinished": True}
        columns |= {"started_at": first.at, "active_at": records[-1].at, "last_seq": len(records)}
        columns |= {"delivered": 0, "epoch": 0, "authored": any(rows.author_of(r.event) for r in records)}
        header = rows.header_from([columns[name] for name in rows.HEADER.keys()])  # noqa: SIM118

        def work(connection: Connection) -> Header:
            _insert(connection, columns)
            _admit(connection, discussion, place.server, header.starter, caps)
            for record in records:
                _add_event(connection, discussion, record)
            return header

        return await self._database.write(work)

    async def fork(self, discussion: str, seq: int, copy: str, status: Status, owner: str) -> bool:
        kept = ("seq", "at", "version", "author", "body")
        prefix = select(literal(copy, AnyText), *events.c[kept]).where(
            events.c.discussion == discussion, events.c.seq <= seq
        )

        def work(connection: Connection) -> bool:
            _lock_root(connection, discussion)
            own = select(discussions).where(_own.id == discussion, _own.last_seq >= seq).with_for_update()
            if (source := connection.execute(own).mappings().first()) is None:
                return False
            columns = {name: value for name, value in source.items() if name != "padding"}
            columns |= {"id": copy, "owner": owner, "status": status, "unfinished": status == "running"}
            columns |= {"last_seq": seq, "delivered": seq, "epoch": 0} | rows.draft_columns(())
            _insert(connection, columns)
            connection.execute(events.insert().from_select(("discussion", *kept), prefix))
            connection.execute(_RECOUNT_AUTHORS, {"target": copy})
            return True

        return await self._database.write(work)

    async def check_running(self, server: str, member: str, caps: Caps) -> None:
        await self._database.read(lambda connection: _check_running_caps(connection, server, member, caps))

    async def load(self, discussion: str) -> Stored | None:
        def work(connection: Connection) -> Stored | None:
            return _stored(connection, connection.execute(_LOAD, {"target": discussion}).first())

        return await self._database.read(work)

    async def claim(self, discussion: str, owner: str) -> Stored | None:
        def work(connection: Connection) -> Stored | None:
            values = {"target": discussion, "claimant": owner, "owner": owner}
            return _stored(connection, connection.execute(_CLAIM, values).first())

        return await self._database.write(work)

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
        if record.seq != header.last_seq + 1:
            raise ValueError(f"record {record.seq} does not follow {header.last_seq}")
        changes: dict[str, Any] = {"last_seq": record.seq, "active_at": record.at, "status": status}
        if interrupt:
            changes["epoch"] = header.epoch + 1
        columns = changes | {"unfinished": True}
        if drafts is not None:
            columns |= rows.draft_columns(drafts)
        if rows.author_of(record.event):
            columns["authored"] = True

        def work(connection: Connection) -> Header:
            [delivered] = _unless_changed(header, _APPEND.run(connection, _guard(header) | columns).rows)
            if caps is not None and status == "running" and header.status != "running":
                _admit(connection, header.id, header.place.server, header.starter, caps)
            _add_event(connection, header.id, record)
            return replace(header, delivered=delivered, **changes)

        return await self._database.write(work)

    async def save_drafts(self, header: Header, drafts: Sequence[Event]) -> None:
        values = _guard(header) | rows.draft_columns(drafts)
        if not await self._database.write(lambda c: _SAVE_DRAFTS.run(c, values).changed):
            raise Conflict(header.id)

    async def rewrite(self, header: Header, records: Sequence[Record]) -> Header:
        columns = {"epoch": header.epoch + 1} | rows.draft_columns(())
        for record in records:
            if not 1 <= record.seq <= header.last_seq:
                raise ValueError(f"there is no record {record.seq}")
            if record.seq == 1:
                columns |= rows.opening_columns(record)

        def work(connection: Connection) -> Header:
            found = connection.execute(_REWRITE, _guard(header) | columns).all()
            changed = rows.header_from(_unless_changed(header, found))
            for record in records:
                key = {"target": header.id, "target_seq": record.seq}
                connection.execute(_REPLACE_EVENT, key | rows.event_columns(record.event))
            connection.execute(_RECOUNT_AUTHORS, {"target": header.id})
            connection.execute(quiz_questions.delete().where(quiz_questions.c.discussion == header.id))
            return changed

        return await self._database.write(work)

    async def mark_delivered(
        self, discussion: str, seq: int, receipts: Sequence[Receipt], idle: bool
    ) -> None:
        def work(connection: Connection) -> None:
            if _DELIVER.run(connection, {"target": discussion, "target_seq": seq, "idle": idle}).changed:
                for each in receipts:
                    _ADD_RECEIPT.run(connection, asdict(each) | {"discussion": discussion})

        await self._database.write(work)

    async def receipts(self, discussion: str) -> list[Receipt]:
        return await self._database.read(
            lambda connection: [
                Receipt(*row) for row in connection.execute(_RECEIPTS, {"target": discussion})
            ]
        )

    async def delete(self, discussion: str) -> bool:
        root = root_of(discussion)
        family = select(_own.id).where(
            (_own.id == root) | _own.id.startswith(root + BRANCH_MARK, autoescape=True)
        )

        def work(connection: Connection) -> bool:
            _lock_root(connection, discussion)
            if discussion not in (ids := list(connection.scalars(family))):
                return False
            for each in ids:
                connection.execute(discussions.delete().where(_own.id == each))
                for table in (events, receipts, exchanges, quiz_questions):
                    connection.execute(table.delete().where(table.c.discussion == each))
            return True

        return await self._database.write(work)

    async def purge(self) -> None:
        await self._database.purge()


def _lock_root(connection: Connection, discussion: str) -> None:
    """Lock the root's row, so that no branch is made while the root and its branches are being deleted."""
    connection.execute(select(_own.id).where(_own.id == root_of(discussion)).with_for_update()).close()


def _insert(connection: Connection, columns: dict[str, Any]) -> None:
    with suppress(IntegrityError):
        connection.execute(_CREATE, columns)
        return
    raise Conflict(columns["id"])


def _guard(seen: Header) -> dict[str, Any]:
    return {"target": seen.id, "seen_epoch": seen.epoch, "target_seq": seen.last_seq}


def _unless_changed(seen: Header, found: Sequence[Sequence[Any]]) -> Sequence[Any]:
    """The row that a guarded update returned."""
    if not found:
        raise Conflict(seen.id)
    return found[0]


def _add_event(connection: Connection, discussion: str, record: Record) -> None:
    key = {"discussion": discussion, "seq": record.seq, "at": record.at}
    _ADD_EVENT.run(connection, key | rows.event_columns(record.event))


def _stored(connection: Connection, row: Sequence[Any] | None) -> Stored | None:
    if row is None:
        return None
    header = rows.header_from(row)
    found = connection.execute(_EVENTS, {"target": header.id}).all()
    records = [Record(seq, at, rows.event_from(version, body)) for seq, at, version, body in found]
    return Stored(header, records, rows.drafts_from(*row[-2:]))
