"""A debate's events as posts."""

from collections.abc import Sequence
from functools import partial

from bot.core.cast import MAX_ROUNDS
from bot.core.events import (
    Authored,
    Cause,
    Ended,
    Evaluated,
    Framed,
    Noticed,
    Ordered,
    Passed,
    Paused,
    Record,
    ReferenceAdded,
    Restarted,
    Rested,
    Resumed,
    Searched,
    Spoke,
    ThinkingRequested,
)
from bot.core.language import shorten
from bot.core.state import State
from bot.views.evaluation import evaluation_post
from bot.views.opening import opening_card
from bot.views.post import Button, Card, Line, Post, notice
from bot.views.sources import footnotes
from bot.views.strings import say

_QUOTE_LENGTH = {"en": 80, "ja": 40}
_PREVIEW_LENGTH = {"en": 280, "ja": 140}
_MOST_UNANSWERED = 10


def post_for(state: State, record: Record, how_to_join: str = "") -> Post | None:
    """None for an event that shows nothing, or that members wrote themselves."""
    text = partial(say, state.language)
    match event := record.event:
        case Framed():
            return opening_card(state, event, how_to_join)
        case Spoke():
            return _statement(state, event)
        case Evaluated():
            return evaluation_post(state, event)
        case ReferenceAdded() if event.text:
            return _reference(state, record.seq, event)
        case Passed():
            name = state.preset.persona(event.speaker).name
            line = Line(text("debate.passed", name=name, cause=tell(state, event.cause)))
            return Post((line, *_unanswered(state, event.answers)))
        case Searched() if record.seq == state.first_failed_search:
            causes = " ".join(tell(state, failure) for failure in event.failures)
            return Post((Line(text("sources.search_failed", causes=causes), "note"),))
        case Ordered() if event.text:
            return notice(text("chair.ordered", name=author_name(state, event), text=event.text))
        case Restarted():
            return notice(text("chair.afresh" if event.topic else "chair.needs_topic"))
        case ThinkingRequested():
            return notice(text("debate.thinking", name=author_name(state, event), round=event.round))
        case Paused():
            buttons = _button(state, "continue", primary=True), _button(state, "stop")
            return notice(_halt(state, "paused", event), *buttons)
        case Resumed() if not state.preset.waits:
            return notice(text("debate.resumed", name=author_name(state, event), rounds=event.rounds))
        case Rested():
            return _rest(state, event.rounds)
        case Ended():
            return Post((Line(_halt(state, "ended", event)), *_unanswered(state, event.unanswered)))
        case Noticed():
            return notice(tell(state, event.cause))
        case _:
            return None


def statement_head(
    state: State, round_number: int, answers: Sequence[int], searched: bool = False
) -> tuple[Line, ...]:
    """What stands above a statement's own words, known before they are written."""
    quotes = _quotes(state, answers)
    if not round_number:
        return quotes
    focus = state.preset.focus_of(round_number).title
    heading = say(state.language, "debate.round", round=round_number, focus=focus)
    return (Line(f"{heading} 🔍" if searched else heading, "note"), *quotes)


def tell(state: State, cause: Cause) -> str:
    return say(state.language, cause.key, **cause.values)


def author_name(state: State, event: Authored) -> str:
    return event.author.name if event.author else say(state.language, "debate.someone")


def _statement(state: State, statement: Spoke) -> Post:
    text, speaker = partial(say, state.language), state.preset.persona(statement.speaker)
    lines = [
        *statement_head(state, statement.round, statement.answers, statement.searched),
        Line(statement.text),
        *footnotes(state, statement),
    ]
    if statement.invites:
        lines.append(Line(text("debate.invitation"), "note"))
    card = None
    if statement.reasons or statement.round in state.thinking_rounds:
        reasons = statement.reasons or text("debate.no_reasons")
        card = Card(text("debate.reasons"), (Line(reasons),), speaker.colour)
    return Post(tuple(lines), speaker, card)


def _rest(state: State, rounds: int) -> Post:
    text, area = partial(say, state.language), "chair" if state.preset.waits else "debate"
    more = min(state.preset.rounds, MAX_ROUNDS - rounds)
    label = text("chair.button_more") if more == 1 else text("debate.button_more", rounds=more)
    offer = [Button("continue", label, primary=True)] if more else []
    return notice(text(f"{area}.rested", rounds=rounds), *offer, Button("stop", text("debate.button_finish")))


def _reference(state: State, seq: int, added: ReferenceAdded) -> Post:
    length = _PREVIEW_LENGTH[state.language]
    credit = say(
        state.language,
        "debate.reference",
        number=state.source_numbers[seq][0],
        name=author_name(state, added),
    )
    preview = Line(shorten(added.text[: length * 4].removeprefix(added.title), length))
    return Post(card=Card(f"📎 {added.title}", (preview, Line(credit, "note")), url=added.url))


def _halt(state: State, kind: str, event: Paused | Ended) -> str:
    if event.cause:
        return say(state.language, f"debate.{kind}", cause=tell(state, event.cause))
    return say(state.language, f"debate.{kind}_by", name=author_name(state, event))


def _unanswered(state: State, points: Sequence[int]) -> tuple[Line, ...]:
    quotes = _quotes(state, points)
    if len(quotes) > _MOST_UNANSWERED:
        quotes = (*quotes[:_MOST_UNANSWERED], Line(f"… +{len(quotes) - _MOST_UNANSWERED}"))
    return (Line(say(state.language, "debate.unanswered")), *quotes) if quotes else ()


def _quotes(state: State, points: Sequence[int]) -> tuple[Line, ...]:
    lines = []
    for point in (state.contributions[seq] for seq in points):
        if point.text:
            excerpt = shorten(point.text, _QUOTE_LENGTH[state.language])
            quote = say(state.language, "debate.quote", name=author_name(state, point), text=excerpt)
            lines.append(Line(quote, "quote", point.link))
    return tuple(lines)


def _button(state: State, action: str, primary: bool = False) -> Button:
    return Button(action, say(state.language, f"debate.button_{action}"), primary)
