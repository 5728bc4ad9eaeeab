"""Language models behind the `Model` port. Nothing heavy is imported until a model is prepared."""

from bot.adapters.models.access import ModelAccess
from bot.core.errors import SetupError
from bot.engine.ports import Model

__all__ = ["ModelAccess", "open_model"]


def open_model(name: str, access: ModelAccess) -> Model:
    """`name` is as in `MOOTHALL_MODEL`. Raises `SetupError` when a setting that it needs is missing."""
    provider, _, model = (part.strip() for part in name.partition(":"))
    if provider == "local":
        from bot.adapters.models.embedded.model import EmbeddedModel

        return EmbeddedModel(model, access)
    raise SetupError("models.bad_name", model=name)
