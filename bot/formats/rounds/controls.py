"""A debate's own commands: each gives the event to log, or raises the reason why not."""

import re
import unicodedata

from bot.core.cast import MAX_ROUNDS, Preset
from bot.core.errors import MoothallError, SetupError
from bot.core.events import Member, Ordered, Resumed, ThinkingRequested
from bot.formats.controls import check_contribution, require_open
from bot.formats.rounds.state import DebateState

MAX_ORDERS = 1000


def check_rounds(rounds: int) -> int:
    if not 1 <= rounds <= MAX_ROUNDS:
        raise SetupError("errors.rounds", most=MAX_ROUNDS)
    return rounds


def addressee_in(text: str, preset: Preset) -> str:
    """The persona whose name opens the text, as in "Cautious, why?" or "@推進派 なぜ"."""
    opening = _fold(text[:100])
    for persona in sorted(preset.cast, key=lambda persona: len(persona.name), reverse=True):
        name = _fold(persona.name)
        same_word = "ァ-ヺー" if re.search("[ァ-ヺー]$", name) else "a-zà-ž0-9'’"
        # It may be pasted with its emoji, or in bold.
        if re.match(rf"[^\w\"“「>]{{0,6}}{re.escape(name)}(?![{same_word}])", opening):
            return persona.id
    return ""


def _fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def resume(state: DebateState, by: Member | None, more: int | None, message_id: str = "") -> Resumed:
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


def order(state: DebateState, by: Member | None, text: str, message_id: str = "") -> Ordered:
    """Orders stay in every prompt, so there is room for only so many."""
    require_open(state)
    text = " ".join(check_contribution(text).split())
    if (length := len(text) + sum(map(len, state.orders))) > MAX_ORDERS:
        raise MoothallError("chair.orders_full", length=length, most=MAX_ORDERS)
    return Ordered(author=by, message_id=message_id, text=text, starts_round=state.preset.waits)


def reveal_thinking(state: DebateState, by: Member | None) -> ThinkingRequested:
    require_open(state)
    number = state.rounds_begun + 1
    if number > MAX_ROUNDS:
        raise MoothallError("errors.last_round", most=MAX_ROUNDS)
    if number in state.thinking_rounds:
        raise MoothallError("errors.already_revealing", round=number)
    return ThinkingRequested(author=by, round=number)
