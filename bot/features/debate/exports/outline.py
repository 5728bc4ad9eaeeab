"""The argument map as it is shown: each side's claims, what answers them, and their labels."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache

from bot.core.language import Language
from bot.features.debate.events import SIDES
from bot.features.debate.exports.argument_map import (
    CLAIM_LENGTH,
    ArgumentMap,
    Bearing,
    MapNode,
    marks_outside,
)
from bot.features.debate.statement.argument import argues, is_aside, main_argument, sentences_of, stands_alone
from bot.features.debate.statement.repetition import substance
from bot.views.strings import say

# How much `_overlap` shows one text to be about another. Japanese counts pairs of characters.
_SAME_SUBJECT = {"en": 3, "ja": 5}
_MARKS = {"✓]": "found", "⇄]": "translated", "✗]": "not_found", "[?]": "unsourced"}
_COLOURS = {"for": "#0B5CAD", "against": "#A34700", "voice": "#0B6B72", "point": "#7040A0"}
_NEUTRAL = "#555E68"


@dataclass(slots=True, eq=False)
class OutlineItem:
    """A claim or an answer. A turn that rebuts and then goes on to its own point gives one of each."""

    node: MapNode
    text: str
    answers: list["OutlineItem"] = field(default_factory=list)

    def walk(self) -> Iterator["OutlineItem"]:
        yield self
        for answer in self.answers:
            yield from answer.walk()


Outline = dict[str, list[OutlineItem]]
"""Claims in the order spoken, under `for`, `against`, `voice` (no side) and `point` (members' own)."""


def outline_of(argument: ArgumentMap, language: Language) -> Outline:
    outliner = _Outliner(argument.nodes["motion"].text, language)
    for node in argument.nodes.values():
        if node.kind == "point":
            outliner.add_point(node)
        elif node.kind == "statement" and node.role != "chair":
            outliner.add_statement(node)
    sides = SIDES if "for" in argument.nodes else ()
    return {group: claims for group, claims in outliner.groups.items() if claims or group in sides}


def quotations_of(argument: ArgumentMap, outline: Outline) -> dict[OutlineItem, list[MapNode]]:
    """The found quotations by outline item: each goes with its statement's claim, or else with its answer."""
    claims = [claim for group in outline.values() for claim in group]
    homes = {item.node.id: item for item in (*(each for claim in claims for each in claim.walk()), *claims)}
    found: dict[OutlineItem, list[MapNode]] = {}
    for node in argument.nodes.values():
        if node.kind == "quotation" and (home := homes.get(next(iter(node.relations)))):
            found.setdefault(home, []).append(node)
    return found


class _Outliner:
    def __init__(self, motion: str, language: Language) -> None:
        self.groups: Outline = {group: [] for group in (*SIDES, "voice", "point")}
        self._motion, self._language, self._substance = motion, language, cache(substance)
        self._claims: list[OutlineItem] = []
        self._items: dict[str, OutlineItem] = {}
        """The item that stands for each node: its claim if it has one."""

    def add_point(self, node: MapNode) -> None:
        """Adds a member's point to the outline. Unlike a claim, it may be a question."""
        asked = (s for s in sentences_of(node.said) if s.endswith(("?", "？", "か。")) and not is_aside(s))
        text = self._main(node.said) or next((s for s in asked if len(substance(s)) > 1), "")
        if not text:
            return
        self._items[node.id] = item = OutlineItem(node, text)
        replied_to = next((self._items[to] for to in node.relations if to in self._items), None)
        about = max(self._claims, key=lambda claim: self._overlap(text, claim), default=None)
        target = replied_to or (about if about and self._is_about(text, about) else None)
        (target.answers if target else self.groups["point"]).append(item)

    def add_statement(self, node: MapNode) -> None:
        sentences = sentences_of(node.said)
        said = {item.text for claim in self._claims for item in claim.walk()}
        unused = [s for s in sentences if s not in said and argues(s, self._motion, self._language)]

        def main() -> str:
            # An answer out of turn is asked only to answer, and may well concede.
            return self._main("\n".join(s if s in unused else "-" for s in sentences)) if node.round else ""

        # An opening states a case, so its claim is chosen before its answers.
        opening = "" if any(claim.node.speaker == node.speaker for claim in self._claims) else main()
        unused = [sentence for sentence in unused if sentence not in opening]
        answered: list[OutlineItem] = []
        for sentence, target in self._pairs(node, unused):
            # After one answer, the last sentence is kept for a claim.
            if sentence in unused and target not in answered and (len(unused) > 1 or not answered):
                self._items[node.id] = answer = OutlineItem(node, sentence)
                target.answers.append(answer)
                unused.remove(sentence)
                answered.append(target)
        text = opening or main()
        if opening or (text and stands_alone(text)):
            self._items[node.id] = claim = OutlineItem(node, text)
            self._claims.append(claim)
            self.groups[node.role if node.role in SIDES else "voice"].append(claim)

    def _pairs(self, node: MapNode, sentences: list[str]) -> list[tuple[str, OutlineItem]]:
        """What each sentence may answer, best first: what the turn had to answer, or a recent rival claim."""
        asked = [self._items[to] for to in node.relations if to in self._items]
        # Rebuttals of rebuttals would only be the transcript again.
        asked = [item for item in asked if item in self._claims or item.node.kind == "point"]
        pairs = [(s, to) for to in asked for s in sentences if stands_alone(s) or self._is_about(s, to)]
        # A blind opening has heard nobody, whatever words it happens to share.
        if node.role in SIDES and node.round and any(map(str.isdigit, node.relations)):
            rivals = self.groups["against" if node.role == "for" else "for"][-2:]
            pairs += ((s, rival) for rival in rivals for s in sentences if self._is_about(s, rival))
        return sorted(pairs, key=lambda p: (p[1] not in asked, -self._overlap(*p) - stands_alone(p[0])))

    def _main(self, text: str) -> str:
        return main_argument(text, self._motion, self._language, CLAIM_LENGTH[self._language])

    def _overlap(self, text: str, item: OutlineItem) -> int:
        """Counts content words shared with the item's turn or speaker, twice if in the item itself."""
        words = self._substance(text) - self._substance(self._motion)
        return sum(
            len(words & self._substance(each)) for each in (item.text, item.node.said, item.node.speaker)
        )

    def _is_about(self, text: str, item: OutlineItem) -> bool:
        return self._overlap(text, item) >= _SAME_SUBJECT[self._language]


def colour_of(node: MapNode) -> str:
    return _COLOURS.get(node.role or node.kind, _NEUTRAL)


def name_of(language: str, node_id: str) -> str:
    if node_id == "motion":
        return say(language, "exports.motion")
    return say(language, f"debate.role_{node_id}") if node_id.isalpha() else f"#{node_id}"


def caption(language: str, node: MapNode) -> str:
    if node.kind == "quotation":
        return say(language, "exports.found_in", source=node.speaker)
    role = (
        say(language, f"debate.role_{node.role}") if node.speaker and node.role not in (None, "voice") else ""
    )
    parts = (
        name_of(language, node.id),
        say(language, "exports.member") if node.kind == "point" else role,
        node.speaker,
        say(language, "exports.round", round=node.round) if node.round else "",
    )
    return " · ".join(filter(None, parts))


def group_name(language: str, group: str) -> str:
    return (
        say(language, f"exports.group_{group}") if group in ("voice", "point") else name_of(language, group)
    )


def byline(language: str, item: OutlineItem) -> str:
    """An item's caption. A mark stays with its own words, so one in another sentence is only mentioned."""
    elsewhere = " ".join(marks_outside(item.text, item.node.doubts))
    remark = f" · {say(language, 'exports.elsewhere', marks=elsewhere)}" if elsewhere else ""
    return caption(language, item.node).partition(" · ")[2] + remark


def mark_notes(language: str, text: str) -> list[str]:
    return [say(language, f"exports.mark_{name}") for mark, name in _MARKS.items() if mark in text]


def relation_text(language: str, target: str, bearing: Bearing) -> str:
    name = say(language, f"exports.target_{target}") if target.isalpha() else name_of(language, target)
    return say(language, f"exports.{bearing}", target=name)


def notes(language: str, argument: ArgumentMap) -> list[str]:
    """Notes on how to read the list of nodes."""
    doubts = sorted({mark for node in argument.nodes.values() for mark in node.doubts})
    keys = ("exports.unsourced" if mark == "[?]" else "exports.not_found" for mark in doubts)
    return [say(language, key) for key in ("exports.how_mapped", *keys)]


def outline_notes(language: str, argument: ArgumentMap) -> list[str]:
    nodes = argument.nodes.values()
    grounded = [say(language, "exports.grounded_left_out")] * any(node.grounded for node in nodes)
    marks = mark_notes(language, " ".join(node.said for node in nodes))
    return [say(language, "exports.how_outlined"), *grounded, *marks]
