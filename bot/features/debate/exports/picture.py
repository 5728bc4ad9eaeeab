"""The argument map as one slide, and what matters most when it does not all fit."""

from collections.abc import Collection, Iterator, Sequence
from functools import partial

from bot.core.diagram import Box, Column, Slide
from bot.features.debate.exports.argument_map import argument_maps
from bot.features.debate.exports.outline import (
    OutlineItem,
    byline,
    colour_of,
    group_name,
    mark_notes,
    outline_of,
)
from bot.features.debate.state import DebateState
from bot.views.exports.page import ExportContext
from bot.views.strings import say

# What belongs to neither column waits until each has three claims.
_AFTER_THE_COLUMNS = 2.1


def as_png(state: DebateState, context: ExportContext) -> bytes:
    return context.painter(slide_of(state))


def slide_of(state: DebateState) -> Slide:
    """The argument map as a slide. Of several debates, it shows the latest in which anything was said."""
    language, maps, text = state.language, argument_maps(state), partial(say, state.language)
    argument = next((each for each in reversed(maps) if any(map(str.isdigit, each.nodes))), maps[-1])
    outline = outline_of(argument, language)
    items = [item for claims in outline.values() for claim in claims for item in claim.walk()]
    parents = {answer: number for number, item in enumerate(items) for answer in item.answers}
    boxes = {
        item: Box(number, parents.get(item), byline(language, item), item.text, colour_of(item.node))
        for number, item in enumerate(items)
    }

    def column(claims: Sequence[OutlineItem], side: str = "") -> Column:
        node = argument.nodes.get(side)
        heading = Box(0, None, group_name(language, side), node.text, colour_of(node)) if node else None
        return Column(heading, tuple(boxes[item] for claim in claims for item in claim.walk()))

    def footer(shown: Collection[Box]) -> str:
        left_out = len(boxes) - len(shown)
        notes = [text("exports.left_out", count=left_out, total=len(boxes))] if left_out else []
        notes += [] if boxes else [text("exports.no_claims")]
        notes += [text("exports.grounded_left_out")] * any(node.grounded for node in argument.nodes.values())
        marks = mark_notes(language, " ".join(box.caption + box.text for box in shown))
        return " ".join((*notes, *marks))

    voices, points = outline.get("voice", []), outline.get("point", [])
    if "for" in outline:
        groups, below = {side: outline[side] for side in ("for", "against")}, [*points, *voices]
    else:
        groups, below = {"left": voices[::2], "right": voices[1::2]}, points
    ranked = [each for claims in groups.values() for each in _ranked(claims)]
    ranked += ((rank + _AFTER_THE_COLUMNS, group) for rank, group in _ranked(below))
    label = [text("exports.motion" if "for" in outline else "exports.topic")]
    if len(maps) > 1:
        label.append(text("exports.one_of", number=maps.index(argument) + 1, count=len(maps)))
    return Slide(
        Box(0, None, " · ".join(label), argument.nodes["motion"].text, colour_of(argument.nodes["motion"])),
        tuple(column(claims, side) for side, claims in groups.items()),
        column(below),
        tuple(tuple(boxes[item] for item in group) for _, group in sorted(ranked, key=lambda r: r[0])),
        footer,
    )


def _ranked(claims: Sequence[OutlineItem]) -> Iterator[tuple[float, list[OutlineItem]]]:
    """Ranks claims: opening, most answered, latest. Each keeps an answer, since alone it would mislead."""
    later = sorted(claims[1:], key=lambda claim: (len(list(claim.walk())), claim.node.seq), reverse=True)
    for rank, claim in enumerate((*claims[:1], *later)):
        rebuttals = [answer for answer in claim.answers if answer.node.kind != "point"]
        first = (rebuttals or claim.answers)[:1]
        yield rank, [claim, *first]
        for place, item in enumerate(each for each in claim.walk() if each not in (claim, *first)):
            # A member's point comes before the next claim, and a second rebuttal after the third.
            yield rank + place + (0.5 if item.node.kind == "point" else 2.5), [item]
