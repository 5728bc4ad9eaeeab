"""An inquiry's nodes and events, as posts and as JSON."""

from datetime import UTC, datetime
from functools import partial
from typing import Any

from bot.core.events import Record
from bot.core.language import shorten
from bot.core.search import Work
from bot.features.inquiry.events import Debated, Gathered, GaveUp, InquiryOpened, Offered, Shown
from bot.features.inquiry.state import InquiryState, Node, NodeKind, moves
from bot.views.post import Button, Card, Choice, Line, Menu, Post, display_name
from bot.views.posts import author_name, cause_text, common_line, common_post, where_text_goes
from bot.views.sources import citation_fields, footnotes
from bot.views.strings import say

# Each is dark enough for text on white.
COLOURS: dict[NodeKind, str] = {
    "topic": "#37474F",
    "point": "#1565C0",
    "question": "#B84A00",
    "case": "#1B7A3D",
    "feedback": "#7B1FA2",
    "papers": "#00747F",
    "note": "#7A6400",
    "outcome": "#C2185B",
}
_AUTHORS = 4


def caption(state: InquiryState, node: Node) -> str:
    kind = f"case_{node.action}" if node.kind == "case" else node.kind
    return f"#{node.id} {say(state.language, f'inquiry.kind_{kind}')}"


def title(state: InquiryState, node: Node) -> str:
    text, content = partial(say, state.language), node.content
    if node.outcome:
        key = "inquiry.outcome_scored" if node.outcome.score else "inquiry.outcome"
        return text(key, rounds=node.outcome.rounds, score=node.outcome.score)
    if content.best:
        return text("inquiry.best", number=content.best)
    if content.works:
        return text("inquiry.papers_found", count=len(content.works))
    return content.title or shorten(content.text, 100) or text("debate.erased")


def heading(state: InquiryState, node: Node) -> str:
    return f"{caption(state, node)} · {title(state, node)}"


def body(state: InquiryState, node: Node) -> list[Line]:
    text, content = partial(say, state.language), node.content
    lines = [Line(state.nodes[content.best].content.title, "quote")] if content.best else []
    lines += [Line(content.text)] if content.text and content.text != title(state, node) else []
    for name in ("yes", "no", "missing"):
        if value := getattr(content, name):
            lines.append(Line(text(f"inquiry.line_{name}", text=value)))
    for work in content.works:
        lines += [Line(work.title, url=work.url), Line(_credit(state, work), "note")]
    return lines


def evidence(state: InquiryState, node: Node) -> list[Line]:
    if node.headline:
        return [Line(node.headline.outlet, "note", node.headline.url)]
    if node.outcome and node.outcome.link:
        return [Line(say(state.language, "inquiry.to_debate"), "note", node.outcome.link)]
    unsourced = [Line(say(state.language, "inquiry.unsourced"), "note")] * node.is_unsourced
    # The quotation is not in the text, so its sentence is shown even when it is the whole of it.
    citations = (
        c.model_copy(update={"quote": ""}) if c.result == "found" else c for c in node.content.citations
    )
    return [*unsourced, *footnotes(state.language, state.sources, node.words, list(citations))]


def attribution(state: InquiryState, node: Node) -> list[Line]:
    text = partial(say, state.language)
    parts = [text("inquiry.under", number=node.parent)] if node.parent else []
    if node.asked_by:
        parts.append(
            text("inquiry.written_by" if node.is_members else "inquiry.asked_by", name=node.asked_by.name)
        )
    return [Line(" · ".join(parts), "note")] if parts else []


def details(state: InquiryState, node: Node) -> list[Line]:
    return [*body(state, node), *evidence(state, node), *attribution(state, node)]


def fields(state: InquiryState, node: Node) -> dict[str, Any]:
    """A node's JSON fields, which programs rely on."""
    content, asker = node.content, node.asked_by.name if node.asked_by else None
    agent = state.agent_for(node.action).name if node.action else None
    found: dict[str, Any] = {
        "kind": node.kind,
        "id": node.id,
        "parent": node.parent or None,
        "title": title(state, node),
        "text": "\n".join(line.text for line in body(state, node)) or title(state, node),
        "speaker": agent or (asker if node.is_members else None) or "Moothall",
        "asked_by": asker,
    }
    if node.kind in ("point", "case"):
        citations = [
            citation_fields(state.sources, citation, state.language) for citation in content.citations
        ]
        found |= {"unsourced": node.is_unsourced, "citations": citations}
    extras = {
        "side": node.action if node.kind == "case" else None,
        "views": {"yes": content.yes, "no": content.no} if content.yes else None,
        "best": content.best,
        "missing": content.missing,
        "papers": [work.model_dump() for work in content.works],
        "url": node.headline and node.headline.url,
        "debate": node.outcome and node.outcome.debate,
    }
    return found | {name: value for name, value in extras.items() if value}


def _credit(state: InquiryState, work: Work) -> str:
    authors = ", ".join(work.authors[:_AUTHORS]) + (" et al." if len(work.authors) > _AUTHORS else "")
    doi = f"DOI {work.doi}" if work.doi else say(state.language, "inquiry.no_doi")
    return " · ".join(filter(None, (authors, str(work.year or ""), doi, work.service)))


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
                text(
                    "inquiry.gave_up",
                    name=agent.name,
                    number=task.node,
                    cause=cause_text(state.language, event.cause),
                )
            )
            return Post((line,), buttons=(_button(state, "again", task.node, task.action),))
        case Gathered() if record.seq == state.first_failed_search:
            causes = " ".join(cause_text(state.language, failure) for failure in event.failures)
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


def json_fields(state: InquiryState, record: Record) -> dict[str, Any] | None:
    if record.seq in state.posts:
        return fields(state, state.nodes[state.posts[record.seq]])
    line = common_line(state, record, post(state, record, ""))
    if line and isinstance(offer := record.event, Offered):
        headlines = [headline.model_dump() for headline in offer.headlines]
        line |= {"kind": offer.kind, "speaker": state.opened.teacher.name, "headlines": headlines}
    return line and {"id": None, "parent": None, "title": ""} | line


def progress(language: str, state: InquiryState) -> str:
    return say(language, "inquiry.progress", count=len(state.nodes), open=len(state.open))
