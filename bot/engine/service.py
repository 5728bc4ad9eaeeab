"""The engine, as front ends see it."""

from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any, TypeVar

from bot.core.cast import Persona, Preset
from bot.core.causes import Cause, Finding, finding
from bot.core.diagram import Diagram, Slide
from bot.core.discussion import Header, Place, Receipt, Stored, new_branch_id, new_id
from bot.core.errors import Fault, MoothallError
from bot.core.events import Event, Opening, Record, ReferenceAdded
from bot.core.feature import Translate, features, format_of, formats, replay
from bot.core.language import Language
from bot.core.model import VERTEX_AI, ModelInfo, ModelRequest
from bot.core.sources import Citation, Document, OnProgress, Source, Upload
from bot.core.spending import Standing, UsageReport
from bot.core.state import State
from bot.engine.caller import Account, Caller
from bot.engine.dependencies import Dependencies
from bot.engine.discussions import Discussions
from bot.engine.feeds import ServerFeeds
from bot.engine.outbox import Output, PlaceClosed
from bot.engine.personas import ServerPersonas
from bot.engine.privacy import Privacy, Rewritten
from bot.engine.questions import Questions, check_question
from bot.engine.sessions import Sessions
from bot.engine.source_index import SourceIndex, check_quote
from bot.engine.store_port import Store
from bot.engine.tasks import until_stored

_DAYS = 14
_DISCUSSIONS = 10
T = TypeVar("T")
F = TypeVar("F", bound="FeatureService")
_PING = ModelRequest("You answer in one word.", "Say hello.", max_tokens=16)


async def try_model(caller: Caller, server: str = "") -> None:
    """Makes one small call, without retrying. Raises the cause if it fails."""
    await caller.call(Account(server=server), "doctor", _PING, give_up_on=set(Fault))


async def usage_report(store: Store, server: str | None, now: float) -> UsageReport:
    discussions = await store.ledger.spent_by_discussion(server, _DISCUSSIONS)
    headers = [await store.catalogue.header(discussion) for discussion, _ in discussions]
    return UsageReport(
        days=await store.ledger.spent_by_day(server, (now // 86_400 - _DAYS + 1) * 86_400),
        discussions=discussions,
        headers={header.id: header for header in headers if header},
    )


def _has_excerpt(source: Source, excerpt: Document) -> bool:
    """Two readings may have one title, so their words are compared too."""
    lines = excerpt.text.strip().splitlines()
    return source.title == excerpt.title and all(line in source.text for line in (*lines[:3], *lines[-3:]))


class Service:
    def __init__(self, deps: Dependencies, new_output: Callable[[Header], Output]) -> None:
        self._deps = deps
        self._store = deps.store
        self._sessions = Sessions(
            deps.store.log,
            deps.clock,
            lambda header: formats()[header.format].handler(self),
            new_output,
            self._before_delivery,
        )
        self._feature_services: dict[type, Any] = {}
        self.discussions = Discussions(self._sessions, deps, self.channel_references)
        self.privacy = Privacy(self._sessions, deps.store, deps.clock, deps.resources)
        self.policies = deps.policies
        self.personas = ServerPersonas(deps.store.key_values, deps.models)
        self.feeds = ServerFeeds(deps.feeds, deps.store.key_values)

    def of(self, kind: type[F]) -> F:
        """A feature's own service. There is one of each."""
        if kind not in self._feature_services:
            self._feature_services[kind] = kind(self, self._sessions, self._deps)
        service: F = self._feature_services[kind]
        return service

    def now(self) -> float:
        return self._deps.clock.now()

    # Finding discussions.

    async def header(self, discussion: str) -> Header | None:
        return await self._store.catalogue.header(discussion)

    async def in_threads(self, threads: Collection[str]) -> list[Header]:
        return await self._store.catalogue.in_threads(threads)

    async def unfinished(self, front: str, servers: Collection[str]) -> list[Header]:
        return await self._store.catalogue.unfinished(front, servers)

    async def history(self, server: str, limit: int, offset: int = 0) -> list[Header]:
        return await self._store.catalogue.history(server, limit, offset)

    async def latest_in_channel(self, place: Place, kind: str, limit: int) -> list[tuple[Header, Event]]:
        """The last event of this kind in each of the channel's latest ended, public discussions."""
        found = await self._store.catalogue.latest_in_channel(place, kind, 2 * limit) if place.channel else []
        return [each for each in found if not await self.is_private(each[0].place.thread)][:limit]

    async def stored(self, discussion: str) -> Stored:
        if stored := await self._store.log.load(discussion):
            return stored
        raise MoothallError("errors.unknown_discussion", id=discussion)

    async def receipts(self, discussion: str) -> list[Receipt]:
        return await self._store.log.receipts(discussion)

    async def state(self, discussion: str) -> State:
        """A discussion's state, for reading only: it takes nothing over and starts nothing."""
        if session := self._sessions.live(discussion):
            return session.state
        return replay(discussion, (await self.stored(discussion)).records)

    async def mark_private(self, thread: str) -> None:
        await self._store.key_values.remember(f"private:{thread}", "yes")

    async def is_private(self, thread: str) -> bool:
        return await self._store.key_values.recall(f"private:{thread}") is not None

    # References and files.

    async def read_url(self, url: str, on_progress: OnProgress | None = None) -> Document:
        return await self._deps.reader.read_url(url, on_progress)

    async def read_file(self, path: Path, on_progress: OnProgress | None = None) -> Document:
        """Reads a local file as a reference. Never pass a path that a member or a model chose."""
        return await self._deps.reader.read_file(path, on_progress)

    def check_file_size(self, format: str, size: int) -> None:
        """Refuses a file that is too large, before it is downloaded."""
        if format and (files := formats()[format].files):
            files.check_size(self._deps.resources, size)
        else:
            self._deps.reader.check_size(size)

    async def read_upload(self, upload: Upload, on_progress: OnProgress | None = None) -> Document:
        return await self._deps.reader.read_bytes(upload.content, upload.name, on_progress)

    async def findings(self, discussion: str) -> list[Document]:
        state = await self.state(discussion)
        if findings := format_of(state).findings:
            return await findings(self, state)
        raise MoothallError("errors.no_findings")

    def paint(self, picture: Diagram | Slide) -> bytes:
        """Draws the picture as a PNG. It blocks, so call it in a thread."""
        return self._deps.painter(picture)

    # Presets and models.

    async def preset(self, name: str, language: Language) -> Preset:
        return await self._deps.presets.preset(name, language)

    async def preset_names(self) -> list[str]:
        return await self._deps.presets.names()

    def offered_models(self) -> dict[str, str]:
        return self._deps.models.offered()

    def model_info(self, persona: Persona, judges: bool = False) -> ModelInfo:
        models = self._deps.models
        return (models.judge if judges else models.caller)(persona.model).info

    async def prepare_models(self, cast: Sequence[Persona]) -> list[ModelInfo]:
        return [await self._deps.models.caller(persona.model).prepare() for persona in cast]

    @property
    def search_recipients(self) -> tuple[str, ...]:
        return (*self._deps.search.names, *["Google"] * self._deps.defaults.grounding)

    # Reports.

    async def standing(self, discussion: str) -> Standing:
        first = (await self.state(discussion)).cast[0]
        speaker, ledger = self._deps.models.caller(first.model), self._store.ledger
        return Standing(
            model=speaker.info.name,
            last_minute=await ledger.calls_since(speaker.info.name, self._deps.clock.now() - 60),
            per_minute=speaker.per_minute,
            spent=await ledger.spent(discussion),
        )

    async def check_quote(self, state: State, quote: str) -> Citation:
        if not any(source.text for source in state.sources):
            raise MoothallError("sources.none")
        return await check_quote(state.sources, quote)

    async def readings(self, place: Place, about: str, translate: Translate | None = None) -> list[Document]:
        """The parts of the channel's readings that bear on the text; with none, parts of the newest."""
        return [
            each
            for feature in features()
            for each in await feature.readings(self, place, about, translate) or ()
        ]

    async def questions_at(
        self, place: Place, about: str, language: Language, account: Account, given: Sequence[Document] = ()
    ) -> Questions:
        """For a question to what is `given`, to the sources of the thread, and to the channel's readings."""
        about, index = check_question(about), SourceIndex()

        async def translate(text: str) -> str:
            await index.translate([text], self._deps.speaker, account)
            return index.translations[text]

        sources = [Source.of(document) for document in given]
        for header in await self.in_threads([place.thread]) if place.thread else ():
            sources += (await self.state(header.id)).sources
        found = await self.readings(place, about, translate) if place.channel else ()
        sources += [Source.of(each) for each in found if not any(_has_excerpt(s, each) for s in sources)]
        if not any(source.text for source in sources):
            raise MoothallError("questions.no_readings" if place.server else "questions.no_course")
        return Questions(sources, language, self._deps.speaker, account, index)

    async def forget(self, member: str) -> tuple[list[Rewritten], list[Cause]]:
        """Erases a member everywhere. Gives the discussions that changed, and what else was erased."""
        others = [await feature.on_forget(self, member) for feature in features()]
        return await self.privacy.forget(member), [cause for cause in others if cause]

    async def expire(self, front: str, days: float) -> None:
        """Erases members' words from whatever has not been used for so many days."""
        await self.privacy.expire(front, days)
        for feature in features():
            await feature.on_expire(self, self.now() - days * 86_400)

    async def channel_references(self, place: Place, topic: str) -> list[ReferenceAdded]:
        """The channel's readings that bear most on the topic, as a discussion's references."""
        return [each for feature in features() for each in await feature.references(self, place, topic) or ()]

    async def usage(self, server: str) -> UsageReport:
        return await usage_report(self._store, server, self._deps.clock.now())

    async def check(self, server: str, language: Language) -> list[Finding]:
        """Tries the database and the models for real. Each check needs the one before it to pass."""
        findings, speaker = [], self._deps.speaker
        try:
            await self._store.key_values.recall("doctor")
            findings.append(finding("ok", "doctor.store"))
            await try_model(speaker, server)
            findings.append(finding("ok", "doctor.model", model=speaker.info.name))
            if speaker.info.small:
                findings.append(finding("warning", "doctor.small_model", model=speaker.info.name))
            for feature in features():
                if found := await feature.check(self, server, language):
                    findings.append(found)
        except MoothallError as error:
            findings.append(Finding("problem", Cause.of(error)))
        models = self._deps.models
        used = [self._deps.judge, *map(models.caller, models.offered())]
        if any(each.info.name.startswith("gemini:") and each.info.recipient != VERTEX_AI for each in used):
            findings.append(finding("warning", "doctor.free_tier"))
        return findings

    # Running discussions.

    @property
    def live_count(self) -> int:
        return len(self._sessions)

    def is_live(self, discussion: str) -> bool:
        return discussion in self._sessions

    async def until_quiet(self, discussion: str) -> None:
        await self._sessions.until_quiet(discussion)

    async def create(self, opening: Opening, place: Place) -> str:
        """Stores a discussion without starting it. It starts once it has been `held`."""
        discussion, first = new_id(), Record(1, self.now(), opening)
        caps = await self.policies.caps(place.server)
        await self._store.log.create(discussion, place, first, self._sessions.owner, caps)
        return discussion

    async def branch(self, discussion: str, seq: int) -> str:
        """The ID of a copy of its first `seq` events. Nothing runs until the copy has been `held`."""
        copy = new_branch_id(discussion)
        state = replay(copy, (await self.stored(discussion)).records[:seq])
        if not await self._store.log.fork(discussion, seq, copy, state.status, self._sessions.owner):
            raise MoothallError("errors.unknown_discussion", id=discussion)
        await format_of(state).on_branch(self._deps.resources, discussion, state)
        return copy

    @asynccontextmanager
    async def held(self, discussion: str) -> AsyncIterator[State]:
        """Holds a discussion open. Whatever was left undone goes on when the block ends, and not before."""
        async with self._sessions.open(discussion) as session:
            yield session.state
            if not session.outbox.behind and not session.runner.has_work:
                await session.outbox.mark(session.state.last_seq)

    async def shut_out(self, discussion: str, reason: PlaceClosed) -> None:
        async with self._sessions.open(discussion) as session:
            await session.shut_out(reason)

    async def retrying(self, work: Callable[[], Awaitable[T]]) -> T:
        """Retries `work` until the database is back, for an input that will not come again."""
        return await until_stored(work, self._deps.clock, lambda signal: None)

    async def close(self) -> None:
        await self._sessions.close()

    async def drop(self, discussion: str) -> None:
        """Stops work on a discussion in this process, without logging anything."""
        await self._sessions.drop(discussion)

    async def _before_delivery(self, place: Place, state: State, record: Record) -> None:
        for feature in features():
            await feature.before_delivery(self, place, state, record)


class FeatureService:
    """The base of a feature's own service. Unlike a front end, it may use the engine's insides."""

    def __init__(self, service: Service, sessions: Sessions, deps: Dependencies) -> None:
        self._service = service
        self._discussions = service.discussions
        self._sessions = sessions
        self._deps = deps
