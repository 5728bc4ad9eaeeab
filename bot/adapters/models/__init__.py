"""Language models behind the `Model` port. Nothing heavy is imported until a model is prepared."""

from collections.abc import Hashable
from dataclasses import replace
from typing import TYPE_CHECKING

from bot.adapters.models.access import ModelAccess
from bot.adapters.models.embedded.model import EmbeddedModel
from bot.adapters.models.embedded.source import locate
from bot.adapters.models.remote.endpoint import Endpoint, gemini_endpoint, openai_endpoint
from bot.adapters.models.remote.model import RemoteModel
from bot.core.errors import SetupError
from bot.core.model import ModelName, parse_model_name

if TYPE_CHECKING:
    from bot.engine.ports import Model

__all__ = ["ModelAccess", "identify_model", "open_model"]


def open_model(name: str, access: ModelAccess) -> "Model":
    """Opens a model, named as in `Persona.model`. Raises `SetupError` if a setting is missing."""
    parsed = _parse(name)
    if parsed.provider == "local":
        return EmbeddedModel(parsed.model, access)
    endpoint = _endpoint(parsed, access)
    if (server := access.servers.get(parsed.server)) and server.context_tokens is not None:
        access = replace(access, context_tokens=server.context_tokens)
    return RemoteModel(endpoint, access)


def identify_model(name: str, access: ModelAccess) -> Hashable:
    """Returns a value that is equal for two names of one model. It can hold a key: never show it."""
    parsed = _parse(name)
    if parsed.provider == "local":
        return locate(parsed.model, access.cache).path.resolve()
    endpoint = _endpoint(parsed, access)
    return endpoint.provider, endpoint.base_url.rstrip("/"), endpoint.key, endpoint.model


def _parse(name: str) -> ModelName:
    try:
        return parse_model_name(name)
    except ValueError:
        raise SetupError("models.bad_name", model=name) from None


def _endpoint(name: ModelName, access: ModelAccess) -> Endpoint:
    if name.provider == "gemini":
        return gemini_endpoint(name.model, access)
    return openai_endpoint(name.model, access, name.server)
