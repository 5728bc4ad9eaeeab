"""Blanks members' words in a log. Order and control fields stay, so the discussion still folds."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from bot.core.echoes import GAP, Echoes, without_names
from bot.core.events import (
    Authored,
    Contributed,
    Evaluated,
    Event,
    Framed,
    Opened,
    Record,
    ReferenceAdded,
    Spoke,
)

# Every field in which a model can repeat a member.
_MODEL_TEXT: dict[type[Event], tuple[str, ...]] = {Spoke: ("text", "reasons"), Evaluated: ("problem",)}


def erase(records: Sequence[Record], chosen: Callable[[Authored], bool], topic: bool = False) -> list[Record]:
    """The records that change when the chosen events lose their author and words.

    Agents' word-for-word echoes of those words, and the authors' names, go too. With `topic`, a chosen
    opening also loses the topic and the motion made from it.
    """
    echoes = Echoes()
    events = []
    topic_erased = False
    for record in records:
        event = record.event
        if isinstance(event, Authored) and chosen(event):
            blanks: dict[str, object] = {"author": None}
            if isinstance(event, Contributed):
                echoes.add(event.text)
                blanks |= {"text": "", "link": ""}
            elif isinstance(event, ReferenceAdded) and event.message_id:
                # An attachment is part of the member's message, unlike a public page.
                echoes.add_document(event.text, _model_texts(records[record.seq :]))
                blanks |= {"title": "", "text": "", "url": ""}
            elif isinstance(event, Opened) and topic:
                echoes.add(event.topic)
                blanks["topic"], topic_erased = "", True
            event = event.model_copy(update=blanks)
        elif isinstance(event, Framed) and topic_erased:
            event = Framed(motion=GAP, position_for=GAP, position_against=GAP)
        else:
            event = _reworded(event, echoes.strip)
        echoes.allow(_standing_words(event))
        events.append(event)
    return _changed(records, list(_unnamed(records, events)))


def amend(records: Sequence[Record], seq: int, edited: Contributed) -> list[Record]:
    """The records that change when a contribution is edited: echoes of what was taken out go too."""
    *earlier, before = (record.event for record in records[:seq])
    assert isinstance(before, Contributed)
    echoes = Echoes()
    for event in (*earlier, edited):
        echoes.allow(_standing_words(event))
    echoes.add(before.text)
    later = (_reworded(record.event, echoes.strip) for record in records[seq:])
    return _changed(records, [*earlier, edited, *later])


def _unnamed(records: Sequence[Record], erased: Sequence[Event]) -> Iterator[Event]:
    """A name leaves the answers to an erased point, and all later text once its bearer has no point left."""
    points = {
        r.seq: r.event.author.name for r in records if isinstance(r.event, Contributed) and r.event.author
    }
    staying = {event.author.name for event in erased if isinstance(event, Contributed) and event.author}
    names = {seq: name for seq, name in points.items() if erased[seq - 1] != records[seq - 1].event}
    # A member called "AI" does not take the word out of a debate about it.
    subject = " ".join(_subject(record.event) for record in records)
    leaving = {name for name in set(names.values()) - staying if without_names(subject, [name]) == subject}
    may_be_named = False
    for event in erased:
        may_be_named |= isinstance(event, Contributed) and event.author is None
        answered = {names[seq] for seq in event.answers if seq in names} if isinstance(event, Spoke) else ()
        yield _reworded(event, partial(without_names, names={*answered, *(leaving if may_be_named else ())}))


def _changed(records: Sequence[Record], events: Sequence[Event]) -> list[Record]:
    return [replace(r, event=event) for r, event in zip(records, events, strict=True) if event != r.event]


def _reworded(event: Event, change: Callable[[str], str]) -> Event:
    fields = _MODEL_TEXT.get(type(event), ())
    return event.model_copy(update={f: change(getattr(event, f)) for f in fields}) if fields else event


def _model_texts(records: Sequence[Record]) -> Iterator[str]:
    return (getattr(r.event, field) for r in records for field in _MODEL_TEXT.get(type(r.event), ()))


def _subject(event: Event) -> str:
    if isinstance(event, Opened):
        return " ".join((event.topic, *(persona.name for persona in event.preset.cast)))
    if isinstance(event, Framed):
        return f"{event.motion} {event.position_for} {event.position_against}"
    return ""


def _standing_words(event: Event) -> str:
    return event.text if isinstance(event, Spoke | Contributed) else _subject(event)
