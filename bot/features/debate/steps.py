"""Carries out one debate's steps."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from bot.core.cast import Persona
from bot.core.errors import ModelError, MoothallError
from bot.core.events import Ended, Event, Noticed
from bot.core.language import Language
from bot.core.sources import Source
from bot.core.steps import Speak, Step
from bot.engine.caller import Account, Caller, Models
from bot.engine.dependencies import Dependencies
from bot.engine.questions import Questions
from bot.engine.service import Service
from bot.engine.source_index import find_sources
from bot.evidence.marks import without_marks
from bot.features.debate import chairing, framing
from bot.features.debate.events import Framed, Notes, Searched
from bot.features.debate.judging.judge import Judge
from bot.features.debate.judging.summary import summarise
from bot.features.debate.memory import earlier_debates, memory_prompt
from bot.features.debate.readings import Material, reading_budget, search_query
from bot.features.debate.rules import (
    AnswerFromReadings,
    CheckQuotations,
    Compare,
    Evaluate,
    FindSources,
    Frame,
    Summarise,
)
from bot.features.debate.state import DebateState
from bot.features.debate.statement.repetition import Said
from bot.features.debate.statement.writer import Writer, take_turn

_ATTEMPTS = 2


async def frame(state: DebateState, models: Models, account: Account) -> Framed:
    callers = [models.caller(speaker.model) for speaker in state.preset.speakers]
    if state.preset.has_sides:
        framed = await _motion(state.topic, state.language, callers[0], account)
    else:
        framed = framing.without_sides(state.topic)
    for caller in callers if state.references else ():
        # A model's window may be known only once it is prepared. One that is down is met at its turn.
        with suppress(ModelError):
            await caller.prepare()
    budget = min(reading_budget(caller.info, state.language) for caller in callers)
    is_academic = state.preset.has_sides and not framing.is_policy(framed.motion)
    return framed.model_copy(update={"academic": is_academic, "reading_tokens": budget})


async def _motion(topic: str, language: Language, caller: Caller, account: Account) -> Framed:
    if language == "en" and (stated := framing.from_claim(topic)):
        return stated
    guided = (await caller.prepare()).is_guided_in(language)
    for _ in range(_ATTEMPTS):
        if guided:
            framed = await _frame_guided(topic, caller, account)
        else:
            reply = await caller.call(account, "frame", framing.framing_request(topic, language))
            framed = framing.read_framing(topic, language, reply.text)
        if framed:
            return framed
        if not guided and framing.is_yes_no(topic, language):
            return framing.as_asked(topic, language)
    raise MoothallError("errors.not_framed")


async def _frame_guided(topic: str, caller: Caller, account: Account) -> Framed | None:
    question = topic
    if not framing.is_yes_no(topic, "en"):
        question = (await caller.call(account, "frame", framing.question_request(topic))).text.strip()
    readings = framing.readings(question)
    if len(readings) < 2:
        return next(iter(readings.values()), None)
    reply = await caller.call(account, "frame", framing.reading_request(question, tuple(readings)))
    return readings.get(reply.text.strip())


class DebateSteps:
    def __init__(self, service: Service, deps: Dependencies, judge: Judge) -> None:
        self._service = service
        self._deps = deps
        self._judge = judge
        self._material = Material()
        self._said = Said()
        self._said_since = 1

    async def perform(
        self, state: DebateState, step: Step, account: Account, streams: bool
    ) -> Sequence[Event]:
        chair = self._deps.models.caller(state.chair.model)
        if isinstance(step, Speak) and state.framed and state.framed.earlier_debates:
            self._material.memory = memory_prompt(await self._earlier(state), state.language)
        match step:
            case Frame():
                framed = await frame(state, self._deps.models, account)
                from_channel = tuple(seq for seq, added in state.references.items() if added.from_channel)
                known = {"earlier_debates": len(await self._earlier(state)), "channel_readings": from_channel}
                return (framed.model_copy(update=known),)
            case FindSources():
                return await asyncio.gather(*(self._search(state, s, step.round) for s in step.speakers))
            case CheckQuotations():
                return (await chairing.check_quotations(state, step.point, chair, self._material, account),)
            case AnswerFromReadings():
                return await self._answer_afterwards(state, step.point, chair, account)
            case Speak(turns=(turn,)) if state.preset.members_argue and turn.round:
                return (await chairing.question_sides(state, turn, chair, self._material, account),)
            case Speak():
                return await self._speak(state, step, account, streams)
            case Evaluate():
                return (await self._judge.evaluate(state, step, self._material, account),)
            case Compare():
                return (await self._judge.compare(state, self._material, account),)
            case Summarise():
                return (await summarise(self._deps, state, step, self._material, account),)
        raise TypeError(step)

    async def _answer_afterwards(
        self, state: DebateState, seq: int, chair: Caller, account: Account
    ) -> Sequence[Event]:
        """Draws on the channel's other readings too. One that is cited joins the log."""
        header, known = await self._service.header(state.id), {source.text for source in state.sources}
        found = (
            await self._service.channel_references(header.place, state.contributions[seq].text)
            if header
            else []
        )
        others = [added for added in found if added.text not in known]
        sources = [*state.sources, *(Source.of(added.document()) for added in others)]
        questions = Questions(sources, state.language, chair, account, self._material)
        answer = await chairing.answer_afterwards(state, seq, state.chair.id, questions)
        last_cited = max((citation.source for citation in answer.cited()), default=0)
        return (*others[: max(last_cited - len(state.sources), 0)], answer)

    async def _earlier(self, state: DebateState) -> list[Notes]:
        """The notes on the channel's earlier debates. A small model would only copy them, so it gets none."""
        models = [self._deps.models.caller(speaker.model).info for speaker in state.preset.speakers]
        header = await self._service.header(state.id)
        if header is None or all(model.small for model in models):
            return []
        return [notes for _, notes in await earlier_debates(self._service, header.place)]

    async def _search(self, state: DebateState, speaker: Persona, round_number: int) -> Searched:
        query = search_query(state, speaker)
        sources, failures = await find_sources(self._deps.search, query, state.language)
        return Searched(
            speaker=speaker.id, round=round_number, query=query.text, sources=sources, failures=failures
        )

    async def _speak(
        self, state: DebateState, step: Speak, account: Account, streams: bool
    ) -> Sequence[Event]:
        models, library, said = (
            self._deps.models,
            await self._material.library(state.sources),
            self._recall(state),
        )
        has_one_model = len({models.caller(speaker.model) for speaker in state.preset.speakers}) == 1
        writers = (
            Writer(
                state,
                turn,
                models.caller(turn.speaker.model),
                account,
                self._material,
                library,
                said,
                streams and not index,
                has_one_model,
            )
            for index, turn in enumerate(step.turns)
        )
        outcomes = await asyncio.gather(*map(take_turn, writers), return_exceptions=True)
        # What is paid for is kept. A turn that failed beside it is simply due again.
        events = [event for outcome in outcomes if isinstance(outcome, list) for event in outcome]
        if not events:
            raise next(outcome for outcome in outcomes if isinstance(outcome, BaseException))
        notice, end = (
            [event for event in events if isinstance(event, kind)][:1] for kind in (Noticed, Ended)
        )
        return (*notice, *(event for event in events if not isinstance(event, Noticed | Ended)), *end)

    def _recall(self, state: DebateState) -> Said:
        if self._said_since != state.began_at:
            self._said, self._said_since = Said(), state.began_at
        for statement in state.statements[self._said.statements :]:
            self._said.add(without_marks(statement.text))
        return self._said
