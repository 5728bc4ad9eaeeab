"""What every export is made with, and what it says about the discussion itself."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime

from bot.core.diagram import Painter
from bot.core.state import State
from bot.views.strings import say


@dataclass(frozen=True, slots=True)
class ExportContext:
    links: Mapping[int, str]
    """The address of each event's Discord message, by its `seq`."""
    painter: Painter
    focus: int = 0
    """What a picture should centre on; 0 leaves it to the format."""


def title_of(state: State) -> str:
    return state.opened.topic or say(state.language, "debate.erased")


def json_document(state: State, **content: object) -> bytes:
    """The fields that every format's JSON has, then its own."""
    document = {
        "discussion": state.id,
        "format": state.opened.format,
        "topic": state.opened.topic,
        "language": state.language,
        "status": state.status,
        "started_at": iso_time(state.records[0].at),
        "sources": [
            {"source": number, "title": source.title, "url": source.url, "credit": source.credit}
            for number, source in enumerate(state.sources, 1)
            if source.text
        ],
    }
    return (json.dumps(document | content, ensure_ascii=False, indent=2) + "\n").encode(errors="replace")


def iso_time(at: float) -> str:
    return datetime.fromtimestamp(at, UTC).isoformat(timespec="seconds")
