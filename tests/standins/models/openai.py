"""An OpenAI-compatible server, as strict as the strictest chat template."""

from tests.standins.models.script import Blocked, Cut, Hang, Raw
from tests.standins.models.server import LoopbackModel, Request, count_tokens


def error(status, message, kind="invalid_request_error", headers=None, **fields):
    return Raw(status, {"error": {"message": message, "type": kind, **fields}}, headers=headers or {})


class LoopbackOpenAI(LoopbackModel):
    """`url` ends in /v1. With `takes_schema=False` it refuses `json_schema`, as some servers do."""

    route = "/v1/chat/completions"
    base_path = "/v1"

    def __init__(self, respond=None, *, takes_schema=True, **options):
        super().__init__(respond, **options)
        self.takes_schema = takes_schema

    def parse(self, http, body):
        def said_by(role):
            return "\n".join(message["content"] for message in body["messages"] if message["role"] == role)

        return Request(
            path=http.path,
            headers=http.headers,
            body=body,
            model=body["model"],
            key=http.headers.get("Authorization", "").removeprefix("Bearer "),
            system=said_by("system"),
            user=said_by("user"),
            schema=body.get("response_format", {}).get("json_schema", {}).get("schema"),
            max_tokens=body.get("max_tokens"),
            stream=bool(body.get("stream")),
        )

    def object_to(self, request):
        roles = [message["role"] for message in request.body["messages"]]
        turns = roles[1:] if roles[:1] == ["system"] else roles
        asked = [call["id"] for m in request.body["messages"] for call in m.get("tool_calls", ())]
        if asked != [m["tool_call_id"] for m in request.body["messages"] if m["role"] == "tool"]:
            return error(400, "Each tool call must be followed by its result.")
        # The results of one reply's calls take one user's turn.
        turns = [
            "user" if r == "tool" else r for n, r in enumerate(turns) if turns[n : n + 2] != ["tool"] * 2
        ]
        if turns != ["user", "assistant"] * (len(turns) // 2) + ["user"]:
            return error(500, "Conversation roles must alternate user/assistant/...", "server_error")
        if request.schema is not None and not self.takes_schema:
            return error(400, "This response_format type is unavailable now")
        if "stream_options" in request.body and not request.stream:
            return error(400, "The 'stream_options' parameter is only allowed when 'stream' is enabled.")
        return None

    def refusal(self, refuse, request):
        wait = {} if refuse.retry_after is None else {"Retry-After": f"{refuse.retry_after:g}"}
        return {
            "bad_key": error(401, f"Incorrect API key provided: {request.key}", code="invalid_api_key"),
            "unknown_model": error(
                404, f"The model `{request.model}` does not exist", code="model_not_found"
            ),
            "minute_quota": error(429, "Rate limit reached on requests per min (RPM)", "requests", wait),
            "day_quota": error(429, "Rate limit reached on requests per day (RPD)", "requests", wait),
            "overloaded": error(503, "Loading model", "unavailable_error", wait, code=503),
            "too_long": error(
                400,
                "the request exceeds the available context size, try increasing it",
                "exceed_context_size_error",
                code=400,
                n_prompt_tokens=request.prompt_tokens,
                n_ctx=self.context_tokens or 2048,
            ),
            "rejected": error(400, f"Invalid input: {request.user}"),
        }[refuse.fault]

    def whole(self, say, request):
        message = {"role": "assistant", "content": "".join(say.pieces)}
        if say.reasoning:
            message["reasoning_content"] = say.reasoning
        choice = {"index": 0, "message": message, "finish_reason": _finish_reason(say)}
        return _envelope("chat.completion", request, [choice]) | _usage(say, request)

    def events(self, say, request):
        def chunk(finish_reason=None, **delta):
            choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
            return _envelope("chat.completion.chunk", request, [choice])

        yield chunk(role="assistant", content=None)
        if say.reasoning:
            yield chunk(reasoning_content=say.reasoning)
        for piece in say.pieces:
            yield chunk(content=piece)
        if isinstance(say, Cut) and say.how == "error":
            yield error(500, "The server had an error", "server_error", code=500).body
        if isinstance(say, Cut | Hang):
            return
        yield chunk(_finish_reason(say))
        if say.usage and request.body.get("stream_options", {}).get("include_usage"):
            yield _envelope("chat.completion.chunk", request, []) | _usage(say, request)
        yield "data: [DONE]\n\n"


def _envelope(kind, request, choices):
    return {"id": "chatcmpl-1", "object": kind, "created": 1, "model": request.model, "choices": choices}


def _finish_reason(say):
    return "content_filter" if isinstance(say, Blocked) else "length" if say.truncated else "stop"


def _usage(say, request):
    read, written = request.prompt_tokens, count_tokens(say.reasoning + "".join(say.pieces))
    counts = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
    if say.cached:
        counts["prompt_tokens_details"] = {"cached_tokens": say.cached}
    return {"usage": counts} if say.usage else {}
