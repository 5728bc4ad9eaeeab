"""What a line means, from a member or from the person in the chair."""

import re
import unicodedata

from bot.core.cast import MAX_ROUNDS
from bot.core.errors import MoothallError
from bot.core.events import Contributed, Event, Opened, Restarted
from bot.formats.controls import check_topic
from bot.formats.rounds import controls
from bot.formats.rounds.state import DebateState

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


def hear(state: DebateState, point: Contributed, in_control: bool) -> Event:
    # A practice turn comes just after the chair's question, and may well be sent as a reply to it.
    is_turn = point.author is not None and state.has_the_floor(point.author)
    addressee = ("" if is_turn else point.addressee) or controls.addressee_in(point.text, state.preset)
    point = point.model_copy(update={"addressee": addressee})
    if state.preset.waits and in_control:
        return _from_the_chair(state, point)
    if not state.topic:
        raise MoothallError("errors.topic_erased" if state.began_at == 1 else "chair.needs_topic")
    return point


def _from_the_chair(state: DebateState, line: Contributed) -> Event:
    text = line.text.strip()
    folded = unicodedata.normalize("NFKC", text).casefold()
    if afresh := _AFRESH.fullmatch(text):
        return _restart(line, check_topic(afresh[1]) if afresh[1] else "")
    if not state.topic and state.began_at > 1:
        if _ROUNDS.fullmatch(folded) or _ORDER.fullmatch(text):
            raise MoothallError("chair.needs_topic")
        return _restart(line, check_topic(_last_topic(state) if _ONE_MORE.fullmatch(folded) else text))
    if _ONE_MORE.fullmatch(folded):
        # After a pause, the round that was cut off is that one more.
        cut_off = state.paused and state.rounds_done < state.rounds
        return controls.resume(state, line.author, None if cut_off else 1, line.message_id)
    if rounds := _ROUNDS.fullmatch(folded):
        if not int(rounds[1]):
            raise MoothallError("errors.rounds", most=MAX_ROUNDS)
        return controls.resume(state, line.author, min(int(rounds[1]), MAX_ROUNDS), line.message_id)
    if order := _ORDER.fullmatch(text):
        return controls.order(state, line.author, order[1], line.message_id)
    return line.model_copy(update={"from_chair": True})


def _restart(line: Contributed, topic: str) -> Restarted:
    return Restarted(author=line.author, message_id=line.message_id, topic=topic)


def _last_topic(state: DebateState) -> str:
    events = (record.event for record in reversed(state.records))
    return next(
        (event.topic for event in events if isinstance(event, Opened | Restarted) and event.topic), ""
    )
