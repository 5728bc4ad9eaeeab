"""Limits and commands that every format has. Each gives the event to log, or raises the reason why not."""

from bot.core.causes import Cause
from bot.core.errors import MoothallError, SetupError
from bot.core.events import Ended, Member, Paused
from bot.core.state import State

MAX_TOPIC = 300
MAX_CONTRIBUTION = 4000


def check_topic(topic: str) -> str:
    line = " ".join(topic.split())
    if not line:
        raise SetupError("errors.no_topic")
    if len(line) > MAX_TOPIC:
        raise SetupError("errors.long_topic", length=len(line), most=MAX_TOPIC)
    return line


def check_contribution(text: str) -> str:
    text = text.strip()
    if not text:
        raise MoothallError("errors.no_text")
    if len(text) > MAX_CONTRIBUTION:
        raise MoothallError("errors.long_text", length=len(text), most=MAX_CONTRIBUTION)
    return text


def require_open(state: State) -> None:
    if state.ended:
        raise MoothallError("errors.ended")


def end(state: State, by: Member | None, cause: Cause | None = None) -> Ended:
    require_open(state)
    return Ended(author=by, cause=cause, unanswered=tuple(state.pending))


def pause(state: State, by: Member | None) -> Paused:
    require_open(state)
    if state.paused:
        raise MoothallError("errors.already_paused")
    return Paused(author=by)
