"""What an inquiry does next, and what members' messages and commands mean."""

import re
from dataclasses import dataclass
from itertools import islice

from bot.core.controls import check_topic
from bot.core.errors import MoothallError
from bot.core.events import Contributed, Event, Member, Resumed
from bot.core.state import State
from bot.core.steps import Announce, Step, Together
from bot.features.inquiry.events import Asked, Picked, Shown, Task
from bot.features.inquiry.state import NEWS, InquiryState, Move, Node, moves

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


def as_inquiry(state: State) -> InquiryState:
    if not isinstance(state, InquiryState):
        raise MoothallError("inquiry.not_an_inquiry")
    return state


def require_active(state: InquiryState) -> None:
    if state.ended or state.paused:
        raise MoothallError("inquiry.is_ended" if state.ended else "inquiry.is_paused")


def find_node(state: InquiryState, number: int) -> Node:
    if number not in state.nodes:
        raise MoothallError("inquiry.no_such_node", number=number, count=len(state.nodes))
    return state.nodes[number]


def node_for(state: InquiryState, number: int, move: Move) -> Node:
    require_active(state)
    node = find_node(state, number)
    if move != "note" and node.is_members and not node.words:
        raise MoothallError("inquiry.node_erased", number=number)
    if move not in moves(node, state.language):
        raise MoothallError("inquiry.wrong_kind", number=number)
    return node


def ask(state: InquiryState, by: Member, task: Task) -> Asked | None:
    if task in state.open or task in state.done:
        return None
    if task == NEWS or (task.action == "feedback" and task in state.given_up):
        require_active(state)
    else:
        node_for(state, task.node, task.action)
    return Asked(author=by, task=task)


def pick(state: InquiryState, by: Member, headline: int) -> Picked | None:
    require_active(state)
    if not 1 <= headline <= len(state.headlines):
        raise MoothallError("inquiry.no_such_headline", count=len(state.headlines))
    return None if headline in state.picked else Picked(author=by, headline=headline)
