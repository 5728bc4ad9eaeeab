"""Webhooks, through which each persona posts under its own name and avatar."""

import asyncio
import re
from collections import defaultdict
from contextlib import AbstractAsyncContextManager, suppress

import aiohttp
import discord

from bot.core.cast import Persona
from bot.discord_ui.permissions import Parent
from bot.discord_ui.rate_limits import ChannelLimit, OverallLimit
from bot.discord_ui.sending import NETWORK_ERRORS, TOO_MANY_WEBHOOKS, is_refused_name
from bot.engine.ports import Presets
from bot.views.post import display_name

# A channel has room for 15, which other apps need too.
MOST_WEBHOOKS = 6
# One more, with no picture, for the personas that have none of their own.
_SHARED = "Moothall"
_NAME_LIMIT = 80
_BANNED_WORD = re.compile(r"discord|clyde|^everyone$|^here$", re.IGNORECASE)
_LOOK_ALIKES = str.maketrans({"@": "＠", "#": "＃", ":": "：", "`": "'"})


def webhook_name(name: str) -> str:
    """A name without the words and signs that Discord refuses. A middle dot keeps such a word readable."""
    name = " ".join(name.translate(_LOOK_ALIKES).split())
    return _BANNED_WORD.sub(lambda match: f"{match[0][0]}·{match[0][1:]}", name)[:_NAME_LIMIT].strip() or "?"


def username(persona: Persona) -> str:
    return webhook_name(display_name(persona))


class Webhooks:
    def __init__(self, client: discord.Client, presets: Presets, overall: OverallLimit) -> None:
        self._client = client
        self._presets = presets
        self._channels: dict[int, dict[str, discord.Webhook]] = {}
        self._full: set[int] = set()
        self._refused_names: set[str] = set()
        self._overall = overall
        self._limits: defaultdict[int, ChannelLimit] = defaultdict(ChannelLimit)
        self._channels_are_limited = False
        self._locks: defaultdict[int, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0), middlewares=(self._within_limits, _send_once)
        )

    async def webhook_for(self, channel: Parent, persona: Persona) -> discord.Webhook | None:
        """The webhook to post a persona through: its own, else the shared one, else None."""
        if self.refuses(persona):
            return None
        name = webhook_name(f"Moothall {persona.id} {persona.look}")
        if own := self._channels.get(channel.id, {}).get(name):
            return own
        async with self._locks[channel.id]:
            ours = await self._ours(channel)
            if name not in ours:
                await self._redress(persona, name, ours)
            if name not in ours and len(ours.keys() - {_SHARED}) < MOST_WEBHOOKS:
                await self._create(channel, name, persona, ours)
            return ours.get(name) or await self._shared(channel, ours)

    def refuses(self, persona: Persona) -> bool:
        return username(persona) in self._refused_names

    def note_refused(self, persona: Persona) -> None:
        """Notes that Discord will not post under this persona's name. Its banned words are not published."""
        self._refused_names.add(username(persona))

    def turn(self, channel_id: int) -> AbstractAsyncContextManager[None]:
        """Hold it for each post. In a busy channel, getting it can take minutes."""
        return self._limits[channel_id].turn(lambda: self._channels_are_limited)

    async def by_id(self, channel: Parent, webhook_id: int) -> discord.Webhook | None:
        async with self._locks[channel.id]:
            return next(
                (hook for hook in (await self._ours(channel)).values() if hook.id == webhook_id), None
            )

    def forget(self, channel_id: int) -> None:
        """Drops a channel's cached webhooks when one is gone or has moved, so that they are listed afresh."""
        self._channels.pop(channel_id, None)
        self._full.discard(channel_id)

    async def close(self) -> None:
        await self._session.close()

    async def _ours(self, channel: Parent) -> dict[str, discord.Webhook]:
        if channel.id not in self._channels:
            try:
                listed = await channel.webhooks() if _may_manage(channel) else None
            except discord.Forbidden:
                listed = None
            if listed is None:
                return {}
            self._channels[channel.id] = {
                hook.name or "": self._on_own_session(hook)
                for hook in listed
                if hook.token and hook.user == self._client.user
            }
        return self._channels[channel.id]

    async def _redress(self, persona: Persona, name: str, ours: dict[str, discord.Webhook]) -> None:
        """Updates a webhook's outdated picture. Its name ends in the look, so this works across a restart."""
        if old := next((each for each in ours if each.rpartition(" ")[0] == name.rpartition(" ")[0]), None):
            with suppress(discord.NotFound):
                await ours[old].edit(name=name, avatar=await self._presets.avatar(persona))
                ours[name] = ours[old]
            del ours[old]

    async def _shared(self, channel: Parent, ours: dict[str, discord.Webhook]) -> discord.Webhook | None:
        if _SHARED not in ours:
            await self._create(channel, _SHARED, None, ours)
        if _SHARED not in ours and ours:
            # With no room for it, a persona gives up its picture, so that none wears another's.
            last = next(reversed(ours))
            with suppress(discord.NotFound):
                await ours[last].edit(name=_SHARED, avatar=None)
                ours[_SHARED] = ours[last]
            del ours[last]
        return ours.get(_SHARED)

    async def _create(
        self, channel: Parent, name: str, persona: Persona | None, ours: dict[str, discord.Webhook]
    ) -> None:
        if channel.id in self._full or name in self._refused_names or not _may_manage(channel):
            return
        try:
            avatar = await self._presets.avatar(persona) if persona else None
            created = await channel.create_webhook(name=name, avatar=avatar)
        except discord.HTTPException as error:
            if is_refused_name(error):
                self._refused_names.add(name)
            elif error.code not in TOO_MANY_WEBHOOKS and error.status != 403:
                raise
            elif ours:
                self._full.add(channel.id)
        except NETWORK_ERRORS:
            self.forget(channel.id)  # It may have been made all the same.
            raise
        else:
            ours[name] = self._on_own_session(created)

    async def _within_limits(
        self, request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType
    ) -> aiohttp.ClientResponse:
        await self._overall.enter()
        try:
            response = await send(request)
        finally:
            self._overall.leave()
        if response.status == 429 and request.method == "POST":
            is_long = float(response.headers.get("Retry-After", 0)) > 1
            self._channels_are_limited |= is_long and "X-RateLimit-Global" not in response.headers
        return response

    def _on_own_session(self, hook: discord.Webhook) -> discord.Webhook:
        assert hook.token
        return discord.Webhook.partial(hook.id, hook.token, session=self._session, client=self._client)


def _may_manage(channel: Parent) -> bool:
    """Whether the bot may manage webhooks. Yes for another shard's uncached server, so Discord is asked."""
    return not channel.guild.roles or channel.permissions_for(channel.guild.me).manage_webhooks


async def _send_once(
    request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType
) -> aiohttp.ClientResponse:
    """Stops discord.py repeating a post that may be stored, after a 5xx or a reset on macOS or Windows."""
    # Not aiohttp's own errors, whose text can hold the webhook's token.
    try:
        response = await send(request)
        await response.read()
    except OSError:
        raise aiohttp.ClientError("The connection to Discord failed") from None
    if response.status >= 500:
        raise aiohttp.ClientError(f"Discord answered {response.status}")
    return response
