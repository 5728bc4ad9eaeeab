"""A debate as JSON, Markdown and a web page: the recap first, then the map, then every word."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from bot.features.debate.events import Recapped
from bot.features.debate.exports import outline
from bot.features.debate.exports.argument_map import ArgumentMap, argument_maps
from bot.features.debate.exports.outline import caption, notes, outline_of, quotations_of, relation_text
from bot.features.debate.state import DebateState
from bot.features.debate.views.recap import recap_post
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
from bot.views.exports.transcript import Entry, entry_for, entry_of, json_lines, sources_entry
from bot.views.post import Line
from bot.views.strings import say


@dataclass(frozen=True, slots=True)
class Section:
    """One debate, of the several that a chair may hold in a discussion."""

    recap: tuple[Line, ...]
    """The latest recap, if any. One from before the debate was continued stays among the entries."""
    argument: ArgumentMap
    entries: dict[int, Entry]


def sections_of(state: DebateState, context: ExportContext) -> list[Section]:
    parts = []
    for argument in argument_maps(state):
        entries: dict[int, Entry] = {}
        recap: tuple[Line, ...] = ()
        for record in map(state.record, reversed(argument.seqs)):
            if not isinstance(record.event, Recapped):
                entry = entry_for(state, record, context)
            elif recap:
                entry = entry_of(
                    recap_post(state, record.event, whole=True), context.links.get(record.seq, "")
                )
            else:
                card = recap_post(state, record.event, whole=True).card
                assert card
                entry, recap = None, card.lines
            if entry:
                entries[record.seq] = entry
        parts.append(Section(recap, argument, dict(reversed(entries.items()))))
    return parts


def numbers_of(parts: list[Section]) -> dict[int, str]:
    """The number shown for each `seq`, which itself is hidden: its gaps would tell when votes were cast."""
    return {node.seq: node.id for part in parts for node in part.argument.nodes.values() if node.id.isdigit()}


def as_json(state: DebateState, context: ExportContext) -> bytes:
    """The debate's JSON lines and argument maps. Programs rely on these fields."""
    maps = [_fields(argument) for argument in argument_maps(state)]
    return json_document(state, lines=json_lines(state, context), argument_maps=maps)


def _fields(argument: ArgumentMap) -> dict[str, Any]:
    return {
        "nodes": [
            {
                "id": node.id,
                "kind": node.kind,
                "text": node.text,
                "seq": node.seq or None,
                "speaker": None if node.kind == "quotation" else node.speaker or None,
                "role": node.role,
                "round": node.round or None,
                "source": node.source or None,
            }
            for node in argument.nodes.values()
        ],
        "relations": [
            {"from": node.id, "to": target, "kind": bearing}
            for node in argument.nodes.values()
            for target, bearing in node.relations.items()
        ],
    }


def as_markdown(state: DebateState, context: ExportContext) -> bytes:
    """The debate as Markdown. Renderers disagree on anchors, so it refers to statements by their numbers."""
    text, parts = partial(say, state.language), sections_of(state, context)
    numbers = numbers_of(parts)
    blocks = [f"# {markdown_text(title_of(state))}", f"*Moothall · {iso_time(state.records[0].at)[:10]}*"]
    for number, part in enumerate(parts, 1):
        heading = f"## {text('exports.debate', number=number)} · " if len(parts) > 1 else "## "
        if part.recap:
            blocks += (heading + text("exports.recap"), *_blocks(part.recap, numbers))
        blocks += (heading + text("exports.map"), "\n".join(_outline(state.language, part.argument)))
        blocks += (f"*{markdown_text(note)}*" for note in notes(state.language, part.argument))
        blocks += [heading + text("exports.transcript")] if part.entries else []
        for seq, entry in part.entries.items():
            label = f"\\#{numbers[seq]} · " if seq in numbers else ""
            blocks += (
                f"### {label}{markdown_link(entry.speaker, entry.link)}",
                *_blocks(entry.lines, numbers),
            )
    if sources := sources_entry(state):
        blocks += (f"## {sources.speaker}", *_blocks(sources.lines, numbers))
    return ("\n\n".join(blocks) + "\n").encode(errors="replace")


def _blocks(lines: Sequence[Line], numbers: Mapping[int, str]) -> Iterator[str]:
    for line in lines:
        pointer = f" (→ #{numbers[line.seq]})" if line.seq in numbers else ""
        yield from markdown_blocks(replace(line, text=line.text + pointer))


def _outline(language: str, argument: ArgumentMap) -> Iterator[str]:
    for node in argument.nodes.values():
        if node.kind == "quotation":
            quote = markdown_text(say(language, "exports.quoted", text=node.text))
            yield f"  - {quote} — {markdown_link(caption(language, node), node.url)}"
            continue
        relations = " · ".join(relation_text(language, *relation) for relation in node.relations.items())
        item = f"- **{markdown_text(caption(language, node))}** — {markdown_text(node.text)}"
        yield f"{item} *({markdown_text(relations)})*" if relations else item


def as_html(state: DebateState, context: ExportContext) -> bytes:
    """One page without scripts, to read on any screen and to print."""
    text, parts = partial(say, state.language), sections_of(state, context)
    sections: list[tuple[str, str, str, object]] = []
    for number, part in enumerate(parts, 1):
        prefix = f"{text('exports.debate', number=number)} · " if len(parts) > 1 else ""
        contents = {"recap": part.recap, "map": part.argument, "transcript": part if part.entries else None}
        sections += (
            (f"{kind}-{number}", prefix + text(f"exports.{kind}"), kind, content)
            for kind, content in contents.items()
            if content
        )
    if sources := sources_entry(state):
        sections.append(("sources", sources.speaker, "sources", sources.lines))
    return render_page(
        __package__,
        "webpage.html",
        language=state.language,
        title=title_of(state),
        date=iso_time(state.records[0].at)[:10],
        sections=sections,
        numbers=numbers_of(parts),
        text=text,
        labels=outline,
        outline_of=outline_of,
        quotations_of=quotations_of,
    )
