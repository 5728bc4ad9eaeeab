"""What people can do with a debate in particular."""

from functools import partial

from bot.core.errors import MoothallError
from bot.core.events import Member, Opened, Spoke
from bot.core.language import Language
from bot.core.state import State
from bot.core.steps import Speak
from bot.engine.discussions import Actor, Discussions, recipients_of, require_language
from bot.engine.parts import Parts
from bot.engine.personas import ServerPersonas
from bot.engine.sessions import Sessions
from bot.formats.controls import check_topic
from bot.formats.rounds import controls
from bot.formats.rounds.state import DebateState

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
    ) -> Opened:
        """Everything that can refuse a debate, before a thread is opened or a model called."""
        parts, topic = self._parts, check_topic(topic)
        settings = await parts.policies.settings(server)
        language = await self._discussions.language(server, topic, language, locale)
        server_cast = partial(self.personas.cast, server)
        cast = await parts.presets.preset(preset or settings.preset or DEFAULT_PRESET, language, server_cast)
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
        )
        await self._discussions.check_room(server, starter)
        return opened

    async def order(self, discussion: str, actor: Actor, text: str) -> None:
        async with self._sessions.open(discussion) as session:
            actor.require_control(session.log.header.starter)
            await self._discussions.submit(
                discussion, lambda s: controls.order(_debate(s), actor.member, text)
            )

    async def reveal_thinking(self, discussion: str, by: Member) -> tuple[int, bool]:
        """The round in which it will be shown, and whether that round is already on its way."""
        async with self._sessions.open(discussion) as session:
            number, step = _debate(session.state).rounds_begun + 1, session.runner.step
            rounds = [turn.round for turn in step.turns] if isinstance(step, Speak) else []
            rounds += (draft.round for draft in session.log.drafts if isinstance(draft, Spoke))
            # What was written ahead for that round has no reasons, so it is written again.
            redo = number in rounds
            await session.submit(
                lambda s: controls.reveal_thinking(_debate(s), by), interrupt=redo, drop_drafts=redo
            )
            state = _debate(session.state)
            number = max(state.thinking_rounds)
            return number, state.status == "running" and number <= state.rounds


def _debate(state: State) -> DebateState:
    if not isinstance(state, DebateState):
        raise MoothallError("errors.not_a_debate")
    return state
