"""Running sums of what was spent, and the caps on them."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

from sqlalchemy import Connection, Executable, bindparam, text

from bot.core.branches import root_of
from bot.core.errors import CapError
from bot.core.policy import Caps
from bot.core.spending import Call, Spent
from bot.store.schema import AMOUNTS, AnyText

NANO = 10**9
_CAP_PREFIXES = {"discussion": "debate", "server": "server_day", "overall": "day"}


def _addition(*keys: str, returning: str = "") -> Executable:
    """One statement adds to every tally. Its fixed order of rows keeps PostgreSQL's locks from crossing."""
    values = ", ".join(f"({key}, :at, :{', :'.join(AMOUNTS)})" for key in keys)
    sums = ", ".join(f"{name} = tallies.{name} + excluded.{name}" for name in AMOUNTS)
    return text(
        f"INSERT INTO tallies (scope, period, server, last_at, {', '.join(AMOUNTS)}) VALUES {values} "
        f"ON CONFLICT (scope, period, server) DO UPDATE SET {sums}, last_at = "
        "CASE WHEN excluded.last_at > tallies.last_at THEN excluded.last_at ELSE tallies.last_at END "
        + returning
    ).bindparams(
        *(bindparam(name, type_=AnyText) for name in ("server", "discussion") if f":{name}" in values)
    )


_DAYS = ("'overall', :day, ''", "'server', :day, :server")
_ALL = (*_DAYS, "'discussion', :discussion, :server")
_TOTALS = "RETURNING scope, calls, nanodollars"
# By whether the call belongs to a discussion.
_ADD = {False: _addition(*_DAYS, returning=_TOTALS), True: _addition(*_ALL, returning=_TOTALS)}
_CORRECT = {False: _addition(*_DAYS), True: _addition(*_ALL)}


def day_of(at: float) -> str:
    return datetime.fromtimestamp(at, UTC).date().isoformat()


def spent_from(amounts: Sequence[int]) -> Spent:
    calls, input_tokens, output_tokens, nanodollars, unpriced, estimated = amounts
    return Spent(calls, input_tokens, output_tokens, nanodollars / NANO, unpriced, estimated)


def add(connection: Connection, call: Call, amounts: Mapping[str, int]) -> dict[str, tuple[int, float]]:
    """Returns each scope's calls and dollars afterwards."""
    totals = connection.execute(_ADD[bool(call.discussion)], _values(call, amounts))
    return {scope: (calls, nanodollars / NANO) for scope, calls, nanodollars in totals.all()}


def correct(connection: Connection, call: Call, differences: Mapping[str, int]) -> None:
    connection.execute(_CORRECT[bool(call.discussion)], _values(call, differences))


def _values(call: Call, amounts: Mapping[str, int]) -> dict[str, object]:
    root = root_of(call.discussion)
    return {"day": day_of(call.at), "server": call.server, "discussion": root, "at": call.at, **amounts}


def check_caps(call: Call, totals: Mapping[str, tuple[int, float]], caps: Caps) -> None:
    """`totals` include the call. The narrowest cap that they pass is the one named."""
    for scope, prefix in _CAP_PREFIXES.items():
        if scope not in totals or (scope == "server" and not call.server):
            continue
        for cap, total in zip((f"{prefix}_calls", f"{prefix}_cost"), totals[scope], strict=True):
            limit = getattr(caps, cap)
            if limit is not None and total > limit:
                raise CapError(cap, limit)
