"""One of each of the inquiry's events."""

from bot.core.cast import Persona
from bot.core.events import Cause, inquiry
from bot.core.news import Headline
from bot.core.sources import Citation, Source
from bot.core.works import Work

AGENTS = {
    name: Persona(id=name, name=name.title(), colour="#000000", character="Careful.")
    for name in ("teacher", "reporter", "critic")
}


def inquiry_events(member):
    task = inquiry.Task(action="points", node=1)
    work = Work(title="Bees", authors=("Ada Khan",), year=2024, doi="10.1000/b", url="", service="OpenAlex")
    result = inquiry.Result(title="Hives", text="They grew.", citations=(Citation(source=1),), works=(work,))
    return [
        inquiry.InquiryOpened(author=member, topic="City bees", language="en", **AGENTS),
        inquiry.Offered(headlines=(Headline(title="Bees return", outlet="Post"),), silent=("example.org",)),
        inquiry.Picked(author=member, headline=1),
        inquiry.Asked(author=member, task=task),
        inquiry.Gathered(task=task, sources=(Source(title="Bees", text="Hives grew.", credit="Post"),)),
        inquiry.Grown(task=task, results=(result,)),
        inquiry.GaveUp(task=task, cause=Cause(key="inquiry.flaw_form")),
        inquiry.Shown(node=2, made_from=(6, 4)),
        inquiry.Debated(author=member, node=2, debate="d"),
        inquiry.Returned(node=2, debate="d", through=9, rounds=3, score="16/20", text="Agreed."),
    ]
