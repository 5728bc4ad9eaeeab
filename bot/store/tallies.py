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


def _addition(*keys: str) -> Executable:
    """One statement adds to every tally. Its fixed order of rows keeps PostgreSQL's locks from crossing."""
    values = ", ".join(f"({key}, :at, :{', :'.join(AMOUNTS)})" for key in keys)
    sums = ", ".join(f"{name} = tallies.{name} + excluded.{name}" for name in AMOUNTS)
    return text(
        f"INSERT INTO tallies (scope, period, server, last_at, {', '.join(AMOUNTS)}) VALUES {values} "
        f"ON CONFLICT (scope, period, server) DO UPDATE SET {sums}, last_at = "
        "CASE WHEN excluded.last_at > tallies.last_at THEN excluded.last_at ELSE tallies.last_at END "
        "RETURNING scope, calls, nanodollars"
    ).bindparams(
        *(bindparam(name, type_=AnyText) for name in ("server", "discussion") if f":{name}" in values)
    )


_DAYS = ("'overall', :day, ''", "'server', :day, :server")
_ADD_TO_DAYS = _addition(*_DAYS)
_ADD_TO_ALL = _addition(*_DAYS, "'discussion', :discussion, :server")


def day_of(at: float) -> str:
    return datetime.fromtimestamp(at, UTC).date().isoformat()


def spent_from(amounts: Sequence[int]) -> Spent:
    calls, input_tokens, output_tokens, nanodollars, unpriced, estimated = amounts
    return Spent(calls, input_tokens, output_tokens, nanodollars / NANO, unpriced, estimated)


def add(connection: Connection, call: Call, amounts: Mapping[str, int]) -> dict[str, tuple[int, float]]:
    """Returns each scope's calls and dollars afterwards."""
    root = root_of(call.discussion)
    values = {"day": day_of(call.at), "server": call.server, "discussion": root, "at": call.at}
    totals = connection.execute(_ADD_TO_ALL if call.discussion else _ADD_TO_DAYS, {**values, **amounts})
    return {scope: (calls, nanodollars / NANO) for scope, calls, nanodollars in totals.all()}


def check_caps(call: Call, totals: Mapping[str, tuple[int, float]], caps: Caps) -> None:
    """`totals` include the call. The narrowest cap that they pass is the one named."""
    for scope, prefix in _CAP_PREFIXES.items():
        if scope not in totals or (scope == "server" and not call.server):
            continue
        for cap, total in zip((f"{prefix}_calls", f"{prefix}_cost"), totals[scope], strict=True):
            limit = getattr(caps, cap)
            if limit is not None and total > limit:
                raise CapError(cap, limit)
