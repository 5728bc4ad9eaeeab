"""A debate as Markdown. Renderers disagree on anchors, so it refers to statements by their numbers."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from bot.features.debate.exports.argument_map import ArgumentMap
from bot.features.debate.exports.outline import caption, notes, relation_text
from bot.features.debate.exports.sections import numbers_of, sections_of
from bot.features.debate.state import DebateState
from bot.views.exports.document import ExportContext, iso_time, title_of
from bot.views.exports.page import markdown_blocks, markdown_link, markdown_text
from bot.views.exports.transcript import sources_entry
from bot.views.post import Line
from bot.views.strings import say


def as_markdown(state: DebateState, context: ExportContext) -> bytes:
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
