"""The engine with its real store and presets, between a scripted model and a stage that only records."""

import asyncio
import contextlib
import inspect
from collections import deque

from bot.adapters.presets import PresetFiles
from bot.core.discussion import Place
from bot.core.events import Contributed, Member, Statement
from bot.core.model import ModelInfo, Reply, Usage
from bot.core.search import Hit, Results
from bot.core.sources import Document
from bot.core.spending import Caps
from bot.engine.caller import Caller, Models
from bot.engine.dependencies import Defaults, Dependencies, Resources
from bot.engine.discussions import Actor
from bot.engine.policies import Policies
from bot.engine.ports import Clock
from bot.engine.service import Service
from bot.features.debate.service import Debates
from bot.store import open_store
from bot.views.post import plain_text
from bot.views.posts import post_for
from tests.standins.debater import Debater, asks_for_positions, positions

TOPIC = "Should universities allow AI tools in exams?"
MIKA, REN = Member(id="1", name="Mika"), Member(id="2", name="Ren")


class ScriptedModel:
    """Replies from `script` first: text, a `Reply`, an exception, or a function of the request.

    The call for a yes/no question's two positions is answered apart, so a script begins with the openings.
    """

    def __init__(self, name, debater, **info):
        self.info = ModelInfo(**{"name": name, "recipient": "", "context_tokens": 16_000} | info)
        self.script = deque()
        self.respond = debater
        self.positions, self.positions_asked = positions, 0
        self.requests = []

    async def prepare(self):
        pass

    async def complete(self, request, on_text=None, on_reading=None):
        if asks_for_positions(request):
            self.positions_asked += 1
            return Reply(self.positions(request), Usage(10, 10))
        self.requests.append(request)
        reply = self.script.popleft() if self.script else self.respond
        reply = reply(request) if callable(reply) else reply
        reply = await reply if inspect.isawaitable(reply) else reply
        if isinstance(reply, Exception):
            raise reply
        reply = reply if isinstance(reply, Reply) else Reply(reply, Usage(10, 10))
        for start in range(0, len(reply.text) if on_text else 0, 7):
            on_text(reply.text[start : start + 7])
        return reply

    def price(self, input_tokens, output_tokens):
        return None


class ScriptedSearch:
    def __init__(self):
        self.names = ()
        self.queries = []
        self.failures = ()
        self.texts = lambda query: ()

    async def search(self, query, language):
        self.queries.append(query.text)
        documents = (
            Document(text[:20], text, f"https://found.test/{len(text)}") for text in self.texts(query.text)
        )
        return Results(tuple(Hit(document, "Encyclopedia") for document in documents), self.failures)


class RecordingOutput:
    streams = False
    burst_seconds = 0

    def __init__(self):
        self.signals = []

    async def reading_seconds(self, state, record):
        return 0

    async def show(self, state, record, doubtful):
        post_for(state, record)
        return ()

    def signal(self, state, signal):
        self.signals.append(signal)

    async def close(self):
        pass


class HastyClock(Clock):
    def __init__(self):
        self.skipped = 0

    def now(self):
        return super().now() + self.skipped

    async def sleep(self, seconds):
        self.skipped += seconds
        await asyncio.sleep(0)


class Table:
    def __init__(self, store):
        self.debater = Debater()
        self.models = {}
        self.model = self.add_model("scripted")
        self.search = ScriptedSearch()
        self.output = RecordingOutput()
        self.presets = PresetFiles()
        self.defaults = Defaults()
        self.store = store
        self.service = None

    def add_model(self, name, **info):
        self.models[name] = ScriptedModel(name, self.debater, **info)
        return self.models[name]

    def use_model(self, **info):
        self.model = self.add_model("scripted", **info)

    def open_service(self):
        clock, policies = HastyClock(), Policies(self.store.key_values, Caps())
        models = Models(
            lambda n: Caller(self.models[n], self.store.ledger, policies, clock, 0), "scripted", "scripted"
        )
        deps = Dependencies(
            self.store,
            policies,
            self.presets,
            None,
            self.search,
            models,
            clock,
            self.defaults,
            Resources(),
            None,
            None,
        )
        self.service = Service(deps, lambda header: self.output)

    async def begin(self, topic=TOPIC, readings=(), **options):
        if self.service is None:
            self.open_service()
        opened = await self.service.of(Debates).plan("", MIKA, topic, **options)
        documents = [
            Document(f"Reading {n}", text, f"https://read.test/{n}") for n, text in enumerate(readings, 1)
        ]
        self.id = await self.service.discussions.start(opened, Place("test"), documents)

    async def debate(self, topic=TOPIC, **options):
        """Runs one until it has nothing to do, and returns its state."""
        await self.begin(topic, **options)
        return await self.settled()

    async def settled(self):
        await self.service.until_quiet(self.id)
        return await self.service.state(self.id)

    async def write(self, text, by=REN, **fields):
        await self.service.discussions.contribute(self.id, Contributed(author=by, text=text, **fields))

    async def say(self, text, by=REN, **fields):
        await self.write(text, by, **fields)
        return await self.settled()

    async def more(self, rounds=None):
        await self.service.discussions.resume(self.id, Actor(MIKA), rounds)
        return await self.settled()


def events(state, kind):
    return [record.event for record in state.records if isinstance(record.event, kind)]


def turns(state):
    return [(statement.round, statement.speaker) for statement in events(state, Statement)]


def shown(state):
    """The text of every post."""
    return [plain_text(post) for record in state.records if (post := post_for(state, record))]


@contextlib.asynccontextmanager
async def open_table(folder):
    async with open_store("", folder) as store:
        table = Table(store)
        try:
            yield table
        finally:
            if table.service:
                await table.service.close()
