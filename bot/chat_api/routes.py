"""The HTTP server, and who may use it."""

import asyncio
import hashlib
import hmac
import ipaddress
import logging
import re
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from typing import Any

from aiohttp import web
from aiohttp.typedefs import Handler

from bot.chat_api.chats import ChatModel, Chats
from bot.chat_api.completions import Completion, error_response
from bot.chat_api.reply import ChatReply
from bot.chat_api.request import MAX_BYTES, TASK_HEADER, answer_background_request, read_request
from bot.core.errors import MoothallError, SetupError
from bot.core.language import Language
from bot.engine.dependencies import Dependencies

_PORT = re.compile(r":\d*\Z")
log = logging.getLogger(__name__)
_UPLOAD_SECONDS = 60
_REFUSALS = {404: "endpoint.no_route", 405: "endpoint.wrong_method", 413: "endpoint.too_large"}


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def require_key_off_loopback(host: str, key: str) -> None:
    if not key and not is_loopback(host):
        raise SetupError("endpoint.needs_key", host=host)


def _check_access(headers: Mapping[str, str], key: str) -> None:
    if key:
        scheme, _, offered = headers.get("Authorization", "").partition(" ")
        if not hmac.compare_digest(_digest(offered.strip()), _digest(key)) or scheme.lower() != "bearer":
            raise MoothallError("endpoint.bad_key")
    # A web page's requests carry its origin, or its own host name if it has pointed that at this machine.
    elif "Origin" in headers or not is_loopback(_PORT.sub("", headers.get("Host", ""))):
        raise MoothallError("endpoint.browser")


def _digest(key: str) -> bytes:
    """Hash a key to a fixed length, so that the time a comparison takes does not reveal the key's."""
    return hashlib.sha256(key.encode(errors="surrogatepass")).digest()


@asynccontextmanager
async def serving(
    deps: Dependencies, host: str, port: int, key: str, language: Language
) -> AsyncIterator[str]:
    """Run the endpoint, and yield the base URL that clients are given."""
    require_key_off_loopback(host, key)
    chats = Chats(deps, language)
    application = _Routes(chats, key, language).application()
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
    def __init__(self, chats: Chats, key: str, language: Language) -> None:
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
            _check_access(request.headers, self._key)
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
        return web.json_response(
            {"object": "list", "data": list(map(self._model, await self._chats.models()))}
        )

    async def _show_model(self, http: web.Request) -> web.Response:
        await self._chosen(http.match_info["model"])
        return web.json_response(self._model(http.match_info["model"]))

    async def _complete(self, http: web.Request) -> web.StreamResponse:
        try:
            async with asyncio.timeout(_UPLOAD_SECONDS):
                content = await http.read()
        except (TimeoutError, ConnectionError, web.RequestPayloadError):
            raise MoothallError("endpoint.not_json") from None
        request = await asyncio.to_thread(read_request, content)
        model = await self._chosen(request.model)
        if answer := answer_background_request(request, http.headers.get(TASK_HEADER, ""), self._language):
            reply = ChatReply(self._language)
            reply.write(answer)
            reply.finish()
            return await Completion(http, request, reply).send()
        async with self._chats.reply_to(request, model) as reply:
            return await Completion(http, request, reply).send()

    async def _chosen(self, model: str) -> ChatModel:
        models = await self._chats.models()
        if model not in models:
            raise MoothallError(
                "endpoint.unknown_model", param="model", name=model[:40], names=", ".join(models)
            )
        return models[model]

    def _model(self, name: str) -> dict[str, Any]:
        return {"id": name, "object": "model", "created": self._started, "owned_by": "moothall"}
