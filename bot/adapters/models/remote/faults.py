"""Names the fault behind whatever an SDK raised.

A server's message can quote the key or the prompt, so it is read here and never passed on.
"""

import re
from collections.abc import Iterator

from pydantic_ai import exceptions as sdk

from bot.adapters.models.remote.transport import ConnectionFailure
from bot.core.errors import Fault, ModelError

_OVERFLOW = re.compile(
    r"exceed_context_size|context[ _](length|size|window)|maximum number of tokens|prompt is too long"
)
_WINDOW = re.compile(r"(?:n_ctx['\"]?:|context length (?:is|of)(?: only)?|tokens allowed) \(?(\d+)")
_BAD_KEY = re.compile(r"api_key_invalid|api key (not valid|expired)|invalid_api_key")
_NO_MODEL = re.compile(r"model_not_found|invalid model|not a valid model|model\b.{0,80}\bnot found")
_FILTERED = re.compile(r"content_filter|content_policy_violation|flagged_input")
_LONG_QUOTA = re.compile(r"per ?day|insufficient_quota")
_RETRY_DELAY = re.compile(r"retrydelay['\"]: ['\"]([\d.]+)s")
_SCHEMA = re.compile(r"response_format|json_schema|json schema|json mode|structured output")
_TOOLS = re.compile(
    r"not support (tool|function)|--jinja|enable-auto-tool-choice|support tool use"
    r"|(tools?|tool use|function calling)\b.{0,20}\b(not (supported|enabled)|unsupported)"
)
# What a server's words mean, in words of our own.
_HINTS = {
    "location is not supported": "not offered in this region",
    "billing": "billing is not set up",
    "service_disabled": "the API is not enabled for the project",
    "reported as leaked": "the key was reported as leaked",
    "roles must alternate": "the chat template refuses the messages",
    "system role": "the model takes no system message",
    "developer instruction": "the model takes no system message",
    "thinking": "the thinking level is not supported",
    "temperature": "the temperature is not supported",
}
_NAMED_QUOTA = re.compile(r"quotaid|quota_?limit|retrydelay|per ?(minute|day)|credit|spending")
_NO_GROUNDING = re.compile(r"(grounding|google_search|search as tool).{0,40}\bnot (supported|enabled)")


class CannotGround(ModelError):
    """The model or key cannot use Google Search. The request may well succeed without it."""

    def __init__(self, model: str) -> None:
        super().__init__(Fault.REJECTED, model)
        self.key = "models.cannot_ground"
        self.args = (self.key,)


def classify(error: Exception, model: str, *, mid_reply: bool) -> ModelError:
    for cause in _causes(error):
        if isinstance(cause, ConnectionFailure):
            fault = Fault.CUT if cause.mid_reply else Fault.UNREACHABLE
            return ModelError(fault, model, detail=cause.reason)
        if type(cause).__module__.startswith("google.auth"):
            fault = Fault.UNREACHABLE if type(cause).__name__ == "TransportError" else Fault.BAD_KEY
            return ModelError(fault, model, detail="Google Cloud credentials")
    if isinstance(error, sdk.ModelEmptyResponseError):
        return ModelError(Fault.EMPTY, model)
    if isinstance(error, sdk.ModelAPIError) and (isinstance(error, sdk.ModelHTTPError) or error.in_stream):
        return _from_server(error, model, mid_reply or error.in_stream)
    if mid_reply:
        return ModelError(Fault.CUT, model)
    return ModelError(Fault.REJECTED, model, detail=f"unreadable reply, {type(error).__name__}")


def refuses_schema(error: Exception) -> bool:
    return _is_refusal(error, (400, 422, 500, 501), _SCHEMA)


def refuses_tools(error: Exception) -> bool:
    return _is_refusal(error, (400, 404, 422, 500, 501), _TOOLS)


def refuses_grounding(error: Exception, *, vertex: bool) -> bool:
    """Whether search was refused. A 429 that names no quota means so, except on Vertex AI."""
    if isinstance(error, sdk.ModelHTTPError) and error.status_code == 429:
        return not vertex and not _NAMED_QUOTA.search(str(error.body).lower())
    return _is_refusal(error, (400,), _NO_GROUNDING)


def _is_refusal(error: Exception, statuses: tuple[int, ...], message: re.Pattern[str]) -> bool:
    if not isinstance(error, sdk.ModelHTTPError):
        return False
    return error.status_code in statuses and bool(message.search(str(error.body).lower()))


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__


def _from_server(error: sdk.ModelAPIError, model: str, mid_reply: bool) -> ModelError:
    status = error.status_code if isinstance(error, sdk.ModelHTTPError) else 0
    said = str(error.body or error.message).lower()
    fault = _fault(error, status, said, mid_reply)
    detail = f"HTTP {status}" if status else "error in the stream"
    if fault in (Fault.REJECTED, Fault.BAD_KEY):
        detail += next((f", {hint}" for sign, hint in _HINTS.items() if sign in said), "")
    window = _WINDOW.search(said) if fault is Fault.TOO_LONG else None
    delay = _RETRY_DELAY.search(said)
    return ModelError(
        fault,
        model,
        detail=detail,
        retry_after=error.retry_after or (float(delay[1]) if delay else None),
        context_tokens=int(window[1]) if window else None,
    )


def _fault(error: sdk.ModelAPIError, status: int, said: str, mid_reply: bool) -> Fault:
    if status in (402, 429):
        # The delay is no guide: Gemini suggests a few seconds for a daily quota too.
        spent = status == 402 or isinstance(error, sdk.ModelQuotaExceededError) or _LONG_QUOTA.search(said)
        return Fault.DAY_QUOTA if spent else Fault.MINUTE_QUOTA
    if status == 413 or isinstance(error, sdk.ModelContextWindowExceededError) or _OVERFLOW.search(said):
        return Fault.TOO_LONG
    if _FILTERED.search(said):
        return Fault.BLOCKED
    if mid_reply:
        return Fault.CUT
    if status in (401, 403) or _BAD_KEY.search(said):
        return Fault.BAD_KEY
    if status == 404 or _NO_MODEL.search(said):
        return Fault.UNKNOWN_MODEL
    if (status >= 500 or status in (408, 499)) and status != 501 and "roles must alternate" not in said:
        return Fault.OVERLOADED
    return Fault.REJECTED
