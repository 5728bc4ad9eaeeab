"""The events of the `inquiry` format. Nodes are numbered from 1, in the order in which the log makes them."""

from typing import Literal, Self

from bot.core.cast import Persona
from bot.core.causes import Cause
from bot.core.events import Authored, Event, Opening, Reword
from bot.core.frozen import Frozen
from bot.core.search import Headline, Work
from bot.core.sources import Citation, Source

Action = Literal["news", "points", "questions", "feedback", "yes", "no", "papers"]


class Task(Frozen):
    action: Action
    node: int = 0
    """0 for the news."""


class Result(Frozen):
    """What an agent has made of one node."""

    title: str = ""
    text: str = ""
    citations: tuple[Citation, ...] = ()
    yes: str = ""
    no: str = ""
    """A question's two views."""
    best: int = 0
    """The question that feedback finds most worth arguing."""
    missing: str = ""
    works: tuple[Work, ...] = ()

    def reworded(self, change: Reword) -> Self:
        texts = {name: change(getattr(self, name)) for name in ("title", "text", "yes", "no", "missing")}
        return self.model_copy(
            update=texts | {"citations": tuple(c.reworded(change) for c in self.citations)}
        )


class InquiryOpened(Opening):
    kind: Literal["inquiry"] = "inquiry"
    format: Literal["inquiry"] = "inquiry"
    teacher: Persona
    reporter: Persona
    critic: Persona
    from_news: bool = False
    """`topic` only names the inquiry, whose topics come from the Teacher's offer."""
    feeds: tuple[str, ...] = ()
    """Empty for the server's, or else the operator's."""
    depth: int = 1
    """How far below a topic the tree grows without being asked."""
    unattended: bool = False
    """Nobody is there to choose, so the first headline is taken."""
    in_thread: bool = True
    kept = ("teacher", "reporter", "critic", "feeds")

    def subject(self) -> str:
        return " ".join((self.topic, self.teacher.name, self.reporter.name, self.critic.name))


class Asked(Authored):
    kind: Literal["asked"] = "asked"
    task: Task


class Offered(Event):
    kind: Literal["headlines"] = "headlines"
    headlines: tuple[Headline, ...]
    silent: tuple[str, ...] = ()
    kept = ("headlines", "silent")


class Picked(Authored):
    kind: Literal["picked"] = "picked"
    headline: int
    """Its number, from 1, counted through every offer."""


class Gathered(Event):
    """The sources found for a task. They are logged first, so that they keep their numbers."""

    kind: Literal["gathered"] = "gathered"
    task: Task
    sources: tuple[Source, ...] = ()
    failures: tuple[Cause, ...] = ()
    kept = ("sources", "failures")


class Grown(Event):
    """Adds all of a task's nodes at once, so that none is ever left without its siblings."""

    kind: Literal["grown"] = "grown"
    task: Task
    results: tuple[Result, ...]
    kept = ("results.works",)

    def cited(self) -> tuple[Citation, ...]:
        return tuple(citation for result in self.results for citation in result.citations)

    def reworded(self, change: Reword) -> Self:
        return self.model_copy(update={"results": tuple(each.reworded(change) for each in self.results)})


class GaveUp(Event):
    """A task has failed. It can be asked for again."""

    kind: Literal["gave_up"] = "gave_up"
    task: Task
    cause: Cause
    kept = ("cause",)


class Shown(Event):
    """Gives a node a post of its own."""

    kind: Literal["shown"] = "shown"
    node: int
    made_from: tuple[int, ...]

    def draws_on(self) -> tuple[int, ...]:
        return self.made_from


class Debated(Authored):
    kind: Literal["debated"] = "debated"
    node: int
    debate: str
    link: str = ""
    kept = ("debate", "link")


class Returned(Event):
    """A debate's outcome. It holds none of that debate's members' words, whose erasure could not reach it."""

    kind: Literal["returned"] = "returned"
    node: int
    debate: str
    through: int
    """The debate's last event that it takes in."""
    link: str = ""
    rounds: int
    score: str = ""
    text: str
    kept = ("debate", "link", "score")

    def reworded(self, change: Reword) -> Self:
        return self.model_copy(update={"text": change(self.text)})


EVENTS = (InquiryOpened, Asked, Offered, Picked, Gathered, Grown, GaveUp, Shown, Debated, Returned)
