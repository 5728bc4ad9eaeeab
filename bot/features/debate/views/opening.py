"""The card that opens a debate."""

from dataclasses import replace
from functools import partial

from bot.core.cast import Persona
from bot.features.debate.events import Framed
from bot.features.debate.framing import is_yes_no
from bot.features.debate.readings import fits_whole
from bot.features.debate.state import DebateState
from bot.features.debate.views.members import side_buttons, vote_buttons
from bot.views.post import Button, Card, Line, Post, display_name
from bot.views.posts import what_is_searched, where_text_goes
from bot.views.sources import source_line
from bot.views.strings import say


def opening_card(state: DebateState, seq: int, framed: Framed, how_to_join: str) -> Post:
    text, opened = partial(say, state.language), state.opened
    shown = state.cast
    if state.preset.members_argue:
        # The sides of a statement go without saying.
        shown = [] if framed.position_for == framed.motion else [p for p in shown if p != state.chair]
        how_to_join = how_to_join and text("members.how")
    lines = [Line(_cast_line(state, framed, persona)) for persona in shown]
    if not state.preset.waits:
        lines.append(Line(text("debate.rounds", rounds=opened.rounds)))
    if opened.level != "general":
        lines.append(Line(text(f"debate.level_{opened.level}")))
    lines += _channel_readings(state, framed)
    if framed.earlier_debates and not state.preset.members_argue:
        lines.append(Line(text("debate.remembers", count=framed.earlier_debates)))
    lines += map(Line, _how_much_is_read(state, framed, seq))
    advice = ["", *filter(None, [text("chair.how") if state.preset.waits else how_to_join])]
    if opened.votes:
        advice.append(text("members.vote" if state.preset.members_argue else "votes.ask_first"))
    advice.append(where_text_goes(state.language, opened.recipients))
    advice += what_is_searched(state.language, (*opened.search, *["Google"] * opened.grounded))
    lines += (Line(each, live=True) for each in advice)
    if opened.small_model:
        lines.append(Line(text("debate.small_model")))
    if opened.weak_language:
        lines.append(Line(text("debate.weak_language")))
    thinking = Button("thinking", text("debate.button_thinking"), row=1)
    buttons = (
        *(vote_buttons(state.language, "first") if opened.votes else ()),
        *(side_buttons(state.language) if state.preset.members_argue else (thinking,)),
        *(Button(action, text(f"debate.button_{action}"), row=1) for action in ("pause", "stop")),
    )
    origin = opened.origin
    back = [Line(text("inquiry.to_inquiry", number=origin.node), url=origin.link)] if origin else []
    return Post(card=Card(framed.motion, (*back, *lines)), buttons=buttons)


def with_reading_note(state: DebateState, seq: int, post: Post | None) -> Post | None:
    """Adds how much is read to the card of a reference that comes after the opening card."""
    if not (post and post.card and state.framed):
        return post
    notes = (Line(note, "note") for note in _how_much_is_read(state, state.framed, seq))
    return replace(post, card=replace(post.card, lines=(*post.card.lines, *notes)))


def _channel_readings(state: DebateState, framed: Framed) -> list[Line]:
    numbers = [state.source_numbers[seq][0] for seq in framed.channel_readings if seq in state.references]
    lines = [source_line(state.language, state.sources, number, None) for number in numbers]
    return [Line(say(state.language, "debate.channel_readings")), *lines] if lines else []


def _how_much_is_read(state: DebateState, framed: Framed, seq: int) -> list[str]:
    texts = [added.text for at, added in state.references.items() if at <= seq]
    if not texts or framed.reading_tokens is None or state.preset.members_argue:
        return []
    key = (
        "whole"
        if fits_whole(texts, framed.reading_tokens)
        else "abridged"
        if framed.reading_tokens
        else "passages"
    )
    return [say(state.language, f"debate.reading_{key}")]


def _cast_line(state: DebateState, framed: Framed, persona: Persona) -> str:
    name, models = display_name(persona), state.opened.models
    if persona.role == "voice" or len(set(models.values())) > 1:
        name = say(state.language, "chair.introduction", name=name, model=models.get(persona.id, ""))
    if persona.role == "voice":
        return name
    position = {"for": framed.position_for, "against": framed.position_against}.get(persona.role, "")
    # "The answer is yes: <the question>" is for the model; members have the question above.
    if framed.motion in position and framed.motion != position and is_yes_no(framed.motion, state.language):
        position = ""
    if persona not in state.agents:
        role = say(state.language, f"debate.role_{persona.role}")
        return say(state.language, "debate.quote", name=role, text=position) if position else role
    return say(
        state.language,
        "debate.cast_line_position" if position else "debate.cast_line",
        role=say(state.language, f"debate.role_{persona.role}"),
        name=name,
        position=position,
    )
