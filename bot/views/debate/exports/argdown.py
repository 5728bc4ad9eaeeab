"""The argument map in Argdown (argdown.org)."""

import json
import re

from bot.formats.rounds.state import DebateState
from bot.views.debate.exports.argument_map import Node, argument_maps
from bot.views.debate.exports.labels import colour_of, name_of, notes, relation_text
from bot.views.exports.document import title_of
from bot.views.exports.kit import Kit
from bot.views.exports.text import printable, web_address
from bot.views.strings import say

# A stop or a colon opens a shortcode only before a word, and a slash a comment only before another.
_SYNTAX = re.compile(r"[\\\[\]<>{}#@*_]|[.:](?=\S)|/(?=/)|=(?==)")
# A title has no escapes at all.
_NOT_IN_A_TITLE = re.compile(r"[\W_]+")
# The lexer looks for the end of a block of data without regard to its strings.
_NOT_IN_DATA = re.compile("[{}=\u2028\u2029\ufeff\ufffe\uffff]")
_ARROWS = {"supports": "+>", "attacks": "->"}
# By default Argdown would draw neither a point that takes no side, nor a statement that no argument uses.
_SETTINGS = "selection:\n  excludeDisconnected: false\n  statementSelectionMode: all"


def as_argdown(state: DebateState, kit: Kit) -> bytes:
    language, maps = state.language, argument_maps(state)
    remarks = dict.fromkeys(note for argument in maps for note in notes(language, argument))
    blocks = [
        f"===\ntitle: {_value(title_of(state))}\n{_SETTINGS}\n===",
        "\n".join(f"// {remark}" for remark in remarks),
    ]
    for number, argument in enumerate(maps, 1):
        suffix = f" {number}" if len(maps) > 1 else ""
        titles = {node.id: _title(language, node, suffix) for node in argument.nodes.values()}
        if suffix:
            blocks.append(f"# {say(language, 'exports.debate', number=number)}")
        blocks += (_statement(node, titles, kit) for node in argument.nodes.values())
    return ("\n\n".join(blocks) + "\n").encode(errors="replace")


def _title(language: str, node: Node, suffix: str) -> str:
    """Argdown has no relation that takes no side, so the title says what it answers."""
    name = name_of(language, node.id)
    if node.id.isalpha():
        return name + suffix
    speaker = _NOT_IN_A_TITLE.sub(" ", node.speaker).strip()
    who = say(language, "exports.quotation") if node.kind == "quotation" else speaker
    answers = (
        relation_text(language, t, bearing) for t, bearing in node.relations.items() if bearing == "answers"
    )
    return ", ".join((f"{name} {who}".strip(), *answers))


def _statement(node: Node, titles: dict[str, str], kit: Kit) -> str:
    is_quotation = node.kind == "quotation"
    data = {
        "source" if is_quotation else "speaker": node.speaker,
        "round": node.round,
        "url": web_address(node.url if is_quotation else kit.links.get(node.seq, "")),
        "color": colour_of(node),
    }
    fields = ", ".join(f"{name}: {_value(value)}" for name, value in data.items() if value)
    text = _SYNTAX.sub(r"\\\g<0>", printable(node.text))
    relations = (f"  {_ARROWS[b]} [{titles[t]}]" for t, b in node.relations.items() if b in _ARROWS)
    return "\n".join((f"[{titles[node.id]}]: {text} {{{fields}}}", *relations))


def _value(value: object) -> str:
    """JSON is YAML."""
    written = json.dumps(printable(value) if isinstance(value, str) else value, ensure_ascii=False)
    return _NOT_IN_DATA.sub(lambda found: f"\\u{ord(found[0]):04x}", written)
