"""What members' commands and the chair's lines mean. Each gives the event to log, or raises why not."""

import re
import unicodedata

from bot.core.cast import MAX_ROUNDS, Preset
from bot.core.controls import check_contribution, check_topic, require_open
from bot.core.errors import MoothallError, SetupError
from bot.core.events import Contributed, Event, Member, Restarted, Resumed
from bot.features.debate.events import Opened, Ordered, ThinkingRequested
from bot.features.debate.state import DebateState

MAX_ORDERS = 1000
_ONE_MORE = re.compile(r"\.|。|(?:(?:please )?continue(?:,? please)?|続けて(?:ください|下さい)?)[.。!]?")
_ROUNDS = re.compile(r"(\d{1,9}) ?(?:(?:more )?rounds?|more|ラウンド|回)?[.。]?")
_ORDER = re.compile(
    r"(?:(?:order|ｏｒｄｅｒ|命令)\s*[:：]|命令です(?!か(?!ら))[\s:：、。,.!！]*)(.*)",
    re.IGNORECASE | re.DOTALL,
)
# It cannot be undone, so a sentence that merely begins with these words is a comment.
_AFRESH = re.compile(
    r"(?:new debate|新たな議論(?:を始め(?:る|ます|ましょう|よう|て(?:ください)?))?)"
    r"(?:[\s.。!！:：]*|(?:\s*[:：\n]|[.。!！]| [-–—] | about |(?<![a-z])\s)\s*(.+))",
    re.IGNORECASE | re.DOTALL,
)


def check_rounds(rounds: int) -> int:
    if not 1 <= rounds <= MAX_ROUNDS:
        raise SetupError("errors.rounds", most=MAX_ROUNDS)
    return rounds


def addressee_in(text: str, preset: Preset) -> str:
    """The persona whose name opens the text, as in "Cautious, why?" or "@推進派 なぜ"."""
    opening = _normalised(text[:100])
    for persona in sorted(preset.cast, key=lambda persona: len(persona.name), reverse=True):
        name = _normalised(persona.name)
        same_word = "ァ-ヺー" if re.search("[ァ-ヺー]$", name) else "a-zà-ž0-9'’"
        # It may be pasted with its emoji, or in bold.
        if re.match(rf"[^\w\"“「>]{{0,6}}{re.escape(name)}(?![{same_word}])", opening):
            return persona.id
    return ""


def _normalised(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def resume(state: DebateState, by: Member | None, more: int | None, message_id: str = "") -> Resumed:
    """The event to go on. Without a number, it picks up where it was cut off, or adds the preset's rounds."""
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
    """The event for a standing order. Orders stay in every prompt, so there is room for only so many."""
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


def hear(state: DebateState, point: Contributed, in_control: bool) -> Event:
    # A practice turn comes just after the chair's question, and may well be sent as a reply to it.
    is_turn = point.author is not None and state.has_the_floor(point.author)
    addressee = ("" if is_turn else point.addressee) or addressee_in(point.text, state.preset)
    point = point.model_copy(update={"addressee": addressee})
    if state.preset.waits and in_control:
        return _from_the_chair(state, point)
    if not state.topic:
        raise MoothallError("errors.topic_erased" if state.began_at == 1 else "chair.needs_topic")
    return point


def _from_the_chair(state: DebateState, line: Contributed) -> Event:
    text = line.text.strip()
    folded = _normalised(text)
    if afresh := _AFRESH.fullmatch(text):
        return _restart(line, check_topic(afresh[1]) if afresh[1] else "")
    if not state.topic and state.began_at > 1:
        if _ROUNDS.fullmatch(folded) or _ORDER.fullmatch(text):
            raise MoothallError("chair.needs_topic")
        return _restart(line, check_topic(_last_topic(state) if _ONE_MORE.fullmatch(folded) else text))
    if _ONE_MORE.fullmatch(folded):
        # After a pause, the round that was cut off is that one more.
        cut_off = state.paused and state.rounds_done < state.rounds
        return resume(state, line.author, None if cut_off else 1, line.message_id)
    if rounds := _ROUNDS.fullmatch(folded):
        if not int(rounds[1]):
            raise MoothallError("errors.rounds", most=MAX_ROUNDS)
        return resume(state, line.author, min(int(rounds[1]), MAX_ROUNDS), line.message_id)
    if ordered := _ORDER.fullmatch(text):
        return order(state, line.author, ordered[1], line.message_id)
    return line.model_copy(update={"from_chair": True})


def _restart(line: Contributed, topic: str) -> Restarted:
    return Restarted(author=line.author, message_id=line.message_id, topic=topic)


def _last_topic(state: DebateState) -> str:
    events = (record.event for record in reversed(state.records))
    return next(
        (event.topic for event in events if isinstance(event, Opened | Restarted) and event.topic), ""
    )
