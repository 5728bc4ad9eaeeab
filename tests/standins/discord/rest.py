"""The life of a REST request: read, record, meet a fault, authorise, validate, handle, reply."""

import json
import traceback
from functools import partial

from aiohttp import web

from . import routes  # noqa: F401 (importing them fills the table)
from .errors import ERRORS, ApiError, NotModelledError
from .message_rules import REQUEST_LIMIT
from .rate_limits import Exceeded, roomy_headers
from .routing import ROUTES, Request
from .schema import check_body

API_PREFIX = "/api/v10"


def build_app(discord):
    app = web.Application(client_max_size=2 * REQUEST_LIMIT)
    for route in ROUTES.values():
        # Follow-ups share their paths with webhooks, and only the application's ID tells them apart.
        path = route.path.replace("{application_id}", str(discord.application_id))
        app.router.add_route(route.method, API_PREFIX + path, partial(_serve, discord, route))
    app.router.add_get("/gateway/", discord.gateway.serve)
    app.router.add_get("/attachments/{attachment_id:[0-9]+}/{filename}", partial(_serve_file, discord))
    app.router.add_route("*", "/{path:.*}", partial(_serve_unknown, discord))
    return app


async def _serve(discord, route, http):
    request = Request(discord, route.name, dict(http.match_info), dict(http.query))
    try:
        await _read_body(http, request)
    except ConnectionError:
        return web.Response(status=400)  # The client died while sending.
    except (ValueError, web.HTTPRequestEntityTooLarge) as error:
        return _refuse(request, ApiError(50109 if isinstance(error, ValueError) else 40005))
    discord.requests.append(request)
    fault = discord.faults.claim(request)
    response = None
    if fault is None or fault.after_storing:
        response = _answer(route, request, http)
    if fault:
        await fault.stall(request)
        if fault.cut:
            if http.transport:
                http.transport.abort()
            discord.changed.notify()
            return web.Response()
        if fault.status:
            request.code = fault.code
            response = _fault_response(fault)
        elif response is None:
            response = _answer(route, request, http)
    request.status = response.status
    discord.changed.notify()
    return response


async def _read_body(http, request):
    if http.content_type == "multipart/form-data":
        async for part in await http.multipart():
            data = bytes(await part.read())
            if part.name == "payload_json":
                request.body = json.loads(data)
            else:
                request.files.append((part.filename, data))
    elif raw := await http.read():
        request.body = json.loads(raw)


def _answer(route, request, http):
    discord = request.discord
    limits = discord.rate_limits
    headers, exceeded = limits.admit(request) if limits else (roomy_headers(route.name), None)
    if exceeded:
        return _too_many(exceeded, headers)
    try:
        if route.needs_bot_token and http.headers.get("Authorization") != f"Bot {discord.token}":
            raise ApiError(0)
        # The schema goes before the handler's own rules, because the handler also stores.
        if discord.validate and http.body_exists:
            check_body(route, request.body)
        payload = route.handler(request)
    except ApiError as error:
        return _refuse(request, error)
    except NotModelledError as error:
        discord.violations.append(f"{route.name}: not modelled: {error}")
        return _json(400, {"code": 0, "message": f"Not modelled: {error}"})
    except Exception:
        # A 5xx would send discord.py into slow retries and hide the cause.
        discord.violations.append(f"{route.name}: the stand-in failed:\n{traceback.format_exc()}")
        return _json(400, {"code": 0, "message": "The stand-in could not handle this request"})
    return web.Response(status=204, headers=headers) if payload is None else _json(200, payload, headers)


def _refuse(request, error):
    discord = request.discord
    request.code = error.code
    (discord.violations if error.is_breach else discord.refusals).append(f"{request.route}: {error}")
    return _json(error.status, error.payload())


def _too_many(exceeded, headers, code=None):
    seconds, scope = exceeded
    payload = {"message": "You are being rate limited.", "retry_after": seconds, "global": scope == "global"}
    headers = headers | {"Retry-After": str(int(seconds) + 1), "X-RateLimit-Scope": scope}
    return _json(429, payload | ({"code": code} if code else {}), headers)


def _fault_response(fault):
    if fault.status == 429:
        seconds = 0.05 if fault.retry_after is None else fault.retry_after
        headers = {"X-RateLimit-Global": "true"} if fault.is_global else {}
        return _too_many(Exceeded(seconds, "global" if fault.is_global else "shared"), headers, fault.code)
    if fault.status >= 500:
        return web.Response(status=fault.status, text="upstream connect error or disconnect/reset")
    message = ERRORS[fault.code][1] if fault.code in ERRORS else "Injected error"
    return _json(fault.status, {"code": fault.code or 0, "message": message})


def _json(status, payload, headers=None):
    # discord.py wants this content type without a charset, and takes a 429 without Via for a ban.
    headers = {"Content-Type": "application/json", "Via": "1.1 google", **(headers or {})}
    return web.Response(status=status, body=json.dumps(payload).encode(), headers=headers)


async def _serve_file(discord, http):
    attachment = discord.attachments.get(int(http.match_info["attachment_id"]))
    if attachment is None:
        return web.Response(status=404)
    return web.Response(body=attachment.data, content_type=attachment.payload()["content_type"])


async def _serve_unknown(discord, http):
    discord.violations.append(f"{http.method} {http.path}: the route is not modelled")
    discord.changed.notify()
    return _json(404, {"code": 0, "message": "404: Not Found"})
