"""The argument map in Argdown (argdown.org)."""

import json
import re
from collections.abc import Iterator

from bot.core.language import Language
from bot.features.debate.exports.argument_map import ArgumentMap, MapNode, argument_maps, marks_outside
from bot.features.debate.exports.outline import (
    OutlineItem,
    colour_of,
    name_of,
    outline_notes,
    outline_of,
    quotations_of,
    relation_text,
)
from bot.features.debate.state import DebateState
from bot.views.exports.page import ExportContext, printable, title_of, web_address
from bot.views.strings import say

# A stop or a colon opens a shortcode only before a word, and a slash a comment only before another.
_SYNTAX = re.compile(r"[\\\[\]<>{}#@*_]|[.:](?=\S)|/(?=/)|=(?==)")
# A title has no escapes at all.
_NOT_IN_A_TITLE = re.compile(r"[\W_]+")
# The lexer looks for the end of a block of data without regard to its strings.
_NOT_IN_DATA = re.compile("[{}=\u2028\u2029\ufeff\ufffe\uffff]")
# By default Argdown would draw neither a point that takes no side, nor a statement that no argument uses.
_SETTINGS = "selection:\n  excludeDisconnected: false\n  statementSelectionMode: all"


def as_argdown(state: DebateState, context: ExportContext) -> bytes:
    language, maps = state.language, argument_maps(state)
    remarks = dict.fromkeys(note for argument in maps for note in outline_notes(language, argument))
    blocks = [
        f"===\ntitle: {_value(title_of(state))}\n{_SETTINGS}\n===",
        "\n".join(f"// {remark}" for remark in remarks),
    ]
    for number, argument in enumerate(maps, 1):
        suffix = f" {number}" if len(maps) > 1 else ""
        if suffix:
            blocks.append(f"# {say(language, 'exports.debate', number=number)}")
        blocks += _statements(language, argument, suffix, context)
    return ("\n\n".join(blocks) + "\n").encode(errors="replace")


def _statements(
    language: Language, argument: ArgumentMap, suffix: str, context: ExportContext
) -> Iterator[str]:
    outline, motion = outline_of(argument, language), name_of(language, "motion") + suffix
    quotations = quotations_of(argument, outline)

    def branch(item: OutlineItem, title: str, relation: str) -> Iterator[str]:
        yield _statement(item.node, title, item.text, relation, context)
        for node in quotations.get(item, ()):
            name = f"#{node.id} {say(language, 'exports.quotation')}"
            yield _statement(node, name, node.text, f"+> [{title}]", context)
        for answer in item.answers:
            attacks = {answer.node.role, item.node.role} == {"for", "against"}
            # Argdown has no relation that takes no side, so the title says what it answers.
            bearing = relation_text(language, item.node.id, "attacks" if attacks else "answers")
            yield from branch(answer, f"{_title(answer.node)}, {bearing}", f"-> [{title}]" if attacks else "")

    yield _statement(argument.nodes["motion"], motion, argument.nodes["motion"].text, "", context)
    for group, claims in outline.items():
        support = ""
        if position := argument.nodes.get(group):
            side, arrow = name_of(language, group) + suffix, "+>" if group == "for" else "->"
            yield _statement(position, side, position.text, f"{arrow} [{motion}]", context)
            support = f"+> [{side}]"
        for claim in claims:
            yield from branch(claim, _title(claim.node), support)


def _title(node: MapNode) -> str:
    return f"#{node.id} {_NOT_IN_A_TITLE.sub(' ', node.speaker).strip()}".strip()


def _statement(node: MapNode, title: str, text: str, relation: str, context: ExportContext) -> str:
    is_quotation = node.kind == "quotation"
    data = {
        "source" if is_quotation else "speaker": node.speaker,
        "round": node.round,
        "url": web_address(node.url if is_quotation else context.links.get(node.seq, "")),
        "elsewhere": " ".join(marks_outside(text, node.doubts)),
        "color": colour_of(node),
    }
    fields = ", ".join(f"{name}: {_value(value)}" for name, value in data.items() if value)
    escaped = _SYNTAX.sub(r"\\\g<0>", printable(text))
    return f"[{title}]: {escaped} {{{fields}}}" + (f"\n  {relation}" if relation else "")


def _value(value: object) -> str:
    """A value as YAML, written as JSON, which is valid YAML."""
    written = json.dumps(printable(value) if isinstance(value, str) else value, ensure_ascii=False)
    return _NOT_IN_DATA.sub(lambda found: f"\\u{ord(found[0]):04x}", written)
