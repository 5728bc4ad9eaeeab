"""Gets a motion for a topic, with as few model calls as will do."""

from bot.core.errors import MoothallError
from bot.core.events import Framed
from bot.engine.caller import Account, Caller
from bot.formats.rounds import framing, guided_framing
from bot.formats.rounds.state import DebateState

_ATTEMPTS = 2


async def frame(state: DebateState, caller: Caller, account: Account) -> Framed:
    topic, language = state.topic, state.language
    guided = (await caller.prepare()).is_guided_in(language)
    if not guided and framing.is_yes_no(topic, language):
        return framing.as_asked(topic, language)
    for _ in range(_ATTEMPTS):
        if guided:
            framed = guided_framing.from_claim(topic) or await _frame_guided(topic, caller, account)
        else:
            reply = await caller.call(account, "frame", framing.framing_request(topic, language))
            framed = framing.read_framing(reply.text)
        if framed:
            return framed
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
