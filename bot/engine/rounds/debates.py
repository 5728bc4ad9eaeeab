"""What people can do with a debate in particular."""

import logging
from collections.abc import Collection
from functools import partial

from bot.core.cast import Level
from bot.core.errors import MoothallError, StoreError
from bot.core.events import Cause, Event, Member, Opened, Spoke
from bot.core.language import Language
from bot.core.state import State
from bot.core.steps import Speak
from bot.engine.discussions import Actor, Discussions, recipients_of, require_language
from bot.engine.parts import Parts
from bot.engine.personas import ServerPersonas
from bot.engine.sessions import Sessions
from bot.formats.controls import check_topic
from bot.formats.rounds import closing, controls
from bot.formats.rounds.state import DebateState

log = logging.getLogger(__name__)
DEFAULT_PRESET = "panel"


class Debates:
    def __init__(self, sessions: Sessions, discussions: Discussions, parts: Parts) -> None:
        self._sessions = sessions
        self._discussions = discussions
        self._parts = parts
        self.personas = ServerPersonas(parts.store.memory, parts.models)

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
        needs_sides: bool = False,
        level: Level = "general",
    ) -> Opened:
        """Everything that can refuse a debate, before a thread is opened or a model called."""
        parts, topic = self._parts, check_topic(topic)
        settings = await parts.policies.settings(server)
        language = await self._discussions.language(server, topic, language, locale)
        server_cast = partial(self.personas.cast, server)
        cast = await parts.presets.preset(preset or settings.preset or DEFAULT_PRESET, language, server_cast)
        if needs_sides and not (preset or cast.has_sides):
            cast = await parts.presets.preset(DEFAULT_PRESET, language)
        speakers = {speaker.id: parts.models.caller(speaker.model).info for speaker in cast.speakers}
        models = speakers | ({cast.judge.id: parts.models.judge(cast.judge.model).info} if cast.judge else {})
        require_language(language, models.values())
        searches = not readings_only and (cast.search_first or cast.search_every > 0)
        opened = Opened(
            author=starter,
            topic=topic,
            language=language,
            preset=cast,
            rounds=cast.rounds if rounds is None else controls.check_rounds(rounds),
            history_depth=parts.defaults.history_depth,
            recipients=recipients_of(models.values()),
            small_model=any(model.small for model in speakers.values()),
            models={persona: model.name for persona, model in models.items()},
            search=parts.search.names if searches else (),
            grounded=searches and parts.defaults.grounding,
            # Outside a server there is one person, and so never a count to show.
            votes=bool(server) and cast.has_sides,
            level=level,
            weak_language=language != "en" and any(model.weak_in_japanese for model in speakers.values()),
        )
        await self._discussions.check_room(server, starter)
        return opened

    async def order(self, discussion: str, actor: Actor, text: str) -> None:
        async with self._sessions.open(discussion) as session:
            actor.require_control(session.log.header.starter)
            await self._discussions.submit(
                discussion, lambda s: controls.order(as_debate(s), actor.member, text)
            )

    async def reveal_thinking(self, discussion: str, by: Member) -> tuple[int, bool]:
        """The round in which it will be shown, and whether that round is already on its way."""
        async with self._sessions.open(discussion) as session:
            number, step = as_debate(session.state).rounds_begun + 1, session.runner.step
            rounds = [turn.round for turn in step.turns] if isinstance(step, Speak) else []
            rounds += (draft.round for draft in session.log.drafts if isinstance(draft, Spoke))
            # What was written ahead for that round has no reasons, so it is written again.
            redo = number in rounds
            await session.submit(lambda s: controls.reveal_thinking(as_debate(s), by), redo=redo)
            state = as_debate(session.state)
            number = max(state.thinking_rounds)
            return number, state.status == "running" and number <= state.rounds

    async def close_idle(self, front: str, servers: Collection[str], hours: float) -> None:
        """Ends those that have rested or been paused for so long, as if their starters had."""
        before = self._parts.clock.now() - hours * 3600
        cause = Cause(key="recap.idle", values={"hours": hours})

        def decide(state: State) -> Event | None:
            if state.status not in ("resting", "paused") or state.records[-1].at >= before:
                return None
            return closing.end(as_debate(state), None, cause)

        for discussion in await self._parts.store.catalogue.idle(front, servers, before):
            try:
                await self._discussions.submit(discussion, decide)
            except StoreError:
                raise
            except MoothallError as error:
                log.info("Idle discussion %s was not closed: %s", discussion, error.key)


def as_debate(state: State) -> DebateState:
    if not isinstance(state, DebateState):
        raise MoothallError("errors.not_a_debate")
    return state
