"""The engine, as front ends see it."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Any, TypeVar

from bot.core.discussion import Header
from bot.core.errors import MoothallError
from bot.core.findings import Finding
from bot.core.language import Language
from bot.core.sources import Citation
from bot.core.spending import Standing, UsageReport
from bot.core.state import State
from bot.engine.checkup import check_engine
from bot.engine.discussions import Discussions
from bot.engine.inquiry.inquiries import Inquiries
from bot.engine.inquiry.performer import InquiryPerformer
from bot.engine.inquiry.relay import Relay
from bot.engine.parts import Parts
from bot.engine.patience import until_stored
from bot.engine.performer import Performer
from bot.engine.privacy import Privacy
from bot.engine.reports import usage_report
from bot.engine.research.desk import Research
from bot.engine.rounds.debates import Debates
from bot.engine.rounds.judge import Judge
from bot.engine.rounds.participation import Participation
from bot.engine.rounds.performer import RoundsPerformer
from bot.engine.schedule.schedules import Schedules
from bot.engine.sessions import Sessions
from bot.engine.shelf import check_quote
from bot.engine.stage import PlaceClosed, Stage
from bot.formats.rules import fold

T = TypeVar("T")


class Service:
    def __init__(self, parts: Parts, new_stage: Callable[[Header], Stage]) -> None:
        self.parts = parts
        self.store = parts.store
        self.policies = parts.policies
        self.judge = Judge(parts.models, parts.store.memory)
        performers: dict[str, Callable[[], Performer[Any]]] = {
            "rounds": lambda: RoundsPerformer(parts, self.judge),
            "inquiry": lambda: InquiryPerformer(parts, self.inquiries.newsstand),
            "research": lambda: self.research.performer(),
        }
        self.sessions: Sessions = Sessions(
            parts.store.log,
            parts.clock,
            lambda header: performers[header.format](),
            lambda header: Relay(new_stage(header), header.place, self.sessions),
        )
        self.discussions = Discussions(self.sessions, parts)
        self.debates = Debates(self.sessions, self.discussions, parts)
        self.participation = Participation(self.sessions, self.discussions, parts)
        self.inquiries: Inquiries = Inquiries(self.sessions, self.discussions, self.debates, parts)
        self.schedules = Schedules(parts, self.inquiries.newsstand)
        self.research: Research = Research(self.sessions, self.discussions, parts)
        self.privacy = Privacy(self.sessions, parts.store, parts.clock, parts.workshop)

    async def state(self, discussion: str) -> State:
        """For reading only: it takes nothing over and starts nothing."""
        if session := self.sessions.live(discussion):
            return session.state
        stored = await self.store.log.load(discussion)
        if stored is None:
            raise MoothallError("errors.unknown_discussion", id=discussion)
        return fold(discussion, stored.records)

    async def standing(self, discussion: str) -> Standing:
        first = (await self.state(discussion)).cast[0]
        speaker, ledger = self.parts.models.caller(first.model), self.store.ledger
        return Standing(
            model=speaker.info.name,
            last_minute=await ledger.calls_since(speaker.info.name, self.parts.clock.now() - 60),
            per_minute=speaker.per_minute,
            spent=await ledger.spent(discussion),
        )

    async def check_quote(self, state: State, quote: str) -> Citation:
        if not any(source.text for source in state.sources):
            raise MoothallError("sources.none")
        return await check_quote(state.sources, quote)

    async def usage(self, server: str) -> UsageReport:
        return await usage_report(self.store, server, self.parts.clock.now())

    async def check(self, server: str, language: Language) -> list[Finding]:
        return await check_engine(self.parts, self.judge, server, language)

    @asynccontextmanager
    async def held(self, discussion: str) -> AsyncIterator[State]:
        """Whatever was left undone goes on when the block ends, and not before."""
        async with self.sessions.open(discussion) as session:
            yield session.state
            if not session.courier.behind and not session.runner.has_work:
                await session.courier.mark(session.state.last_seq)

    async def shut_out(self, discussion: str, reason: PlaceClosed) -> None:
        async with self.sessions.open(discussion) as session:
            await session.shut_out(reason)

    async def patiently(self, work: Callable[[], Awaitable[T]]) -> T:
        """For an input that will not come again: it is held until the database is back."""
        return await until_stored(work, self.parts.clock, lambda signal: None)

    async def close(self) -> None:
        await self.sessions.close()
