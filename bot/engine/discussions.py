"""What people can do with a discussion of any format, whichever front end they use."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial

from bot.core import controls
from bot.core.discussion import Place, Stored, new_id
from bot.core.errors import MoothallError, SetupError
from bot.core.events import Contributed, Event, Member, Opening, Record, ReferenceAdded
from bot.core.feature import format_of
from bot.core.language import Language, language_of
from bot.core.model import ModelInfo
from bot.core.sources import Document
from bot.core.state import State
from bot.engine.dependencies import Dependencies
from bot.engine.sessions import Sessions

MAX_REFERENCES = 20


@dataclass(frozen=True, slots=True)
class Actor:
    member: Member
    manages: bool = False
    """Whether they may control discussions that others started."""

    def controls(self, starter: str) -> bool:
        return self.manages or self.member.id == starter

    def require_control(self, starter: str) -> None:
        if not self.controls(starter):
            raise MoothallError("errors.not_yours")


class Discussions:
    def __init__(self, sessions: Sessions, deps: Dependencies) -> None:
        self._sessions = sessions
        self._deps = deps

    @property
    def recipients(self) -> tuple[str, ...]:
        """Who receives members' text, unless a persona names a model of its own."""
        return recipients_of((self._deps.speaker.info, self._deps.judge.info))

    async def language(self, server: str, topic: str, chosen: Language | None, locale: Language) -> Language:
        settings = await self._deps.policies.settings(server)
        return chosen or language_of(topic) or settings.language or self._deps.defaults.language or locale

    async def check_room(self, server: str, starter: Member) -> None:
        """Checks the caps on running discussions, to raise `CapError` before any thread or model call."""
        await self._deps.store.log.check_running(server, starter.id, await self._deps.policies.caps(server))

    async def start(
        self,
        opening: Event,
        place: Place,
        references: Sequence[Document] = (),
        *,
        inputs: Sequence[Event] = (),
        discussion: str = "",
    ) -> str:
        """Starts a discussion. `references` and `inputs` are stored with the opening: no kill parts them."""
        assert isinstance(opening, Opening)
        discussion = discussion or new_id()
        distinct: dict[str, Event] = {}
        for document in references:
            distinct.setdefault(document.text, ReferenceAdded.of(document, opening.author))
        now, events = self._deps.clock.now(), (opening, *distinct.values(), *inputs)
        first, *rest = (Record(seq, now, event) for seq, event in enumerate(events, 1))
        caps = await self._deps.policies.caps(place.server)
        header = await self._deps.store.log.create(discussion, place, first, self._sessions.owner, caps, rest)
        async with self._sessions.open(discussion, Stored(header, [first, *rest], ())):
            return discussion

    async def submit(self, discussion: str, decide: Callable[[State], Event | None]) -> Record | None:
        """Log what `decide` makes of the state as it stands. It may be asked more than once."""
        async with self._sessions.open(discussion) as session:
            caps = await self._deps.policies.caps(session.log.header.place.server)
            return await session.submit(decide, caps=caps)

    async def contribute(self, discussion: str, point: Contributed, manages: bool = False) -> None:
        """Logs a message, once even if heard twice. From whoever is in control, it may be a command."""
        point = point.model_copy(update={"text": controls.check_contribution(point.text)})

        def decide(state: State) -> Event | None:
            controls.require_open(state)
            if point.message_id in state.heard:
                return None
            starter = state.opened.author
            is_starter = bool(point.author and starter and point.author.id == starter.id)
            return format_of(state).hear(state, point, manages or is_starter)

        await self.submit(discussion, decide)

    async def add_reference(
        self, discussion: str, by: Member, document: Document, message_id: str = ""
    ) -> None:
        added = ReferenceAdded.of(document, by, message_id)

        def decide(state: State) -> Event:
            controls.require_open(state)
            if len(state.references) >= MAX_REFERENCES:
                raise MoothallError("errors.too_many_references", most=MAX_REFERENCES)
            if _unless_known(state, added) is None:
                raise MoothallError("errors.known_reference")
            return added

        await self.submit(discussion, decide)

    async def stop(self, discussion: str, actor: Actor) -> None:
        async with self._sessions.open(discussion) as session:
            actor.require_control(session.log.header.starter)
            await session.submit(lambda state: format_of(state).end(state, actor.member, None))
            await format_of(session.state).on_stop(self._deps.resources, session)

    async def pause(self, discussion: str, actor: Actor) -> None:
        async with self._sessions.open(discussion) as session:
            actor.require_control(session.log.header.starter)
            await session.submit(partial(controls.pause, by=actor.member))

    async def resume(self, discussion: str, actor: Actor, more: int | None = None) -> None:
        async with self._sessions.open(discussion) as session:
            actor.require_control(session.log.header.starter)
            self.require_language(session.state)
            await self.submit(discussion, lambda state: format_of(state).resume(state, actor.member, more))

    def require_language(self, state: State) -> None:
        """Checks that the cast's models speak its language: the operator may have changed them since."""
        models = (self._deps.models.caller(persona.model).info for persona in state.cast)
        require_language(state.language, models)


def require_language(language: Language, models: Iterable[ModelInfo]) -> None:
    if language != "en" and any(model.english_only for model in models):
        raise SetupError("errors.english_only")


def recipients_of(models: Iterable[ModelInfo]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(model.recipient for model in models if model.recipient))


def _unless_known(state: State, added: ReferenceAdded) -> Event | None:
    return None if any(known.text == added.text for known in state.references.values()) else added
