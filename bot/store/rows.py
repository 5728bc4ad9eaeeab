"""Converts headers and events to and from database rows."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import fields
from functools import cache, reduce
from operator import or_
from typing import Annotated, Any, TypeVar

from pydantic import Field, TypeAdapter, ValidationError

from bot.core.discussion import Header, Place
from bot.core.errors import StoreError
from bot.core.events import EVENT_VERSION, Authored, Event, Opening, Record
from bot.core.feature import event_classes
from bot.store.schema import discussions

T = TypeVar("T")

# A header's fields, in their order, with those of its place in the second position.
_NAMES = [field.name for field in (*fields(Header)[:1], *fields(Place), *fields(Header)[2:])]
HEADER = discussions.c[tuple(_NAMES)]


def header_from(row: Sequence[Any]) -> Header:
    """Build a header from a row that starts with the `HEADER` columns."""
    return Header(row[0], Place(*row[1:5]), *row[5 : len(HEADER)])


def to_json(value: object) -> str:
    # Pydantic's own encoder raises on a lone surrogate, and turns NaN into a null that it cannot read back.
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def from_json(adapter: TypeAdapter[T], body: str) -> T:
    with suppress(ValidationError):  # It quotes its input, so it must not be chained.
        return adapter.validate_json(body)
    raise StoreError("store.unreadable")


def event_from(version: int, body: str) -> Event:
    if version > EVENT_VERSION:
        raise StoreError("store.newer_event", found=version, known=EVENT_VERSION)
    return from_json(_adapter(event_classes()), body)


@cache
def _adapter(classes: tuple[type[Event], ...]) -> TypeAdapter[Event]:
    any_event: Any = reduce(or_, classes)
    return TypeAdapter(Annotated[any_event, Field(discriminator="kind")])


def drafts_from(version: int, lines: str) -> tuple[Event, ...]:
    return tuple(event_from(version, line) for line in lines.split("\n") if line)


def author_of(event: Event) -> str:
    return event.author.id if isinstance(event, Authored) and event.author else ""


def event_columns(event: Event) -> dict[str, Any]:
    return {"version": EVENT_VERSION, "author": author_of(event), "body": to_json(event.model_dump())}


def draft_columns(drafts: Sequence[Event]) -> dict[str, Any]:
    lines = "\n".join(to_json(draft.model_dump()) for draft in drafts)
    return {"drafts_version": EVENT_VERSION, "drafts": lines}


def opening_columns(first: Record) -> dict[str, Any]:
    if first.seq != 1 or not isinstance(first.event, Opening):
        raise ValueError("a log starts with Opening, at 1")
    return {"format": first.event.format, "title": first.event.topic, "starter": author_of(first.event)}
