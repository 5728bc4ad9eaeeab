"""The tree's nodes, and what can be done with each."""

from dataclasses import dataclass, field
from typing import Literal

from bot.core.events import Member
from bot.core.events.inquiry import Action, Result, Returned
from bot.core.language import Language
from bot.core.news import Headline
from bot.formats.rounds.framing import is_yes_no

Kind = Literal["topic", "point", "question", "case", "feedback", "papers", "note", "outcome"]
Move = Action | Literal["debate", "note"]

KIND_MADE_BY: dict[Action, Kind] = {
    "points": "point",
    "questions": "question",
    "feedback": "feedback",
    "yes": "case",
    "no": "case",
    "papers": "papers",
}


@dataclass(slots=True)
class Node:
    id: int
    parent: int
    """0 for a topic."""
    kind: Kind
    depth: int
    content: Result
    made_from: tuple[int, ...]
    """The events that hold its words and the name of whoever asked."""
    asked_by: Member | None = None
    action: Action | None = None
    """The task that made it; None when no agent wrote it."""
    headline: Headline | None = None
    outcome: Returned | None = None
    shown: int = 0
    """The event whose post shows it; 0 until there is one."""
    children: list[int] = field(default_factory=list)

    @property
    def words(self) -> str:
        """Empty once erased."""
        content = self.content
        return " ".join(filter(None, (content.title, content.text, content.missing, content.yes, content.no)))

    @property
    def is_members(self) -> bool:
        return not (self.action or self.headline or self.outcome)

    @property
    def is_unsourced(self) -> bool:
        return self.kind in ("point", "case") and all(c.result != "found" for c in self.content.citations)


def moves(node: Node, language: Language) -> tuple[Move, ...]:
    match node.kind:
        case "topic" | "feedback":
            return "points", "papers", "note"
        case "papers":
            return ("note",)
        # Only the Critic's are debated: a member's would be copied to where erasing it does not reach.
        case "question" if node.action:
            return "yes", "no", "debate", "points", "papers", "note"
        case "question" if is_yes_no(node.content.text, language):
            return "yes", "no", "points", "questions", "papers", "note"
        case _:
            return "points", "questions", "papers", "note"
