"""Gemini, by API key or on Vertex AI."""

import json
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import replace
from typing import Any

from google.genai import Client, types
from pydantic_ai.models.google import GoogleModel
from pydantic_ai.providers.google import GoogleProvider
from pydantic_ai.providers.google_cloud import GoogleCloudProvider
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition

from bot.adapters.models.access import ModelAccess
from bot.adapters.models.remote.client import RemoteClient
from bot.adapters.models.remote.endpoint import Endpoint
from bot.adapters.models.remote.faults import CannotGround, refuses_grounding
from bot.adapters.models.remote.prices import PriceList
from bot.adapters.models.remote.transport import http_client
from bot.core.errors import ModelError
from bot.core.model import ModelRequest, Tool

# Thinking spends the output limit, and a limit that it uses up leaves no text.
_THINKING_TOKENS = 4096
_KEPT = ("description", "minItems", "maxItems", "minimum", "maximum")
_DESCRIBED = (
    "pattern",
    "format",
    "default",
    "minLength",
    "maxLength",
    "exclusiveMinimum",
    "exclusiveMaximum",
)
_TYPES = ("string", "number", "integer", "boolean", "array", "object", "null")
_DEEPEST = 12
# References can multiply a small schema beyond any size.
_MOST_REFERENCES = 200


class GeminiClient(RemoteClient):
    def __init__(self, endpoint: Endpoint, access: ModelAccess, prices: PriceList) -> None:
        http = http_client(endpoint)
        options = types.HttpOptions(base_url=endpoint.base_url or None, httpx_async_client=http)
        if not access.vertex:
            # Aliases such as gemini-flash-latest exist only in this version.
            options.api_version = "v1beta"
            client = Client(vertexai=False, api_key=endpoint.key, http_options=options)
        elif access.vertex_project:
            location = access.vertex_location or "global"
            client = Client(
                vertexai=True, project=access.vertex_project, location=location, http_options=options
            )
        else:
            client = Client(vertexai=True, api_key=endpoint.key, http_options=options)
        for name in ("generate_content", "generate_content_stream"):
            setattr(client.aio.models, name, _single_request(getattr(client.aio.models, name)))
        provider = GoogleCloudProvider(client=client) if access.vertex else GoogleProvider(client=client)
        model = GoogleModel(endpoint.model, provider=provider)
        super().__init__(endpoint, model, http, access.timeout, prices)
        self._vertex = access.vertex

    def classify(self, error: Exception, request: ModelRequest, *, mid_reply: bool) -> ModelError:
        if request.grounded and not mid_reply and refuses_grounding(error, vertex=self._vertex):
            return CannotGround(self._label)
        return super().classify(error, request, mid_reply=mid_reply)

    def declare(self, tool: Tool) -> ToolDefinition:
        return super().declare(replace(tool, parameters=fit_schema(tool.parameters)))

    def settings(self, request: ModelRequest) -> ModelSettings:
        return {
            "max_tokens": request.max_tokens + _THINKING_TOKENS,
            "thinking": "low",
            "thinking_summary": False,
        }


def _single_request(generate: Callable[..., Awaitable[Any]]) -> Callable[..., Awaitable[Any]]:
    """Wraps a call of google-genai, to reach things for which pydantic-ai has no setting."""

    async def call(*, config: types.GenerateContentConfigDict, **request: Any) -> Any:
        # Either would let google-genai make further billed requests on its own.
        config["automatic_continuation"] = False
        config["automatic_function_calling"] = {"disable": True}
        # With search as the only tool, its invocations would just split the text and repeat the metadata.
        config["tool_config"] = None
        reply = await generate(config=config, **request)
        if (
            isinstance(reply, types.GenerateContentResponse)
            and reply.prompt_feedback
            and not reply.candidates
        ):
            # A blocked prompt does not always come with a reason, and pydantic-ai needs one.
            feedback = reply.prompt_feedback
            feedback.block_reason = feedback.block_reason or types.BlockedReason.BLOCKED_REASON_UNSPECIFIED
        return reply

    return call


def fit_schema(schema: Mapping[str, Any]) -> dict[str, Any]:
    """Fits a tool's JSON Schema to the keywords that Gemini takes. The tool still checks its input."""
    fitted = _SchemaFitter(schema).fit(schema, ())
    # The parameters must be one object, so alternatives become optional fields.
    offered = {k: v for option in fitted.pop("anyOf", ()) for k, v in option.get("properties", {}).items()}
    return fitted | {"type": "object", "properties": offered | fitted.get("properties", {})}


class _SchemaFitter:
    def __init__(self, root: Mapping[str, Any]) -> None:
        self._root = root
        self._references = 0

    def fit(self, node: object, trail: tuple[object, ...]) -> dict[str, Any]:
        if not isinstance(node, Mapping) or len(trail) > _DEEPEST:
            return {}
        node, trail = self._flattened(node, trail)
        fitted = {key: node[key] for key in _KEPT if key in node}
        described = [
            f"{key}: {json.dumps(node[key], ensure_ascii=False)}" for key in _DESCRIBED if key in node
        ]
        values = [node["const"]] if "const" in node else _list(node.get("enum"))
        if values and all(isinstance(value, str) and value for value in values):
            fitted |= {"type": "string", "enum": values}
        elif values:
            described.append(f"one of: {json.dumps(values, ensure_ascii=False)}")
        kinds = [kind for kind in _list(node.get("type")) or [node.get("type")] if kind in _TYPES]
        options = _list(node.get("anyOf")) or _list(node.get("oneOf"))
        if len(kinds := [kind for kind in kinds if kind != "null"] or kinds) > 1:
            options = options or [node | {"type": kind} for kind in kinds]
        elif kinds:
            fitted.setdefault("type", kinds[0])
        if options:
            fitted["anyOf"] = [self.fit(option, trail) for option in options]
        if fitted.get("type") == "array":
            fitted["items"] = self.fit(node.get("items"), trail) or {"type": "string"}
        if properties := _table(node.get("properties")):
            fitted["properties"] = {name: self.fit(each, trail) for name, each in properties.items()}
            fitted["required"] = [name for name in properties if name in _list(node.get("required"))]
            fitted.setdefault("type", "object")
        if described:
            fitted["description"] = f"{fitted.get('description', '')} ({'; '.join(described)})".strip()
        return fitted

    def _flattened(
        self, node: Mapping[str, Any], trail: tuple[object, ...]
    ) -> tuple[dict[str, Any], tuple[object, ...]]:
        """Writes out a node's `$ref` and `allOf`. A reference to itself ends in a plain object."""
        merged, reference = dict(node), node.get("$ref")
        parts = list(_list(merged.pop("allOf", None)))
        if isinstance(merged.pop("$ref", None), str):
            self._references += 1
            is_endless = reference in trail or self._references > _MOST_REFERENCES
            parts.append({"type": "object"} if is_endless else self._target(str(reference)))
        trail = (*trail, reference)
        for part in parts:
            flat, trail = self._flattened(_table(part), trail)
            joined = {
                "properties": {**_table(flat.get("properties")), **_table(merged.get("properties"))},
                "required": _list(flat.get("required")) + _list(merged.get("required")),
            }
            merged = flat | merged | joined
        return merged, trail

    def _target(self, reference: str) -> object:
        found: object = self._root
        for step in reference.split("/")[1:]:
            found = _table(found).get(step.replace("~1", "/").replace("~0", "~"))
        return found


def _list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def _table(value: object) -> Mapping[str, Any]:
    return value if isinstance(value, Mapping) else {}
