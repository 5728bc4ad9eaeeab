"""One of each of the inquiry's events."""

from bot.core.cast import Persona
from bot.core.causes import Cause
from bot.core.search import Headline, Work
from bot.core.sources import Citation, Source
from bot.features.inquiry import events

AGENTS = {
    name: Persona(id=name, name=name.title(), colour="#000000", character="Careful.")
    for name in ("teacher", "reporter", "critic")
}


def inquiry_events(member):
    task = events.Task(action="points", node=1)
    work = Work(title="Bees", authors=("Ada Khan",), year=2024, doi="10.1000/b", url="", service="OpenAlex")
    result = events.Result(title="Hives", text="They grew.", citations=(Citation(source=1),), works=(work,))
    return [
        events.InquiryOpened(author=member, topic="City bees", language="en", **AGENTS),
        events.Offered(headlines=(Headline(title="Bees return", outlet="Post"),), silent=("example.org",)),
        events.Picked(author=member, headline=1),
        events.Asked(author=member, task=task),
        events.Gathered(task=task, sources=(Source(title="Bees", text="Hives grew.", credit="Post"),)),
        events.Grown(task=task, results=(result,)),
        events.GaveUp(task=task, cause=Cause(key="inquiry.flaw_form")),
        events.Shown(node=2, made_from=(6, 4)),
        events.Debated(author=member, node=2, debate="d"),
        events.Returned(node=2, debate="d", through=9, rounds=3, score="16/20", text="Agreed."),
    ]
