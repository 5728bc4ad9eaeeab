"""What the model stand-ins share: a loopback server that records requests and follows a script."""

import asyncio
import inspect
import json
from collections import deque
from dataclasses import dataclass, field

from aiohttp import web

from tests.standins.debater import asks_for_positions, positions
from tests.standins.models.script import Cut, Endless, Hang, Raw, Refuse, Say


@dataclass
class Request:
    path: str
    headers: dict
    body: dict
    model: str
    key: str
    system: str
    user: str
    schema: dict | None
    max_tokens: int | None
    stream: bool
    disconnected: asyncio.Event = field(default_factory=asyncio.Event)
    """Set when the client leaves before the reply is complete."""

    @property
    def grounded(self):
        return any("googleSearch" in tool for tool in self.body.get("tools", ()))

    @property
    def prompt_tokens(self):
        return count_tokens(self.system + self.user)


def count_tokens(text):
    return (len(text.encode()) + 3) // 4


class LoopbackModel:
    """Answers from `script` while it lasts, and then from `respond`, which may be a coroutine function.

    `key` and `models`, when given, are the only ones accepted. `record=False` keeps memory flat under load.
    The call for a yes/no question's two positions is answered apart, so a script begins with the openings.
    """

    route = ""
    base_path = ""

    def __init__(self, respond=None, *, script=(), key=None, models=None, context_tokens=None, record=True):
        self.respond = respond or (lambda request: "That is a fair point.")
        self.script = deque(script)
        self.key = key
        self.models = models
        self.context_tokens = context_tokens
        self.requests = []
        self.count = self.positions_asked = 0
        self.in_flight = 0
        self.most_in_flight = 0
        self._record = record
        self._arrival = asyncio.Event()
        self._mistakes = []

    async def __aenter__(self):
        app = web.Application(client_max_size=2**26)
        self.add_routes(app.router)
        self._runner = web.AppRunner(app, handler_cancellation=True, access_log=None, shutdown_timeout=0.05)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, backlog=2048).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}{self.base_path}"
        return self

    async def __aexit__(self, *exception):
        await self._runner.cleanup()
        # To the client an error in `respond` is just a 500, which it might well survive.
        if self._mistakes:
            raise self._mistakes[0]

    def add_routes(self, router):
        router.add_post(self.route, self._handle)

    def queue(self, *actions):
        self.script.extend(actions)

    async def received(self, count=1, timeout=30):
        """Wait until this many requests have arrived in all."""
        async with asyncio.timeout(timeout):
            while self.count < count:
                self._arrival.clear()
                await self._arrival.wait()

    async def _handle(self, http):
        request = self.parse(http, await http.json())
        if asks_for_positions(request) and not self._refusal_of(request):
            self.positions_asked += 1
            return await self._perform(Say(positions(request)), request, http)
        if self._record:
            self.requests.append(request)
        self.count += 1
        self._arrival.set()
        self.in_flight += 1
        self.most_in_flight = max(self.most_in_flight, self.in_flight)
        try:
            return await self._perform(await self._decide(request), request, http)
        except (asyncio.CancelledError, ConnectionError):
            request.disconnected.set()
            raise
        except Exception as mistake:
            self._mistakes.append(mistake)
            raise
        finally:
            self.in_flight -= 1

    def _refusal_of(self, request):
        if self.key is not None and request.key != self.key:
            return Refuse("bad_key")
        if self.models is not None and request.model not in self.models:
            return Refuse("unknown_model")
        if objection := self.object_to(request):
            return objection
        if self.context_tokens and request.prompt_tokens > self.context_tokens:
            return Refuse("too_long")
        return None

    async def _decide(self, request):
        if refusal := self._refusal_of(request):
            return refusal
        action = self.script.popleft() if self.script else self.respond(request)
        action = await action if inspect.isawaitable(action) else action
        return Say(action) if isinstance(action, str) else action

    async def _perform(self, action, request, http):
        if isinstance(action, Refuse):
            action = self.refusal(action, request)
        if isinstance(action, Raw):
            body = json.dumps(action.body) if isinstance(action.body, dict) else action.body
            body = body.encode() if isinstance(body, str) else body
            return web.Response(
                status=action.status, body=body, content_type=action.content_type, headers=action.headers
            )
        if isinstance(action, Endless):
            response = web.StreamResponse(status=action.status, headers={"Content-Type": action.content_type})
            await response.prepare(http)
            while True:
                await response.write(action.piece.encode())
                await asyncio.sleep(0)
        if action.delay:
            await asyncio.sleep(action.delay)
        if isinstance(action, Hang) and not (request.stream and action.text):
            await asyncio.Future()
        if not request.stream and not isinstance(action, Cut):
            return web.json_response(self.whole(action, request))

        kind = "text/event-stream" if request.stream else "application/json"
        response = web.StreamResponse(headers={"Content-Type": kind})
        await response.prepare(http)
        if request.stream:
            for event in self.events(action, request):
                text = event if isinstance(event, str) else f"data: {json.dumps(event)}\n\n"
                await response.write(text.encode())
                await asyncio.sleep(action.gap)
        else:
            await response.write(json.dumps(self.whole(action, request)).encode()[:-20])
        if isinstance(action, Hang):
            await asyncio.Future()
        if isinstance(action, Cut) and (action.how == "drop" or not request.stream):
            # Let the client read what was sent before it sees the loss.
            await asyncio.sleep(0.05)
            http.transport.close()
        return response
