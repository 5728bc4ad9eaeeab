"""`moothall serve`."""

from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.options import ModelOption
from bot.cli.tuning import tune_for_serving

if TYPE_CHECKING:
    from bot.cli.launch import Context


def serve(
    host: Annotated[str, typer.Option(help="Any but loopback needs MOOTHALL_API_KEY.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65_535, help="0 takes any free one.")] = 8765,
    model: ModelOption = None,
) -> None:
    """Offer debates as an OpenAI-compatible endpoint."""
    from bot.cli.launch import launch

    launch(lambda context: _serve(context, host, port), model=model, serves=True)


async def _serve(context: "Context", host: str, port: int) -> None:
    import asyncio

    from bot.app import open_parts
    from bot.cli.launch import tell
    from bot.server.access import require_key_off_loopback
    from bot.server.routes import serving
    from bot.terminal.progress import ModelProgress
    from bot.views.strings import say

    settings, progress = context.settings, ModelProgress(context.language)
    require_key_off_loopback(host, settings.api_key)  # Before a model is downloaded.
    async with open_parts(settings, progress) as parts:
        with progress:
            await parts.speaker.prepare()
        tune_for_serving()
        async with serving(parts, host, port, settings.api_key, context.language) as url:
            tell(say(context.language, "endpoint.listening", url=url))
            await asyncio.Future()
