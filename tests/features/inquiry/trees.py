"""Inquiries made event by event."""

from bot.core.events import Contributed, Member, Record
from bot.core.steps import Announce
from bot.features.inquiry.events import Asked, Grown, InquiryOpened, Result, Task
from bot.features.inquiry.rules import next_step
from bot.features.inquiry.state import InquiryState
from tests.store.inquiry_samples import AGENTS

MIKA = Member(id="1", name="Mika")


class Tree:
    def __init__(self, topic="City bees", language="en", **options):
        opened = InquiryOpened(author=MIKA, topic=topic, language=language, **AGENTS, **options)
        self.state = InquiryState("d", Record(1, 0, opened))

    def log(self, event):
        self.state.apply(Record(self.state.last_seq + 1, 0, event))
        while isinstance(step := next_step(self.state), Announce):
            self.state.apply(Record(self.state.last_seq + 1, 0, step.event))

    def grow(self, node, action, *results):
        task = Task(action=action, node=node)
        if task not in self.state.open:
            self.log(Asked(author=MIKA, task=task))
        self.log(Grown(task=task, results=[Result(title=r) if isinstance(r, str) else r for r in results]))

    def note(self, node, text):
        self.log(Contributed(author=MIKA, text=text, reply_to=self.state.nodes[node].shown))


def big_tree(size, language="en"):
    tree, parent = Tree(language=language), 1
    while (count := len(tree.state.nodes)) < size:
        tree.grow(parent, "points", *(f"Hive number {count + n} on a roof" for n in (1, 2, 3)))
        parent += 1
    return tree
