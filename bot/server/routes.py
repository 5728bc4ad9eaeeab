"""The HTTP server."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from aiohttp import web
from aiohttp.typedefs import Handler

from bot.core.errors import MoothallError
from bot.core.language import Language
from bot.engine.parts import Parts
from bot.server.access import admit, require_key_off_loopback
from bot.server.chats import Chats
from bot.server.completions import Completion
from bot.server.errands import TASK_HEADER, answer_errand
from bot.server.failures import error_response
from bot.server.reply import Reply
from bot.server.request import MAX_BYTES, read_request
from bot.server.tasks import RESEARCH

log = logging.getLogger(__name__)
ALIASES = {"ai-debate": "roundtable"}
_UPLOAD_SECONDS = 60
_REFUSALS = {404: "endpoint.no_route", 405: "endpoint.wrong_method", 413: "endpoint.too_large"}


@asynccontextmanager
async def serving(parts: Parts, host: str, port: int, key: str, language: Language) -> AsyncIterator[str]:
    """Yields the base URL that clients are given."""
    require_key_off_loopback(host, key)
    chats = Chats(parts, language)
    application = _Routes(parts, chats, key, language).application()
    runner = web.AppRunner(application, handler_cancellation=True, access_log=None, shutdown_timeout=1)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, host.strip("[]"), port).start()
        except (OSError, UnicodeError) as error:
            cause = getattr(error, "strerror", None) or str(error)
            raise MoothallError("endpoint.cannot_listen", host=host, port=port, cause=cause) from None
        address, port = runner.addresses[0][:2]
        yield f"http://{f'[{address}]' if ':' in address else address}:{port}/v1"
    finally:
        await runner.cleanup()


class _Routes:
    def __init__(self, parts: Parts, chats: Chats, key: str, language: Language) -> None:
        self._presets = parts.presets
        self._chats = chats
        self._key = key
        self._language = language
        self._started = int(time.time())

    def application(self) -> web.Application:
        application = web.Application(client_max_size=MAX_BYTES, middlewares=[self._guard])
        application.router.add_get("/v1/models", self._list_models)
        application.router.add_get("/v1/models/{model}", self._show_model)
        application.router.add_post("/v1/chat/completions", self._complete)
        # Before the connections close, so that each client is told.
        application.on_shutdown.append(lambda _: self._chats.close())
        return application

    @web.middleware
    async def _guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        try:
            admit(request.headers, self._key)
            return await handler(request)
        except MoothallError as error:
            failure = error
        except web.HTTPException as refusal:
            failure = MoothallError(_REFUSALS.get(refusal.status, "endpoint.not_json"))
        except Exception:
            log.exception("A request failed")
            failure = MoothallError("errors.bug")
        return error_response(self._language, failure)

    async def _list_models(self, http: web.Request) -> web.Response:
        return web.json_response({"object": "list", "data": list(map(self._model, await self._models()))})

    async def _show_model(self, http: web.Request) -> web.Response:
        await self._preset(http.match_info["model"])
        return web.json_response(self._model(http.match_info["model"]))

    async def _complete(self, http: web.Request) -> web.StreamResponse:
        try:
            async with asyncio.timeout(_UPLOAD_SECONDS):
                content = await http.read()
        except (TimeoutError, ConnectionError, web.RequestPayloadError):
            raise MoothallError("endpoint.not_json") from None
        request = await asyncio.to_thread(read_request, content)
        preset = await self._preset(request.model)
        if answer := answer_errand(request, http.headers.get(TASK_HEADER, ""), self._language):
            reply = Reply(self._language)
            reply.write(answer)
            reply.finish()
            return await Completion(http, request, reply).send()
        async with self._chats.reply_to(request, preset) as reply:
            return await Completion(http, request, reply).send()

    async def _models(self) -> dict[str, str]:
        """Each model's preset."""
        return ALIASES | {name: name for name in await self._presets.names()} | {RESEARCH: RESEARCH}

    async def _preset(self, model: str) -> str:
        models = await self._models()
        if model not in models:
            raise MoothallError(
                "endpoint.unknown_model", param="model", name=model[:40], names=", ".join(models)
            )
        return models[model]

    def _model(self, name: str) -> dict[str, Any]:
        return {"id": name, "object": "model", "created": self._started, "owned_by": "moothall"}
