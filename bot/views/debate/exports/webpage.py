"""A debate as one page without scripts, to read on any screen and to print."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from importlib.resources import files

from bot.core.language import Language
from bot.formats.rounds.state import DebateState
from bot.views.debate.exports.argument_map import ArgumentMap
from bot.views.debate.exports.labels import byline, caption, colour_of, group_name, outline_notes
from bot.views.debate.exports.outline import Item, outline_of, quotations_of
from bot.views.debate.exports.parts import Part, numbers_of, parts_of
from bot.views.exports.document import iso_time, title_of
from bot.views.exports.kit import Kit
from bot.views.exports.page import page
from bot.views.exports.text import html_link
from bot.views.exports.transcript import sources_entry
from bot.views.post import Line
from bot.views.strings import say

_STYLE = files("bot.views.debate.exports") / "webpage.css"
_TAGS = {"text": "p", "heading": "h3", "note": "small", "quote": "blockquote"}


def as_html(state: DebateState, kit: Kit) -> bytes:
    text, parts = partial(say, state.language), parts_of(state, kit)
    numbers = numbers_of(parts)
    sections: list[tuple[str, str, str]] = []
    for number, part in enumerate(parts, 1):
        prefix = f"{text('exports.debate', number=number)} · " if len(parts) > 1 else ""
        bodies = {
            "recap": _lines(part.recap, numbers),
            "map": _map(state.language, part.argument),
            "transcript": "\n".join(_transcript(part, numbers)),
        }
        sections += (
            (f"{name}-{number}", prefix + text(f"exports.{name}"), body)
            for name, body in bodies.items()
            if body
        )
    if sources := sources_entry(state):
        sections.append(("sources", sources.speaker, _lines(sources.lines, numbers)))
    contents = " ".join(f'<a href="#{anchor}">{title}</a>' for anchor, title, _ in sections)
    blocks = [
        f"<header><h1>{html_link(title_of(state))}</h1>",
        f"<small>Moothall · {iso_time(state.records[0].at)[:10]}</small><nav>{contents}</nav></header><main>",
        *(f'<section id="{anchor}"><h2>{title}</h2>\n{body}</section>' for anchor, title, body in sections),
        "</main>",
    ]
    return page(state.language, title_of(state), _STYLE.read_text("utf-8"), "\n".join(blocks))


def _lines(lines: Sequence[Line], numbers: Mapping[int, str]) -> str:
    def content(line: Line) -> str:
        if number := numbers.get(line.seq):
            return f'{html_link(line.text)} <a class="to" href="#said-{number}">→ #{number}</a>'
        return html_link(line.text, line.url)

    return "\n".join("<{0}>{1}</{0}>".format(_TAGS[line.style], content(line)) for line in lines if line.text)


def _transcript(part: Part, numbers: Mapping[int, str]) -> Iterator[str]:
    for seq, entry in part.entries.items():
        speaker, body = html_link(entry.speaker, entry.link), _lines(entry.lines, numbers)
        if number := numbers.get(seq):
            colour = colour_of(part.argument.nodes[number])
            heading = f"<h3><span>#{number}</span> {speaker}</h3>"
            yield f'<article id="said-{number}" style="--own: {colour}">{heading}\n{body}</article>'
        else:
            heading = f"<h3>{speaker}</h3>" if entry.colour else ""
            yield f'<article class="notice">{heading}\n{body}</article>'


def _map(language: Language, argument: ArgumentMap) -> str:
    outline = outline_of(argument, language)
    quotations = quotations_of(argument, outline)

    def listed(items: Sequence[Item]) -> str:
        return f"<ul>{''.join(map(entry, items))}</ul>" if items else ""

    def entry(item: Item) -> str:
        found = (
            f"<blockquote>{html_link(say(language, 'exports.quoted', text=node.text))}"
            f"<small>{html_link(caption(language, node), node.url)}</small></blockquote>"
            for node in quotations.get(item, ())
        )
        label = f'<a href="#said-{item.node.id}">#{item.node.id} · {html_link(byline(language, item))}</a>'
        return (
            f'<li style="--own: {colour_of(item.node)}"><div>{label}<p>{html_link(item.text)}</p>'
            f"{''.join(found)}</div>{listed(item.answers)}</li>\n"
        )

    blocks = [f'<p class="motion">{html_link(argument.nodes["motion"].text)}</p>']
    for group, claims in outline.items():
        position = argument.nodes.get(group)
        heading = html_link(group_name(language, group) + (f": {position.text}" if position else ""))
        colour = colour_of(position or claims[0].node)
        blocks.append(
            f'<div class="{group}"><h3 style="--own: {colour}">{heading}</h3>{listed(claims)}</div>'
        )
    remarks = "".join(f"<small>{html_link(note)}</small>" for note in outline_notes(language, argument))
    return f'<div class="map">{"".join(blocks)}</div>{remarks}'
