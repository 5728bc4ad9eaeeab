"""The commands that keep running: `run`, `start`, `setup` and `serve`."""

import gc
import sys
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

import typer

from bot.app import load_all
from bot.cli.options import ModelOption

if TYPE_CHECKING:
    from bot.cli.launch import Context
    from bot.core.language import Language


def tune_for_serving() -> None:
    """Tune the garbage collector and threads for a long run. Call it once the libraries are loaded."""
    # Their objects never die, and walking them would stall every debate at each full collection.
    gc.freeze()
    # At the default of 700, 500 debates meet a full collection every 13 s: 0.2 s that frees nothing.
    gc.set_threshold(10_000)
    # SQLite's thread gives up the interpreter's lock at every call, and a busy event loop would keep it
    # for 5 ms each time.
    sys.setswitchinterval(0.0005)


def run(model: ModelOption = None) -> None:
    """Run the Discord bot."""
    from bot.cli.launch import launch

    launch(_run_bot, model=model, serves=True)


def start() -> None:
    """Run the bot. Without a token, offer `setup`, or hold a debate here."""
    from bot.cli.launch import launch, prepare

    if sys.stdin.isatty() and sys.stdout.isatty():
        prepare(_offer_setup)
    launch(_start, serves=True)


def setup() -> None:
    """Set up the bot and its model, step by step."""
    from bot.cli.launch import launch, prepare

    if prepare(_set_up):
        launch(_run_bot, serves=True)


def _offer_setup(language: "Language") -> None:
    from bot.cli.guide import Guide, settings_to_mend

    if not (settings := settings_to_mend()).discord_token:
        guide = Guide(settings, settings.language or language)
        if guide.confirm("offer"):
            guide.run()


def _set_up(language: "Language") -> bool:
    """Whether to start the bot."""
    from bot.core.errors import SetupError

    if not sys.stdin.isatty():
        raise SetupError("setup.needs_terminal")
    from bot.cli.guide import Guide, settings_to_mend

    settings = settings_to_mend()
    guide = Guide(settings, settings.language or language)
    return guide.run() and guide.confirm("start_now")


async def _start(context: "Context") -> int | None:
    import logging

    from bot.cli.launch import print_stderr
    from bot.views.strings import say

    settings, language = context.settings, context.language
    if settings.discord_token:
        await _run_bot(context)
        return None
    logging.disable(logging.INFO)
    is_embedded = settings.model.startswith("local")
    for key in ("no_token", *["no_key"] * is_embedded, "meanwhile"):
        print_stderr(say(language, f"terminal.{key}") + "\n")
    status: int = await load_all("cli", "demonstrate")[0](context)
    return status


async def _run_bot(context: "Context") -> None:
    from bot.core.errors import SetupError

    if not context.settings.discord_token:
        raise SetupError("terminal.no_token")
    from bot.discord_ui.client import run_bot
    from bot.discord_ui.health import serve_health
    from bot.startup import discord_options, open_dependencies
    from bot.terminal.screen import ModelProgress, OutputClosed, Screen
    from bot.views.strings import say

    def announce(key: str, **values: str) -> None:
        with suppress(OutputClosed):  # The bot does not need a reader.
            Screen().say(say(context.language, key, **values))

    settings, progress = context.settings, ModelProgress(context.language)
    async with (
        open_dependencies(settings, progress) as deps,
        serve_health(deps, settings.health_host, settings.health_port) as health,
    ):
        with progress:
            await deps.speaker.prepare()
        tune_for_serving()
        await run_bot(deps, discord_options(settings), announce, health.watch)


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

    from bot.chat_api.routes import require_key_off_loopback, serving
    from bot.startup import open_dependencies
    from bot.terminal.screen import ModelProgress

    settings, progress = context.settings, ModelProgress(context.language)
    require_key_off_loopback(host, settings.api_key)  # Before a model is downloaded.
    async with open_dependencies(settings, progress) as deps:
        with progress:
            await deps.speaker.prepare()
        tune_for_serving()
        async with serving(deps, host, port, settings.api_key, context.language) as url:
            context.report("endpoint.listening", url=url)
            await asyncio.Future()
