"""The Discord client: it connects, owns the engine's service and loads the commands."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from importlib import import_module
from typing import Any, Protocol

import discord
import yarl
from discord import app_commands
from discord.ext import commands

from bot.core.causes import Finding
from bot.core.discussion import Header
from bot.core.errors import MoothallError, SetupError, StoreError
from bot.core.feature import features
from bot.discord_ui.access import has_role, may_see, member_of
from bot.discord_ui.commands import sync_if_changed
from bot.discord_ui.edit_posts import Reviser
from bot.discord_ui.listening import Listener
from bot.discord_ui.mentions import name_mentions
from bot.discord_ui.opening import Starter
from bot.discord_ui.options import FRONT, DiscordOptions
from bot.discord_ui.output import DiscordContext, ThreadOutput
from bot.discord_ui.permissions import invite_url
from bot.discord_ui.rate_limits import OverallLimit, mend_webhook_locks
from bot.discord_ui.recovering import Recovery
from bot.discord_ui.replies import Interaction, acknowledge, reply_with_error
from bot.discord_ui.sending import (
    DISCORD_ERRORS,
    NO_PINGS,
    ActionButton,
    ActionMenu,
    GlobalGate,
    Handler,
    is_passing,
)
from bot.discord_ui.threads import ThreadLifecycle
from bot.discord_ui.webhooks import Webhooks
from bot.engine.dependencies import Dependencies
from bot.engine.service import Service
from bot.engine.tasks import Tasks

log = logging.getLogger(__name__)
_COGS = ("cogs.moothall", "cogs.persona", "cogs.check", "cogs.threads")
_RETENTION_INTERVAL = 3600
# Discord takes no answer after fifteen minutes.
_INTERACTION_SECONDS = 840
_AUTHENTICATION_FAILED = 4004


class _Tree(app_commands.CommandTree["Moothall"]):
    async def interaction_check(self, interaction: Interaction, /) -> bool:
        if interaction.type is discord.InteractionType.application_command:
            await name_mentions(interaction)
        return True

    async def on_error(self, interaction: Interaction, error: app_commands.AppCommandError, /) -> None:
        await reply_with_error(interaction, error)


class Moothall(commands.AutoShardedBot):
    def __init__(self, deps: Dependencies, options: DiscordOptions, message_content: bool) -> None:
        shards: dict[str, Any] = {
            "shard_count": options.shard_count,
            "shard_ids": list(options.shard_ids) or None,
        }
        limit = OverallLimit(len(options.shard_ids) / (options.shard_count or 1) if options.shard_ids else 1)
        super().__init__(
            commands.when_mentioned,
            help_command=None,
            tree_cls=_Tree,
            intents=discord.Intents(guilds=True, guild_messages=True, message_content=message_content),
            allowed_mentions=NO_PINGS,
            allowed_contexts=app_commands.AppCommandContext(guild=True),
            allowed_installs=app_commands.AppInstallationType(guild=True),
            max_messages=None,
            guild_ready_timeout=0.5,
            http_trace=limit.as_trace(),
            **shards,
        )
        self.options = options
        self.tasks = Tasks()
        self._waiting_for_model: set[int] = set()
        self.buttons: dict[str, Handler] = {}
        self.checks: list[Callable[[Interaction], Awaitable[list[Finding]]]] = []
        """Cogs' own lines for `/moothall doctor`."""
        self.context = DiscordContext(
            self, Webhooks(self, deps.presets, limit), deps, options.pace, self.tasks
        )
        self.service = Service(deps, lambda header: ThreadOutput(self.context, header))
        self.starter = Starter(self.service)
        self.reviser = Reviser(self.context, self.service)
        self.listener = Listener(self.service, self.context, self.reviser)
        self.lifecycle = ThreadLifecycle(self.service)
        self.recovery = Recovery(self.context, self.service, self.listener, self.lifecycle, self.reviser)

    async def setup_hook(self) -> None:
        self.http._global_over = GlobalGate()
        mend_webhook_locks()
        self.add_dynamic_items(ActionButton, ActionMenu)
        await self.load_commands()
        await sync_if_changed(self.tree, self.context.deps.store.key_values)
        self.tasks.start(self.reviser.keep_trying())
        if self.options.retention_days:
            self.tasks.start(self._expire_text())

    async def load_commands(self) -> None:
        for cog in (*_COGS, *(cog for feature in features() for cog in feature.cogs)):
            await import_module(cog).setup(self)

    async def close(self) -> None:
        """Stops the engine while it can still post, then the client. A fatal close code also leads here."""
        await self.tasks.close()
        await self.service.close()
        await self.context.webhooks.close()
        await super().close()

    def dispatch(self, event: str, /, *args: Any, **kwargs: Any) -> None:
        if event == "shard_connect":
            self._notice_removals(args[0])
        super().dispatch(event, *args, **kwargs)

    def _notice_removals(self, shard: int) -> None:
        """Drops servers that a new connection did not list (as unavailable), which discord.py would keep."""
        for guild in list(self.guilds):
            if guild.shard_id == shard and not guild.unavailable:
                self._connection._remove_guild(guild)
                self.dispatch("guild_remove", guild)

    async def on_message(self, message: discord.Message, /) -> None:
        """Does nothing, since there are no prefix commands to look for."""

    async def press(self, interaction: Interaction, action: str, subject: str) -> None:
        try:
            await self.buttons[action](interaction, subject)
        except Exception as error:
            await reply_with_error(interaction, error)

    def server_of(self, interaction: Interaction) -> str:
        if not self.options.allows(interaction.guild_id):
            raise MoothallError("discord.server_not_allowed")
        if self.get_guild(interaction.guild_id or 0) is None:
            # The commands were installed, but the bot was not invited with them.
            raise MoothallError("discord.not_invited", url=invite_url(interaction.application_id))
        return str(interaction.guild_id)

    async def admit(self, interaction: Interaction, spends: bool = True) -> str:
        """Refuses a member who may not take part, or `spends` past their allowance. Returns the server."""
        server = self.server_of(interaction)
        if not has_role(interaction.user, await self.service.policies.settings(server)):
            raise MoothallError("discord.role_not_allowed")
        if spends and (
            error := await self.service.discussions.allowance_error(server, member_of(interaction.user))
        ):
            raise error
        return server

    @asynccontextmanager
    async def one_at_a_time(self, interaction: Interaction) -> AsyncIterator[None]:
        """For a command that waits for the model. A queued call counts against no allowance yet."""
        if (member := interaction.user.id) in self._waiting_for_model:
            raise MoothallError("discord.still_working")
        self._waiting_for_model.add(member)
        try:
            async with asyncio.timeout(_INTERACTION_SECONDS):
                yield
        except TimeoutError:
            raise MoothallError("discord.took_too_long") from None
        finally:
            self._waiting_for_model.discard(member)

    async def discussion(self, interaction: Interaction, discussion: str | None = None) -> Header:
        """The discussion with that ID, or else this thread's. One hidden from the member is unknown."""
        self.server_of(interaction)
        if not discussion:
            headers = await self.service.in_threads([str(interaction.channel_id)])
            if not headers:
                raise MoothallError("discord.not_a_debate")
            return headers[0]
        header = await self.service.header(discussion.strip().lower())
        if header is None or not await may_see(interaction, self.service, header):
            raise MoothallError("errors.unknown_discussion", id=discussion[:40])
        return header

    async def enter(self, interaction: Interaction, discussion: str | None = None) -> Header:
        await acknowledge(interaction)
        return await self.discussion(interaction, discussion)

    async def preset_choices(self, typed: str) -> list[app_commands.Choice[str]]:
        names = [name for name in await self.service.preset_names() if typed.strip().lower() in name]
        return [app_commands.Choice(name=name, value=name) for name in names[:25]]

    async def _expire_text(self) -> None:
        while True:
            try:
                await self.service.expire(FRONT, self.options.retention_days)
            except StoreError as error:
                log.warning("Old text could not be erased yet: %s", error.key)
            await asyncio.sleep(_RETENTION_INTERVAL)


class Announcer(Protocol):
    def __call__(self, key: str, **values: str) -> None: ...


async def run_bot(
    deps: Dependencies,
    options: DiscordOptions,
    announce: Announcer,
    watch: Callable[[Moothall], None] = lambda bot: None,
) -> None:
    """Runs the bot until cancelled, or until Discord disconnects it with a code that no retry would mend."""

    def prepare(bot: Moothall) -> None:
        async def announce_when_ready() -> None:
            await bot.wait_until_ready()
            announce("discord.running", servers=str(len(bot.guilds)))

        watch(bot)
        bot.tasks.start(announce_when_ready())

    with talking_to_discord(options):
        try:
            async with Moothall(deps, options, message_content=True) as bot:
                prepare(bot)
                await bot.login(options.token)
                assert bot.application_id
                announce("terminal.invite", url=invite_url(bot.application_id))
                if bot.application and bot.application.bot_public and not options.servers:
                    announce("doctor.public_bot")
                await stay_connected(bot)
        except discord.PrivilegedIntentsRequired:
            announce("discord.no_intent")
            async with Moothall(deps, options, message_content=False) as bot:
                prepare(bot)
                await bot.login(options.token)
                await stay_connected(bot)


async def stay_connected(bot: discord.Client) -> None:
    """discord.py connects under `asyncio.wait_for`, which in Python 3.11 can swallow a cancellation."""
    connection = asyncio.create_task(bot.connect())
    try:
        await asyncio.wait([connection])
    finally:
        while connection.cancel():
            await asyncio.wait([connection], timeout=0.1)
    connection.result()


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
