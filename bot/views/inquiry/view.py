"""The inquiry's view, assembled."""

from typing import Any

from bot.core.events import Record
from bot.core.events.inquiry import Offered
from bot.formats.inquiry.state import InquiryState
from bot.views.common import common_line
from bot.views.inquiry.nodes import fields
from bot.views.inquiry.posts import post
from bot.views.strings import say
from bot.views.view import View


def _line(state: InquiryState, record: Record) -> dict[str, Any] | None:
    if record.seq in state.posts:
        return fields(state, state.nodes[state.posts[record.seq]])
    line = common_line(state, record, post(state, record, ""))
    if line and isinstance(offer := record.event, Offered):
        headlines = [headline.model_dump() for headline in offer.headlines]
        line |= {"kind": offer.kind, "speaker": state.opened.teacher.name, "headlines": headlines}
    return line and {"id": None, "parent": None, "title": ""} | line


def _progress(language: str, state: InquiryState) -> str:
    return say(language, "inquiry.progress", count=len(state.nodes), open=len(state.open))


INQUIRY = View("inquiry", post, _line, _progress)
