"""Language models behind the `Model` port. Nothing heavy is imported until a model is prepared."""

from typing import TYPE_CHECKING

from bot.adapters.models.access import ModelAccess
from bot.adapters.models.embedded.model import EmbeddedModel
from bot.adapters.models.remote.endpoint import gemini_endpoint, openai_endpoint
from bot.adapters.models.remote.model import RemoteModel
from bot.core.errors import SetupError

if TYPE_CHECKING:
    from bot.engine.ports import Model

__all__ = ["ModelAccess", "open_model"]


def open_model(name: str, access: ModelAccess) -> "Model":
    """`name` is as in `MOOTHALL_MODEL`. Raises `SetupError` when a setting that it needs is missing."""
    provider, _, model = (part.strip() for part in name.partition(":"))
    if provider == "local":
        return EmbeddedModel(model, access)
    if provider == "gemini" and model:
        return RemoteModel(gemini_endpoint(model, access), access)
    if provider == "openai" and model:
        return RemoteModel(openai_endpoint(model, access), access)
    raise SetupError("models.bad_name", model=name)
