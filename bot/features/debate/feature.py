"""Registers the debate."""

from bot.core.feature import Format
from bot.features.debate import controls, rules
from bot.features.debate.events import EVENTS, FloorGiven
from bot.features.debate.exports import argdown, documents, picture
from bot.features.debate.service import Debates
from bot.features.debate.state import DebateState
from bot.features.debate.views import posts

FEATURE = Format(
    name="rounds",
    events=EVENTS,
    begin=DebateState,
    next_step=rules.next_step,
    payers=rules.payers,
    hear=controls.hear,
    reread=controls.reread,
    without_answer=controls.without_answer,
    hears_after_end=lambda state: bool(state.ended and state.ended.wrap_up and state.topic),
    acknowledges=lambda state, message: message.intent == "point",
    resume=controls.resume,
    end=rules.end,
    wrap_up=rules.wrap_up,
    handler=lambda service: service.of(Debates).steps(),
    post=posts.post,
    json_fields=posts.json_fields,
    progress=posts.progress,
    turn_head=posts.turn_head,
    exports={
        "md": documents.as_markdown,
        "json": documents.as_json,
        "html": documents.as_html,
        "argdown": argdown.as_argdown,
        "png": picture.as_png,
    },
    awaits_message=lambda event: isinstance(event, FloorGiven),
    cogs=("cogs.debate",),
    check=lambda service, server, language: service.of(Debates).check_judge(server, language),
)
