"""Connects to Discord, and says in a sentence why when it cannot."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Protocol

import discord
import yarl

from bot.core.errors import MoothallError, SetupError
from bot.discord_ui.client import Moothall
from bot.discord_ui.options import DiscordOptions
from bot.discord_ui.permissions import invite_url
from bot.discord_ui.sending import DISCORD_ERRORS, is_passing
from bot.engine.parts import Parts

_AUTHENTICATION_FAILED = 4004


class Announce(Protocol):
    def __call__(self, key: str, **values: str) -> None: ...


async def run_bot(
    parts: Parts,
    options: DiscordOptions,
    announce: Announce,
    watch: Callable[[Moothall], None] = lambda bot: None,
) -> None:
    """Until cancelled, or until Discord closes the connection with a code that no retry would mend."""
    with talking_to_discord(options):
        try:
            async with Moothall(parts, options, message_content=True) as bot:
                watch(bot)
                await bot.login(options.token)
                assert bot.application_id
                announce("terminal.invite", url=invite_url(bot.application_id))
                await bot.connect()
        except discord.PrivilegedIntentsRequired:
            announce("discord.no_intent")
            async with Moothall(parts, options, message_content=False) as bot:
                watch(bot)
                await bot.start(options.token)


@contextmanager
def talking_to_discord(options: DiscordOptions) -> Iterator[None]:
    # discord.py has no other way to be given these addresses.
    if options.api_url:
        discord.http.Route.BASE = options.api_url.rstrip("/")
    if options.gateway_url:
        discord.gateway.DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(options.gateway_url)
    # It would otherwise warn that voice, which we do not use, is unavailable.
    discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False
    try:
        yield
    except discord.LoginFailure:
        raise SetupError("discord.bad_token") from None
    except discord.ConnectionClosed as error:
        if error.code == _AUTHENTICATION_FAILED:
            raise SetupError("discord.bad_token") from None
        raise SetupError("discord.closed", code=error.code) from None
    except (discord.GatewayNotFound, *DISCORD_ERRORS) as error:
        if isinstance(error, discord.HTTPException) and not is_passing(error):
            raise MoothallError("discord.rejected", status=error.status, code=error.code) from None
        raise MoothallError("discord.unreachable") from None
