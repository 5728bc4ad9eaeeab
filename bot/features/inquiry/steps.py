"""Carries out an inquiry's steps. Several run at once."""

import asyncio
from collections.abc import Sequence

from bot.core.causes import Cause
from bot.core.errors import Fault, FetchError, ModelError
from bot.core.events import Event
from bot.core.language import language_of
from bot.core.model import ModelRequest
from bot.core.search import Headline, Query
from bot.core.sources import Source
from bot.core.steps import Step
from bot.engine.caller import Account
from bot.engine.dependencies import Dependencies
from bot.engine.feeds import ServerFeeds
from bot.engine.source_index import SourceIndex, find_sources
from bot.features.inquiry import requests
from bot.features.inquiry.checks import Checker, FlawedReply
from bot.features.inquiry.events import Gathered, GaveUp, Grown, Offered, Result, Task
from bot.features.inquiry.queries import search_query, searched_texts
from bot.features.inquiry.rules import REPORTS, Answer, Gather
from bot.features.inquiry.small_model import InquiryScript
from bot.features.inquiry.state import InquiryState

_HEADLINES = 10
_ARTICLE_SECONDS = 30
# These are one prompt's faults. Any other would meet every branch alike, and pauses the inquiry.
_OWN_FAULTS = (Fault.BLOCKED, Fault.EMPTY, Fault.CUT, Fault.TOO_LONG)


class InquirySteps:
    def __init__(self, deps: Dependencies, server_feeds: ServerFeeds) -> None:
        self._deps = deps
        self._server_feeds = server_feeds
        self._index = SourceIndex()
        self._indexing = asyncio.Lock()

    async def perform(
        self, state: InquiryState, step: Step, account: Account, streams: bool
    ) -> Sequence[Event]:
        assert isinstance(step, Gather | Answer)
        task, opened = step.task, state.opened
        if isinstance(step, Gather):
            return (await self._gather(state, task),)
        if task.action == "news":
            most = 1 if opened.unattended else _HEADLINES
            headlines, silent = await self._server_feeds.offer(
                account.server, state.language, opened.feeds, most
            )
            return (Offered(headlines=headlines, silent=silent),)
        if not state.nodes[task.node].words:
            return (GaveUp(task=task, cause=Cause(key="inquiry.node_erased", values={"number": task.node})),)
        if task.action == "papers":
            return (await self._papers(state, task, account),)
        return (await self._write(state, task, account),)

    async def _gather(self, state: InquiryState, task: Task) -> Gathered:
        query = search_query(state, task) if state.opened.search else Query("")
        article, (found, failures) = await asyncio.gather(
            self._article(state.nodes[task.node].headline),
            find_sources(self._deps.search, query, state.language),
        )
        return Gathered(task=task, sources=(*article, *found), failures=failures)

    async def _article(self, headline: Headline | None) -> list[Source]:
        """Reads a headline's page. The feed's own summary stands in for one that cannot be read."""
        if headline is None:
            return []
        try:
            async with asyncio.timeout(_ARTICLE_SECONDS):
                text = (await self._deps.reader.read_url(headline.url)).text
        except (FetchError, TimeoutError):
            text = headline.summary
        source = Source(title=headline.title, text=text, url=headline.url, credit=headline.outlet)
        return [source] if text else []

    async def _papers(self, state: InquiryState, task: Task, account: Account) -> Event:
        searches = [(search_query(state, task), state.language)]
        if english := await self._in_english(state, task, account):
            searches.append((search_query(state, task, english), "en"))
        found = await asyncio.gather(*(self._deps.search.papers(*search) for search in searches))
        if works := {work.doi or work.url: work for works, _ in found for work in works}:
            return Grown(task=task, results=(Result(works=tuple(works.values())),))
        causes = (cause for _, failures in found for cause in failures)
        return GaveUp(task=task, cause=next(causes, Cause(key="inquiry.no_papers")))

    async def _in_english(self, state: InquiryState, task: Task, account: Account) -> dict[str, str]:
        """The searched texts in English, as most papers are. Empty if none is or can be translated."""
        texts = searched_texts(state, task)
        if not (japanese := [text for text in texts if language_of(text) == "ja"]):
            return {}
        caller = self._deps.models.caller(state.agent_for(task.action).model)
        await caller.prepare()
        await self._index.translate(japanese, caller, account)
        english = {text: self._index.translations.get(text, "") for text in japanese}
        return {text: english.get(text, text) for text in texts} if all(english.values()) else {}

    async def _write(self, state: InquiryState, task: Task, account: Account) -> Event:
        caller = self._deps.models.caller(state.agent_for(task.action).model)
        is_guided = (await caller.prepare()).is_guided_in(state.language)

        async def call(request: ModelRequest) -> str:
            return (await caller.call(account, task.action, request)).text

        numbers = state.sources_for(task.node, task.action)
        async with self._indexing:
            library = (await self._index.library(state.sources)).only(numbers)
        shown = library.numbers if task.action in REPORTS else []
        query = await self._index.query_for(library, shown, [state.nodes[task.node].words], caller, account)
        retry, outcome = "", GaveUp(task=task, cause=Cause(key="errors.bug"))
        marked: Grown | None = None
        for is_last_try in (is_guided, True):
            excerpts = library.excerpts(
                shown, query, requests.evidence_budget(state, task, caller.info, retry)
            )
            checker, reply = Checker(state, task, library, excerpts, self._index.translations), ""
            try:
                if is_guided:
                    reply = await InquiryScript(state, task, call).reply(excerpts)
                else:
                    reply = await call(requests.request(state, task, caller.info, excerpts, retry))
                results = await asyncio.to_thread(checker.read, reply, is_last_try)
                if checker.untranslated:
                    await self._index.translate(checker.untranslated, caller, account)
                    results = await asyncio.to_thread(checker.read, reply, is_last_try)
                marked = Grown(task=task, results=results)
                if is_last_try or not checker.miscited:
                    break
                retry = requests.retry(state, reply, "", checker.miscited)
            except FlawedReply as flawed:
                retry = requests.retry(state, reply, flawed.flaw, checker.miscited)
                outcome = GaveUp(task=task, cause=Cause(key=f"inquiry.flaw_{flawed.flaw}"))
            except ModelError as error:
                if error.fault not in _OWN_FAULTS:
                    raise
                outcome = GaveUp(task=task, cause=Cause.of(error))
        return marked or outcome
