"""Any discussion's events, as posts and as JSON Lines."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from bot.core.causes import Cause
from bot.core.events import (
    Authored,
    Contributed,
    Ended,
    Noticed,
    Opening,
    Paused,
    Record,
    ReferenceAdded,
    Resumed,
)
from bot.core.feature import format_of, formats
from bot.core.language import shorten
from bot.core.state import State
from bot.views.post import Button, Card, Line, Post, notice, plain_text
from bot.views.strings import say

_QUOTE_LENGTH = {"en": 80, "ja": 40}
_PREVIEW_LENGTH = {"en": 70, "ja": 40}
_MOST_UNANSWERED = 10


def common_post(state: State, record: Record, area: str) -> Post | None:
    """The post for an event that all formats share, in the words of the format's strings file, `area`."""
    match event := record.event:
        case ReferenceAdded() if event.text:
            return _reference(state, record.seq, event)
        case Paused():
            go_on = Button("continue", say(state.language, "debate.button_continue"), primary=True)
            stop = Button("stop", say(state.language, "debate.button_stop"))
            return notice(_halt(state, f"{area}.paused", event), go_on, stop)
        case Resumed():
            return notice(
                say(state.language, f"{area}.resumed", name=author_name(state, event), rounds=event.rounds)
            )
        case Ended():
            return Post((Line(_halt(state, f"{area}.ended", event)), *unanswered(state, event.unanswered)))
        case Noticed():
            return notice(cause_text(state.language, event.cause))
        case _:
            return None


def common_line(state: State, record: Record, post: Post | None) -> dict[str, Any] | None:
    match event := record.event:
        case Contributed():
            return {"speaker": author_name(state, event), "text": event.text, "intent": event.intent}
        case ReferenceAdded():
            return {"speaker": author_name(state, event), "text": event.title, "url": event.url}
        case _:
            return {"kind": "notice", "event": event.kind, "text": plain_text(post)} if post else None


def cause_text(language: str, cause: Cause | None) -> str:
    """A cause's message, or its key if a later release has dropped or changed the string that it names."""
    if cause is None:
        return ""
    try:
        return say(language, cause.key, **cause.values)
    except KeyError:
        return cause.key


def author_name(state: State, event: Authored) -> str:
    return event.author.name if event.author else say(state.language, "debate.someone")


def where_text_goes(language: str, recipients: Sequence[str]) -> str:
    key = "debate.sent_to" if recipients else "debate.stays_local"
    return say(language, key, recipients=", ".join(recipients))


def what_is_searched(language: str, services: Sequence[str]) -> list[str]:
    return [say(language, "sources.searched", services=", ".join(services))] if services else []


def unanswered(state: State, points: Sequence[int]) -> tuple[Line, ...]:
    lines = quotes(state, points)
    if len(lines) > _MOST_UNANSWERED:
        lines = (*lines[:_MOST_UNANSWERED], Line(f"… +{len(lines) - _MOST_UNANSWERED}"))
    return (Line(say(state.language, "debate.unanswered")), *lines) if lines else ()


def quotes(state: State, points: Sequence[int], seen: int | None = None) -> tuple[Line, ...]:
    return tuple(quote_of(state, [seq], seen) for seq in points if state.contributions[seq].text)


def quote_of(state: State, like_points: Sequence[int], seen: int | None = None) -> Line:
    """The first of some like points. `seen` is how much of the log their answer was written from."""
    text, point = partial(say, state.language), state.contributions[like_points[0]]
    name, others = author_name(state, point), len(like_points) - 1
    name = text("debate.and_others", name=name, count=others) if others else name
    quote = text("debate.quote", name=name, text=shorten(point.text, _QUOTE_LENGTH[state.language]))
    is_changed = seen is not None and point.edited_after > seen
    return Line(
        text("debate.edited_since", quote=quote) if is_changed else quote, "quote", point.link, like_points[0]
    )


def _reference(state: State, seq: int, added: ReferenceAdded) -> Post:
    length, [number] = _PREVIEW_LENGTH[state.language], state.source_numbers[seq]
    key = "debate.channel_reference" if added.from_channel else "debate.reference"
    credit = say(state.language, key, number=number, name=author_name(state, added))
    preview = Line(shorten(added.text[: length * 4].removeprefix(added.title), length))
    warnings = (Line(f"⚠ {cause_text(state.language, each)}", "note") for each in added.warnings)
    return Post(card=Card(f"📎 {added.title}", (preview, *warnings, Line(credit, "note")), url=added.url))


def _halt(state: State, key: str, event: Paused | Ended) -> str:
    if event.cause:
        return say(state.language, key, cause=cause_text(state.language, event.cause))
    return say(state.language, f"{key}_by", name=author_name(state, event))


def post_for(state: State, record: Record, how_to_join: str = "") -> Post | None:
    """An event's post; None for one that shows nothing, or that members wrote themselves."""
    return format_of(state).post(state, record, how_to_join)


def json_line(state: State, record: Record) -> dict[str, Any] | None:
    """An event as the line that `--json` prints. Programs rely on these fields."""
    fields = format_of(state).json_fields(state, record) or common_line(
        state, record, post_for(state, record)
    )
    if fields is None:
        return None
    return {
        "discussion": state.id,
        "seq": record.seq,
        "kind": record.event.kind,
        "speaker": "Moothall",
    } | fields


def progress(language: str, state: State) -> str:
    return format_of(state).progress(language, state)


def announcement_text(opening: Opening) -> str:
    text = partial(say, opening.language)
    name = opening.author.name if opening.author else text("debate.someone")
    return text(
        f"{formats()[opening.format].strings}.opened", name=name, topic=opening.topic or text("debate.erased")
    )
