"""The `inquiry` format: what it does next, and how it takes messages."""

import re
from dataclasses import dataclass
from itertools import islice

from bot.core.errors import MoothallError
from bot.core.events import Contributed, Event, Member, Resumed
from bot.core.events.inquiry import Picked, Shown, Task
from bot.core.steps import Announce, Step, Together
from bot.formats.controls import check_topic
from bot.formats.format import Format
from bot.formats.inquiry.state import InquiryState

AT_ONCE = 8
REPORTS = ("points", "yes", "no")
_NUMBER = re.compile(r"[#＃]?(\d{1,4})[.．番]?")


@dataclass(frozen=True, slots=True)
class Gather(Step):
    task: Task


@dataclass(frozen=True, slots=True)
class Answer(Step):
    task: Task


def next_step(state: InquiryState) -> Step | None:
    for node in state.unshown.values():
        return Announce(Shown(node=node.id, made_from=node.made_from))
    steps = tuple(_step(state, task) for task in islice(state.open, AT_ONCE))
    return Together(steps) if steps else None


def _step(state: InquiryState, task: Task) -> Step:
    is_due = task.action in REPORTS and task not in state.gathered
    return (
        Gather(task) if is_due and (state.opened.search or state.nodes[task.node].headline) else Answer(task)
    )


def hear(state: InquiryState, message: Contributed, manages: bool) -> Event:
    """A reply to a node is a note, and one to the headlines is a pick or a topic. Other talk is not kept."""
    if message.reply_to in state.offers:
        numbered = _NUMBER.fullmatch(message.text)
        if numbered and 1 <= (number := int(numbered[1])) <= len(state.headlines):
            if number in state.picked:
                raise MoothallError("inquiry.already", number=state.picked[number])
            return Picked(author=message.author, message_id=message.message_id, headline=number)
        return message.model_copy(update={"text": check_topic(message.text)})
    return message if message.reply_to in state.posts else message.erased()


def resume(state: InquiryState, by: Member | None, more: int | None) -> Resumed:
    if not (state.paused or state.ended):
        raise MoothallError("inquiry.already_open")
    return Resumed(author=by)


INQUIRY = Format(InquiryState, next_step, hear, resume)
