"""The caps on debates that run at once."""

from sqlalchemy import Connection, bindparam, select

from bot.core.errors import CapError
from bot.core.policy import Caps
from bot.store.database import take_turn
from bot.store.schema import IS_RUNNING, discussions

_STARTERS = select(discussions.c.starter).where(
    IS_RUNNING, discussions.c.server == bindparam("server"), discussions.c.id != bindparam("besides")
)


def check_room(connection: Connection, server: str, member: str, caps: Caps, besides: str = "") -> None:
    if not server or (caps.member_debates is None and caps.server_debates is None):
        return
    starters = list(connection.scalars(_STARTERS, {"server": server, "besides": besides}))
    # An erased starter is nobody in particular, so such debates do not add up to one member's.
    if member and caps.member_debates is not None and starters.count(member) >= caps.member_debates:
        raise CapError("member_debates", caps.member_debates)
    if caps.server_debates is not None and len(starters) >= caps.server_debates:
        raise CapError("server_debates", caps.server_debates)


def admit(connection: Connection, discussion: str, server: str, member: str, caps: Caps) -> None:
    """Check a discussion that this transaction has just set running."""
    take_turn(connection, f"running {server}")
    check_room(connection, server, member, caps, besides=discussion)
