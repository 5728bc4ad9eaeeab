"""Counts every model call before it is made, and corrects the count afterwards."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from hashlib import sha256
from typing import Any

from sqlalchemy import Connection, Executable, bindparam, func, select, text

from bot.core.discussion import root_of
from bot.core.errors import CapError
from bot.core.model import Usage
from bot.core.spending import Call, Caps, Reservation, Spent, WindowFull
from bot.store.database import Database, take_lock
from bot.store.prepared import Prepared
from bot.store.schema import AMOUNTS, AnyText, calls
from bot.store.schema import tallies as tally_table

NANO = 10**9
_CAP_PREFIXES = {"discussion": "debate", "server": "server_day", "overall": "day"}
WINDOW = 60.0
_tally = tally_table.c
_TALLIES = select(_tally.period, *_tally[AMOUNTS])
_DISCUSSIONS = _TALLIES.where(_tally.scope == "discussion")
_ADD_CALL = Prepared(calls.insert().returning(calls.c.id))
_USAGE = Prepared(
    select(*calls.c["input_tokens", "output_tokens", "nanodollars", "estimated"])
    .where(calls.c.id == bindparam("target"))
    .with_for_update()
)
_SETTLE = Prepared(calls.update().where(calls.c.id == bindparam("target")))
_NTH_NEWEST = (
    select(calls.c.at)
    .where(calls.c.model == bindparam("model"), calls.c.at > bindparam("since"))
    .order_by(calls.c.at.desc())
    .limit(1)
    .offset(bindparam("newer"))
)


def _addition(*keys: str, returning: str = "") -> Prepared:
    """One statement adds to every tally. Its fixed order of rows keeps PostgreSQL's locks from crossing."""
    values = ", ".join(f"({key}, :at, :{', :'.join(AMOUNTS)})" for key in keys)
    sums = ", ".join(f"{name} = tallies.{name} + excluded.{name}" for name in AMOUNTS)
    statement = text(
        f"INSERT INTO tallies (scope, period, server, last_at, {', '.join(AMOUNTS)}) VALUES {values} "
        f"ON CONFLICT (scope, period, server) DO UPDATE SET {sums}, last_at = "
        "CASE WHEN excluded.last_at > tallies.last_at THEN excluded.last_at ELSE tallies.last_at END "
        + returning
    )
    texts = (bindparam(name, type_=AnyText) for name in ("server", "discussion") if f":{name}" in values)
    return Prepared(statement.bindparams(*texts))


_DAYS = ("'overall', :day, ''", "'server', :day, :server")
_ALL = (*_DAYS, "'discussion', :discussion, :server")
_TOTALS = "RETURNING scope, calls, nanodollars"
# By whether the call belongs to a discussion.
_ADD = {False: _addition(*_DAYS, returning=_TOTALS), True: _addition(*_ALL, returning=_TOTALS)}
_ADD_FOR_MEMBER = _addition(":scope, :day, :server", returning="RETURNING calls")
_CORRECT = {False: _addition(*_DAYS), True: _addition(*_ALL)}


def _day_of(at: float) -> str:
    return datetime.fromtimestamp(at, UTC).date().isoformat()


def _spent_from(amounts: Sequence[int]) -> Spent:
    calls, input_tokens, output_tokens, nanodollars, unpriced, estimated = amounts
    return Spent(calls, input_tokens, output_tokens, nanodollars / NANO, unpriced, estimated)


def _values(call: Call, amounts: Mapping[str, int]) -> dict[str, object]:
    root = root_of(call.discussion)
    return {"day": _day_of(call.at), "server": call.server, "discussion": root, "at": call.at, **amounts}


def _check_caps(call: Call, totals: Mapping[str, tuple[int, float]], caps: Caps) -> None:
    """Raise `CapError` for the narrowest cap that `totals`, which include the call, exceed."""
    for scope, prefix in _CAP_PREFIXES.items():
        if scope not in totals or (scope == "server" and not call.server):
            continue
        for cap, total in zip((f"{prefix}_calls", f"{prefix}_cost"), totals[scope], strict=True):
            limit = getattr(caps, cap)
            if limit is not None and total > limit:
                raise CapError(cap, limit)


class _MustWait(Exception):
    """Raised to roll the tallies back."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds


class SqlLedger:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def reserve(self, call: Call, caps: Caps, per_minute: int) -> Reservation | WindowFull:
        usage = _usage_columns(call.estimate, estimated=True)
        row = {name: getattr(call, name) for name in ("discussion", "server", "model", "purpose", "at")}

        def work(connection: Connection) -> Reservation:
            # Adding first locks the tallies, so what is checked cannot change before the commit.
            added = _ADD[bool(call.discussion)].run(connection, _values(call, _amounts(**usage)))
            totals = {scope: (count, nanodollars / NANO) for scope, count, nanodollars in added.rows}
            _check_caps(call, totals, caps)
            for member in call.members if call.server else ():
                _count_for_member(connection, "member", call.server, member, call.at)
            if per_minute > 0:
                _check_window(connection, call, per_minute)
            return Reservation(_ADD_CALL.run(connection, row | usage).rows[0][0], call)

        try:
            return await self._database.write(work)
        except _MustWait as wait:
            return WindowFull(wait.seconds)

    async def settle(self, reservation: Reservation, usage: Usage, estimated: bool = False) -> None:
        call, key = reservation.call, {"target": reservation.id}
        columns = _usage_columns(usage, estimated)

        def work(connection: Connection) -> None:
            # The stored amounts, not the reservation's, so that settling again after a doubt is harmless.
            if not (stored := _USAGE.run(connection, key).rows):
                return
            before, after = _amounts(*stored[0]), _amounts(**columns)
            _SETTLE.run(connection, key | columns)
            differences = {each: after[each] - before[each] for each in AMOUNTS}
            _CORRECT[bool(call.discussion)].run(connection, _values(call, differences))

        await self._database.write(work)

    async def check_room(self, call: Call, count: int, caps: Caps) -> None:
        cost = count * (call.estimate.cost or 0)
        query = select(_tally.scope, _tally.calls, _tally.nanodollars).where(
            _tally.period == _day_of(call.at),
            (_tally.scope == "overall") | ((_tally.scope == "server") & (_tally.server == call.server)),
        )
        rows = await self._database.read(lambda connection: connection.execute(query).all())
        spent = dict.fromkeys(_CAP_PREFIXES, (0, 0)) | {scope: (n, nano) for scope, n, nano in rows}
        totals = {scope: (n + count, nano / NANO + cost) for scope, (n, nano) in spent.items()}
        _check_caps(call, totals, caps)

    async def member_calls(self, server: str, member: str, at: float) -> int:
        query = select(_tally.calls).where(
            _tally.scope == "member",
            _tally.period == _day_of(at),
            _tally.server == _member_key(server, member, at),
        )
        return await self._database.read(lambda connection: connection.scalar(query) or 0)

    async def is_first_refusal(self, server: str, member: str, at: float) -> bool:
        count = await self._database.write(lambda c: _count_for_member(c, "refused", server, member, at))
        return count == 1

    async def calls_since(self, model: str, since: float) -> int:
        query = select(func.count()).where(calls.c.model == model, calls.c.at >= since)
        return await self._database.read(lambda connection: connection.execute(query).scalar_one())

    async def last_call(self) -> int:
        query = select(func.max(calls.c.id))
        return await self._database.read(lambda connection: connection.scalar(query) or 0)

    async def tokens_after(self, discussion: str, call: int) -> Usage:
        query = select(func.sum(calls.c.input_tokens), func.sum(calls.c.output_tokens)).where(
            calls.c.id > call, calls.c.discussion == discussion
        )
        read, written = await self._database.read(lambda connection: connection.execute(query).one())
        return Usage(int(read or 0), int(written or 0))

    async def spent(self, discussion: str) -> Spent:
        found = await self._tallies(_DISCUSSIONS.where(_tally.period == root_of(discussion)))
        return found[0][1] if found else Spent()

    async def spent_by_discussion(self, server: str | None, limit: int) -> list[tuple[str, Spent]]:
        query = _DISCUSSIONS if server is None else _DISCUSSIONS.where(_tally.server == server)
        return await self._tallies(query.order_by(_tally.last_at.desc(), _tally.period).limit(limit))

    async def spent_by_day(self, server: str | None, since: float) -> list[tuple[str, Spent]]:
        query = _TALLIES.where(
            _tally.scope == ("overall" if server is None else "server"),
            _tally.server == (server or ""),
            _tally.period >= _day_of(max(since, 0)),
        )
        return await self._tallies(query.order_by(_tally.period.desc()))

    async def _tallies(self, query: Executable) -> list[tuple[str, Spent]]:
        return await self._database.read(
            lambda connection: [(row[0], _spent_from(row[1:])) for row in connection.execute(query)]
        )


def _check_window(connection: Connection, call: Call, per_minute: int) -> None:
    take_lock(connection, f"window {call.model}")  # Either side of midnight, two calls share no tally.
    since = call.at - WINDOW
    oldest = connection.scalar(_NTH_NEWEST, {"model": call.model, "since": since, "newer": per_minute - 1})
    if oldest is not None:
        # A wait too short to move a floating-point clock would be asked for again and again.
        raise _MustWait(max(oldest - since, 0.001))


def _usage_columns(usage: Usage, estimated: bool) -> dict[str, Any]:
    return {
        "input_tokens": usage.input_tokens,
        "output_tokens": usage.output_tokens,
        "nanodollars": None if usage.cost is None else round(usage.cost * NANO),
        "estimated": estimated,
    }


def _amounts(
    input_tokens: int, output_tokens: int, nanodollars: int | None, estimated: bool
) -> dict[str, int]:
    amounts = (1, input_tokens, output_tokens, nanodollars or 0, int(nanodollars is None), int(estimated))
    return dict(zip(AMOUNTS, amounts, strict=True))


def _count_for_member(connection: Connection, scope: str, server: str, member: str, at: float) -> int:
    """Adds one to the member's count for the day, and returns it. Earlier days' counts are deleted."""
    key = {"scope": scope, "day": _day_of(at), "server": _member_key(server, member, at), "at": at}
    count: int = _ADD_FOR_MEMBER.run(connection, key | dict.fromkeys(AMOUNTS, 0) | {"calls": 1}).rows[0][0]
    if count == 1:
        connection.execute(tally_table.delete().where(_tally.scope == scope, _tally.period < _day_of(at)))
    return count


def _member_key(server: str, member: str, at: float) -> str:
    """A digest, since erasing a member must not give them a new allowance, and so does not reach it."""
    return sha256(f"{_day_of(at)} {server} {member}".encode()).hexdigest()[:32]
