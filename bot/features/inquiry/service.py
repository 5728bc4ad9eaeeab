"""What people can do with an inquiry."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from weakref import WeakValueDictionary

from bot.core.controls import check_topic
from bot.core.discussion import Place
from bot.core.erasure import erase
from bot.core.errors import MoothallError, StoreError
from bot.core.events import Contributed, Ended, Member, Record, Rested, Statement
from bot.core.language import Language
from bot.core.sources import Document
from bot.core.state import State
from bot.engine.dependencies import Dependencies
from bot.engine.discussions import recipients_of, require_language
from bot.engine.outbox import DeliveryDelayed
from bot.engine.service import FeatureService, Service
from bot.engine.sessions import Sessions
from bot.evidence.marks import without_marks
from bot.features.debate.events import Evaluated, Opened, Origin
from bot.features.debate.service import Debates
from bot.features.inquiry import rules
from bot.features.inquiry.events import Debated, InquiryOpened, Returned, Task
from bot.features.inquiry.rules import as_inquiry
from bot.features.inquiry.state import InquiryState
from bot.features.inquiry.steps import InquirySteps
from bot.features.inquiry.views import news_title

StartDebate = Callable[[Opened, Sequence[Document]], Awaitable[tuple[str, Place]]]
_MOST_READINGS = 8


class Inquiries(FeatureService):
    def __init__(self, service: Service, sessions: Sessions, deps: Dependencies) -> None:
        super().__init__(service, sessions, deps)
        self._opening: WeakValueDictionary[tuple[str, int], asyncio.Lock] = WeakValueDictionary()

    def steps(self) -> InquirySteps:
        return InquirySteps(self._deps, self._service.feeds)

    async def plan(self, server: str, starter: Member, topic: str, language: Language) -> InquiryOpened:
        """Makes the opening event, or refuses before anything is opened. With no topic, it uses the news."""
        deps, from_news = self._deps, not topic
        topic = check_topic(topic or news_title(language, deps.clock.now()))
        cast = [await deps.presets.persona(name, language) for name in ("teacher", "reporter", "critic")]
        models = [deps.models.caller(persona.model).info for persona in cast]
        require_language(language, models)
        await self._discussions.check_room(server, starter)
        return InquiryOpened(
            author=starter,
            topic=topic,
            language=language,
            teacher=cast[0],
            reporter=cast[1],
            critic=cast[2],
            from_news=from_news,
            recipients=recipients_of(models),
            small_model=any(model.small for model in models),
            search=deps.search.names,
        )

    async def ask(self, discussion: str, by: Member, action: str, node: int = 0) -> tuple[Task, bool]:
        """Asks for an action on a node. Returns the task, and whether it is new."""
        task = Task.model_validate({"action": action, "node": node})
        if action == "papers" and not self._deps.search.has_papers:
            raise MoothallError("inquiry.papers_off")
        asked = await self._discussions.submit(discussion, lambda s: rules.ask(as_inquiry(s), by, task))
        return task, asked is not None

    async def pick(self, discussion: str, by: Member, headline: int) -> bool:
        """Makes a headline a topic. Returns False if it already is one."""
        return bool(
            await self._discussions.submit(discussion, lambda s: rules.pick(as_inquiry(s), by, headline))
        )

    async def note(self, discussion: str, by: Member, node: int, text: str) -> None:
        """Adds a member's note to a node. On node 0, it is a topic of the member's own."""
        async with self._sessions.open(discussion) as session:
            state = as_inquiry(session.state)
            rules.require_active(state)
            about = rules.find_node(state, node).shown if node else max(state.offers, default=0)
            if not about:
                raise MoothallError("inquiry.not_yet" if node else "inquiry.no_offer")
            await self._discussions.contribute(discussion, Contributed(author=by, text=text, reply_to=about))

    async def debate(
        self, discussion: str, by: Member, node: int, start: StartDebate
    ) -> tuple[Debated, bool]:
        """Finds or starts a question's debate, and says whether it is new. `start` gives it a place."""
        store = self._deps.store
        async with self._opening.setdefault((discussion, node), asyncio.Lock()):
            async with self._sessions.open(discussion) as session:
                state, place = as_inquiry(session.state), session.log.header.place
            if (known := state.debates.get(node)) and await store.catalogue.header(known.debate):
                return known, False
            question = rules.node_for(state, node, "debate")
            opened = await self._service.of(Debates).plan(
                place.server, by, question.content.title, language=state.language
            )
            posts = (r.message_id for r in await store.log.receipts(discussion) if r.seq == question.shown)
            origin = Origin(discussion=discussion, node=node, link=place.link(next(posts, "")))
            debate, venue = await start(
                opened.model_copy(update={"origin": origin}), _readings_for(state, node)
            )
            debated = Debated(author=by, node=node, debate=debate, link=venue.link())
            await self._discussions.submit(discussion, lambda _: debated)
            return debated, True

    async def take_outcome(self, place: Place, debate: State, record: Record) -> None:
        """Brings a debate's outcome to its inquiry. The debate's end is not delivered until this is done."""
        opened = debate.opened
        if not (isinstance(record.event, Rested | Ended) and isinstance(opened, Opened) and opened.origin):
            return
        outcome = await asyncio.to_thread(_outcome_of, debate.id, place, debate.records[: record.seq])
        if outcome is None:
            return
        try:
            async with self._sessions.open(opened.origin.discussion) as session:
                key = debate.id, outcome.through
                await session.submit(lambda state: None if key in as_inquiry(state).outcomes else outcome)
        except StoreError:
            raise
        except MoothallError as error:
            if error.key != "errors.unknown_discussion":
                raise DeliveryDelayed from None


def _readings_for(state: InquiryState, question: int) -> list[Document]:
    """The sources for a question's debate, cited ones first. Attachments stay where they can be deleted."""
    cases = (state.nodes[child] for child in state.nodes[question].children)
    cited = [c.source for node in (*cases, *state.branch(question)) for c in node.content.citations]
    attached = {state.source_numbers[seq][0] for seq, added in state.references.items() if added.message_id}
    numbers = dict.fromkeys((*cited, *state.sources_for(question)))
    sources = [state.sources[number - 1] for number in numbers if number not in attached]
    return [
        Document(
            f"{source.title} · {source.credit}" if source.credit else source.title, source.text, source.url
        )
        for source in sources
        if source.text
    ][:_MOST_READINGS]


def _outcome_of(debate: str, place: Place, records: Sequence[Record]) -> Returned | None:
    """Sums a debate up as each speaker's last statement and the score, or None if nobody spoke."""
    opened = records[0].event
    assert isinstance(opened, Opened) and opened.origin
    anonymous = {record.seq: record for record in (*records, *erase(records, lambda event: True))}
    closing: dict[str, str] = {}
    score, rounds, through = "", 0, 0
    for seq, record in anonymous.items():
        if isinstance(event := record.event, Statement) and event.round:
            closing[opened.preset.persona(event.speaker).name] = without_marks(event.text)
            rounds, through = event.round, seq
        elif isinstance(event, Evaluated) and event.total and opened.preset.rubric:
            score, through = f"{event.total}/{opened.preset.rubric.best_total}", seq
    if not closing:
        return None
    return Returned(
        node=opened.origin.node,
        debate=debate,
        through=through,
        link=place.link(),
        rounds=rounds,
        score=score,
        text="\n".join(f"{name}: {text}" for name, text in closing.items()),
    )
