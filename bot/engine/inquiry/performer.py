"""Carries out an inquiry's steps. Several run at once."""

import asyncio
from collections.abc import Sequence

from bot.core.errors import Fault, FetchError, ModelError
from bot.core.events import Cause, Event
from bot.core.events.inquiry import Gathered, GaveUp, Grown, Result, Task
from bot.core.model import ModelRequest
from bot.core.news import Headline
from bot.core.sources import Source
from bot.core.steps import Step
from bot.engine.caller import Account
from bot.engine.inquiry.newsstand import Newsstand
from bot.engine.parts import Parts
from bot.engine.searching import find_sources
from bot.engine.shelf import Shelf
from bot.formats.inquiry import prompts
from bot.formats.inquiry.checks import Checker, Unfit
from bot.formats.inquiry.format import REPORTS, Answer, Gather
from bot.formats.inquiry.guided import Script
from bot.formats.inquiry.state import InquiryState

_HEADLINES = 10
_ARTICLE_SECONDS = 30
# These are one prompt's faults. Any other would meet every branch alike, and pauses the inquiry.
_OWN_FAULTS = (Fault.BLOCKED, Fault.EMPTY, Fault.CUT, Fault.TOO_LONG)


class InquiryPerformer:
    def __init__(self, parts: Parts, newsstand: Newsstand) -> None:
        self._parts = parts
        self._newsstand = newsstand
        self._shelf = Shelf()
        self._shelving = asyncio.Lock()

    async def perform(
        self, state: InquiryState, step: Step, account: Account, streams: bool
    ) -> Sequence[Event]:
        assert isinstance(step, Gather | Answer)
        task, opened = step.task, state.opened
        if isinstance(step, Gather):
            return (await self._gather(state, task),)
        if task.action == "news":
            most = 1 if opened.unattended else _HEADLINES
            return (await self._newsstand.offer(account.server, state.language, opened.feeds, most),)
        if not state.nodes[task.node].words:
            return (GaveUp(task=task, cause=Cause(key="inquiry.node_erased", values={"number": task.node})),)
        if task.action == "papers":
            return (await self._papers(state, task),)
        return (await self._write(state, task, account),)

    async def _gather(self, state: InquiryState, task: Task) -> Gathered:
        query = prompts.search_query(state, task) if state.opened.search else ""
        article, (found, failures) = await asyncio.gather(
            self._article(state.nodes[task.node].headline),
            find_sources(self._parts.search, query, state.language),
        )
        return Gathered(task=task, sources=(*article, *found), failures=failures)

    async def _article(self, headline: Headline | None) -> list[Source]:
        """The feed's own summary stands in for a page that cannot be read."""
        if headline is None:
            return []
        try:
            async with asyncio.timeout(_ARTICLE_SECONDS):
                text = (await self._parts.reader.read_url(headline.url)).text
        except (FetchError, TimeoutError):
            text = headline.summary
        return [Source(title=headline.title, text=text, url=headline.url, credit=headline.outlet)] * bool(
            text
        )

    async def _papers(self, state: InquiryState, task: Task) -> Event:
        works, failures = await self._parts.search.papers(prompts.search_query(state, task), state.language)
        if works:
            return Grown(task=task, results=(Result(works=works),))
        return GaveUp(task=task, cause=failures[0] if failures else Cause(key="inquiry.no_papers"))

    async def _write(self, state: InquiryState, task: Task, account: Account) -> Event:
        caller = self._parts.models.caller(state.agent_for(task.action).model)
        is_guided = (await caller.prepare()).is_guided_in(state.language)

        async def call(request: ModelRequest) -> str:
            return (await caller.call(account, task.action, request)).text

        numbers = state.sources_for(task.node, task.action)
        async with self._shelving:
            library = (await self._shelf.library(state.sources)).only(numbers)
        shown = library.numbers if task.action in REPORTS else []
        query = await self._shelf.query_for(library, shown, [state.nodes[task.node].words], caller, account)
        retry, outcome = "", GaveUp(task=task, cause=Cause(key="errors.bug"))
        marked: Grown | None = None
        for is_last_try in (is_guided, True):
            excerpts = library.excerpts(
                shown, query, prompts.evidence_budget(state, task, caller.info, retry)
            )
            checker, reply = Checker(state, task, library, excerpts, self._shelf.translations), ""
            try:
                if is_guided:
                    reply = await Script(state, task, call).reply(excerpts)
                else:
                    reply = await call(prompts.request(state, task, caller.info, excerpts, retry))
                results = await asyncio.to_thread(checker.read, reply, is_last_try)
                if checker.untranslated:
                    await self._shelf.translate(checker.untranslated, caller, account)
                    results = await asyncio.to_thread(checker.read, reply, is_last_try)
                marked = Grown(task=task, results=results)
                if is_last_try or not checker.miscited:
                    break
                retry = prompts.retry(state, reply, "", checker.miscited)
            except Unfit as unfit:
                retry = prompts.retry(state, reply, unfit.flaw, checker.miscited)
                outcome = GaveUp(task=task, cause=Cause(key=f"inquiry.flaw_{unfit.flaw}"))
            except ModelError as error:
                if error.fault not in _OWN_FAULTS:
                    raise
                outcome = GaveUp(task=task, cause=Cause.of(error))
        return marked or outcome
