"""Gets a motion for a topic, with as few model calls as will do."""

from contextlib import suppress

from bot.core.errors import ModelError, MoothallError
from bot.core.events import Framed
from bot.core.language import Language
from bot.engine.caller import Account, Caller
from bot.engine.models import Models
from bot.formats.rounds import framing, guided_framing
from bot.formats.rounds.reading import reading_budget
from bot.formats.rounds.state import DebateState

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
    if language == "en" and (stated := guided_framing.from_claim(topic)):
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
        question = (await caller.call(account, "frame", guided_framing.question_request(topic))).text.strip()
    readings = guided_framing.readings(question)
    if len(readings) < 2:
        return next(iter(readings.values()), None)
    reply = await caller.call(account, "frame", guided_framing.reading_request(question, tuple(readings)))
    return readings.get(reply.text.strip())
