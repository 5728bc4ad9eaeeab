"""Blanks members' words in a log. Order and control fields stay, so the discussion still folds."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from bot.core.echoes import Echoes, ways_to_name, without_names
from bot.core.events import (
    Authored,
    Contributed,
    Event,
    Opening,
    Record,
    ReferenceAdded,
    Restarted,
    Statement,
)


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
        is_chosen = isinstance(event, Authored) and chosen(event)
        if isinstance(event, Opening | Restarted):
            topic_erased = is_chosen and (topic or isinstance(event, Restarted))
            echoes.add(event.topic if topic_erased else "")
        if isinstance(event, Authored) and is_chosen:
            echoes.add(event.words())
            if isinstance(event, ReferenceAdded) and not event.erased().text:
                echoes.add_document(event.text, _model_texts(records[record.seq :]))
            event = event.erased()
        event = (event.without_topic() if topic_erased else event).reworded(echoes.strip)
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
    later = (_after_edit(record.event, before).reworded(echoes.strip) for record in records[seq:])
    return _changed(records, [*earlier, edited, *later])


def _after_edit(event: Event, before: Contributed) -> Event:
    """Erases what was made from the message's old words, such as the check of its quotations."""
    if isinstance(event, Authored) and not isinstance(event, ReferenceAdded):
        return event.erased() if event.message_id == before.message_id else event
    return event


def _unnamed(records: Sequence[Record], erased: Sequence[Event]) -> Iterator[Event]:
    """Strips a name from answers to an erased point, and from all later text once its bearer has no point."""
    points = {
        r.seq: r.event.author.name for r in records if isinstance(r.event, Contributed) and r.event.author
    }
    staying = {event.author.name for event in erased if isinstance(event, Contributed) and event.author}
    names = {seq: name for seq, name in points.items() if erased[seq - 1] != records[seq - 1].event}
    subject = " ".join(record.event.subject() for record in records)
    leaving = ways_to_name(names.values(), subject) - ways_to_name(staying)
    may_be_named = False
    for event in erased:
        may_be_named |= isinstance(event, Contributed) and event.author is None
        answered = (
            {names[seq] for seq in event.answers if seq in names} if isinstance(event, Statement) else ()
        )
        named = {*answered, *ways_to_name(answered, subject), *(leaving if may_be_named else ())}
        yield event.reworded(partial(without_names, names=named))


def _changed(records: Sequence[Record], events: Sequence[Event]) -> list[Record]:
    return [replace(r, event=event) for r, event in zip(records, events, strict=True) if event != r.event]


def _model_texts(records: Sequence[Record]) -> list[str]:
    texts = []

    def note(text: str) -> str:
        texts.append(text)
        return text

    for record in records:
        record.event.reworded(note)
    return texts


def _standing_words(event: Event) -> str:
    if isinstance(event, Statement):
        return event.text
    return f"{event.words()} {event.subject()}" if isinstance(event, Authored) else event.subject()
