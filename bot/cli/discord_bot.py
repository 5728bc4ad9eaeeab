"""`moothall run`, and `moothall start` for someone who may not have a token yet."""

from contextlib import suppress
from typing import TYPE_CHECKING

from bot.cli.options import ModelOption
from bot.cli.tuning import tune_for_serving

if TYPE_CHECKING:
    from bot.cli.launch import Context


def run(model: ModelOption = None) -> None:
    """Run the Discord bot."""
    from bot.cli.launch import launch

    launch(_run_bot, model=model, serves=True)


def start() -> None:
    """Run the bot, or without a token, a debate here."""
    from bot.cli.launch import launch

    launch(_start, serves=True)


async def _start(context: "Context") -> int | None:
    import logging

    from bot.cli.launch import tell
    from bot.cli.sittings import Request, hold_debate
    from bot.views.strings import say

    settings, language = context.settings, context.language
    if settings.discord_token:
        await _run_bot(context)
        return None
    logging.disable(logging.INFO)
    is_embedded = settings.model.startswith("local")
    for key in ("no_token", *["no_key"] * is_embedded, "meanwhile"):
        tell(say(language, f"terminal.{key}") + "\n")
    topic = say("en" if is_embedded else language, "terminal.first_topic")
    return await hold_debate(context, Request(topic), as_json=False)


async def _run_bot(context: "Context") -> None:
    from bot.core.errors import SetupError

    if not context.settings.discord_token:
        raise SetupError("terminal.no_token")
    from bot.app import discord_options, open_parts
    from bot.discord_ui.health import serve_health
    from bot.discord_ui.running import run_bot
    from bot.terminal.progress import ModelProgress
    from bot.terminal.screen import OutputClosed, Screen
    from bot.views.strings import say

    def announce(key: str, **values: str) -> None:
        with suppress(OutputClosed):  # The bot does not need a reader.
            Screen().say(say(context.language, key, **values))

    settings, progress = context.settings, ModelProgress(context.language)
    async with (
        open_parts(settings, progress) as parts,
        serve_health(parts, settings.health_host, settings.health_port) as health,
    ):
        with progress:
            await parts.speaker.prepare()
        tune_for_serving()
        await run_bot(parts, discord_options(settings), announce, health.watch)
