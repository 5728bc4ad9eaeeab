"""Events as the JSON Lines that `--json` prints. Programs rely on these fields."""

from typing import Any

from bot.core.events import Contributed, Evaluated, Framed, Record, ReferenceAdded, Spoke
from bot.core.sources import Citation
from bot.core.state import State
from bot.views.debate import author_name, post_for
from bot.views.post import Post


def json_line(state: State, record: Record) -> dict[str, Any] | None:
    event = record.event
    line: dict[str, Any] = {
        "discussion": state.id,
        "seq": record.seq,
        "kind": event.kind,
        "speaker": "Moothall",
    }
    match event:
        case Framed():
            return line | {"text": event.motion, "for": event.position_for, "against": event.position_against}
        case Contributed():
            return line | {"speaker": author_name(state, event), "text": event.text}
        case ReferenceAdded():
            return line | {"speaker": author_name(state, event), "text": event.title, "url": event.url}
        case Spoke():
            return line | {
                "speaker": state.preset.persona(event.speaker).name,
                "text": event.text,
                "round": event.round or None,
                "answers": event.answers,
                "reasons": event.reasons or None,
                "searched": event.searched,
                "citations": [_citation(state, citation) for citation in event.citations],
                "grounded_by": event.grounded_by.model_dump() if event.grounded_by else None,
            }
    post = post_for(state, record)
    if post is None:
        return None
    if isinstance(event, Evaluated) and post.speaker:
        return line | {
            "speaker": post.speaker.name,
            "text": _plain(post),
            "scores": event.scores,
            "total": event.total,
            "verdict": event.verdict,
            "problem": event.problem or None,
            "measures": event.measures.model_dump(),
        }
    return line | {"kind": "notice", "event": event.kind, "text": _plain(post)}


def _citation(state: State, citation: Citation) -> dict[str, Any]:
    source = state.sources[citation.source - 1] if citation.source else None
    return {
        "source": citation.source or None,
        "title": source and source.title,
        "url": source and source.url,
        "page": citation.page,
        "quote": citation.quote or None,
        "found": citation.result == "found" if citation.quote else None,
        "context": citation.context or None,
    }


def _plain(post: Post) -> str:
    card = (post.card.title, *(line.text for line in post.card.lines)) if post.card else ()
    return "\n".join((*(line.text for line in post.lines), *card))
