"""What people can do with an inquiry in particular."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from weakref import WeakValueDictionary

from bot.core.discussion import Place
from bot.core.document import Document
from bot.core.errors import MoothallError
from bot.core.events import Contributed, Member, Opened
from bot.core.events.inquiry import Debated, InquiryOpened, Task
from bot.core.events.rounds import Origin
from bot.core.language import Language
from bot.engine.discussions import Discussions, recipients_of, require_language
from bot.engine.inquiry.newsstand import Newsstand
from bot.engine.parts import Parts
from bot.engine.rounds.debates import Debates
from bot.engine.sessions import Sessions
from bot.formats.controls import check_topic
from bot.formats.inquiry import controls
from bot.formats.inquiry.controls import as_inquiry
from bot.formats.inquiry.debating import readings_for

StartDebate = Callable[[Opened, Sequence[Document]], Awaitable[tuple[str, Place]]]


class Inquiries:
    def __init__(self, sessions: Sessions, discussions: Discussions, debates: Debates, parts: Parts) -> None:
        self.newsstand = Newsstand(parts.feeds, parts.store.memory)
        self._sessions = sessions
        self._discussions = discussions
        self._debates = debates
        self._parts = parts
        self._opening: WeakValueDictionary[tuple[str, int], asyncio.Lock] = WeakValueDictionary()

    async def plan(
        self, server: str, starter: Member, topic: str, language: Language, from_news: bool
    ) -> InquiryOpened:
        """Everything that can refuse an inquiry, before a thread is opened or a model called."""
        parts, topic = self._parts, check_topic(topic)
        cast = [await parts.presets.persona(name, language) for name in ("teacher", "reporter", "critic")]
        models = [parts.models.caller(persona.model).info for persona in cast]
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
            search=parts.search.names,
        )

    async def ask(self, discussion: str, by: Member, action: str, node: int = 0) -> tuple[Task, bool]:
        """The task, and whether it is new."""
        task = Task.model_validate({"action": action, "node": node})
        if action == "papers" and not self._parts.search.has_papers:
            raise MoothallError("inquiry.papers_off")
        asked = await self._discussions.submit(discussion, lambda s: controls.ask(as_inquiry(s), by, task))
        return task, asked is not None

    async def pick(self, discussion: str, by: Member, headline: int) -> bool:
        """Whether it is new."""
        return bool(
            await self._discussions.submit(discussion, lambda s: controls.pick(as_inquiry(s), by, headline))
        )

    async def note(self, discussion: str, by: Member, node: int, text: str) -> None:
        """On node 0, it is a topic of the member's own."""
        async with self._sessions.open(discussion) as session:
            state = as_inquiry(session.state)
            controls.require_going(state)
            about = controls.find_node(state, node).shown if node else max(state.offers, default=0)
            if not about:
                raise MoothallError("inquiry.not_yet" if node else "inquiry.no_offer")
            await self._discussions.contribute(discussion, Contributed(author=by, text=text, reply_to=about))

    async def debate(
        self, discussion: str, by: Member, node: int, start: StartDebate
    ) -> tuple[Debated, bool]:
        """The question's debate, and whether it is new. `start` gives it a place."""
        store = self._parts.store
        async with self._opening.setdefault((discussion, node), asyncio.Lock()):
            async with self._sessions.open(discussion) as session:
                state, place = as_inquiry(session.state), session.log.header.place
            if (known := state.debates.get(node)) and await store.catalogue.header(known.debate):
                return known, False
            question = controls.node_for(state, node, "debate")
            opened = await self._debates.plan(
                place.server, by, question.content.title, language=state.language
            )
            posts = (r.message_id for r in await store.log.receipts(discussion) if r.seq == question.shown)
            origin = Origin(discussion=discussion, node=node, link=place.link(next(posts, "")))
            debate, venue = await start(
                opened.model_copy(update={"origin": origin}), readings_for(state, node)
            )
            debated = Debated(author=by, node=node, debate=debate, link=venue.link())
            await self._discussions.submit(discussion, lambda _: debated)
            return debated, True
