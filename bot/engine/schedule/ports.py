"""What the weekly debate needs from a database."""

from collections.abc import Callable, Sequence
from typing import Protocol

from bot.core.schedule import Schedule

Change = Callable[[Schedule, Sequence[int]], tuple[Schedule, float | None]]
"""From a schedule and the choices voted for, to the new schedule and the time of its next task, if any."""


class ScheduleStore(Protocol):
    async def load(self, server: str) -> Schedule:
        """One that is off, if the server has none."""

    async def change(self, server: str, change: Change, now: float) -> Schedule:
        """Votes are deleted unless their ballot is still open afterwards."""

    async def due(self, now: float) -> list[str]:
        """Servers with a task due, or whose time for it was worked out before the clock was set back."""

    async def vote(self, server: str, ballot: str, member: str, choice: int, now: float) -> str | None:
        """Replace the member's vote, and return the motion. None unless that ballot is open."""

    async def forget(self, member: str) -> int:
        """Delete their votes on every server, and return how many there were."""
