"""What people can do with a debate, whichever front end they use."""

import secrets
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial

from bot.core.discussion import Place, Stored
from bot.core.document import Document
from bot.core.errors import MoothallError, SetupError
from bot.core.events import (
    Contributed,
    Event,
    Member,
    Opened,
    Ordered,
    Record,
    ReferenceAdded,
    Restarted,
    Spoke,
)
from bot.core.language import Language, language_of
from bot.core.model import ModelInfo
from bot.core.state import State
from bot.core.steps import Speak
from bot.engine.parts import Parts
from bot.engine.sessions import Sessions
from bot.formats.rounds import controls
from bot.formats.rounds.chairing import from_the_chair

DEFAULT_PRESET = "panel"
MAX_REFERENCES = 20
# No 0, 1, i, l or o: people type these IDs.
_ID_ALPHABET = "23456789abcdefghjkmnpqrstuvwxyz"


@dataclass(frozen=True, slots=True)
class Actor:
    member: Member
    manages: bool = False
    """May control debates that others started."""

    def require_control(self, starter: str) -> None:
        if not self.manages and self.member.id != starter:
            raise MoothallError("errors.not_yours")


class Debates:
    def __init__(self, sessions: Sessions, parts: Parts) -> None:
        self._sessions = sessions
        self._parts = parts
        self._store = parts.store.log
        self._policies = parts.policies

    @property
    def recipients(self) -> tuple[str, ...]:
        """Who receives members' text, unless a persona names a model of its own."""
        return _recipients((self._parts.speaker.info, self._parts.judge.info))

    async def plan(
        self,
        server: str,
        starter: Member,
        topic: str,
        *,
        rounds: int | None = None,
        preset: str | None = None,
        language: Language | None = None,
        locale: Language = "en",
        readings_only: bool = False,
    ) -> Opened:
        """Everything that can refuse a debate, before a thread is opened or a model called."""
        topic = controls.check_topic(topic)
        settings = await self._policies.settings(server)
        parts, defaults = self._parts, self._parts.defaults
        language = language or language_of(topic) or settings.language or defaults.language or locale
        cast = await parts.presets.preset(preset or settings.preset or DEFAULT_PRESET, language)
        speakers = {speaker.id: parts.models.caller(speaker.model).info for speaker in cast.speakers}
        models = speakers | ({cast.judge.id: parts.models.judge(cast.judge.model).info} if cast.judge else {})
        if language != "en" and any(model.english_only for model in models.values()):
            raise SetupError("errors.english_only")
        searches = not readings_only and (cast.search_first or cast.search_every > 0)
        opened = Opened(
            author=starter,
            topic=topic,
            language=language,
            preset=cast,
            rounds=cast.rounds if rounds is None else controls.check_rounds(rounds),
            history_depth=defaults.history_depth,
            recipients=_recipients(models.values()),
            small_model=any(model.small for model in speakers.values()),
            models={persona: model.name for persona, model in models.items()},
            search=parts.search.names if searches else (),
            grounded=searches and defaults.grounding,
        )
        await self._store.check_running(server, starter.id, await self._policies.caps(server))
        return opened

    async def start(self, opened: Opened, place: Place, references: Sequence[Document] = ()) -> str:
        discussion = "".join(secrets.choice(_ID_ALPHABET) for _ in range(8))
        first = Record(1, self._parts.clock.now(), opened)
        caps = await self._policies.caps(place.server)
        header = await self._store.create(discussion, place, first, self._sessions.owner, caps)
        async with self._sessions.open(discussion, Stored(header, [first], ())) as session:
            for document in references:
                await session.submit(partial(_unless_known, added=_reference(document, opened.author)))
        return discussion

    async def contribute(self, discussion: str, point: Contributed, manages: bool = False) -> None:
        """Hearing the same message twice logs it once. From whoever chairs, it may be a command."""
        point = point.model_copy(update={"text": controls.check_contribution(point.text)})

        def decide(state: State) -> Event | None:
            controls.require_open(state)
            if point.message_id in state.heard:
                return None
            addressee = point.addressee or controls.addressee_in(point.text, state.preset)
            addressed = point.model_copy(update={"addressee": addressee})
            is_starter = point.author and state.opened.author and point.author.id == state.opened.author.id
            if state.preset.waits and (manages or is_starter):
                return from_the_chair(state, addressed)
            if not state.topic:
                raise MoothallError("errors.topic_erased" if state.began_at == 1 else "chair.needs_topic")
            return addressed

        async with self._sessions.open(discussion) as session:
            event = decide(session.state)
            afresh, caps = (
                isinstance(event, Restarted),
                await self._policies.caps(session.log.header.place.server),
            )
            await session.submit(
                decide, interrupt=afresh, drop_drafts=afresh or isinstance(event, Ordered), caps=caps
            )

    async def order(self, discussion: str, actor: Actor, text: str) -> None:
        async with self._sessions.open(discussion) as session:
            actor.require_control(session.log.header.starter)
            await session.submit(lambda state: controls.order(state, actor.member, text), drop_drafts=True)

    async def add_reference(
        self, discussion: str, by: Member, document: Document, message_id: str = ""
    ) -> None:
        added = _reference(document, by, message_id)

        def decide(state: State) -> Event:
            controls.require_open(state)
            if len(state.references) >= MAX_REFERENCES:
                raise MoothallError("errors.too_many_references", most=MAX_REFERENCES)
            if _unless_known(state, added) is None:
                raise MoothallError("errors.known_reference")
            return added

        async with self._sessions.open(discussion) as session:
            await session.submit(decide)

    async def reveal_thinking(self, discussion: str, by: Member) -> int:
        """The round in which it will be shown."""
        async with self._sessions.open(discussion) as session:
            number, step = session.state.rounds_begun + 1, session.runner.step
            rounds = [turn.round for turn in step.turns] if isinstance(step, Speak) else []
            rounds += (draft.round for draft in session.log.drafts if isinstance(draft, Spoke))
            # What was written ahead for that round has no reasons, so it is written again.
            redo = number in rounds
            await session.submit(
                lambda state: controls.reveal_thinking(state, by), interrupt=redo, drop_drafts=redo
            )
            return max(session.state.thinking_rounds)

    async def stop(self, discussion: str, actor: Actor) -> None:
        async with self._sessions.open(discussion) as session:
            actor.require_control(session.log.header.starter)
            await session.submit(
                lambda state: controls.stop(state, actor.member), interrupt=True, drop_drafts=True
            )

    async def pause(self, discussion: str, actor: Actor) -> None:
        async with self._sessions.open(discussion) as session:
            actor.require_control(session.log.header.starter)
            await session.submit(lambda state: controls.pause(state, actor.member), interrupt=True)

    async def resume(self, discussion: str, actor: Actor, more: int | None = None) -> None:
        async with self._sessions.open(discussion) as session:
            actor.require_control(session.log.header.starter)
            caps = await self._policies.caps(session.log.header.place.server)
            await session.submit(lambda state: controls.resume(state, actor.member, more), caps=caps)


def _recipients(models: Iterable[ModelInfo]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(model.recipient for model in models if model.recipient))


def _reference(document: Document, by: Member | None, message_id: str = "") -> ReferenceAdded:
    return ReferenceAdded(
        author=by, message_id=message_id, title=document.title, text=document.text, url=document.url
    )


def _unless_known(state: State, added: ReferenceAdded) -> Event | None:
    return None if any(known.text == added.text for known in state.references.values()) else added
