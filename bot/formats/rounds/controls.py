"""What members' commands mean: each gives the event to log, or raises the reason why not."""

import re
import unicodedata

from bot.core.cast import MAX_ROUNDS, Preset
from bot.core.errors import MoothallError, SetupError
from bot.core.events import Ended, Member, Ordered, Paused, Resumed, ThinkingRequested
from bot.core.state import State

MAX_TOPIC = 300
MAX_CONTRIBUTION = 4000
MAX_ORDERS = 1000


def check_rounds(rounds: int) -> int:
    if not 1 <= rounds <= MAX_ROUNDS:
        raise SetupError("errors.rounds", most=MAX_ROUNDS)
    return rounds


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


def addressee_in(text: str, preset: Preset) -> str:
    """The persona whose name opens the text, as in "Cautious, why?" or "@推進派 なぜ"."""
    opening = _fold(text[:100]).lstrip("@")
    for persona in sorted(preset.speakers, key=lambda persona: len(persona.name), reverse=True):
        if re.match(rf"{re.escape(_fold(persona.name))}(?![a-z0-9'’])", opening):
            return persona.id
    return ""


def _fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def require_open(state: State) -> None:
    if state.ended:
        raise MoothallError("errors.ended")


def stop(state: State, by: Member | None) -> Ended:
    require_open(state)
    return Ended(author=by, unanswered=tuple(state.pending))


def pause(state: State, by: Member | None) -> Paused:
    require_open(state)
    if state.paused:
        raise MoothallError("errors.already_paused")
    return Paused(author=by)


def resume(state: State, by: Member | None, more: int | None, message_id: str = "") -> Resumed:
    """Without a number: pick up where it was cut off, or else add the preset's rounds."""
    if not state.topic:
        raise MoothallError("errors.topic_erased" if state.began_at == 1 else "chair.needs_topic")
    if more is not None:
        check_rounds(more)
    elif state.status == "running":
        raise MoothallError("errors.already_running")
    elif state.status == "paused" or not state.rested:
        more = 0
    else:
        more = state.preset.rounds
    if more and state.rounds >= MAX_ROUNDS and state.status in ("running", "resting"):
        raise MoothallError("errors.last_round", most=MAX_ROUNDS)
    return Resumed(author=by, message_id=message_id, rounds=min(state.rounds + more, MAX_ROUNDS))


def order(state: State, by: Member | None, text: str, message_id: str = "") -> Ordered:
    """Orders stay in every prompt, so there is room for only so many."""
    require_open(state)
    text = " ".join(check_contribution(text).split())
    if (length := len(text) + sum(map(len, state.orders))) > MAX_ORDERS:
        raise MoothallError("chair.orders_full", length=length, most=MAX_ORDERS)
    return Ordered(author=by, message_id=message_id, text=text)


def reveal_thinking(state: State, by: Member | None) -> ThinkingRequested:
    require_open(state)
    number = state.rounds_begun + 1
    if number > MAX_ROUNDS:
        raise MoothallError("errors.last_round", most=MAX_ROUNDS)
    if number in state.thinking_rounds:
        raise MoothallError("errors.already_revealing", round=number)
    return ThinkingRequested(author=by, round=number)
