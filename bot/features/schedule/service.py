"""What organisers, members and the passing of time do to a server's schedule."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from bot.core.discussion import new_id
from bot.core.errors import MoothallError, StoreError
from bot.core.events import Cause
from bot.core.language import Language, language_of
from bot.engine.dependencies import Dependencies
from bot.engine.discussions import require_language
from bot.engine.service import FeatureService, Service
from bot.engine.sessions import Sessions
from bot.engine.tasks import until_stored
from bot.features.schedule import rules
from bot.features.schedule.edits import Edit, edited
from bot.features.schedule.pick_motions import draw
from bot.features.schedule.state import Ballot, Schedule
from bot.features.schedule.store import SqlSchedules


class Schedules(FeatureService):
    def __init__(self, service: Service, sessions: Sessions, deps: Dependencies) -> None:
        super().__init__(service, sessions, deps)
        self._store = SqlSchedules(deps.store.database)
        self._clock = deps.clock

    async def load(self, server: str) -> Schedule:
        return await self._store.load(server)

    async def due(self) -> list[str]:
        return await self._store.due(self._clock.now())

    async def change(self, server: str, change: Callable[[Schedule], Schedule]) -> Schedule:
        return await self._change(server, lambda schedule, _: change(schedule))

    async def preview(self, server: str, edit: Edit) -> Schedule:
        """What `edit` would make of it. Members should not vote for a motion that cannot be debated."""
        for motion in edit.add_motions:
            require_language(language_of(motion) or "en", [self._deps.speaker.info])
        return edited(await self.load(server), edit, self._clock.now())

    async def edit(self, server: str, edit: Edit) -> Schedule:
        now = self._clock.now()
        return await self.change(server, lambda schedule: edited(schedule, edit, now))

    async def pause(self, server: str, error: MoothallError) -> None:
        await self.change(server, lambda schedule: rules.paused(schedule, Cause.of(error), new_id()))

    async def language(self, server: str, schedule: Schedule) -> Language:
        if self._deps.speaker.info.english_only:
            return "en"
        settings = await self._deps.policies.settings(server)
        return settings.language or self._deps.defaults.language or schedule.locale

    async def draw(self, server: str, schedule: Schedule) -> None:
        if (vote := rules.next_vote(schedule, self._clock.now())) is None:
            return
        language = await self.language(server, schedule)
        found = await draw(self._deps, server, schedule, await self._service.feeds.feeds(server), language)
        ballot = Ballot(
            id=new_id(),
            week=vote.week,
            channel=schedule.channel,
            language=language,
            motions=found.motions,
            notes=found.notes,
            closes_at=vote.closes_at,
        )

        def keep(current: Schedule) -> Schedule:
            return rules.drawn(current, ballot, found.marks, self._clock.now())

        # Starting over would pay for the motions again.
        await until_stored(lambda: self.change(server, keep), self._clock, lambda signal: None)

    async def vote(self, server: str, ballot: str, member: str, choice: int) -> str:
        motion = await self._store.vote(server, ballot, member, choice, self._clock.now())
        if motion is None:
            raise MoothallError("schedule.vote_closed")
        return motion

    async def count(self, server: str) -> None:
        now = self._clock.now()
        await self._change(server, lambda schedule, choices: rules.counted(schedule, choices, now))

    async def wrap_up(self, server: str, ballot: str) -> None:
        await self._purge_votes()
        await self.change(server, lambda schedule: rules.wrapped_up(schedule, ballot))

    async def removed_from(self, server: str) -> None:
        ballot = (await self.load(server)).ballot
        await self.change(server, rules.removed)
        if ballot:
            await self._purge_votes()

    async def forget(self, member: str) -> int:
        if votes := await self._store.forget(member):
            await self._deps.store.log.purge()
        return votes

    async def _purge_votes(self) -> None:
        """Deleted votes leave the database's files too. A backup may hold that up, but not the schedule."""
        with suppress(StoreError):
            await self._deps.store.log.purge()

    async def _change(self, server: str, change: Callable[[Schedule, Sequence[int]], Schedule]) -> Schedule:
        now = self._clock.now()

        def with_time(schedule: Schedule, choices: Sequence[int]) -> tuple[Schedule, float | None]:
            changed = change(schedule, choices)
            task = rules.next_task(changed, now)
            return changed, task[1] if task else None

        return await self._store.change(server, with_time, now)
