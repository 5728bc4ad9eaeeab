"""Any discussion as Markdown, JSON and HTML, made from its posts and its JSON lines."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from bot.core.events import Contributed, Record
from bot.core.state import State
from bot.views.exports.page import (
    ExportContext,
    iso_time,
    json_document,
    markdown_blocks,
    markdown_link,
    markdown_text,
    render_page,
    title_of,
)
from bot.views.post import Line, Post, display_name
from bot.views.posts import author_name, json_line, post_for
from bot.views.sources import sources_post


@dataclass(frozen=True, slots=True)
class Entry:
    speaker: str
    lines: tuple[Line, ...]
    link: str = ""
    colour: str = ""


def as_markdown(state: State, context: ExportContext) -> bytes:
    blocks = [f"# {markdown_text(title_of(state))}"]
    for entry in _entries(state, context):
        blocks.append(f"## {markdown_link(entry.speaker, entry.link)}")
        blocks += (block for line in entry.lines for block in markdown_blocks(line))
    return ("\n\n".join(blocks) + "\n").encode()


def as_html(state: State, context: ExportContext) -> bytes:
    entries = _entries(state, context)
    return render_page(
        __package__, "transcript.html", language=state.language, title=title_of(state), entries=entries
    )


def as_json(state: State, context: ExportContext) -> bytes:
    return json_document(state, lines=json_lines(state, context))


def json_lines(state: State, context: ExportContext) -> list[dict[str, Any]]:
    return [
        line | {"at": iso_time(record.at), "link": context.links.get(record.seq)}
        for record in state.records
        if (line := json_line(state, record))
    ]


def entry_for(state: State, record: Record, context: ExportContext) -> Entry | None:
    if post := post_for(state, record):
        entry = entry_of(post, context.links.get(record.seq, ""))
        return entry if entry.lines else None
    if isinstance(event := record.event, Contributed) and event.text:
        return Entry(author_name(state, event), (Line(event.text),), event.link)
    return None


def entry_of(post: Post, link: str) -> Entry:
    card, speaker = post.card, post.speaker
    shown = (*post.lines, *((Line(card.title, "heading", card.url), *card.lines) if card else ()))
    lines = tuple(line for line in shown if not line.live)
    return Entry(
        display_name(speaker) if speaker else "Moothall", lines, link, speaker.colour if speaker else ""
    )


def sources_entry(state: State) -> Entry | None:
    if not any(source.text for source in state.sources):
        return None
    heading, *lines = sources_post(state.language, state).lines
    return Entry(heading.text, tuple(lines))


def _entries(state: State, context: ExportContext) -> Iterator[Entry]:
    return filter(
        None, (*(entry_for(state, record, context) for record in state.records), sources_entry(state))
    )
