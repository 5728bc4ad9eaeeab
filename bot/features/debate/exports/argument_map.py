"""A debate's claims and what bears on what, from the log alone. It asserts no relation that the log lacks."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from bot.core.cast import Role
from bot.core.echoes import GAP
from bot.core.events import Contributed, Restarted, Statement
from bot.core.language import shorten
from bot.core.prompts import prompt_file
from bot.evidence.marks import UNSOURCED
from bot.features.debate.brief import speaker_name
from bot.features.debate.events import SIDES
from bot.features.debate.framing import as_asked
from bot.features.debate.members import MemberStatement
from bot.features.debate.state import DebateState
from bot.features.debate.statement.argument import main_argument, sentences_of
from bot.views.exports.page import printable
from bot.views.posts import author_name
from bot.views.sources import source_line
from bot.views.strings import say

Kind = Literal["motion", "position", "statement", "quotation", "point"]
Bearing = Literal["supports", "attacks", "answers"]
"""How one node bears on another. To answer is to respond, whether in agreement or not."""
_LONGEST = {"en": 500, "ja": 250}
CLAIM_LENGTH = {"en": 130, "ja": 60}
"""The length that a claim should fit: about two lines of a slide's column."""


@dataclass(frozen=True, slots=True)
class MapNode:
    id: str
    """`motion`, `for`, `against`, a number that runs through the discussion, or `3.1` for a quotation."""
    kind: Kind
    text: str
    seq: int = 0
    speaker: str = ""
    """Who said it; for a quotation, its source."""
    role: Role | None = None
    round: int = 0
    source: int = 0
    url: str = ""
    doubts: tuple[str, ...] = ()
    relations: dict[str, Bearing] = field(default_factory=dict)
    """How it bears on earlier nodes, by their IDs."""
    said: str = ""
    """The whole statement or point; empty if it may not be cut."""
    grounded: bool = False


@dataclass(frozen=True, slots=True)
class ArgumentMap:
    seqs: range
    """The part of the log that this map covers."""
    nodes: dict[str, MapNode]
    """The nodes by ID, in the order spoken."""


def argument_maps(state: DebateState) -> list[ArgumentMap]:
    """A map for each debate, since the chair may begin afresh. Together they cover the log."""
    maps: list[ArgumentMap] = []
    numbered, start = 0, 1
    replay = DebateState(state.id, state.records[0])
    for record in (*state.records[1:], None):
        # A "new debate" that still waits for its topic is not a debate of its own.
        is_over = record and isinstance(record.event, Restarted) and (replay.framed or replay.topic)
        if record is None or is_over:
            nodes = {node.id: node for node in _Mapper(replay, numbered).nodes()}
            maps.append(ArgumentMap(range(start, replay.last_seq + 1), nodes))
            numbered, start = numbered + sum(map(str.isdigit, nodes)), replay.last_seq + 1
        if record:
            replay.apply(record)
    return maps


def marks_outside(excerpt: str, doubts: tuple[str, ...]) -> list[str]:
    """The statement's doubts that an excerpt would shed. `[1 ✗]` shows `[✗]`."""
    return [mark for mark in doubts if mark[1:] not in excerpt]


def _doubts_of(statement: Statement) -> tuple[str, ...]:
    not_found = "✗]" in statement.text or any(c.result == "not_found" for c in statement.citations)
    return ("[✗]",) * not_found + (UNSOURCED,) * (UNSOURCED in statement.text)


class _Mapper:
    def __init__(self, state: DebateState, numbered: int) -> None:
        self._state = state
        self._statements = dict(zip(state.statement_seqs, state.statements, strict=True))
        seqs = sorted(state.points.keys() | self._statements.keys())
        self._ids = {seq: str(number) for number, seq in enumerate(seqs, numbered + 1)}
        framed = state.framed
        self._motion = framed.motion if framed else state.topic
        self._positions = {"for": framed.position_for, "against": framed.position_against} if framed else {}

    def nodes(self) -> Iterator[MapNode]:
        state = self._state
        yield MapNode("motion", "motion", self._or_erased(self._motion))
        for side in SIDES if state.framed and state.preset.has_sides else ():
            bearing: Bearing = "supports" if side == "for" else "attacks"
            # Such a position repeats the question, for the model's sake.
            is_answer = state.framed == as_asked(state.topic, state.language)
            text = say(state.language, f"exports.answer_{side}") if is_answer else self._positions[side]
            yield MapNode(side, "position", self._or_erased(text), role=side, relations={"motion": bearing})
        for seq in self._ids:
            if statement := self._statements.get(seq):
                yield self._statement(seq, statement)
                yield from self._quotations(seq, statement)
            else:
                yield self._point(seq, state.contributions[seq])

    def _statement(self, seq: int, statement: Statement) -> MapNode:
        state, role = self._state, self._role(statement)
        is_unchecked = isinstance(statement, MemberStatement) and seq not in state.checks
        doubts = () if is_unchecked else _doubts_of(statement)
        if statement.grounded_by:
            # Google's terms forbid cutting the text that it has grounded.
            claim = say(state.language, "exports.grounded")
        else:
            asked = [s for s in sentences_of(statement.text) if s.endswith(("?", "？", "か。"))]
            main = main_argument(statement.text, self._motion, state.language, CLAIM_LENGTH[state.language])
            claim = asked[-1] if asked and role == "chair" and statement.round else main or statement.text
        claim = self._or_erased(claim)
        return MapNode(
            self._ids[seq],
            "statement",
            " ".join((claim, *marks_outside(claim, doubts))),
            seq,
            speaker_name(state, statement),
            role,
            statement.round,
            doubts=doubts,
            relations=self._relations(seq, statement),
            said="" if statement.grounded_by else printable(statement.text),
            grounded=bool(statement.grounded_by),
        )

    def _relations(self, seq: int, statement: Statement) -> dict[str, Bearing]:
        role = self._role(statement)
        # An answer out of turn is asked only to answer, and may well concede.
        relations: dict[str, Bearing] = {role: "supports"} if role in SIDES and statement.round else {}
        for target in (*statement.answers, self._responds_to(seq, statement)):
            if target in self._ids and target < seq:
                other = self._statements.get(target)
                is_opposed = other and {role, self._role(other)} == set(SIDES)
                relations[self._ids[target]] = "attacks" if is_opposed else "answers"
        return relations

    def _responds_to(self, seq: int, statement: Statement) -> int:
        """The statement that a member replied to, or that an agent was asked to answer; otherwise 0."""
        state, role = self._state, self._role(statement)
        if isinstance(statement, MemberStatement):
            return state.contributions[seq].reply_to
        if role == "chair" or statement.answers or not statement.round:
            return 0
        earlier = {s: each for s, each in self._statements.items() if s <= statement.seen}
        if (
            state.preset.blind_openings
            and statement.round == 1
            and not earlier.keys() & state.member_statements.keys()
        ):
            return 0
        if state.opened.small_model:
            stages = prompt_file("small")[role]
            if not stages.get(state.preset.focus_of(statement.round).id, stages["survey"]).get("hears"):
                return 0
        rivals = (
            s for s, e in earlier.items() if e.speaker != statement.speaker and self._role(e) != "chair"
        )
        return max(rivals, default=0)

    def _quotations(self, seq: int, statement: Statement) -> Iterator[MapNode]:
        state, parent = self._state, self._ids[seq]
        found = {
            citation.quote: citation
            for citation in statement.citations
            # What erasure has cut is no longer what was found.
            if citation.result == "found" and GAP not in citation.quote
            if state.sources[citation.source - 1].text
        }
        for number, citation in enumerate(found.values(), 1):
            source = source_line(state.language, state.sources, citation.source, citation.page)
            yield MapNode(
                f"{parent}.{number}",
                "quotation",
                " ".join(citation.quote.split()),
                seq,
                source.text,
                source=citation.source,
                url=source.url,
                relations={parent: "supports"},
            )

    def _point(self, seq: int, point: Contributed) -> MapNode:
        target = self._ids.get(point.reply_to)
        return MapNode(
            self._ids[seq],
            "point",
            self._or_erased(self._state.marked(seq)),
            seq,
            author_name(self._state, point),
            relations={target: "answers"} if target else {},
            said=printable(self._state.marked(seq)),
        )

    def _role(self, statement: Statement) -> Role:
        return self._state.preset.persona(statement.speaker).role

    def _or_erased(self, text: str) -> str:
        language = self._state.language
        line = shorten(printable(" ".join(text.split())), _LONGEST[language])
        return say(language, "debate.erased") if line in ("", GAP) else line
