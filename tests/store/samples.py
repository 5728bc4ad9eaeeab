"""Events and calls for the store's tests."""

from bot.core import events
from bot.core.cast import Criterion, Focus, Persona, Preset, Rubric
from bot.core.causes import Cause
from bot.core.discussion import Place
from bot.core.events import Member, Record, WrapUp
from bot.core.model import Usage
from bot.core.sources import Citation, GroundedBy, Source
from bot.core.spending import Call, Caps
from bot.features.debate import events as debate
from bot.features.research import events as research
from tests.store.inquiry_samples import inquiry_events

NOON = 1_767_268_800.0  # 2026-01-01 UTC
DAY = 86_400
NO_CAPS = Caps()
MIKA = Member(id="811111111111111111", name="Mika")
REN = Member(id="822222222222222222", name="蓮")
PRESET = Preset(
    name="Panel",
    speakers=(Persona(id="pro", name="Promoter", role="for", colour="#0000FF", character="Hopeful."),),
    judge=Persona(id="judge", name="Evaluator", role="judge", colour="#888888", character="Fair."),
    rubric=Rubric(criteria=(Criterion(id="depth", name="Depth", levels=tuple("abcde")),), good_total=4),
    focus=(Focus(id="now", title="Where things stand", instruction="Describe it."),),
    max_length=80,
)


def opened(topic="Should exams allow AI tools?", author=MIKA):
    return debate.Opened(author=author, topic=topic, language="en", preset=PRESET, rounds=3, history_depth=6)


def spoke(text="They should."):
    return events.Statement(speaker="pro", round=1, text=text, seen=1)


def said(text="What about the cost?", author=REN):
    return events.Contributed(author=author, text=text)


def every_kind():
    return [*first_kinds(), *later_kinds()]


def later_kinds():
    """Those that format 1 did not have."""
    return [
        debate.TimeWarned(side="for"),
        debate.QuotationsChecked(author=REN, point=3, text='"Three" [✗]', has_note=True),
        debate.LeftOver(points=(3,)),
    ]


def first_kinds():
    cause = Cause(key="caps.debate_cost", values={"limit": 0.5, "calls": 3, "model": "m"})
    measures = debate.Measures(repetition=0.25, points=2, points_answered=1)
    found = Source(title="Exams", text="Exams test.", url="https://example.org/exams", credit="Wikipedia")
    citation = Citation(source=1, quote="One", result="found", context="One.", page=1, offset=0)
    grounded_by = GroundedBy(links=(("example.org", "https://example.org/g"),), queries=("exams",))
    return [
        opened(),
        debate.Framed(motion="Exams should allow AI tools", position_for="Yes", position_against="No"),
        said("お金を払えない学生はどうなりますか？"),
        events.ReferenceAdded(author=MIKA, title="A study", text="One.\fTwo.", url="https://example.org/"),
        debate.Searched(speaker="pro", round=1, query="exams", sources=(found,), failures=(cause,)),
        spoke(),
        events.Statement(
            speaker="pro", round=0, text='"One" [1 ✓]', seen=5, citations=(citation,), searched=True
        ),
        events.Statement(speaker="pro", round=0, text="Grounded.", seen=6, grounded_by=grounded_by),
        debate.Ordered(author=MIKA, text="Be brief"),
        events.Passed(speaker="pro", round=1, cause=cause, answers=(3,)),
        debate.Evaluated(first_round=1, last_round=1, verdict="good", scores={"depth": 4}, measures=measures),
        debate.ThinkingRequested(author=REN, round=1),
        events.Paused(cause=cause),
        events.Resumed(author=MIKA, rounds=6),
        events.Rested(rounds=6),
        events.Noticed(cause=cause),
        *participation_kinds(),
        *closing_kinds(cause),
        events.Restarted(author=MIKA, topic="City bees"),
        events.Ended(author=MIKA, unanswered=(3,)),
        *inquiry_events(MIKA),
        *research_kinds(cause, found),
    ]


def participation_kinds():
    return [
        debate.Voted(author=REN, ballot="first", stance="unsure"),
        debate.SideTaken(author=REN, side="for", turn_seconds=300),
        debate.FloorGiven(speaker="pro", round=2, seconds=300, team=(18,)),
        debate.FloorClosed(speaker="pro", round=2, parts=(), forfeited=True),
    ]


def closing_kinds(cause):
    moves = (debate.VoteShift(before="unsure", after="agree", count=5),)
    return [
        events.Ended(author=MIKA, wrap_up=WrapUp(by_model=True, vote_seconds=120)),
        debate.Judged(outcome="not_judged", cause=cause),
        debate.Summarised(
            agreed="Cost matters.",
            questions=("Who pays?",),
            best={"for": 6},
            links={6: "https://example.org/6"},
        ),
        debate.Recapped(
            motion=2,
            summary=23,
            verdict=22,
            best=(6,),
            rounds=1,
            statements=3,
            points=(debate.Point(seq=3, answer=None),),
            sources={1: 1},
            source_events=(4,),
            evaluations=(11,),
            tally=debate.Tally(twice=5, once=1, moves=moves),
        ),
    ]


def research_kinds(cause, found):
    persona, bill = PRESET.speakers[0], research.Bill(model="m", input_tokens=9, output_tokens=2, cost=0.01)
    worker = research.Worker(persona=persona, servers=("files",), tools=("fetch",))
    fetch = research.RequestedCall(
        tool="fetch", arguments={"url": found.url, "start": 0}, id="a", signature="c2ln"
    )
    made = research.MadeFile(name="料金.csv", size=3, digest="ab")
    limits = {"most_steps": 40, "most_seconds": 900}
    return [
        research.TaskOpened(
            topic="Fees", language="en", supervisor=PRESET.judge, workers=(worker,), **limits
        ),
        research.FileAdded(author=MIKA, title="list.txt", text="North", digest="cd"),
        research.Assigned(worker="pro", text="Read it.", bill=bill, seconds=1.5),
        research.ToolsRequested(worker="pro", calls=(fetch,), bill=bill),
        research.ApprovalAsked(request=4, index=0),
        research.ApprovalGiven(author=REN, asked=5, approved=True),
        research.ToolStarted(request=4, index=0, read_only=True),
        research.ToolFinished(request=4, index=0, outcome="done", text="Exams test.", sources=(found,)),
        research.ReplyRejected(speaker="pro", text="Malformed."),
        research.Reported(worker="pro", text="Free."),
        research.Answered(text="Free.", seen=10, files=(made,), cut_short=cause),
    ]


async def start(store, name="d", *, server="s", front="discord", first=None, at=NOON, caps=NO_CAPS):
    place = Place(front, server, "channel", f"thread-{name}")
    return await store.log.create(name, place, Record(1, at, first or opened()), "one", caps)


async def add(store, header, event=None, status="running", **options):
    record = Record(header.last_seq + 1, header.active_at + 1, event or spoke())
    return await store.log.append(header, record, status, **options)


def call(discussion="d", server="s", model="m", at=NOON, cost=0.1):
    return Call(discussion, server, model, "statement", at, Usage(100, 50, cost))
