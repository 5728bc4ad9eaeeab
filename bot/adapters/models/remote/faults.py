"""Names the fault behind a failed call, and the options of a request that a server refuses.

A server's message can quote the key or the prompt, so it is read here and never passed on.
"""

import re
from collections.abc import Mapping
from enum import Enum, auto

from bot.core.errors import Fault, ModelError


class Option(Enum):
    """A part of a request that it can do without."""

    EARLIER_REASONING = auto()
    THINKING_WITH_TOOLS = auto()
    TEMPLATE_SWITCH = auto()
    NO_THINKING = auto()
    THINKING_LEVEL = auto()
    STREAM_USAGE = auto()
    TEMPERATURE = auto()
    MAX_TOKENS = auto()
    MAX_COMPLETION_TOKENS = auto()
    SCHEMA = auto()
    TOOLS = auto()
    SYSTEM_ROLE = auto()


_THINKING = r"reasoning.?effort|thinking|think value"
# The narrower wordings come first, as one message can match several.
_OPTION_WORDS = {
    Option.EARLIER_REASONING: r"reasoning_content|reasoning_details|messages\b.{0,60}\breasoning\b",
    Option.THINKING_WITH_TOOLS: r"\btools?\b.{0,40}reasoning|reasoning.{0,60}\btools?\b",
    Option.TEMPLATE_SWITCH: r"chat_template_kwargs|enable_thinking",
    Option.NO_THINKING: rf"{_THINKING}|reasoning is mandatory",
    Option.THINKING_LEVEL: _THINKING,
    Option.STREAM_USAGE: r"stream_options|include_usage",
    Option.TEMPERATURE: r"temperature",
    Option.MAX_TOKENS: r"max_tokens",
    Option.MAX_COMPLETION_TOKENS: r"max_completion_tokens",
    Option.SCHEMA: r"response_format|json_schema|json schema|json mode|structured output",
    Option.TOOLS: (
        r"not support (tool|function)|--jinja|enable-auto-tool-choice|support tool use"
        r"|(tools?|tool use|function calling)\b.{0,60}\b(not (supported|enabled)|unsupported)"
    ),
    Option.SYSTEM_ROLE: (
        r"system (role|message|prompt)|\brole\b.{0,40}\bsystem\b|developer instruction"
        r"|roles must alternate|only user and assistant roles"
    ),
}
_OVERFLOW = re.compile(
    r"exceed_context_size|context[ _](length|size|window)|maximum number of tokens|prompt is too long"
)
_LIMIT_TOO_HIGH = re.compile(r"max_(completion_)?tokens\W{0,3}(must|should) be")
_NO_MEMORY = re.compile(r"requires more system memory|out of memory|unable to allocate|insufficient memory")
_WINDOW = re.compile(r"(?:n_ctx['\"]?:|context length (?:is|of)(?: only)?|tokens allowed) ?\(?(\d{1,9})")
_BAD_KEY = re.compile(r"api_key_invalid|api key (not valid|expired)|invalid_api_key")
_NO_MODEL = re.compile(r"model_not_found|invalid model|not a valid model|model\b.{0,80}\bnot found")
_FILTERED = re.compile(r"content_filter|content_policy_violation|flagged_input")
_NO_CREDIT = re.compile(
    r"insufficient[ _](quota|credit|balance|funds)|credits are depleted|credit balance"
    r"|spend(ing)? (cap|limit)"
)
_NO_QUOTA = re.compile(r"\blimit: 0\b|have a free quota tier")
_DAILY = re.compile(r"per[ _-]?day")
_RETRY_DELAY = re.compile(r"retrydelay['\"]: ?['\"](\d{1,9}(?:\.\d+)?)s")
# The status that an error means, when it comes inside a reply and gives none.
_STATUS_WORDS = {
    429: r"rate.?limit|quota|too many requests",
    503: r"overloaded|unavailable|server.error|timed? ?out|loading model",
}
# What a server's words mean, in words of our own.
_HINTS = {
    "location is not supported": "not offered in this region",
    "billing": "billing is not set up",
    "service_disabled": "the API is not enabled for the project",
    "reported as leaked": "the key was reported as leaked",
    "roles must alternate": "the chat template refuses the messages",
    "unexpected endpoint": "no such address; it usually ends in /v1",
    "no models loaded": "no model is loaded",
}
_NAMED_QUOTA = re.compile(r"quotaid|quota_?limit|retrydelay|per ?(minute|day)|credit|spending|limit: 0")
_NO_GROUNDING = re.compile(r"(grounding|google_search|search as tool).{0,40}\bnot (supported|enabled)")
_MOST_READ = 2**14


class ConnectionFailure(Exception):
    """A connection failed or broke. It has its own class so that no SDK retries it."""

    def __init__(self, reason: str, *, mid_reply: bool) -> None:
        super().__init__(reason)
        self.reason = reason
        self.mid_reply = mid_reply


class EndlessReply(Exception):
    """A reply has passed a limit on its size."""


class Refusal(Exception):
    """An error that a server sent. `status` is 0 if it gave none."""

    def __init__(self, status: int, said: str, headers: Mapping[str, str] = {}) -> None:
        super().__init__(status)
        self.status = status
        self.said = said[:_MOST_READ].lower()
        delay = _RETRY_DELAY.search(self.said) or re.fullmatch(
            r"(\d{1,9}(?:\.\d+)?)", headers.get("Retry-After", "")
        )
        self.retry_after = float(delay[1]) if delay else None

    @classmethod
    def within_reply(cls, error: object) -> "Refusal":
        code = str(error.get("code")) if isinstance(error, dict) else ""
        return cls(int(code) if re.fullmatch(r"[45]\d\d", code) else 0, str(error))

    def options(self) -> list[Option]:
        """The options that its words may be about."""
        is_overflow = _OVERFLOW.search(self.said) and not _LIMIT_TOO_HIGH.search(self.said)
        if self.status not in (0, 400, 404, 422, 500, 501) or is_overflow:
            return []
        return [option for option, words in _OPTION_WORDS.items() if re.search(words, self.said)]

    def is_of_grounding(self, *, vertex: bool) -> bool:
        """Whether search was refused. A 429 that names no quota means so, except on Vertex AI."""
        if self.status == 429:
            return not vertex and not _NAMED_QUOTA.search(self.said)
        return self.status == 400 and bool(_NO_GROUNDING.search(self.said))


def with_message(error: ModelError, name: str) -> ModelError:
    """Gives an error a more exact message than its fault's own."""
    error.key = f"models.{name}"
    error.args = (error.key,)
    return error


def classify(error: Exception, model: str, *, mid_reply: bool) -> ModelError:
    if isinstance(error, Refusal):
        return _from_server(error, model, mid_reply)
    if isinstance(error, ConnectionFailure):
        return ModelError(Fault.CUT if error.mid_reply else Fault.UNREACHABLE, model, detail=error.reason)
    if isinstance(error, EndlessReply):
        return with_message(ModelError(Fault.CUT, model), "endless")
    if type(error).__module__.startswith("google.auth"):
        fault = Fault.UNREACHABLE if type(error).__name__ == "TransportError" else Fault.BAD_KEY
        return ModelError(fault, model, detail="Google Cloud credentials")
    if mid_reply:
        return ModelError(Fault.CUT, model)
    return with_message(ModelError(Fault.REJECTED, model, detail=type(error).__name__), "unreadable")


def _from_server(refusal: Refusal, model: str, mid_reply: bool) -> ModelError:
    said = refusal.said
    status = refusal.status or next((s for s, words in _STATUS_WORDS.items() if re.search(words, said)), 0)
    detail = f"HTTP {refusal.status}" if refusal.status else "error in the reply"
    # A 400 may quote the prompt, and a debate may well be about a spending cap.
    is_about_account = status in (0, 403, 429) or "credit balance is too low" in said
    if status == 402 or (is_about_account and _NO_CREDIT.search(said)):
        return with_message(ModelError(Fault.DAY_QUOTA, model, detail=detail), "no_credit")
    if status == 429 and _NO_QUOTA.search(said):
        return with_message(ModelError(Fault.DAY_QUOTA, model, detail=detail), "no_quota")
    if (status >= 500 or not status) and _NO_MEMORY.search(said):
        return with_message(ModelError(Fault.UNAVAILABLE, model, detail=detail), "no_memory")
    fault = _fault(status, said, mid_reply)
    if fault in (Fault.REJECTED, Fault.BAD_KEY):
        detail += next((f", {hint}" for sign, hint in _HINTS.items() if sign in said), "")
    window = _WINDOW.search(said) if fault is Fault.TOO_LONG else None
    return ModelError(
        fault,
        model,
        detail=detail,
        retry_after=refusal.retry_after,
        context_tokens=int(window[1]) if window else None,
    )


def _fault(status: int, said: str, mid_reply: bool) -> Fault:
    if status == 429:
        # The delay is no guide: Gemini suggests a few seconds for a daily quota too.
        return Fault.DAY_QUOTA if _DAILY.search(said) else Fault.MINUTE_QUOTA
    if status == 413 or _OVERFLOW.search(said):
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
