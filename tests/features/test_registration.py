"""What must hold for every listed feature, now and later."""

import ast
from pathlib import Path
from types import UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import pytest
from pydantic import BaseModel

from bot.app import data_folders
from bot.core.events import Authored, Event
from bot.core.feature import event_classes

ROOT = Path(__file__).parents[2]
WORDS = "a member wrote this"


def filled(kind):
    """A value of that type, with the words in every place that can hold text."""
    origin, arguments = get_origin(kind), get_args(kind)
    if kind in (str, Any):
        return WORDS
    if origin in (Annotated, Union, UnionType):
        return filled(arguments[0])
    if origin is Literal:
        return arguments[0]
    if origin is tuple:
        return (filled(arguments[0]),)
    if origin is dict:
        return {"key": filled(arguments[1])}
    if issubclass(kind, BaseModel):
        return kind.model_construct(**{name: filled(f.annotation) for name, f in kind.model_fields.items()})
    return kind(1)


def holding_words(value, path=""):
    if isinstance(value, BaseModel):
        for name, inner in value:
            yield from holding_words(inner, f"{path}.{name}".lstrip("."))
    elif isinstance(value, tuple | dict):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from holding_words(inner, path)
    elif value == WORDS:
        yield path


def unaccounted_for(kind):
    event = filled(kind)
    event = event.erased() if isinstance(event, Authored) else event
    event = event.without_topic().reworded(lambda text: "")
    kept = ["kind", *(name for base in kind.__mro__ for name in vars(base).get("kept", ()))]
    return sorted(
        {path for path in holding_words(event) if not f"{path}.".startswith(tuple(f"{k}." for k in kept))}
    )


@pytest.mark.parametrize("kind", event_classes(), ids=lambda kind: kind.__name__)
def test_every_event_says_how_members_words_leave_it(kind):
    assert unaccounted_for(kind) == []


def test_an_event_that_does_not_say_is_caught():
    class Whispered(Authored):
        secret: str

    class Echoed(Event):
        lines: tuple[str, ...]

    assert (unaccounted_for(Whispered), unaccounted_for(Echoed)) == (["secret"], ["lines"])


def test_no_two_events_share_a_kind_and_no_two_prompt_files_a_name():
    kinds = [kind.model_fields["kind"].default for kind in event_classes()]
    folders = (ROOT / "bot" / "core" / "prompts", *data_folders("prompts"))
    names = [path.name for folder in folders for path in folder.glob("*.toml")]
    assert len(set(kinds)) == len(kinds) and len(set(names)) == len(names)


def test_nothing_reaches_through_the_service():
    reaching = [
        f"{path.relative_to(ROOT)}:{node.lineno}"
        for path in (*ROOT.glob("bot/**/*.py"), *ROOT.glob("cogs/*.py"))
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Attribute) and node.attr in ("_deps", "_store", "_sessions")
        if ast.unparse(node.value) != "self"
    ]
    assert reaching == []
