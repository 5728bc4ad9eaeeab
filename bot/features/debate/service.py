"""What people can do with a debate: start it, direct it, vote, take a side and ask for feedback."""

import logging
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from functools import partial
from hashlib import sha256

from bot.core.cast import Level
from bot.core.causes import Cause, Finding, finding
from bot.core.controls import check_topic
from bot.core.discussion import Header, Place, message_links
from bot.core.echoes import GAP
from bot.core.errors import PROMPT_FAULTS, CapError, ModelError, MoothallError, SetupError, StoreError
from bot.core.events import Event, Member, Record, Statement
from bot.core.language import Language
from bot.core.model import ModelRequest
from bot.core.state import State
from bot.core.steps import Speak
from bot.engine.caller import Account, Caller
from bot.engine.dependencies import Dependencies
from bot.engine.discussions import Actor, recipients_of, require_language
from bot.engine.service import FeatureService, Service
from bot.engine.sessions import Sessions
from bot.evidence.library import Library
from bot.features.debate import controls, practice, rules
from bot.features.debate.events import Opened, Side, Stance, VoteRound
from bot.features.debate.judging import feedback
from bot.features.debate.judging.feedback import Feedback
from bot.features.debate.judging.judge import Judge
from bot.features.debate.memory import earlier_debates
from bot.features.debate.readings import Material
from bot.features.debate.state import DebateState
from bot.features.debate.steps import DebateSteps

log = logging.getLogger(__name__)
DEFAULT_PRESET = "panel"
_REPLIES_KEPT = 200


class Debates(FeatureService):
    def __init__(self, service: Service, sessions: Sessions, deps: Dependencies) -> None:
        super().__init__(service, sessions, deps)
        self.judge = Judge(deps.models, deps.store.key_values)

    def steps(self) -> DebateSteps:
        return DebateSteps(self._service, self._deps, self.judge)

    async def open_questions(self, place: Place) -> list[str]:
        """What the channel's latest debates left open, and none has taken up since."""
        earlier = [notes for _, notes in await earlier_debates(self._service, place)]
        debated = {notes.motion for notes in earlier}
        return list(
            dict.fromkeys(
                q for notes in earlier for q in notes.questions if q not in debated and GAP not in q
            )
        )

    async def check_judge(self, server: str, language: Language) -> Finding:
        language = "en" if self._deps.judge.info.english_only else language
        preset = await self._deps.presets.preset(DEFAULT_PRESET, language)
        opened = Opened(topic="", language=language, preset=preset, rounds=preset.rounds, history_depth=0)
        state, model = DebateState("", Record(1, 0, opened)), self._deps.judge.info.name
        if reliable := await self.judge.is_reliable(state, Account(server=server), afresh=True):
            return finding("ok", "doctor.judge", model=model)
        key = "doctor.judge_unreadable" if reliable is None else "doctor.judge_failed"
        return finding("warning", key, model=model)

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
        """Builds the opening event, with every check that can refuse it, before any thread or model call."""
        deps, topic = self._deps, check_topic(topic)
        settings = await deps.policies.settings(server)
        language = await self._discussions.language(server, topic, language, locale)
        server_cast = partial(self._service.personas.cast, server)
        cast = await deps.presets.preset(preset or settings.preset or DEFAULT_PRESET, language, server_cast)
        if cast.members_argue and not server:
            raise SetupError("members.needs_discord")
        if needs_sides and not (preset or cast.has_sides):
            cast = await deps.presets.preset(DEFAULT_PRESET, language)
        speakers = {speaker.id: deps.models.caller(speaker.model).info for speaker in cast.speakers}
        models = speakers | ({cast.judge.id: deps.models.judge(cast.judge.model).info} if cast.judge else {})
        require_language(language, models.values())
        searches = not readings_only and (cast.search_first or cast.search_every > 0)
        opened = Opened(
            author=starter,
            topic=topic,
            language=language,
            preset=cast,
            rounds=cast.rounds if rounds is None else controls.check_rounds(rounds),
            history_depth=deps.defaults.history_depth,
            recipients=recipients_of(models.values()),
            small_model=any(model.small for model in speakers.values()),
            models={persona: model.name for persona, model in models.items()},
            search=deps.search.names if searches else (),
            grounded=searches and deps.defaults.grounding,
            # Outside a server there is one person, and so never a count to show.
            votes=bool(server) and cast.has_sides,
            level=level,
            checks_members=True,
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
        """Asks for the agents' reasons. Returns the round that shows them, and whether it is on its way."""
        async with self._sessions.open(discussion) as session:
            number, step = as_debate(session.state).rounds_begun + 1, session.runner.step
            rounds = [turn.round for turn in step.turns] if isinstance(step, Speak) else []
            rounds += (draft.round for draft in session.log.drafts if isinstance(draft, Statement))
            # What was written ahead for that round has no reasons, so it is written again.
            redo = number in rounds
            await session.submit(lambda s: controls.reveal_thinking(as_debate(s), by), redo=redo)
            state = as_debate(session.state)
            number = max(state.thinking_rounds)
            return number, state.status == "running" and number <= state.rounds

    async def close_idle(self, front: str, servers: Collection[str], hours: float) -> None:
        """Ends debates that have rested or been paused for `hours`, as if their starters had."""
        before = self._deps.clock.now() - hours * 3600
        cause = Cause(key="recap.idle", values={"hours": hours})

        def decide(state: State) -> Event | None:
            if state.status not in ("resting", "paused") or state.records[-1].at >= before:
                return None
            return rules.end(as_debate(state), None, cause)

        for discussion in await self._deps.store.catalogue.idle(front, servers, before):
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


class Participation(FeatureService):
    def __init__(self, service: Service, sessions: Sessions, deps: Dependencies) -> None:
        super().__init__(service, sessions, deps)
        self._replies: dict[bytes, str] = {}
        self._coaching: set[str] = set()

    async def vote(self, discussion: str, by: Member, ballot: VoteRound, stance: Stance) -> bool:
        """Casts a vote. Returns whether the member has a first vote, without which no second counts."""

        def decide(state: State) -> Event | None:
            debate = as_debate(state)
            if debate.ended and (debate.closing.recap or not debate.ended.wrap_up):
                raise MoothallError("votes.closed")
            return debate.ballots.vote(by, ballot, stance)

        async with self._sessions.open(discussion) as session:
            await session.submit(decide)
            return as_debate(session.state).ballots.has_voted(by, "first")

    async def take_side(self, discussion: str, actor: Actor, side: Side | None, minutes: int | None) -> bool:
        """Takes a side, and returns whether a turn is coming. Someone in control resumes a resting debate."""
        async with self._sessions.open(discussion) as session:
            await session.submit(lambda s: practice.take_side(as_debate(s), actor.member, side, minutes))
            if side and session.state.status == "resting" and actor.controls(session.log.header.starter):
                await self._discussions.resume(discussion, actor)
            elif side and session.state.paused and session.state.paused.cause == practice.SIDE_EMPTY:
                await self._discussions.resume(discussion, replace(actor, manages=True))
            state = as_debate(session.state)
            return side is not None and state.status == "running" and practice.has_turn_left(state, side)

    async def end_turn(self, discussion: str, actor: Actor, turn: str = "") -> None:
        async with self._sessions.open(discussion) as session:
            in_control = actor.controls(session.log.header.starter)
            await session.submit(lambda s: practice.end_turn(as_debate(s), actor.member, in_control, turn))

    async def feedback(self, header: Header, state: State, member: Member) -> Feedback:
        """A member's feedback, never stored. Rules choose it if the model fails or is too small to judge."""
        debate = as_debate(state)
        exchange, caller = feedback.exchange_of(debate, member), self._deps.models.caller(debate.chair.model)
        account, library, reply = Account(header.id, header.place.server, members=(member.id,)), Library(), ""
        may_spend = not await self._discussions.allowance_error(header.place.server, member)
        with suppress(ModelError, CapError):
            if may_spend and debate.framed and not (info := await caller.prepare()).small:
                library, sources = await Material().for_review(debate, caller, account)
                request = feedback.feedback_request(debate, exchange, info.context_tokens, sources)
                reply = await self._ask(caller, account, member, request)
        return await self._linked(header, debate, feedback.read_feedback(debate, library, exchange, reply))

    async def _ask(self, caller: Caller, account: Account, member: Member, request: ModelRequest) -> str:
        """Asks for feedback. Replies are cached, so nobody can use up a debate's budget by asking again."""
        key = sha256(f"{account.discussion}{request.user}".encode(errors="replace")).digest()
        if key in self._replies:
            return self._replies[key]
        if member.id in self._coaching:
            raise MoothallError("feedback.on_its_way")
        self._coaching.add(member.id)
        try:
            reply = self._replies[key] = (await caller.call(account, "feedback", request)).text
        except ModelError as error:
            if error.fault not in PROMPT_FAULTS:
                raise
            reply = self._replies[key] = ""
        finally:
            self._coaching.discard(member.id)
        if len(self._replies) > _REPLIES_KEPT:
            del self._replies[next(iter(self._replies))]
        return reply

    async def _linked(self, header: Header, state: DebateState, given: Feedback) -> Feedback:
        if given.objection is None:
            return given
        if point := state.contributions.get(given.objection.seq):
            return replace(given, link=point.link)
        links = message_links(header.place, await self._deps.store.log.receipts(header.id))
        return replace(given, link=links.get(given.objection.seq, ""))
