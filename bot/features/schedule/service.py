"""What organisers, members and the passing of time do to a server's schedule."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from bot.core.discussion import Place
from bot.core.errors import MoothallError, StoreError
from bot.core.language import Language, language_of
from bot.engine.dependencies import Dependencies
from bot.engine.discussions import require_language
from bot.engine.service import FeatureService, Service
from bot.engine.sessions import Sessions
from bot.features.schedule import rules
from bot.features.schedule.edits import Edit, edited
from bot.features.schedule.motions import draw_ballot
from bot.features.schedule.state import Schedule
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
        """Tries an edit without saving it, and refuses motions in a language that the model lacks."""
        for motion in edit.add_motions:
            require_language(language_of(motion) or "en", [self._deps.speaker.info])
        return edited(await self.load(server), edit, self._clock.now())

    async def edit(self, server: str, edit: Edit) -> Schedule:
        now = self._clock.now()
        return await self.change(server, lambda schedule: edited(schedule, edit, now))

    async def language(self, server: str, schedule: Schedule) -> Language:
        if self._deps.speaker.info.english_only:
            return "en"
        settings = await self._deps.policies.settings(server)
        return settings.language or self._deps.defaults.language or schedule.locale

    async def draw(self, server: str, schedule: Schedule) -> None:
        if (vote := rules.next_vote(schedule, self._clock.now())) is None:
            return
        language = await self.language(server, schedule)
        feeds = await self._service.feeds.feeds(server)
        place = Place("discord", server, schedule.channel)
        newest = await self._service.readings(place, "") if schedule.from_readings else []
        ballot, digests = await draw_ballot(self._deps, server, schedule, vote, feeds, language, newest)

        def keep(current: Schedule) -> Schedule:
            # Motions from one channel's reading must not be posted in another, so they are drawn again.
            if schedule.from_readings and current.channel != schedule.channel:
                return current
            return rules.drawn(current, ballot, digests, self._clock.now())

        # Starting over would pay for the motions again.
        await self._service.retrying(lambda: self.change(server, keep))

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
        """Clears deleted votes from the database's files. If a backup prevents that, the schedule goes on."""
        with suppress(StoreError):
            await self._deps.store.log.purge()

    async def _change(self, server: str, change: Callable[[Schedule, Sequence[int]], Schedule]) -> Schedule:
        now = self._clock.now()

        def with_time(schedule: Schedule, choices: Sequence[int]) -> tuple[Schedule, float | None]:
            changed = change(schedule, choices)
            task = rules.next_task(changed, now)
            return changed, task[1] if task else None

        return await self._store.change(server, with_time, now)
