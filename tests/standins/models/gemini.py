"""Gemini's `generateContent`, at the Developer API's paths and at Vertex AI's."""

import json

from tests.standins.models.script import Blocked, Cut, Grounded, Hang, Raw
from tests.standins.models.server import LoopbackModel, Request, count_tokens


def error(code, status, message, **details):
    typed = [
        {"@type": f"type.googleapis.com/google.rpc.{kind}", **fields} for kind, fields in details.items()
    ]
    return Raw(code, {"error": {"code": code, "message": message, "status": status, "details": typed}})


class LoopbackGemini(LoopbackModel):
    route = "/{version:v1.*}/models/{model}:{method:generateContent|streamGenerateContent}"

    def parse(self, http, body):
        def text_of(*contents):
            return "\n".join(
                p["text"] for content in contents for p in content.get("parts", ()) if "text" in p
            )

        config = body.get("generationConfig", {})
        return Request(
            path=http.path,
            headers=http.headers,
            body=body,
            model=http.match_info["model"],
            key=http.headers.get("x-goog-api-key")
            or http.headers.get("Authorization", "").removeprefix("Bearer "),
            system=text_of(body.get("systemInstruction", {})),
            user=text_of(*body["contents"]),
            schema=config.get("responseJsonSchema"),
            max_tokens=config.get("maxOutputTokens"),
            stream=http.match_info["method"] == "streamGenerateContent",
        )

    def object_to(self, request):
        config = request.body.get("generationConfig", {})
        roles = [content["role"] for content in request.body["contents"]]
        if roles != ["user", "model"] * (len(roles) // 2) + ["user"]:
            return error(
                400, "INVALID_ARGUMENT", "Please ensure that requests alternate between user and model."
            )
        if {"presencePenalty", "frequencyPenalty"} & config.keys():
            return error(400, "INVALID_ARGUMENT", "Penalty is not enabled for this model.")
        if request.model.startswith("gemini-4") and "budget" in str(config.get("thinkingConfig")).lower():
            return error(400, "INVALID_ARGUMENT", "Thinking budget is not supported for this model.")
        if request.schema is not None and config.get("responseMimeType") != "application/json":
            return error(400, "INVALID_ARGUMENT", "A response schema needs the JSON mime type.")
        return None

    def refusal(self, refuse, request):
        def quota(period):
            return error(
                429,
                "RESOURCE_EXHAUSTED",
                "You exceeded your current quota, please check your plan and billing details.",
                QuotaFailure={
                    "violations": [{"quotaId": f"GenerateRequests{period}PerProjectPerModel-FreeTier"}]
                },
                RetryInfo={"retryDelay": f"{37 if refuse.retry_after is None else refuse.retry_after:g}s"},
            )

        return {
            "bad_key": error(
                400,
                "INVALID_ARGUMENT",
                "API key not valid. Please pass a valid API key.",
                ErrorInfo={"reason": "API_KEY_INVALID"},
                DebugInfo={"detail": f"Invalid API key: {request.key}"},
            ),
            "unknown_model": error(404, "NOT_FOUND", f"models/{request.model} is not found"),
            "minute_quota": quota("PerMinute"),
            "day_quota": quota("PerDay"),
            "cannot_ground": error(
                429,
                "RESOURCE_EXHAUSTED",
                "You exceeded your current quota, please check your plan and billing details.",
                Help={"links": [{"url": "https://ai.google.dev/gemini-api/docs/rate-limits"}]},
            ),
            "overloaded": error(503, "UNAVAILABLE", "The model is overloaded. Please try again later."),
            "too_long": error(
                400,
                "INVALID_ARGUMENT",
                f"The input token count ({request.prompt_tokens}) exceeds the maximum number of tokens "
                f"allowed ({self.context_tokens or 2048}).",
            ),
            "rejected": error(400, "INVALID_ARGUMENT", f"Invalid value at 'contents': {request.user}"),
        }[refuse.fault]

    def whole(self, say, request):
        if isinstance(say, Blocked) and not say.text:
            return {"promptFeedback": {"blockReason": "SAFETY"}} | _usage(say, request)
        parts = [*_thoughts(say), {"text": "".join(say.pieces)}]
        return _candidate(parts, **_ending(say, request)) | _usage(say, request)

    def events(self, say, request):
        if isinstance(say, Blocked) and not say.text:
            yield self.whole(say, request)
            return
        for part in _thoughts(say) + [{"text": piece} for piece in say.pieces]:
            yield _candidate([part])
        if isinstance(say, Cut) and say.how == "error":
            # Not an event: Gemini appends a bare error document.
            yield json.dumps(error(500, "INTERNAL", "An internal error has occurred.").body, indent=2) + "\n"
        if not isinstance(say, Cut | Hang):
            yield _candidate([{"text": ""}], **_ending(say, request)) | _usage(say, request)


def _candidate(parts, **fields):
    return {"candidates": [{"content": {"role": "model", "parts": parts}, **fields}]}


def _thoughts(say):
    return [{"text": say.reasoning, "thought": True}] if say.reasoning else []


def _ending(say, request):
    ending = {"finishReason": _finish_reason(say)}
    if isinstance(say, Grounded) and request.grounded:
        ending["groundingMetadata"] = {
            "webSearchQueries": list(say.queries),
            "groundingChunks": [{"web": {"title": title, "uri": address}} for title, address in say.links],
            "searchEntryPoint": {"renderedContent": "<div>Search Suggestions</div>"},
        }
    return ending


def _finish_reason(say):
    return "SAFETY" if isinstance(say, Blocked) else "MAX_TOKENS" if say.truncated else "STOP"


def _usage(say, request):
    counts = {
        "promptTokenCount": request.prompt_tokens,
        "candidatesTokenCount": count_tokens("".join(say.pieces)),
        "thoughtsTokenCount": count_tokens(say.reasoning),
    }
    counts["totalTokenCount"] = sum(counts.values())
    if say.cached:
        counts["cachedContentTokenCount"] = say.cached
    return {"usageMetadata": counts} if say.usage else {}
