"""What a node says, wherever it is shown."""

from functools import partial
from typing import Any

from bot.core.language import shorten
from bot.core.works import Work
from bot.formats.inquiry.nodes import Kind, Node
from bot.formats.inquiry.state import InquiryState
from bot.views.post import Line
from bot.views.sources import citation_fields, footnotes
from bot.views.strings import say

# Each is dark enough for text on white.
COLOURS: dict[Kind, str] = {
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
    return [*unsourced, *footnotes(state, node.words, list(citations))]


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
    """For JSON. Programs rely on these."""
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
        citations = [citation_fields(state.sources, citation) for citation in content.citations]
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
