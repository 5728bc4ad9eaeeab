"""Errors, with the status and in the shape that OpenAI's clients expect."""

from typing import Any

from aiohttp import web

from bot.core.errors import MoothallError
from bot.views.strings import explain

# By an error's key, else by its area. Anything else is the request's fault.
_STATUSES = {
    "endpoint.bad_key": 401,
    "endpoint.browser": 403,
    "endpoint.unknown_model": 404,
    "endpoint.no_route": 404,
    "endpoint.wrong_method": 405,
    "endpoint.too_large": 413,
    "errors.unknown_discussion": 409,
    "errors.taken_over": 409,
    "caps": 429,
    "models.minute_quota": 429,
    "models.day_quota": 429,
    "errors.bug": 500,
    "errors.bad_file": 500,
    "errors.not_framed": 502,
    "models": 502,
    "models.overloaded": 503,
    "models.unavailable": 503,
    "errors.shutting_down": 503,
    "endpoint.left": 503,  # A client that is still there to read it was cut off by a shutdown.
    "store": 503,
    "models.timeout": 504,
}
_CODES = {
    "endpoint.bad_key": "invalid_api_key",
    "endpoint.unknown_model": "model_not_found",
    "models.minute_quota": "rate_limit_exceeded",
}


def status_of(error: MoothallError) -> int:
    return _STATUSES.get(error.key) or _STATUSES.get(error.key.partition(".")[0], 400)


def error_body(language: str, error: MoothallError) -> dict[str, Any]:
    status = status_of(error)
    kind = "server_error" if status >= 500 else "invalid_request_error"
    code = _CODES.get(error.key, "insufficient_quota" if status == 429 else error.key.partition(".")[2])
    return {
        "error": {
            "message": explain(language, error),
            "type": code if status == 429 else kind,
            "param": error.values.get("param"),
            "code": code,
        }
    }


def error_response(language: str, error: MoothallError) -> web.Response:
    # The engine has already tried again where that can help, and a client's retries would be billed.
    headers = {"x-should-retry": "false"}
    if error.key == "endpoint.bad_key":
        headers["WWW-Authenticate"] = "Bearer"
    return web.json_response(error_body(language, error), status=status_of(error), headers=headers)
