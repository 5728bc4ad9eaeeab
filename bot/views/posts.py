"""Any discussion's events, as posts and as JSON Lines."""

from functools import partial
from typing import Any

from bot.core.events import Opening, Record
from bot.core.state import State
from bot.views.common import common_line
from bot.views.debate.view import DEBATE
from bot.views.inquiry.view import INQUIRY
from bot.views.post import Post
from bot.views.research.view import RESEARCH
from bot.views.strings import say
from bot.views.view import View

VIEWS: dict[str, View[Any]] = {"rounds": DEBATE, "inquiry": INQUIRY, "research": RESEARCH}


def post_for(state: State, record: Record, how_to_join: str = "") -> Post | None:
    """None for an event that shows nothing, or that members wrote themselves."""
    return VIEWS[state.opened.format].post(state, record, how_to_join)


def json_line(state: State, record: Record) -> dict[str, Any] | None:
    """What `--json` prints. Programs rely on these fields."""
    fields = VIEWS[state.opened.format].line(state, record) or common_line(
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
    return VIEWS[state.opened.format].progress(language, state)


def announcement_text(opening: Opening) -> str:
    text = partial(say, opening.language)
    name = opening.author.name if opening.author else text("debate.someone")
    return text(
        f"{VIEWS[opening.format].area}.opened", name=name, topic=opening.topic or text("debate.erased")
    )
