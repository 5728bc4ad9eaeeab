"""A debate's events as posts."""

from collections.abc import Sequence
from functools import partial

from bot.core.cast import MAX_ROUNDS, Persona
from bot.core.events import (
    Authored,
    Cause,
    Ended,
    Evaluated,
    Framed,
    Noticed,
    Passed,
    Paused,
    Record,
    ReferenceAdded,
    Rested,
    Resumed,
    Spoke,
    ThinkingRequested,
)
from bot.core.language import shorten
from bot.core.state import State
from bot.views.evaluation import evaluation_post
from bot.views.post import Button, Card, Line, Post, display_name, notice
from bot.views.strings import say

_QUOTE_LENGTH = {"en": 80, "ja": 40}
_PREVIEW_LENGTH = {"en": 280, "ja": 140}
_MOST_UNANSWERED = 10


def post_for(state: State, record: Record, how_to_join: str = "") -> Post | None:
    """None for an event that shows nothing, or that members wrote themselves."""
    text = partial(say, state.language)
    match event := record.event:
        case Framed():
            return _opening_card(state, event, how_to_join)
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
        case ThinkingRequested():
            return notice(text("debate.thinking", name=author_name(state, event), round=event.round))
        case Paused():
            buttons = _button(state, "continue", primary=True), _button(state, "stop")
            return notice(_halt(state, "paused", event), *buttons)
        case Resumed():
            return notice(text("debate.resumed", name=author_name(state, event), rounds=event.rounds))
        case Rested():
            more = min(state.preset.rounds, MAX_ROUNDS - event.rounds)
            offer = (
                [Button("continue", text("debate.button_more", rounds=more), primary=True)] if more else []
            )
            finish = Button("stop", text("debate.button_finish"))
            return notice(text("debate.rested", rounds=event.rounds), *offer, finish)
        case Ended():
            return Post((Line(_halt(state, "ended", event)), *_unanswered(state, event.unanswered)))
        case Noticed():
            return notice(tell(state, event.cause))
        case _:
            return None


def statement_head(state: State, round_number: int, answers: Sequence[int]) -> tuple[Line, ...]:
    """What stands above a statement's own words, known before they are written."""
    quotes = _quotes(state, answers)
    if not round_number:
        return quotes
    focus = state.preset.focus_of(round_number).title
    return (Line(say(state.language, "debate.round", round=round_number, focus=focus), "note"), *quotes)


def where_text_goes(language: str, recipients: Sequence[str]) -> str:
    return say(
        language, "debate.sent_to" if recipients else "debate.stays_local", recipients=", ".join(recipients)
    )


def tell(state: State, cause: Cause) -> str:
    return say(state.language, cause.key, **cause.values)


def author_name(state: State, event: Authored) -> str:
    return event.author.name if event.author else say(state.language, "debate.someone")


def _opening_card(state: State, framed: Framed, how_to_join: str) -> Post:
    text, opened = partial(say, state.language), state.opened
    lines = [Line(_cast_line(state, framed, persona)) for persona in state.preset.cast]
    lines += [Line(text("debate.rounds", rounds=opened.rounds)), Line("")]
    if how_to_join:
        lines.append(Line(how_to_join))
    lines.append(Line(where_text_goes(state.language, opened.recipients)))
    if opened.small_model:
        lines.append(Line(text("debate.small_model")))
    buttons = tuple(_button(state, action) for action in ("thinking", "pause", "stop"))
    return Post(card=Card(framed.motion, tuple(lines)), buttons=buttons)


def _cast_line(state: State, framed: Framed, persona: Persona) -> str:
    position = {"for": framed.position_for, "against": framed.position_against}.get(persona.role, "")
    # "The answer is yes: <the question>" is for the model; members have the question above.
    if framed.motion in position and framed.motion != position:
        position = ""
    return say(
        state.language,
        "debate.cast_line_position" if position else "debate.cast_line",
        role=say(state.language, f"debate.role_{persona.role}"),
        name=display_name(persona),
        position=position,
    )


def _statement(state: State, statement: Spoke) -> Post:
    text, speaker = partial(say, state.language), state.preset.persona(statement.speaker)
    lines = [*statement_head(state, statement.round, statement.answers), Line(statement.text)]
    if statement.invites:
        lines.append(Line(text("debate.invitation"), "note"))
    card = None
    if statement.round in state.thinking_rounds:
        reasons = statement.reasons or text("debate.no_reasons")
        card = Card(text("debate.reasons"), (Line(reasons),), speaker.colour)
    return Post(tuple(lines), speaker, card)


def _reference(state: State, seq: int, added: ReferenceAdded) -> Post:
    length = _PREVIEW_LENGTH[state.language]
    credit = say(
        state.language,
        "debate.reference",
        number=list(state.references).index(seq) + 1,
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
