"""An inquiry's events as posts."""

from datetime import UTC, datetime
from functools import partial

from bot.core.events import Record
from bot.core.events.inquiry import Debated, Gathered, GaveUp, InquiryOpened, Offered, Shown
from bot.formats.inquiry.controls import find_node
from bot.formats.inquiry.nodes import Node, moves
from bot.formats.inquiry.state import InquiryState
from bot.views.common import author_name, common_post, tell, where_text_goes
from bot.views.inquiry.nodes import COLOURS, caption, details, title
from bot.views.post import Button, Card, Choice, Line, Menu, Post, display_name
from bot.views.strings import say


def post(state: InquiryState, record: Record, how_to_join: str) -> Post | None:
    text = partial(say, state.language)
    match event := record.event:
        case InquiryOpened():
            return _opening(state)
        case Shown():
            return node_post(state, state.nodes[event.node])
        case Offered():
            return _offer(state, event, state.offers[record.seq])
        case GaveUp():
            task, agent = event.task, state.agent_for(event.task.action)
            line = Line(
                text("inquiry.gave_up", name=agent.name, number=task.node, cause=tell(state, event.cause))
            )
            return Post((line,), buttons=(_button(state, "again", task.node, task.action),))
        case Gathered() if record.seq == state.first_failed_search:
            causes = " ".join(tell(state, failure) for failure in event.failures)
            return Post((Line(text("inquiry.search_failed", causes=causes), "note"),))
        case Debated():
            opened = text("inquiry.debated", name=author_name(state, event), number=event.node)
            return Post(
                (Line(opened, url=event.link),), buttons=(_button(state, "join", event.node, "debate"),)
            )
        case _:
            return common_post(state, record, "inquiry")


def node_post(state: InquiryState, node: Node) -> Post:
    speaker = state.agent_for(node.action) if node.action else state.opened.teacher if node.headline else None
    card = Card(title(state, node), tuple(details(state, node)), COLOURS[node.kind])
    buttons = tuple(_button(state, move, node.id) for move in moves(node, state.language))
    return Post((Line(caption(state, node), "note"),), speaker, card, buttons)


def reopened_post(state: InquiryState, number: int) -> Post:
    return node_post(state, find_node(state, number))


def news_title(language: str, now: float) -> str:
    return say(language, "inquiry.news_title", date=datetime.fromtimestamp(now, UTC).astimezone().date())


def _opening(state: InquiryState) -> Post:
    text, opened = partial(say, state.language), state.opened
    lines = [
        text(f"inquiry.role_{role}", name=display_name(getattr(opened, role)))
        for role in ("teacher", "reporter", "critic")
    ]
    lines += [text("inquiry.how")] if opened.in_thread else []
    lines.append(where_text_goes(state.language, opened.recipients))
    lines += [text("inquiry.searched", services=", ".join(opened.search))] if opened.search else []
    lines += [text("inquiry.small_model")] if opened.small_model else []
    card = Card(opened.topic or text("debate.erased"), tuple(map(Line, lines)), COLOURS["topic"])
    buttons = (_button(state, "map"), Button("stop", text("debate.button_finish")))
    if opened.from_news:
        return Post(card=card, buttons=buttons)
    topic = node_post(state, state.nodes[1])
    return Post(topic.lines, card=card, buttons=(*topic.buttons, *buttons))


def _offer(state: InquiryState, offer: Offered, before: int) -> Post:
    text, numbered = partial(say, state.language), list(enumerate(offer.headlines, before + 1))
    lines = [Line(text("inquiry.offer" if numbered else "inquiry.no_news"))]
    lines += (Line(f"{n}. {each.title} · {each.outlet}", url=each.url) for n, each in numbered)
    if offer.silent:
        lines.append(Line(text("inquiry.silent_feeds", hosts=", ".join(offer.silent)), "note"))
    choices = tuple(Choice(str(n), f"{n}. {each.title}", each.summary or each.outlet) for n, each in numbered)
    menus = (Menu("inquiry_pick", text("inquiry.pick"), choices),) if choices else ()
    buttons = (_button(state, "topic", 0, "note"), _button(state, "news"))
    return Post(tuple(lines), state.opened.teacher, buttons=buttons, menus=menus)


def _button(state: InquiryState, label: str, node: int = 0, move: str = "") -> Button:
    words = say(state.language, f"inquiry.button_{label}")
    return Button("inquiry", words, label in ("questions", "debate"), f"{move or label}:{node}")
