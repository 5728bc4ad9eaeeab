"""An inquiry's own commands: each gives the event to log, None if it is there already, or raises."""

from bot.core.errors import MoothallError
from bot.core.events import Member
from bot.core.events.inquiry import Asked, Picked, Task
from bot.core.state import State
from bot.formats.inquiry.nodes import Move, Node, moves
from bot.formats.inquiry.state import NEWS, InquiryState


def as_inquiry(state: State) -> InquiryState:
    if not isinstance(state, InquiryState):
        raise MoothallError("inquiry.not_an_inquiry")
    return state


def require_going(state: InquiryState) -> None:
    if state.ended or state.paused:
        raise MoothallError("inquiry.is_ended" if state.ended else "inquiry.is_paused")


def find_node(state: InquiryState, number: int) -> Node:
    if number not in state.nodes:
        raise MoothallError("inquiry.no_such_node", number=number, count=len(state.nodes))
    return state.nodes[number]


def node_for(state: InquiryState, number: int, move: Move) -> Node:
    require_going(state)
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
        require_going(state)
    else:
        node_for(state, task.node, task.action)
    return Asked(author=by, task=task)


def pick(state: InquiryState, by: Member, headline: int) -> Picked | None:
    require_going(state)
    if not 1 <= headline <= len(state.headlines):
        raise MoothallError("inquiry.no_such_headline", count=len(state.headlines))
    return None if headline in state.picked else Picked(author=by, headline=headline)
