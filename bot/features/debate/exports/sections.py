"""How a debate's page and its Markdown are arranged: the recap first, then the map, then every word."""

from dataclasses import dataclass

from bot.features.debate.events import Recapped
from bot.features.debate.exports.argument_map import ArgumentMap, argument_maps
from bot.features.debate.state import DebateState
from bot.features.debate.views.recap import recap_post
from bot.views.exports.document import ExportContext
from bot.views.exports.transcript import Entry, entry_for, entry_of
from bot.views.post import Line


@dataclass(frozen=True, slots=True)
class Section:
    """One debate, of the several that a chair may hold in a discussion."""

    recap: tuple[Line, ...]
    """The latest, if any. One from before the debate was continued stays among the entries."""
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
    """By `seq`, which is never shown: its gaps would tell when votes were cast."""
    return {node.seq: node.id for part in parts for node in part.argument.nodes.values() if node.id.isdigit()}
