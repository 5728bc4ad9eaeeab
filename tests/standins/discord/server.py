import base64
import contextlib
import secrets
import socket
from unittest.mock import patch

from aiohttp import web
from yarl import URL

from .commands import CommandRegistry
from .faults import Faults
from .gateway import Gateway
from .guilds import Guild
from .members import User
from .permissions import INVITE_PERMISSIONS, permission_bits
from .rest import API_PREFIX, build_app
from .snowflakes import Snowflakes
from .waiting import DEFAULT_TIMEOUT, Signal

MESSAGE_CONTENT_LIMITED = 1 << 19


class LoopbackDiscord:
    def __init__(self, *, message_content=True, validate=True, shard_count=1, bot_name="Moothall"):
        self.message_content = message_content
        self.validate = validate
        self.shard_count = shard_count  # What /gateway/bot recommends.
        self.ack_deadline = 3.0
        self.rate_limits = None  # Set it to a `RateLimits`. Most tests post far faster than Discord allows.
        self.is_public = False
        self.banned_words = ()  # Those that Discord refuses in a name, without publishing them.
        self.webhooks_ignore_locks = False  # Discord does not say which, so a bot has to cope with both.

        self.ids = Snowflakes()
        self.changed = Signal()
        self.users = {}
        self.guilds = {}
        self.channels = {}  # Threads too.
        self.direct_channels = {}
        self.webhooks = {}
        self.attachments = {}
        self.interactions = {}
        self.nonces = {}

        self.requests = []
        self.violations = []  # Requests that were wrong in themselves, or that are not modelled.
        self.refusals = []  # Requests that met a missing permission, a deleted thing, a lock and the like.
        self.pings = []  # (name, message) for everyone whom the bot would have pinged.
        self.command_syncs = []

        self.bot_user = User(self, bot_name, bot=True)
        self.application_owner = User(self, "Operator")
        self.application_id = self.bot_user.id
        encoded_id = base64.b64encode(str(self.application_id).encode()).decode().rstrip("=")
        self.token = f"{encoded_id}.{secrets.token_hex(3)}.{secrets.token_hex(19)}"
        self.commands = CommandRegistry(self)
        self.faults = Faults(self)
        self.gateway = Gateway(self)

    async def __aenter__(self):
        listener = socket.create_server(("127.0.0.1", 0))
        address = f"127.0.0.1:{listener.getsockname()[1]}"
        self.url = f"http://{address}"
        self.api_url = self.url + API_PREFIX
        self.gateway_url = f"ws://{address}/gateway/"
        self._runner = web.AppRunner(build_app(self), access_log=None, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.SockSite(self._runner, listener, backlog=1024).start()
        return self

    async def __aexit__(self, *exception):
        self.faults.clear()
        self.gateway.shut_down()
        await self._runner.cleanup()

    @property
    def application_flags(self):
        return MESSAGE_CONTENT_LIMITED if self.message_content else 0

    @contextlib.contextmanager
    def redirect_discord_py(self):
        """Point this process's discord.py here for the block."""
        from discord.gateway import DiscordWebSocket
        from discord.http import Route

        with (
            patch.object(Route, "BASE", self.api_url),
            patch.object(DiscordWebSocket, "DEFAULT_GATEWAY", URL(self.gateway_url)),
        ):
            yield

    def add_guild(self, name="Study", *, locale="en-US", bot_permissions=INVITE_PERMISSIONS, shard=None):
        guild_id = self.ids.next() if shard is None else self.ids.next_on_shard(shard, self.shard_count)
        guild = Guild(self, guild_id, name, locale, permission_bits(bot_permissions))
        self.guilds[guild_id] = guild
        guild.add_bot()
        return guild

    def requests_to(self, *routes):
        return [request for request in self.requests if request.route in routes]

    async def wait_ready(self, timeout=DEFAULT_TIMEOUT, *, shards=None):
        """Wait until every shard, or each of `shards`, has identified or resumed."""
        __tracebackhide__ = True

        def connected():
            sessions = self.gateway.sessions
            return sessions and {s.shard for s in sessions} >= set(shards or range(sessions[-1].shard_count))

        await self.changed.until(connected, timeout, lambda: f"the bot to connect{self.diagnosis()}")

    async def wait_disconnected(self, timeout=DEFAULT_TIMEOUT, *, shard=None):
        """After killing a bot, wait for this, or `wait_ready` may take the dead one for its successor."""
        __tracebackhide__ = True
        await self.changed.until(
            lambda: not any(shard in (None, session.shard) for session in self.gateway.sessions),
            timeout,
            lambda: f"the bot to disconnect{self.diagnosis()}",
        )

    async def until(self, condition, timeout=DEFAULT_TIMEOUT):
        """Return the first truthy `condition()`. It is also polled, since it may look at the bot's state."""
        __tracebackhide__ = True

        def explain():
            active = [channel for channel in self.channels.values() if channel.last_message_id][-3:]
            transcripts = "".join(f"\n--- {channel.name}\n{channel.transcript()}" for channel in active)
            return f"a condition{transcripts}{self.diagnosis()}"

        return await self.changed.until(condition, timeout, explain, recheck_every=0.02)

    def diagnosis(self):
        sections = {
            "Violations": self.violations[-10:],
            "Refusals": self.refusals[-10:],
            "Last requests": [f"{request.route} {request.status}" for request in self.requests[-8:]],
        }
        return "".join(f"\n{title}:\n  " + "\n  ".join(lines) for title, lines in sections.items() if lines)
