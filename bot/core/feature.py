"""How a feature plugs in: the object that it registers, and how shared code finds it."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from bot import app
from bot.core import controls
from bot.core.causes import Cause
from bot.core.events import (
    COMMON_EVENTS,
    Contributed,
    Ended,
    Event,
    Member,
    Opening,
    Record,
    ReferenceAdded,
    Resumed,
)
from bot.core.state import State

if TYPE_CHECKING:
    from bot.config import Settings
    from bot.core.causes import Finding
    from bot.core.discussion import Place
    from bot.core.language import Language
    from bot.core.sources import Document, MadeFile, Upload
    from bot.core.steps import Step, Turn
    from bot.engine.dependencies import Resources
    from bot.engine.privacy import Change
    from bot.engine.runner import StepHandler
    from bot.engine.service import Service
    from bot.engine.sessions import Session
    from bot.views.exports.page import ExportContext
    from bot.views.post import Line, Post

S = TypeVar("S", bound=State)
Translate = Callable[[str], Awaitable[str]]
"""Puts a text into the other language, or gives "" if it cannot."""


async def _nothing(*_: object) -> None:
    pass


@dataclass(frozen=True, kw_only=True)
class Feature:
    """What a feature's `feature` module registers as `FEATURE`. Every hook is optional."""

    cogs: tuple[str, ...] = ()
    """Modules whose `setup` adds its Discord commands."""
    open_resource: Callable[[Settings], AbstractAsyncContextManager[object]] = lambda settings: nullcontext()
    """Opens something of its own that lasts as long as the process, found in `Resources` by its type."""
    check: Callable[[Service, str, Language], Awaitable[Finding | None]] = _nothing
    """Gives its line in the doctor's report for a server."""
    before_delivery: Callable[[Service, Place, State, Record], Awaitable[None]] = _nothing
    """Sees each event of every discussion. Delivery waits until it returns, so a call may be repeated."""
    readings: Callable[[Service, Place, str, Translate | None], Awaitable[Sequence[Document] | None]] = (
        _nothing
    )
    """The parts of a channel's readings that bear on a text; with no text, parts of the newest reading."""
    references: Callable[[Service, Place, str], Awaitable[Sequence[ReferenceAdded] | None]] = _nothing
    """What a discussion of that topic starts with in that place, besides its own references."""
    on_expire: Callable[[Service, float], Awaitable[None]] = _nothing
    """Erases what it keeps in Discord's servers that has not been used since that time."""
    on_forget: Callable[[Service, str], Awaitable[Cause | None]] = _nothing
    """Erases what it keeps about a member outside the logs, and says so if there was anything."""


@dataclass(frozen=True, kw_only=True)
class Format(Feature, Generic[S]):
    """A feature that is a kind of discussion."""

    name: str
    """The format's name, as its opening event stores it."""
    events: tuple[type[Event], ...]

    # Rules: pure functions of the state. Those that give an event raise a `MoothallError` to refuse.
    begin: Callable[[str, Record], S]
    next_step: Callable[[S], Step | None]
    """Chooses the next step. It is asked only while the discussion is neither paused nor ended."""
    hear: Callable[[S, Contributed, bool], Event | None] = lambda state, message, in_control: message
    """The event for a message, given whether its author may control the discussion."""
    resume: Callable[[S, Member | None, int | None], Resumed] = lambda state, by, more: Resumed(author=by)
    """The event for a member's request to go on, perhaps for some more rounds."""
    end: Callable[[S, Member | None, Cause | None], Ended] = controls.end
    """The event that ends it, at a member's request or for another cause."""
    wrap_up: Callable[[S], Step | None] = lambda state: None
    """The next step once it has ended."""

    payers: Callable[[S, Step], Iterable[Member | None]] = lambda state, step: [state.latest_author()]
    """The members whose daily allowance a step's model calls count towards."""

    handler: Callable[[Service], StepHandler[S]]
    """Makes the handler that carries out one discussion's steps."""

    # Views.
    strings: str = "debate"
    """The strings file that says how it is opened, paused, continued and ended."""
    post: Callable[[S, Record, str], Post | None]
    """Makes an event's post. The last argument is the front end's sentence on how to join."""
    json_fields: Callable[[S, Record], dict[str, Any] | None] = lambda state, record: None
    """Gives the fields of an event's JSON line; None leaves the event to `common_line`."""
    progress: Callable[[str, S], str] = lambda language, state: ""
    """Says how far the discussion has come, in the given language."""
    turn_head: Callable[[S, Turn], tuple[Line, ...]] = lambda state, turn: ()
    """The lines above a statement that is streamed, and so begins before it is whole."""
    exports: Mapping[str, Callable[[S, ExportContext], bytes]] = field(default_factory=dict)
    """Its exporters, by file extension. With none, it is exported as a transcript."""

    # Members' messages.
    reread: Callable[[S, Contributed], Contributed] = lambda state, edited: edited
    """Sorts an edited message anew, given the state before it was first heard."""
    without_answer: Callable[[S, Event], Event | None] = lambda state, event: None
    """What is logged for a member whose allowance is used up: the event itself if it costs nothing."""
    hears_after_end: Callable[[S], bool] = lambda state: False
    """Whether messages still go to `hear`, though the discussion has ended."""
    acknowledges: Callable[[S, Contributed], bool] = lambda state, message: False
    """Whether the message gets a sign that it was heard."""
    replies_only: bool = False
    """Whether it keeps only messages that reply to one of its posts."""
    required_role: Callable[[Service, str], Awaitable[str | None]] = _nothing
    """The Discord role that a member needs in order to add to this discussion."""
    awaits_message: Callable[[Event], bool] = lambda event: False
    """Whether this event's post asks members to write, which they need a command for if we cannot read."""

    # Files and findings.
    files: FileHooks | None = None
    findings: Callable[[Service, State], Awaitable[list[Document]]] | None = None
    """Gives a discussion's results, as references for another discussion."""

    # What it keeps outside the log.
    on_stop: Callable[[Resources, Session], Awaitable[None]] = _nothing
    on_branch: Callable[[Resources, str, State], Awaitable[None]] = _nothing
    """Copies what it keeps to a new branch, given the parent's ID and the branch's state."""
    on_erase: Callable[[Resources, str, Sequence[Record], Change], Awaitable[None]] = _nothing
    """Erases from what it keeps, given the old records. It runs both before and after the log is changed."""
    on_delete: Callable[[Resources, str], Awaitable[None]] = _nothing


@dataclass(frozen=True, kw_only=True)
class FileHooks:
    """The hooks of a format that keeps any attached file as it is, instead of reading it as a reference."""

    check_size: Callable[[Resources, int], None]
    add: Callable[[Service, str, Member, Upload, str], Awaitable[None]]
    """Keeps an attached file, given the discussion, the member, the file and its message's ID."""
    handed_over: Callable[[Event], Sequence[MadeFile]]
    read: Callable[[Resources, str, str], Awaitable[bytes]]
    """Reads a discussion's file by its name, made safe to open."""


@cache
def _registered(listed: tuple[str, ...]) -> dict[str, Feature]:
    return {each: found for each in listed if (found := app.load(each, "feature", "FEATURE"))}


@cache
def _formats(listed: tuple[str, ...]) -> dict[str, Format[Any]]:
    return {each.name: each for each in _registered(listed).values() if isinstance(each, Format)}


def features() -> list[Feature]:
    return list(_registered(app.FEATURES).values())


def formats() -> Mapping[str, Format[Any]]:
    return _formats(app.FEATURES)


def event_classes() -> tuple[type[Event], ...]:
    return (*COMMON_EVENTS, *(event for each in formats().values() for event in each.events))


def format_of(state: State) -> Format[State]:
    return formats()[state.opened.format]


def front_end_part(format: Format[Any], part: str, name: str) -> Any:
    """A class from the format's own `terminal` or `chat_api` module, or None."""
    listed = next(each for each, feature in _registered(app.FEATURES).items() if feature is format)
    return app.load(listed, part, name)


def replay(discussion: str, records: Sequence[Record]) -> State:
    """The state that these records lead to."""
    first, *rest = records
    assert isinstance(first.event, Opening)
    state: State = formats()[first.event.format].begin(discussion, first)
    for record in rest:
        state.apply(record)
    return state


def next_step(state: State) -> Step | None:
    if state.paused:
        return None
    return format_of(state).wrap_up(state) if state.ended else format_of(state).next_step(state)
