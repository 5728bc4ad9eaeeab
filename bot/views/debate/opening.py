"""The card that opens a debate."""

from functools import partial

from bot.core.cast import Persona
from bot.core.events import Framed
from bot.formats.rounds.state import DebateState
from bot.views.common import what_is_searched, where_text_goes
from bot.views.debate.votes import vote_buttons
from bot.views.post import Button, Card, Line, Post, display_name
from bot.views.strings import say


def opening_card(state: DebateState, framed: Framed, how_to_join: str) -> Post:
    text, opened = partial(say, state.language), state.opened
    lines = [Line(_cast_line(state, framed, persona)) for persona in state.preset.cast]
    if not state.preset.waits:
        lines.append(Line(text("debate.rounds", rounds=opened.rounds)))
    advice = ["", *filter(None, [text("chair.how") if state.preset.waits else how_to_join])]
    if opened.votes:
        advice.append(text("votes.ask_first"))
    advice.append(where_text_goes(state.language, opened.recipients))
    advice += what_is_searched(state.language, (*opened.search, *["Google"] * opened.grounded))
    lines += (Line(each, live=True) for each in advice)
    if opened.small_model:
        lines.append(Line(text("debate.small_model")))
    buttons = (
        *(vote_buttons(state.language, "first") if opened.votes else ()),
        *(Button(action, text(f"debate.button_{action}"), row=1) for action in ("thinking", "pause", "stop")),
    )
    origin = opened.origin
    back = [Line(text("inquiry.to_inquiry", number=origin.node), url=origin.link)] if origin else []
    return Post(card=Card(framed.motion, (*back, *lines)), buttons=buttons)


def _cast_line(state: DebateState, framed: Framed, persona: Persona) -> str:
    name, models = display_name(persona), state.opened.models
    if persona.role == "voice" or len(set(models.values())) > 1:
        name = say(state.language, "chair.introduction", name=name, model=models.get(persona.id, ""))
    if persona.role == "voice":
        return name
    position = {"for": framed.position_for, "against": framed.position_against}.get(persona.role, "")
    # "The answer is yes: <the question>" is for the model; members have the question above.
    if framed.motion in position and framed.motion != position:
        position = ""
    return say(
        state.language,
        "debate.cast_line_position" if position else "debate.cast_line",
        role=say(state.language, f"debate.role_{persona.role}"),
        name=name,
        position=position,
    )
