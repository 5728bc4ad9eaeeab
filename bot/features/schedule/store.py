"""Servers' weekly schedules, and the votes on their open ballots."""

from collections.abc import Callable, Sequence

from pydantic import TypeAdapter
from sqlalchemy import Connection, select

from bot.features.schedule.state import Schedule
from bot.store.database import Database, replace_into, take_lock
from bot.store.rows import from_json, to_json
from bot.store.schema import schedule_votes as votes
from bot.store.schema import schedules

ScheduleChange = Callable[[Schedule, Sequence[int]], tuple[Schedule, float | None]]
"""From a schedule and the choices voted for, to the new schedule and the time of its next task, if any."""
_SAVE = replace_into(schedules)
_ADAPTER = TypeAdapter(Schedule)


class SqlSchedules:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def load(self, server: str) -> Schedule:
        """Loads a server's schedule, or gives one that is off if it has none."""
        return await self._database.read(lambda connection: _load(connection, server))

    async def change(self, server: str, change: ScheduleChange, now: float) -> Schedule:
        """Changes a schedule in one transaction. Votes are deleted unless their ballot is still open."""

        def work(connection: Connection) -> Schedule:
            take_lock(connection, f"schedule {server}")
            choices = connection.scalars(select(votes.c.choice).where(votes.c.server == server)).all()
            schedule, due_at = change(_load(connection, server), choices)
            if schedule == Schedule():
                connection.execute(schedules.delete().where(schedules.c.server == server))
            else:
                body = to_json(schedule.model_dump())
                connection.execute(_SAVE, {"server": server, "due_at": due_at, "saved_at": now, "body": body})
            if choices and not (schedule.ballot and schedule.ballot.is_open):
                connection.execute(votes.delete().where(votes.c.server == server))
            return schedule

        return await self._database.write(work)

    async def due(self, now: float) -> list[str]:
        """Servers with a task due, or whose time for it was worked out before the clock was set back."""
        own = schedules.c
        query = select(own.server).where(own.due_at.is_not(None), (own.due_at <= now) | (own.saved_at > now))
        return await self._database.read(lambda connection: list(connection.scalars(query)))

    async def vote(self, server: str, ballot: str, member: str, choice: int, now: float) -> str | None:
        """Replaces the member's vote, and returns the motion. None unless that ballot is open."""

        def work(connection: Connection) -> str | None:
            take_lock(connection, f"schedule {server}")
            held = _load(connection, server).ballot
            if not (held and held.id == ballot and held.is_open and now < held.closes_at):
                return None
            if not 0 <= choice < len(held.motions):
                return None
            connection.execute(votes.delete().where(votes.c.server == server, votes.c.member == member))
            connection.execute(votes.insert(), {"server": server, "choice": choice, "member": member})
            return held.motions[choice].text

        return await self._database.write(work)

    async def forget(self, member: str) -> int:
        """Deletes their votes on every server, and returns how many there were."""
        theirs = votes.delete().where(votes.c.member == member)
        return await self._database.write(lambda connection: connection.execute(theirs).rowcount)


def _load(connection: Connection, server: str) -> Schedule:
    body = connection.scalar(select(schedules.c.body).where(schedules.c.server == server))
    return from_json(_ADAPTER, body or "{}")
