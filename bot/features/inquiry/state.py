"""An inquiry's tree, and the work that it is waiting for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from bot.core.cast import Persona
from bot.core.events import Authored, Contributed, Event, Member, Record
from bot.core.language import Language
from bot.core.search import Headline
from bot.core.state import State
from bot.features.debate.framing import is_yes_no
from bot.features.inquiry.events import (
    Action,
    Asked,
    Debated,
    Gathered,
    GaveUp,
    Grown,
    InquiryOpened,
    Offered,
    Picked,
    Result,
    Returned,
    Shown,
    Task,
)

NodeKind = Literal["topic", "point", "question", "case", "feedback", "papers", "note", "outcome"]
Move = Action | Literal["debate", "note"]
KIND_MADE_BY: dict[Action, NodeKind] = {
    "points": "point",
    "questions": "question",
    "feedback": "feedback",
    "yes": "case",
    "no": "case",
    "papers": "papers",
}
NEWS = Task(action="news")
_AUTOMATIC: dict[NodeKind, tuple[Action, ...]] = {
    "topic": ("points",),
    "point": ("points", "questions"),
    "question": ("yes", "no"),
}


@dataclass(slots=True)
class Node:
    id: int
    parent: int
    """0 for a topic."""
    kind: NodeKind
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
        """All of the node's text, which is empty once it is erased."""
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


class InquiryState(State):
    opened: InquiryOpened

    def __init__(self, discussion: str, first: Record) -> None:
        super().__init__(discussion, first)
        self.nodes: dict[int, Node] = {}
        self.headlines: list[Headline] = []
        self.offers: dict[int, int] = {}
        """How many headlines came before each offer, by its event."""
        self.picked: dict[int, int] = {}
        """Topics, by headline."""
        self.open: dict[Task, int] = {}
        """The tasks still to do, with the event that asked for each."""
        self.gathered: dict[Task, tuple[int, ...]] = {}
        self.done: dict[Task, tuple[int, ...]] = {}
        self.given_up: dict[Task, GaveUp] = {}
        self.unshown: dict[int, Node] = {}
        self.posts: dict[int, int] = {}
        """Nodes, by the event that shows each."""
        self.debates: dict[int, Debated] = {}
        self.outcomes: set[tuple[str, int]] = set()
        self.first_failed_search = 0
        self._debaters: dict[str, int] = {}
        if self.opened.from_news:
            self.open[NEWS] = 1
        else:
            self._show(self._add(0, "topic", Result(title=self.opened.topic), 1, 1), 1)

    @property
    def cast(self) -> Sequence[Persona]:
        return self.opened.reporter, self.opened.critic, self.opened.teacher

    def agent_for(self, action: Action) -> Persona:
        if action == "questions":
            return self.opened.critic
        return self.opened.teacher if action in ("news", "feedback") else self.opened.reporter

    def branch(self, node: int) -> list[Node]:
        """The path from a node's topic down to the node."""
        path = []
        while node:
            path.append(self.nodes[node])
            node = path[-1].parent
        return path[::-1]

    def outline(self) -> Iterator[Node]:
        """Each node, followed by what is below it."""
        waiting = [node for node in reversed(self.nodes.values()) if not node.parent]
        while waiting:
            yield (node := waiting.pop())
            waiting += (self.nodes[child] for child in reversed(node.children))

    def sources_for(self, node: int, action: Action = "points") -> list[int]:
        """The numbers of the members' readings, then of the sources found for this task and up its branch."""
        tasks, branch = [Task(action=action, node=node)], self.branch(node)
        tasks += (Task(action=n.action, node=n.parent) for n in reversed(branch) if n.action)
        # The news story itself, which a note on the topic would otherwise not inherit.
        tasks.append(Task(action="points", node=branch[0].id))
        found = (number for task in tasks for number in self.gathered.get(task, ()))
        readings = (self.source_numbers[seq][0] for seq in self.references)
        return list(dict.fromkeys((*readings, *found)))

    def rests_after(self, event: Event) -> bool:
        match event:
            case Asked() | Picked() | Grown() | Returned():
                return False
            case Contributed() if event.reply_to in self.offers:
                return False
            # A note costs nothing, so a cap on running discussions must not refuse it.
            case Contributed() if event.reply_to in self.posts:
                return not self.open
            case Offered() if event.headlines and self.opened.unattended:
                return False
            case Offered() | GaveUp():
                return len(self.open) == 1 and not self.unshown
            case _:
                return not self.open and len(self.unshown) == isinstance(event, Shown)

    def apply(self, record: Record) -> None:
        super().apply(record)
        seq = record.seq
        match event := record.event:
            case Asked():
                self.open[event.task] = seq
                self.given_up.pop(event.task, None)
            case Offered():
                asked, self.offers[seq] = self.open.pop(NEWS), len(self.headlines)
                self.headlines += event.headlines
                if event.headlines and self.opened.unattended:
                    self._pick(self.offers[seq] + 1, asked)
            case Picked():
                self._pick(event.headline, seq)
            case Gathered():
                self.gathered[event.task] = self.add_sources(seq, event.sources)
                self.first_failed_search = self.first_failed_search or (seq if event.failures else 0)
            case Grown():
                self._grow(event, seq)
            case GaveUp():
                del self.open[event.task]
                self.gathered.pop(event.task, None)
                self.given_up[event.task] = event
            case Shown():
                self._show(self.nodes[event.node], seq)
            case Contributed():
                self._note(event, seq)
            case Debated():
                self.debates[event.node] = event
                self._debaters[event.debate] = seq
            case Returned():
                self.outcomes.add((event.debate, event.through))
                asked = self._debaters.get(event.debate, seq)
                self._add(event.node, "outcome", Result(text=event.text), seq, asked, outcome=event)

    def _pick(self, number: int, asked: int) -> None:
        headline = self.headlines[number - 1]
        content = Result(title=headline.title, text=headline.summary)
        self.picked[number] = self._add(0, "topic", content, asked, asked, headline=headline).id

    def _grow(self, grown: Grown, seq: int) -> None:
        task, asked = grown.task, self.open.pop(grown.task)
        if task.action == "questions":
            self.open[Task(action="feedback", node=task.node)] = asked
        self.done[task] = tuple(
            self._add(task.node, KIND_MADE_BY[task.action], result, seq, asked, action=task.action).id
            for result in grown.results
        )

    def _note(self, note: Contributed, seq: int) -> None:
        self.pending.pop(seq, None)
        if note.reply_to in self.offers:
            self._add(0, "topic", Result(title=note.text), seq, seq)
        elif note.reply_to in self.posts:
            kind: NodeKind = "question" if note.text.endswith(("?", "？", "か", "か。")) else "note"
            self._add(self.posts[note.reply_to], kind, Result(text=note.text), seq, seq)

    def _add(self, parent: int, kind: NodeKind, content: Result, made: int, asked: int, **more: Any) -> Node:
        request, depth = self.record(asked).event, self.nodes[parent].depth + 1 if parent else 0
        asker = request.author if isinstance(request, Authored) else None
        made_from = (made, asked, *self._quoted_in(content))
        node = Node(len(self.nodes) + 1, parent, kind, depth, content, made_from, asker, **more)
        self.nodes[node.id] = self.unshown[node.id] = node
        if parent:
            self.nodes[parent].children.append(node.id)
        if depth < self.opened.depth and (node.action or kind == "topic"):
            self.open |= {Task(action=action, node=node.id): asked for action in _AUTOMATIC.get(kind, ())}
        return node

    def _quoted_in(self, content: Result) -> list[int]:
        """The other events whose words a node shows: feedback's question, and the readings it cites."""
        cited = {citation.source for citation in content.citations}
        readings = [seq for seq in self.references if self.source_numbers[seq][0] in cited]
        return [self.nodes[content.best].made_from[0], *readings] if content.best else readings

    def _show(self, node: Node, seq: int) -> None:
        del self.unshown[node.id]
        node.shown, self.posts[seq] = seq, node.id
