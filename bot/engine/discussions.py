"""What people can do with a discussion of any format, whichever front end they use."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial

from bot.core import controls
from bot.core.discussion import Place, Stored, new_id
from bot.core.errors import CapError, MoothallError, SetupError
from bot.core.events import Contributed, Event, Member, Opening, Record, ReferenceAdded
from bot.core.feature import format_of, formats
from bot.core.language import Language, language_of
from bot.core.model import ModelInfo, Usage
from bot.core.sources import Document
from bot.core.spending import Call
from bot.core.state import State
from bot.engine.dependencies import Dependencies
from bot.engine.sessions import Sessions

MAX_REFERENCES = 20
# A motion and two openings, each with a short prompt and reply.
_FIRST_CALLS, _FIRST_CALL_TOKENS = 3, (1000, 300)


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
    def __init__(
        self,
        sessions: Sessions,
        deps: Dependencies,
        channel_references: Callable[[Place, str], Awaitable[list[ReferenceAdded]]],
    ) -> None:
        self._channel_references = channel_references
        self._sessions = sessions
        self._deps = deps

    @property
    def recipients(self) -> tuple[str, ...]:
        """Who receives members' text, unless a persona names a model of its own."""
        return recipients_of((self._deps.speaker.info, self._deps.judge.info))

    async def language(self, server: str, topic: str, chosen: Language | None, locale: Language) -> Language:
        settings = await self._deps.policies.settings(server)
        return chosen or language_of(topic) or settings.language or self._deps.defaults.language or locale

    async def check_room(self, server: str, starter: Member, calls: int = _FIRST_CALLS) -> None:
        """Raises `CapError` for a start that a cap would refuse, or would pause before anything was said."""
        deps, caps = self._deps, await self._deps.policies.caps(server)
        await deps.store.log.check_running(server, starter.id, caps)
        estimate = Usage(cost=deps.speaker.price(*_FIRST_CALL_TOKENS))
        await deps.store.ledger.check_room(Call("", server, "", "", deps.clock.now(), estimate), calls, caps)

    async def allowance_error(self, server: str, member: Member | None) -> CapError | None:
        """The error for a member who has used up the day's calls in that server; None for anyone else."""
        limit = (await self._deps.policies.caps(server)).member_day_calls
        if limit is None or not (server and member):
            return None
        used = await self._deps.store.ledger.member_calls(server, member.id, self._deps.clock.now())
        return CapError("member_day_calls", limit) if used >= limit else None

    async def is_first_refusal(self, server: str, member: Member) -> bool:
        """Whether a member whose allowance is used up has yet to be told so today."""
        return await self._deps.store.ledger.is_first_refusal(server, member.id, self._deps.clock.now())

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
        for added in (each for each in inputs if isinstance(each, ReferenceAdded)):
            distinct.setdefault(added.text, added)
        inputs = [each for each in inputs if not isinstance(each, ReferenceAdded)]
        # A format with files of its own works on those alone.
        if place.channel and not formats()[opening.format].files:
            for added in await self._channel_references(place, opening.topic):
                distinct.setdefault(added.text, added)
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
        """Logs a member's message, once however often it is heard. From the chair, it may be a command.

        Past its author's allowance it gets no answer, and `CapError` is raised.
        """
        point = point.model_copy(update={"text": controls.check_contribution(point.text)})
        is_refused = False

        def decide(state: State) -> Event | None:
            nonlocal is_refused
            format, starter = format_of(state), state.opened.author
            if not (point.link and format.hears_after_end(state)):
                controls.require_open(state)
            if point.message_id in state.heard:
                return None
            is_starter = bool(point.author and starter and point.author.id == starter.id)
            event = format.hear(state, point, manages or is_starter)
            allowed = format.without_answer(state, event) if event and over_allowance else event
            is_refused = allowed is not event
            return (
                _heard(point.message_id) if allowed is None and is_refused and point.message_id else allowed
            )

        async with self._sessions.open(discussion) as session:
            server = session.log.header.place.server
            over_allowance = await self.allowance_error(server, point.author)
            await session.submit(decide, caps=await self._deps.policies.caps(server))
        if over_allowance and is_refused:
            raise over_allowance

    async def pass_over(self, discussion: str, message_id: str) -> None:
        """Notes a message as heard, without its words, so that no restart takes it in."""
        await self.submit(discussion, lambda state: None if message_id in state.heard else _heard(message_id))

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


def _heard(message_id: str) -> Contributed:
    return Contributed(message_id=message_id, text="", intent="aside")
