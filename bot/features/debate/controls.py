"""What members' commands and the chair's lines mean. Each gives the event to log, or raises why not."""

import re
from collections import Counter

from bot.core.cast import MAX_ROUNDS
from bot.core.controls import check_contribution, check_topic, require_open
from bot.core.errors import MoothallError, SetupError
from bot.core.events import Contributed, Event, Intent, Member, Restarted, Resumed
from bot.core.language import length_of
from bot.evidence.terms import terms
from bot.features.debate import intent
from bot.features.debate.events import Opened, Ordered, ThinkingRequested
from bot.features.debate.intent import normalised
from bot.features.debate.state import DebateState

MAX_ORDERS = 1000
_RECENT_STATEMENTS = 6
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
    if state.preset.members_argue:
        raise MoothallError("members.no_thinking")
    number = state.rounds_begun + 1
    if number > MAX_ROUNDS:
        raise MoothallError("errors.last_round", most=MAX_ROUNDS)
    if number in state.thinking_rounds:
        raise MoothallError("errors.already_revealing", round=number)
    return ThinkingRequested(author=by, round=number)


def hear(state: DebateState, message: Contributed, in_control: bool) -> Event | None:
    if state.ended and message.link:
        return _question_afterwards(state, sort(state, message))
    if state.preset.waits and in_control:
        return _from_the_chair(state, message)
    if not state.topic:
        raise MoothallError("errors.topic_erased" if state.began_at == 1 else "chair.needs_topic")
    return sort(state, message)


def _question_afterwards(state: DebateState, message: Contributed) -> Contributed | None:
    """Once the debate is over only a question is heard. One on a reading needs none of the topic's words."""
    if message.intent == "point":
        return message if message.addressee or intent.is_question(message.text) else None
    readings = [added.text for added in state.references.values()]
    if (
        message.intent == "chat"
        and message.audience != "members"
        and intent.asks_about(message.text, readings)
    ):
        return message.model_copy(update={"intent": "point"})
    return None


def sort(state: DebateState, message: Contributed) -> Contributed:
    """The message with its intent, and with the agent that it speaks to, if any."""
    has_the_floor = message.author is not None and state.has_the_floor(message.author)
    named = intent.agent_addressed(message.text, state.agents, message.audience == "agents")
    # One member may well tell another what an agent has said.
    if intent.opens_with_a_name(message.text, _others(state, message)) and message.audience == "anyone":
        named, message = "", message.model_copy(update={"audience": "members"})
    # A member's turn comes just after the chair's question, and may well be sent as a reply to it.
    if has_the_floor:
        is_speech = length_of(message.text, state.language) > state.preset.max_length // 3
        addressee = "" if is_speech else named
    else:
        addressee = message.addressee or named
    sorted_ = message.model_copy(update={"addressee": addressee})
    return sorted_.model_copy(update={"intent": _intent(state, sorted_, bool(named), has_the_floor)})


def reread(state: DebateState, edited: Contributed) -> Contributed:
    """An edit can make a point of small talk. A point stays one, since it may have been answered."""
    return edited if edited.intent == "point" or edited.audience == "members" else sort(state, edited)


def without_answer(state: DebateState, event: Event) -> Event | None:
    """A point becomes chat. A side's turn, and small talk, cost nothing and stay as they are."""
    if not isinstance(event, Contributed):
        return None
    if event.intent != "point" or state.is_speech(event):
        return event
    return None if state.ended else event.model_copy(update={"intent": "chat", "audience": "members"})


def _intent(state: DebateState, message: Contributed, is_named: bool, has_the_floor: bool) -> Intent:
    text = message.text
    if message.audience == "agents":
        return "aside" if intent.is_noise(text) else "point"
    if message.addressee:
        found = intent.intent_to_agent(text)
        return "point" if is_named and found == "chat" else found
    if message.awaits_file and message.audience == "anyone" and intent.is_question(text):
        return "point"
    found = (intent.intent_in_turn if has_the_floor else intent.intent_in_room)(text, _subject(state))
    if message.from_chair and found == "chat" and message.audience == "anyone":
        return "point"
    # A speech may well be addressed to the other side.
    return "chat" if found == "point" and message.audience == "members" and not has_the_floor else found


def _others(state: DebateState, message: Contributed) -> set[str]:
    """The other members' names, but for any that begins with a word of the topic or of an agent's name."""
    names = {
        name for member, name in state.names.items() if not message.author or member != message.author.id
    }
    taken = set(terms(" ".join((state.topic, *(persona.name for persona in state.cast)))))
    return {name for name in names if taken.isdisjoint(terms(name)[:1])}


def _subject(state: DebateState) -> set[str]:
    """The terms of the question, and those that more than one recent statement has used."""
    used = Counter(term for said in state.statements[-_RECENT_STATEMENTS:] for term in set(terms(said.text)))
    names = terms(" ".join(persona.name for persona in state.cast))
    question = terms(f"{state.topic} {state.framed.subject() if state.framed else ''}")
    return {*question, *(term for term, count in used.items() if count > 1)}.difference(names)


def _from_the_chair(state: DebateState, line: Contributed) -> Event:
    text = line.text.strip()
    folded = normalised(text)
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
    comment = sort(state, line.model_copy(update={"from_chair": True}))
    # A chat's user expects a reply to whatever they send.
    return comment.model_copy(update={"intent": "point"}) if line.audience == "agents" else comment


def _restart(line: Contributed, topic: str) -> Restarted:
    return Restarted(author=line.author, message_id=line.message_id, topic=topic)


def _last_topic(state: DebateState) -> str:
    events = (record.event for record in reversed(state.records))
    return next(
        (event.topic for event in events if isinstance(event, Opened | Restarted) and event.topic), ""
    )
